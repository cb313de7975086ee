package table

import (
	"regexp"
	"strings"

	"example.com/usher/internal/site"
)

// The tab is first so that it wins a tie: a table of one column may then hold commas.
const usualSeparators = "\t,;|"

var separatorLine = regexp.MustCompile(`^"?(?i:sep)=([\t -~])"?[,;\t]*[\r\n]`)

// csvRows splits RFC 4180 text. Unlike encoding/csv it bounds a row, and a quote
// that never closes costs one line rather than the rest of the file.
type csvRows struct {
	*window
	separator byte
	unquoted  bool // a quote is text like any other
}

func (t *Reader) openCSV(text *window, s *Schema) error {
	separators := usualSeparators
	if declared := separatorLine.FindStringSubmatch(text.rest); declared != nil {
		separators = declared[1]
		if err := text.take(text.lineEnd(0), 1, &Row{}); err != nil {
			return err
		}
	}
	for _, separator := range []byte(separators) {
		h, err := s.findHeader(&csvRows{window: text.preview(), separator: separator})
		if err != nil {
			return err
		}
		if h.beats(t.header) {
			t.header, t.Separator = h, separator
		}
	}
	if s.Headless != nil && (t.header == nil || !t.header.complete) {
		t.findHeadless(text, s, separators)
	}
	if t.header == nil && text.lineEnd(0) > site.MaxLineBytes {
		return site.Errorf(site.ErrInvalid, "line %d: %s", text.line, tooLong)
	}
	t.Format, t.rows = "csv", &csvRows{text, t.Separator, t.Headless && t.Separator == '\t'}
	return s.accept(t.header)
}

// findHeadless asks the schema to name the columns. Programs that write tabs and no header quote nothing.
func (t *Reader) findHeadless(text *window, s *Schema, separators string) {
	for _, separator := range []byte(separators) {
		var first Row
		(&csvRows{text.preview(), separator, separator == '\t'}).read(&first) // findHeader met any error
		if names := s.Headless(first.cells); names != nil {
			t.header, t.Separator, t.Headless = &header{Layout: s.layout(names), width: len(names), complete: true}, separator, true
			return
		}
	}
}

func (c *csvRows) read(row *Row) (bool, error) {
	if err := c.fill(); err != nil || c.rest == "" {
		return false, err
	}
	row.reset(c.line)
	c.rest = strings.TrimPrefix(c.rest, "\uFEFF") // where files were joined
	end, lines := c.lineEnd(0), 1
	if end <= site.MaxLineBytes {
		if last, ok := c.split(row, end); !ok {
			row.Problem, row.cells = "a quoted cell is not closed where it should be", row.cells[:0]
		} else if last > end {
			end, lines = last, 1+strings.Count(c.rest[:last], string(c.newline))
		}
	}
	return true, c.take(end, lines, row)
}

// split reads the cells of a row whose first line ends at end, and returns where its last does.
func (c *csvRows) split(row *Row, end int) (last int, ok bool) {
	for at := 0; at <= end; at++ {
		for at < end && c.rest[at] == ' ' && c.separator != ' ' {
			at++
		}
		var cell string
		quoted := at < end && c.rest[at] == '"' && !c.unquoted
		if quoted {
			if cell, at, ok = c.unquote(at + 1); !ok {
				return 0, false
			}
			if at > end {
				end = c.lineEnd(at)
			}
		}
		n := strings.IndexByte(c.rest[at:end], c.separator)
		if n < 0 {
			n = end - at
		}
		bare := strings.TrimSpace(c.rest[at : at+n])
		if !quoted {
			cell = bare
		} else if bare != "" {
			return 0, false
		}
		row.cells = append(row.cells, cell)
		at += n
	}
	return end, true
}

// unquote reads a cell from just after its opening quote to just after its closing one.
func (c *csvRows) unquote(start int) (cell string, after int, ok bool) {
	text := c.rest[:min(len(c.rest), site.MaxLineBytes+1)]
	for after = start; ; after++ {
		n := strings.IndexByte(text[after:], '"')
		if n < 0 {
			return "", 0, false
		}
		if after += n + 1; after == len(text) || text[after] != '"' {
			return strings.TrimSpace(strings.ReplaceAll(text[start:after-1], `""`, `"`)), after, true
		}
	}
}
