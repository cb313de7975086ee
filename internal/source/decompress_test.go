package source

import (
	"bytes"
	"compress/gzip"
	"encoding/hex"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestDecompress(t *testing.T) {
	const text = "hello\n"
	var gz bytes.Buffer
	for _, part := range []string{"hel", "lo\n"} { // joined, as by cat
		w := gzip.NewWriter(&gz)
		w.Write([]byte(part))
		w.Close()
	}
	encoder, _ := zstd.NewWriter(nil)
	bz, _ := hex.DecodeString("425a6839314159265359c1c080e2000001410000100244a00030cd00c3462997177245385090c1c080e2")
	for packed, want := range map[string]string{
		gz.String(): text, string(encoder.EncodeAll([]byte(text), nil)): text, string(bz): text,
		text: text, "": "", "BZh is how this text starts": "BZh is how this text starts",
	} {
		r, err := Decompress(strings.NewReader(packed))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); err != nil || string(got) != want {
			t.Errorf("%q gave %q, %v", packed, got, err)
		}
		r.Close()
	}
}

func TestReportCountsAllAndShowsFew(t *testing.T) {
	var r Report
	r.Keep()
	r.Skip("asset")
	for line := range 100 {
		r.SkipUnreadable(line, strings.Repeat("é", 1000), "why")
	}
	if r.Lines != 102 || r.Events != 1 || r.Skipped[Unreadable] != 100 || len(r.Unreadable) != maxBadLines || len(r.Unreadable[0].Text) > 210 {
		t.Errorf("got %+v", r)
	}
}
