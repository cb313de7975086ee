package archive

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/jsontree"
)

// zipped takes pairs of a name and a content.
func zipped(pairs ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for pair := range slices.Chunk(pairs, 2) {
		entry, _ := w.Create(pair[0])
		io.WriteString(entry, pair[1])
	}
	w.Close()
	return packed.String()
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	io.WriteString(w, text)
	w.Close()
	return packed.String()
}

func parquetOf[T any](t *testing.T, rows ...T) string {
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(2)); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

// contents lists each file as "name: text". One that says "notes" is of another kind.
func contents(r io.Reader) (files, passedOver []string, err error) {
	passedOver, err = Each("in", r, nil, func(f File) error {
		text, err := io.ReadAll(f)
		if string(text) == "notes" {
			return source.OtherKind(errors.New("nor a table"))
		}
		files = append(files, f.Name+": "+string(text))
		return err
	})
	return files, passedOver, err
}

func TestEachFileOfAnArchive(t *testing.T) {
	type row struct{ A int }
	archive := zipped("1/", "", "1/a.csv", "a", "1/b.json.gz", gzipped("b"), "__MACOSX/1/._a.csv", "x", "README", "notes", "../c.parquet", parquetOf(t, row{1}))
	want := []string{"in/1/a.csv: a", "in/1/b.json.gz: b", "in/../c.parquet: {\"A\":1}\n"}
	for name, r := range map[string]io.Reader{"a file": strings.NewReader(archive), "a pipe": io.MultiReader(strings.NewReader(archive)), "gzipped": strings.NewReader(gzipped(archive))} {
		if files, passedOver, err := contents(r); err != nil || !slices.Equal(files, want) || !slices.Equal(passedOver, []string{"README"}) {
			t.Errorf("%s: got %q, passing over %q, %v", name, files, passedOver, err)
		}
	}
	for _, other := range []string{"", "text", gzipped("text"), zipped("[Content_Types].xml", "a workbook")} {
		if files, _, err := contents(strings.NewReader(other)); err != nil || !slices.Equal(files, []string{"in: " + other}) {
			t.Errorf("%q came as %q, %v", other, files, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	var claimed bytes.Buffer
	w := zip.NewWriter(&claimed)
	w.CreateRaw(&zip.FileHeader{Name: "a.csv", Method: zip.Deflate, UncompressedSize64: 1 << 40})
	w.Close()
	type row struct{ A string }
	whole := parquetOf(t, row{"a"})
	for want, file := range map[string]string{
		"limit of 256 MiB":    claimed.String(),
		"nor a table":         zipped("README", "notes"),
		"has no files":        zipped("folder/", ""),
		"cut short":           zipped("a.csv", "a")[:40],
		"Parquet file cannot": whole[:len(whole)-9],
	} {
		if _, _, err := contents(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestCompressedFilesInAnArchiveCountAsUnpacked(t *testing.T) {
	archive := zipped("a.gz", strings.Repeat(gzipped(strings.Repeat("\n", 1<<20)), 300))
	_, err := Each("in", strings.NewReader(archive), nil, func(f File) error {
		_, err := io.Copy(io.Discard, f)
		return err
	})
	if !errors.Is(err, site.ErrInvalid) || !strings.Contains(err.Error(), "limit of 256 MiB") {
		t.Errorf("got %v", err)
	}
}

func TestParquetBecomesJSONLines(t *testing.T) {
	type item struct {
		ID   string   `parquet:"id"`
		Tags []string `parquet:"tags,list"`
	}
	type row struct {
		At     time.Time        `parquet:"at,timestamp(microsecond)"`
		Local  int64            `parquet:"local,timestamp(millisecond:local)"`
		Spark  deprecated.Int96 `parquet:"spark"`
		Day    int32            `parquet:"day,date"`
		Money  int64            `parquet:"money,decimal(2:10)"`
		Large  uint64           `parquet:"large"`
		Ratio  float64          `parquet:"ratio"`
		Binary []byte           `parquet:"binary"`
		UUID   [16]byte         `parquet:"uuid,uuid"`
	}
	type nested struct {
		User  *string        `parquet:"user"`
		Items []item         `parquet:"items,list"`
		Bare  []int32        `parquet:"bare"`
		Map   map[int32]bool `parquet:"map"`
		Inner *item          `parquet:"inner"`
	}
	at := time.Date(2024, 6, 1, 8, 0, 0, 5e8, time.UTC)
	for file, want := range map[string]string{
		parquetOf(t, row{at, at.UnixMilli(), deprecated.Int96{1e9, 0, 2440589}, 1, -1205, math.MaxUint64, math.NaN(), []byte{0xff}, [16]byte{15: 1}}): `{"at":"2024-06-01T08:00:00.5Z",` +
			`"local":"2024-06-01 08:00:00.5","spark":"1970-01-02T00:00:01Z","day":"1970-01-02","money":-12.05,"large":18446744073709551615,"ratio":null,` +
			`"binary":"ff","uuid":"00000000-0000-0000-0000-000000000001"}` + "\n",
		parquetOf(t,
			nested{User: new(`"é"`), Items: []item{{"a", []string{"x", "y"}}, {ID: "b"}, {"c", []string{"z"}}}, Bare: []int32{1, 2}, Map: map[int32]bool{3: true}},
			nested{}, nested{Inner: &item{ID: "d"}},
		): `{"user":"\"é\"","items":[{"id":"a","tags":["x","y"]},{"id":"b","tags":null},{"id":"c","tags":["z"]}],"bare":[1,2],"map":{"3":true}}
{"items":null,"map":null}
{"items":null,"map":null,"inner":{"id":"d","tags":null}}
`,
	} {
		if files, _, err := contents(strings.NewReader(file)); err != nil || files[0] != "in: "+want {
			t.Errorf("got  %s, %v\nwant %s", files, err, want)
		}
	}
}

func TestParquetIsReadOnlyAsFarAsSelected(t *testing.T) {
	type item struct{ ID, Colour string }
	type parameter struct {
		Key   string   `parquet:"key"`
		Value []string `parquet:"value,list"`
	}
	type row struct {
		Wide   []item
		N      int
		Items  []item
		Params []parameter `parquet:"Params,list"`
		Map    map[string]string
		Text   string
	}
	cases := []struct {
		row
		want string
	}{
		{row{Wide: []item{{"w", "w"}}, Items: []item{{"a", "red"}, {"b", "blue"}}}, `"Items":[{"ID":"a"},{"ID":"b"}],"Params":null,"Map":null,"Text":""`},
		{row{Params: []parameter{{"a", []string{"x", "y"}}, {"ID", []string{"z"}}, {"b", nil}}, Map: map[string]string{"a": "x", "ID": "y"}},
			`"Params":[{"key":"ID","value":["z"]}],"Map":{"ID":"y"},"Text":""`},
		{row{Text: "{\"a\":[1],\n\"ID\":{\"b\":2},\"\\u0049D\":3}"}, `"Params":null,"Map":null,"Text":{"ID":{"b":2},"\u0049D":3}`},
		{row{Text: "{\"ID\":\n1}"}, `"Params":null,"Map":null,"Text":"{\"ID\":\n1}"`},
		{row{Text: `{},"b":{}`}, `"Params":null,"Map":null,"Text":"{},\"b\":{}"`},
		{row{Text: `{"ID":1`}, `"Params":null,"Map":null,"Text":"{\"ID\":1"`},
	}
	var rows []row
	var want []string
	for n := range 3000 { // in more groups than are written at once, each longer than a column's buffer
		c := cases[n%len(cases)]
		c.N = n
		rows, want = append(rows, c.row), append(want, fmt.Sprintf("{\"N\":%d,%s}\n", n, c.want))
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, rows, parquet.MaxRowsPerRowGroup(300)); err != nil {
		t.Fatal(err)
	}
	selector := func(columns []string) *jsontree.Selection {
		return jsontree.Select(func(name string) bool { return name != columns[0] }, "ID", "key", "value")
	}
	var got []string
	_, err := Each("in", &file, selector, func(f File) error {
		text, err := io.ReadAll(f)
		got = slices.Collect(strings.Lines(string(text)))
		return err
	})
	if err != nil || len(got) != len(want) {
		t.Fatalf("got %d lines, %v", len(got), err)
	}
	for i := range want {
		if got[i] != want[i] {
			t.Fatalf("got  %swant %s", got[i], want[i])
		}
	}
}
