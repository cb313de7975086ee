package table

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"example.com/usher/internal/site"
)

// IsWorkbook reports whether a file starts as xlsx does, or as the older xls.
func IsWorkbook(head []byte) bool {
	return bytes.HasPrefix(head, []byte("PK\x03\x04")) || bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0"))
}

func (t *Reader) openWorkbook(in io.Reader, s *Schema, wanted string) error {
	packed, err := io.ReadAll(in)
	if err == nil {
		err = checkWorkbook(packed)
	}
	if err != nil {
		return readError(err)
	}
	book, err := excelize.OpenReader(bytes.NewReader(packed), excelize.Options{UnzipSizeLimit: maxWorkbookBytes})
	if err == nil {
		t.closers = append(t.closers, book)
		err = showExactValues(book)
	}
	if err != nil || book.SheetCount == 0 {
		return site.Errorf(site.ErrInvalid, "the file is an archive or a workbook, but not an xlsx file that can be read; save it as xlsx or CSV, without a password")
	}
	sheets := book.GetSheetList()
	if wanted != "" {
		i := slices.IndexFunc(sheets, func(name string) bool { return strings.EqualFold(name, wanted) })
		if i < 0 {
			return site.Errorf(site.ErrInvalid, "--sheet %q is none of the workbook's sheets, %q", wanted, sheets)
		}
		sheets = sheets[i : i+1]
	}
	var chosen string
	for _, sheet := range sheets {
		if visible, _ := book.GetSheetVisible(sheet); !visible && wanted == "" {
			continue
		}
		rows, err := t.openSheet(book, sheet)
		if err != nil {
			return err
		}
		h, err := s.findHeader(rows)
		if err != nil {
			return err
		}
		if t.header == nil || !t.header.complete {
			if h.beats(t.header) {
				t.header, chosen = h, sheet
			}
		} else if h != nil && h.complete {
			t.Notices = append(t.Notices, fmt.Sprintf("sheet %q was read, and sheet %q was not; --sheet chooses", chosen, sheet))
		}
	}
	if err := s.accept(t.header); err != nil {
		return err
	}
	t.Format = "xlsx"
	t.rows, err = t.openSheet(book, chosen)
	return err
}

type sheetRows struct {
	rows *excelize.Rows
	line int
}

func (t *Reader) openSheet(book *excelize.File, sheet string) (*sheetRows, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, site.Errorf(site.ErrInvalid, "sheet %q cannot be read: %v", sheet, err)
	}
	t.closers = append(t.closers, rows)
	return &sheetRows{rows: rows}, nil
}

func (s *sheetRows) read(row *Row) (bool, error) {
	more := s.rows.Next()
	cells, err := []string(nil), s.rows.Error()
	if s.line++; more && err == nil {
		cells, err = s.rows.Columns()
	}
	if err != nil {
		return false, site.Errorf(site.ErrInvalid, "the sheet cannot be read from row %d on: %v", s.line, err)
	}
	row.reset(s.line)
	size := 0
	for _, cell := range cells {
		row.cells = append(row.cells, strings.TrimSuffix(strings.TrimSpace(cell), midnight))
		size += len(cell)
	}
	if size > site.MaxLineBytes {
		row.Problem, row.cells = tooLong, row.cells[:0]
	}
	return more, nil
}

const midnight = " 00:00:00"

// What a number format has besides its codes: quoted and escaped text, colours and locales.
var formatLiterals = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general`)

// showExactValues replaces the workbook's number formats, which round numbers,
// drop seconds and put day and month in either order, by ones that do none of that.
func showExactValues(book *excelize.File) error {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return nil
	}
	for i := range len(book.Styles.CellXfs.Xf) {
		style, err := book.GetStyle(i)
		if err != nil {
			return err
		}
		exact := excelize.Style{NumFmt: 49} // as text
		if code := exactFormat(style); code != "" {
			exact = excelize.Style{CustomNumFmt: &code}
		}
		replacement, err := book.NewStyle(&exact)
		if err != nil {
			return err
		}
		formats := book.Styles.CellXfs.Xf
		formats[i].NumFmtID = formats[replacement].NumFmtID
	}
	return nil
}

// exactFormat is "" for a plain number. The built-in formats are those of ECMA-376, part 1, 18.8.30.
func exactFormat(style *excelize.Style) string {
	const date, clock = "yyyy-mm-dd hh:mm:ss", "hh:mm:ss"
	if style.CustomNumFmt != nil {
		switch code := formatLiterals.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), ""); {
		case strings.ContainsAny(code, "yd"):
			return date
		case strings.ContainsAny(code, "hs"):
			return clock
		case len(code) > 1 && strings.Trim(code, "0") == "": // ids and postcodes, with their zeros
			return code
		}
		return ""
	}
	switch id := style.NumFmt; {
	case id >= 18 && id <= 21, id == 32, id == 33, id >= 45 && id <= 47:
		return clock
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return date
	}
	return ""
}
