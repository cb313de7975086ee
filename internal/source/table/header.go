package table

import (
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

// maxTitleRows is how far down the header is looked for.
const maxTitleRows = 50

// A header is the row of a file that is most like the names of a schema's columns.
type header struct {
	*Layout
	line     int
	text     string
	width    int  // cells that are not empty
	complete bool // it has the needed columns
}

// findHeader reads the first rows and returns nil if all are empty. A title may
// hold a column's name too ("Customer, Acme"), but is narrower than the table.
func (s *Schema) findHeader(rows rowReader) (*header, error) {
	var best *header
	var row Row
	for range maxTitleRows {
		if more, err := rows.read(&row); err != nil {
			return nil, err
		} else if !more {
			break
		}
		h := &header{Layout: s.layout(row.cells), line: row.Line, text: row.Text(), width: row.filled()}
		h.complete = s.complete(h.Layout)
		if h.width > 0 && (best == nil || h.displaces(best)) {
			best = h
		}
	}
	return best, nil
}

func (h *header) displaces(above *header) bool {
	if above.complete {
		return h.complete && h.width >= 2*above.width
	}
	return h.complete || h.matched > above.matched
}

// beats compares the headers found with different separators, or in different sheets.
func (h *header) beats(other *header) bool {
	switch {
	case h == nil || other == nil:
		return h != nil
	case h.complete != other.complete:
		return h.complete
	case h.matched != other.matched:
		return h.matched > other.matched
	}
	return h.width > other.width
}

// A HeaderError says that a file lacks a column that its kind of table needs.
type HeaderError struct {
	Matched int // how many of the schema's columns it does have
	error
}

func (e *HeaderError) Unwrap() error { return source.OtherKind(e.error) }

// accept returns nil if h is a header that rows can be read by.
func (s *Schema) accept(h *header) error {
	if h == nil {
		return site.Errorf(site.ErrInvalid, "the file is empty; %s", s.Expected())
	}
	if h.complete {
		return s.checkDistinct(h.Layout)
	}
	lacks := strings.Join(s.missing(h.Layout), ", and none for ")
	if s.Open && strings.ContainsAny(h.text, "0123456789@") { // perhaps somebody's data, and no header
		return &HeaderError{h.matched, site.Errorf(site.ErrInvalid, "line %d has no column for %s; %s", h.line, lacks, s.Expected())}
	}
	return &HeaderError{h.matched, site.Errorf(site.ErrInvalid, "line %d, %q, has no column for %s; %s", h.line, source.Excerpt(h.text), lacks, s.Expected())}
}
