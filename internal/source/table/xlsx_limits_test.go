package table

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

func TestAWorkbookWithAHugeTextIsRefusedByItsLimit(t *testing.T) {
	long := strings.Repeat("x", 2*site.MaxLineBytes)
	for name, c := range map[string]struct {
		part, text string
		refused    bool
	}{
		"one string":    {"xl/sharedStrings.xml", "<sst><si><t>" + long + "</t></si></sst>", true},
		"many runs":     {"xl/sharedStrings.xml", "<sst><si>" + strings.Repeat("<r><t>x</t></r>", 100_000) + "</si></sst>", true},
		"in its cell":   {"xl/worksheets/sheet1.xml", "<row><c><is><t>" + long + "</t></is></c></row>", true},
		"short strings": {"xl/sharedStrings.xml", "<sst>" + strings.Repeat("<si><t>x</t></si>", 200_000) + "</sst>", false},
	} {
		var book bytes.Buffer
		w := zip.NewWriter(&book)
		part, _ := w.Create(c.part)
		io.WriteString(part, c.text)
		w.Close()
		if _, err := readAll(book.String(), Options{}); err == nil || strings.Contains(err.Error(), "limit of 1048576 bytes") != c.refused {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
