package table

import (
	"bufio"
	"fmt"
	"io"
	"slices"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/jsontree"
)

// A rowReader splits one format into rows. Only a fault of the whole file is an error.
type rowReader interface {
	read(*Row) (more bool, err error)
}

// A Reader gives the rows of one table.
type Reader struct {
	Format    string // csv, xlsx, json or json lines
	Separator byte   // of a CSV file
	Headless  bool   // its columns were named by the schema
	Notices   []string

	rows    rowReader
	header  *header // nil for JSON, where each row has its own names
	first   *Layout // the header, or the keys of the first rows
	unguard bool
	row     Row
	closers []io.Closer
}

// Open tells the format by the content, which may be compressed, and finds the header.
func Open(r io.Reader, s *Schema, o Options) (*Reader, error) {
	s, err := s.renamed(o.Columns[s.Name])
	if err != nil {
		return nil, err
	}
	unpacked, err := source.Decompress(r)
	if err != nil {
		return nil, err
	}
	t := &Reader{closers: []io.Closer{unpacked}}
	if err := t.open(bufio.NewReader(unpacked), s, o); err != nil {
		t.Close()
		return nil, err
	}
	if t.header != nil {
		t.first, t.unguard = t.header.Layout, !s.Verbatim
	}
	return t, nil
}

// Header names the file's columns. For JSON, they are those of the first rows.
func (t *Reader) Header() []string { return t.first.names }

// ColumnName is the file's name for one of the schema's columns, or "".
func (t *Reader) ColumnName(column int) string {
	if index := t.first.at[column]; index >= 0 {
		return t.first.names[index]
	}
	return ""
}

// Select leaves out the other members of a JSON row. Objects then stay cells of JSON text. Call it before reading rows.
func (t *Reader) Select(s *jsontree.Selection) {
	if rows, ok := t.rows.(*jsonRows); ok {
		rows.splitter = jsonSplitter{schema: rows.splitter.schema, selection: s}
	}
}

func (t *Reader) open(in *bufio.Reader, s *Schema, o Options) error {
	head, err := in.Peek(8)
	switch {
	case err != nil && err != io.EOF:
		return readError(err)
	case IsWorkbook(head):
		return t.openWorkbook(in, s, o.Sheet)
	}
	text, err := newWindow(in, o.Encoding)
	if err != nil {
		return err
	}
	if isJSON(text.rest) {
		return t.openJSON(text, s)
	}
	return t.openCSV(text, s)
}

// Next returns the next row that is neither empty nor a header, or nil at the
// end. The row is valid until the next call.
func (t *Reader) Next() (*Row, error) {
	row := &t.row
	for {
		if more, err := t.rows.read(row); !more || err != nil {
			return nil, err
		}
		switch {
		case t.header != nil && row.Line <= t.header.line:
		case t.header == nil || row.Problem != "":
			return row, nil
		case row.filled() > 0 && !slices.Equal(row.cells, t.header.names): // files that were joined repeat the header
			t.fit(row)
			return row, nil
		}
	}
}

// fit puts a row under the header. One with cells to spare has had a separator
// in some value, which leaves the rest in the wrong columns.
func (t *Reader) fit(row *Row) {
	row.Layout = t.header.Layout
	cells := len(row.cells)
	for cells > len(row.names) && row.cells[cells-1] == "" {
		cells--
	}
	if t.Separator != 0 && (cells > len(row.names) || cells == 1 && t.header.width > 1) { // or it is a footnote
		row.Problem = fmt.Sprintf("the header has %d cells, and this row %d", len(row.names), cells)
	}
	if t.unguard {
		for i, cell := range row.cells {
			row.cells[i] = PlainCell(cell)
		}
	}
}

// Close frees what reading needed, and leaves the file open.
func (t *Reader) Close() {
	for _, closer := range slices.Backward(t.closers) {
		closer.Close() // nothing was written, so nothing can be lost
	}
}

func readError(err error) error {
	if err == io.ErrUnexpectedEOF {
		return site.Errorf(site.ErrInvalid, "the compressed file is cut short")
	}
	return err
}
