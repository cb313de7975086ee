package table

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

func towns() *Schema {
	return &Schema{Name: "rows", Columns: [][]string{{"code", "postcode"}, {"town", "city"}}, Needs: [][]int{{0}, {1}}}
}

// readAll gives each row as "code=town", or as "!line" if it has a problem.
func readAll(text string, o Options) (rows []string, err error) {
	t, err := Open(strings.NewReader(text), towns(), o)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	for {
		row, err := t.Next()
		switch {
		case row == nil:
			return rows, err
		case row.Problem != "":
			rows = append(rows, fmt.Sprint("!", row.Line))
		default:
			rows = append(rows, row.Cell(0)+"="+row.Cell(1))
		}
	}
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func utf16(text string) (encoded string) {
	for _, r := range text {
		encoded += string([]byte{byte(r), byte(r >> 8)})
	}
	return encoded
}

const plain = "code,town\n007,Zürich\n12,\"Rome, IT\"\n"

var sameTable = map[string]string{
	"plain":            plain,
	"gzip":             gzipped(plain),
	"byte-order mark":  "\uFEFF" + plain,
	"UTF-16":           utf16("\uFEFF" + plain),
	"CRLF":             strings.ReplaceAll(plain, "\n", "\r\n"),
	"CR":               strings.ReplaceAll(plain, "\n", "\r"),
	"semicolons":       "Post Code;CITY (name)\n007;Zürich\n12;Rome, IT",
	"tabs":             "town\tcode\nZürich\t007\nRome, IT\t12\n",
	"bars":             "code | town\n007 | Zürich\n12 | \"Rome, IT\" \n",
	"declared":         "sep=^\ncode^town\n007^Zürich\n12^Rome, IT\n",
	"title":            "Towns, by code\n\"Draft\" 2\n;;\ncode;town;\n\n007;Zürich;\n;;\n12;Rome, IT;\n\n",
	"title with names": "Code,Town\ncode,town,a,b\n007,Zürich\n12,\"Rome, IT\",,\n",
	"joined":           "code,town\n007,Zürich\n\uFEFFcode,town\n12,\"Rome, IT\"\n",
	"index column":     ",code,town\n0,=\"007\",Zürich\n1,12,\"Rome, IT\"\n",
	"JSON Lines":       "{\"code\":\"007\",\"town\":\"Z\\u00fcrich\"}\r\n\n{\"City\":\"Rome, IT\",\"post\":{\"code\":12}}",
	"JSON array":       `[{"code":"007","town":"Zürich"},{"code":12,"town":"Rome, IT"}]`,
	"JSON wrapped":     `{"rows": [{"code":"007","town":"Zürich"}, {"code":12,"town":"Rome, IT"}]}`,
	"JSON arrays":      `[{"code":"007","town":"Zürich"}][]` + "\n" + `[{"code":12,"town":"Rome, IT"}]`,
	"JSON pages": `{"next": "/2", "results": [{"code":"007","town":"Zürich"}], "more": [{}]}` + "\n" +
		`{"next": null, "results": [{"code":12,"town":"Rome, IT"}]}`,
	"JSON indented": "{\n \"code\": \"007\",\n \"town\": \"Zürich\"\n}\n{\n \"code\": 12, \"town\": \"Rome, IT\"\n}\n",
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, text := range sameTable {
		if got, err := readAll(text, Options{}); err != nil || !slices.Equal(got, []string{"007=Zürich", "12=Rome, IT"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	if got, err := readAll("code,town\n1,Z\xfcrich", Options{Encoding: "windows-1252"}); err != nil || got[0] != "1=Zürich" {
		t.Errorf("with --encoding: got %q, %v", got, err)
	}
}

func TestBadRowsCostOnlyThemselves(t *testing.T) {
	long := strings.Repeat("x", 6*site.MaxLineBytes)
	for text, want := range map[string]string{
		"code,town\n1,\"open\n2,b\n3,\"c\"\n":                                         "!2 2=b 3=c",
		"code,town\n1,Rome, IT\n2,b\nA footnote":                                      "!2 2=b !4",
		"code,town\n1,\"a\nb\"\n2,b,c\n":                                              "1=a\nb !4",
		"code,town\n1," + long + "\n2,b\n":                                            "!2 2=b",
		"code,town\n1,a\x00\n2,b\n":                                                   "!2 2=b",
		`{"code":1,"town":"a"}` + "\n{\"code\":\n[1]\n{\"code\":1,\"code\":2}\n{} {}": "1=a !2 !3 !4 !5",
	} {
		if got, err := readAll(text, Options{}); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%.40q: got %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for _, c := range []struct{ text, encoding, want string }{
		{"", "", "empty"},
		{"code,town\n1,Z\xfcrich", "", "line 2 is not UTF-8 text; name the file's character set, as in --encoding"},
		{"code,town\n1,Z\xfcrich", "utf-8", "--encoding"},
		{utf16(plain), "", "--encoding"},
		{plain, "klingon", `--encoding "klingon"`},
		{"Title\ncode,place\n1,a", "", `line 2, "code,place", has no column for town`},
		{`{"code":1,"place":"a"}`, "", "no column for town"},
		{"code,town,town\n", "", `columns 2 and 3 are both called "town"`},
		{`[{"code":1,"town":"a"},{"code":`, "", "row 2"},
		{`[{"code":1,"town":"a"}] {"code":2,"town":"b"}`, "", "something else follows"},
		{`[{"code":1,"town":"a"},{"code":"` + strings.Repeat("x", 5<<20), "", "limit"},
		{gzipped(plain)[:30], "", "cut short"},
		{"PK\x03\x04 and no more", "", "xlsx"},
	} {
		if _, err := readAll(c.text, Options{Encoding: c.encoding}); !errors.Is(err, site.ErrInvalid) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40q: got %v; want %q", c.text, err, c.want)
		}
	}
}

func TestRowsAcrossWindows(t *testing.T) {
	town := strings.Repeat("é\n", 3000) + "."
	for _, text := range []string{
		"code,town\n" + strings.Repeat("1,\""+town+"\"\n", 600),
		"[" + strings.Repeat(fmt.Sprintf(`{"code":1,"town":%q},`, town), 599) + fmt.Sprintf(`{"code":1,"town":%q}]`, town),
	} {
		got, err := readAll(text, Options{})
		if err != nil || len(got) != 600 || len(slices.Compact(got)) != 1 || got[0] != "1="+town {
			t.Errorf("%.10q: got %d rows, %v", text, len(got), err)
		}
	}
}

func TestGuardedCSVReadsBack(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		town := rapid.StringOfN(rapid.RuneFrom([]rune("=+-@'\",;\t\r\n aé")), 0, 8, -1).Draw(t, "town") + "."
		safe := SafeCell(town)
		if strings.ContainsAny(safe[:1], "=+-@\t\r") || PlainCell(safe) != town {
			t.Fatalf("guarded as %q", safe)
		}
		if safe != strings.TrimSpace(safe) {
			return
		}
		var text strings.Builder
		csv.NewWriter(&text).WriteAll([][]string{{"code", "town"}, {"1", safe}, {"2", "b"}, {"3", "c"}})
		if got, err := readAll(text.String(), Options{}); err != nil || !slices.Equal(got, []string{"1=" + town, "2=b", "3=c"}) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestWorkbookGivesValuesAndNotTheirLooks(t *testing.T) {
	book := excelize.NewFile()
	book.SetCellValue("Sheet1", "A1", "Notes")
	book.NewSheet("Data")
	book.SetSheetRow("Data", "B3", &[]string{"Code", "Town"})
	var want []string
	add := func(value any, style excelize.Style, text string) {
		row := fmt.Sprint(4 + len(want))
		id, _ := book.NewStyle(&style)
		book.SetSheetRow("Data", "B"+row, &[]any{value, "a"})
		book.SetCellStyle("Data", "B"+row, "B"+row, id)
		want = append(want, text+"=a")
	}
	dayFirst, zeros, money := `dd/mm/yy\ hh:mm`, "00000", `#,##0 "days"`
	add(time.Date(1973, 3, 5, 0, 0, 0, 0, time.UTC), excelize.Style{NumFmt: 14}, "1973-03-05")
	add(42, excelize.Style{CustomNumFmt: &zeros}, "00042")
	add(1234.56, excelize.Style{CustomNumFmt: &money}, "1234.56")
	add(1741168800123, excelize.Style{NumFmt: 11}, "1741168800123")
	add(1741168800123, excelize.Style{}, "1741168800123")
	add(0.5, excelize.Style{NumFmt: 20}, "12:00:00")
	for second := range 130 {
		at := time.Date(2025, 3, 5, 23, 58, second, 0, time.UTC)
		add(at, excelize.Style{CustomNumFmt: &dayFirst}, strings.TrimSuffix(at.Format(time.DateTime), midnight))
	}
	file, _ := book.WriteToBuffer()
	if got, err := readAll(file.String(), Options{}); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
	if _, err := readAll(file.String(), Options{Sheet: "Other"}); err == nil || !strings.Contains(err.Error(), `"Data"`) {
		t.Errorf("an unknown sheet gave %v", err)
	}
}

func TestList(t *testing.T) {
	for cell, want := range map[string]string{
		"a, b": "a/b", "a, b; c": "a, b/c", "a|b|": "a/b", `["a;b", " c"]`: "a;b/c", "['a', 'b']": "a/b", `{a,"b c"}`: "a/b c", "[]": "",
	} {
		if got := strings.Join(List(cell), "/"); got != want {
			t.Errorf("%q: got %q, want %q", cell, got, want)
		}
	}
}

func FuzzReader(f *testing.F) {
	for _, text := range sameTable {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := readAll(text, Options{})
		if joined := strings.Join(rows, ""); err == nil && !IsWorkbook([]byte(text)) && strings.ToValidUTF8(joined, "") != joined {
			t.Errorf("cells are not UTF-8: %q", rows)
		}
	})
}
