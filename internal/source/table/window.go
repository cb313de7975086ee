package table

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/usher/internal/site"
)

const windowBytes = 4 * site.MaxLineBytes

var tooLong = fmt.Sprintf("the row is longer than the limit of %d bytes", site.MaxLineBytes)

// A window slides over a text, always showing more than the longest row allowed.
// So a row is cut from one string, and a copy of the window can look ahead.
type window struct {
	in      io.Reader // nil once all is read
	rest    string
	line    int // the number of the line that rest starts in
	newline byte
}

func newWindow(r io.Reader, charset string) (*window, error) {
	decoding := encoding.Nop
	if charset != "" {
		named, err := htmlindex.Get(charset)
		if err != nil {
			return nil, site.Errorf(site.ErrInvalid, "--encoding %q is not a known character set; try windows-1252, shift_jis or utf-16le", charset)
		}
		if named != unicode.UTF8 { // whose decoder would hide bad bytes
			decoding = named
		}
	}
	w := &window{in: transform.NewReader(r, unicode.BOMOverride(decoding.NewDecoder())), line: 1, newline: '\n'}
	if err := w.fill(); err != nil {
		return nil, err
	}
	if strings.Count(w.rest, "\r") > 2*strings.Count(w.rest, "\n") {
		w.newline = '\r'
	}
	return w, nil
}

func (w *window) fill() error {
	if w.in == nil || len(w.rest) > site.MaxLineBytes+1 {
		return nil
	}
	var text strings.Builder
	if w.rest != "" {
		text.Grow(len(w.rest) + windowBytes)
		text.WriteString(w.rest)
	}
	n, err := io.Copy(&text, io.LimitReader(w.in, windowBytes))
	if err != nil {
		return readError(err)
	}
	if w.rest = text.String(); n < windowBytes {
		w.in = nil
	}
	return nil
}

// preview is a window on what w shows now, which can be read without moving w.
func (w *window) preview() *window {
	ahead := *w
	if w.in != nil {
		ahead.in, ahead.rest = nil, w.rest[:strings.LastIndexByte(w.rest, w.newline)+1]
	}
	return &ahead
}

// lineEnd is the place of the first line break at or after from, or the window's end.
func (w *window) lineEnd(from int) int {
	if n := strings.IndexByte(w.rest[from:], w.newline); n >= 0 {
		return from + n
	}
	return len(w.rest)
}

// take moves past a row that ends at end, and notes in row how it was written.
func (w *window) take(end, lines int, row *Row) error {
	row.text = strings.TrimSuffix(w.rest[:end], "\r")
	if end > site.MaxLineBytes {
		row.Problem, row.cells = tooLong, row.cells[:0]
		for end == len(w.rest) && w.in != nil {
			w.rest = ""
			if err := w.fill(); err != nil {
				return err
			}
			end = w.lineEnd(0)
		}
	} else if !utf8.ValidString(row.text) || w.line == 1 && strings.IndexByte(row.text, 0) >= 0 { // UTF-16 is full of NULs
		return notText(w.line)
	} else if strings.IndexByte(row.text, 0) >= 0 {
		row.Problem, row.cells = "it holds a NUL byte", row.cells[:0]
	}
	w.rest = w.rest[min(end+1, len(w.rest)):]
	w.line += lines
	return nil
}

func notText(line int) error {
	return site.Errorf(site.ErrInvalid, "line %d is not UTF-8 text; name the file's character set, as in --encoding windows-1252", line)
}

// Read hands the text on to a parser that does not go by lines.
func (w *window) Read(p []byte) (int, error) {
	if err := w.fill(); err != nil {
		return 0, err
	}
	if w.rest == "" {
		return 0, io.EOF
	}
	n := copy(p, w.rest)
	w.rest = w.rest[n:]
	return n, nil
}
