package events

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

const (
	logLine = "203.0.113.9 - - [01/Jun/2024:08:00:00 +0000] \"GET /a HTTP/1.1\" 200 9\n"
	// logLine again; Go has no bzip2 writer.
	bzip2Line = "QlpoOTFBWSZTWVFa5fwAABdfgEAQUAv8cALQRAogAQIAIABUUDQAA0GhFH6p+VH6oDQ0NND2oA/GfTrlESCFKlKyVvXI4uqYBUwGzNQcADEiPMMhniOr6BF8XckU4UJBRWuX8A=="
)

func read(t *testing.T, content []byte, logFormat string) (events []site.Event, report source.Report, err error) {
	settings := site.DefaultSettings()
	o := Options{Rules: settings.AddressRules(), Normalizer: normalize.FileEvents(settings.AddressRules(), site.Now()), Secret: []byte("secret"), LogFormat: logFormat}
	report, err = Read(t.Context(), "input", bytes.NewReader(content), o, func(batch []site.Event) error {
		events = append(events, batch...)
		return nil
	})
	return events, report, err
}

func gzipped(text string) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.Bytes()
}

func TestFilesAreToldApartByContent(t *testing.T) {
	const csv = "time,visitor,page\n2024-06-01T08:00:00Z,v1,/a\n"
	zstdWriter, _ := zstd.NewWriter(nil)
	bzipped, _ := base64.StdEncoding.DecodeString(bzip2Line)
	for name, file := range map[string]struct {
		content []byte
		from    site.Source
	}{
		"log":                  {[]byte(logLine), site.FromLog},
		"gzip":                 {gzipped(logLine), site.FromLog},
		"joined gzip":          {append(gzipped("starting up\n"), gzipped(logLine)...), site.FromLog},
		"bzip2":                {bzipped, site.FromLog},
		"zstd":                 {zstdWriter.EncodeAll([]byte(logLine), nil), site.FromLog},
		"JSON log with a user": {[]byte(`{"time":"2024-06-01T08:00:00Z","user":"ann","ip":"::1","path":"/a","status":200}`), site.FromLog},
		"JSON log after notes": {[]byte(strings.Repeat(`{"ts":1717228800,"msg":"starting"}`+"\n", 50) + `{"ts":1717228800,"ip":"::1","uri":"/a","status":200}`), site.FromLog},
		"CSV":                  {[]byte(csv), site.FromTable},
		"gzipped CSV":          {gzipped(csv), site.FromTable},
		"JSON table":           {[]byte(`{"time":"2024-06-01T08:00:00Z","user":"ann","page":"/a"}`), site.FromTable},
	} {
		events, _, err := read(t, file.content, "")
		if err != nil || len(events) != 1 || events[0].Source != file.from || events[0].Page != "/a" || events[0].Time.String() != "2024-06-01T08:00:00Z" {
			t.Errorf("%s: %+v, %v", name, events, err)
		}
	}
}

func TestTruncatedGzipKeepsItsWholeLines(t *testing.T) {
	for _, lines := range []int{300, 20_000} { // within the head that tells the kind of file, and beyond it
		var log strings.Builder
		for i := range lines {
			log.WriteString(strings.Replace(logLine, "/a", fmt.Sprint("/", i*7919), 1))
		}
		packed := gzipped(log.String())
		events, report, err := read(t, packed[:len(packed)/2], "")
		if err != nil || len(events) < lines/4 || len(events) != report.Lines || len(report.Notices) != 1 || !strings.Contains(report.Notices[0], "cut short") {
			t.Errorf("%d events, %+v, %v", len(events), report, err)
		}
	}
}

func TestUnreadableFilesAreRefusedByName(t *testing.T) {
	damaged := gzipped(logLine)
	damaged[len(damaged)-6]++ // the checksum
	for want, content := range map[string][]byte{
		`"Dear reader"`: []byte("Dear reader\nthis is no log.\n"),
		"cut short":     gzipped(logLine)[:14],
		"checksum":      damaged,
		"from row 1 on": []byte("[\n{\"time\": NaN}]"),
	} {
		if _, _, err := read(t, content, ""); err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "input") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, _, err := read(t, []byte("a b\n"), "%h %t %r %s"); !errors.Is(err, site.ErrInvalid) || !strings.Contains(err.Error(), "%h %t %r %s") {
		t.Errorf("got %v, want the format named", err)
	}
}

func TestTablesOfRequestsAreReadAsLogs(t *testing.T) {
	for name, file := range map[string]struct {
		text    string
		skipped int
	}{
		"CSV": {`timestamp,ip,user,method,path,status,user_agent
2024-06-01 08:00,203.0.113.9,-,GET,/a,200,"Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/122.0 Safari/537.36"
2024-06-01 08:00,203.0.113.8,-,GET,/b,200,Googlebot/2.1
2024-06-01 08:00,203.0.113.9,-,POST,/b,200,
2024-06-01 08:00,203.0.113.9,-,GET,/b,404,
2024-06-01 08:00,203.0.113.9,-,GET,/b.css,200,
noon,203.0.113.9,-,GET,/b,200,
`, 5},
		"odd JSON": {`{"time":"2024-06-01T08:00:00Z","client_id":"203.0.113.9","user":"-","url":"/a","code":200,"verb":"GET"}
{"time":"2024-06-01T08:00:00Z","client_id":"203.0.113.9","user":"-","url":"/b","code":404,"verb":"POST"}`, 1},
		"no address":         {`{"timestamp":"2024-06-01T08:00:00Z","user_id":"u1","method":"GET","path":"/a","status":200}`, 0},
		"visitor by address": {"time;visitor;page\n2024-06-01 08:00;2001:db8::1;/a\n", 0},
		"request line":       {"time,ip,request,status\n2024-06-01 08:00,203.0.113.9,GET /a HTTP/1.1,200\n", 0},
	} {
		events, report, err := read(t, []byte(file.text), "")
		if err != nil || len(events) != 1 || events[0].Page != "/a" || events[0].Time.String() != "2024-06-01T08:00:00Z" ||
			!strings.HasPrefix(events[0].Visitor, site.LogVisitorPrefix) {
			t.Errorf("%s: %+v, %v", name, events, err)
		}
		skipped := 0
		for _, lines := range report.Skipped {
			skipped += lines
		}
		if skipped != file.skipped || report.Lines != skipped+1 {
			t.Errorf("%s: %+v", name, report)
		}
	}
}

func TestEventTablesKeepOnlyPeople(t *testing.T) {
	events, report, err := read(t, []byte(`time,visitor,user,page,ip,user_agent,status
2024-06-01,a,Guest,/a,203.0.113.9,,paid
2024-06-01,b,0,/a,203.0.113.9,,paid
2024-06-01,,0,/a,203.0.113.9,,paid
2024-06-01,c,,/a,203.0.113.9,Googlebot/2.1,paid
2024-06-01,203.0.113.9:443,,/a,,,paid
`), "")
	if got := fmt.Sprint(events[0].Person, events[1].Person, events[2].Person); err != nil || len(events) != 3 || got != "{a } {b } { 0}" ||
		report.Skipped["robot"] != 1 || report.Skipped[source.Unreadable] != 1 || !strings.Contains(fmt.Sprint(report.Notices), `"Guest"`) {
		t.Errorf("got %+v, %+v, %v", events, report, err)
	}

	crowd := "time,visitor,user,page\n"
	for i := range 60 {
		crowd += fmt.Sprintf("2024-06-01,v%d,ospite,/a\n", i)
	}
	if _, report, _ := read(t, []byte(crowd), ""); !strings.Contains(fmt.Sprint(report.Notices), "60 different visitors") {
		t.Errorf("got %q", report.Notices)
	}
}

func TestOtherTablesAreSentToTheirFlags(t *testing.T) {
	for text, flag := range map[string]string{
		"user,email,age\nann,ann@example.com,40\n":           "--users",
		"user,created,address\nann,2024-06-01,12 Main St\n":  "--users",
		`{"user":"ann","plan":"gold"}`:                       "--users",
		"time,user,form,address\n2024-06-01,ann,move,Rome\n": "--forms",
		`{"time":"2024-06-01","user":"ann","form":"pay"}`:    "--forms",
		"url,title\n/a,A\n":                                  "--pages",
	} {
		if events, _, err := read(t, []byte(text), ""); len(events) > 0 || err == nil || !strings.HasSuffix(err.Error(), flag) {
			t.Errorf("%q: got %v, %v", text, events, err)
		}
	}
}
