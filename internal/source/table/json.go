package table

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/jsontree"
)

const (
	sampleRows = 100  // whose keys make the header
	maxLayouts = 1024 // sets of keys that are remembered
)

var (
	jsonStart = regexp.MustCompile(`^\s*((#|//).*\n\s*)*(\{\s*["}]|\[\s*[{\]])`)
	// An array, alone or as an API wraps it, or objects spread over lines.
	documentStart = regexp.MustCompile(`^\s*(\[|\{\s*(?:"(?:next|previous|count)"\s*:\s*(?:"[^"]*"|\w+)\s*,\s*)*` +
		`"(events|users|forms|pages|data|rows|items|results|orders|customers|members)"\s*:\s*\[|(\{)\s*\n)`)
)

func isJSON(text string) bool { return jsonStart.MatchString(text) }

// IsJSONArray reports whether a file starts as an array of objects does, bare or wrapped.
func IsJSONArray(head []byte) bool {
	start := documentStart.FindSubmatch(head)
	return start != nil && start[3] == nil && jsonStart.Match(head)
}

// jsonRows reads objects as rows, one to a line unless there is a document.
type jsonRows struct {
	*window
	schema   *Schema
	splitter jsonSplitter
	document *jsontext.Decoder
	listed   bool   // a document's rows are in lists
	listName string // of the member that holds each list, or "" if they stand alone
	counted  int    // a document's rows, which are numbered in place of its lines
}

func newJSONRows(text *window, s *Schema) *jsonRows {
	j := &jsonRows{window: text, schema: s, splitter: jsonSplitter{schema: s}}
	if start := documentStart.FindStringSubmatch(text.rest); start != nil {
		j.document, j.listed, j.listName = jsontext.NewDecoder(boundedRows{j}, jsontree.Lenient...), start[3] == "", start[2]
	}
	return j
}

// boundedRows keeps a document's decoder from gathering a row of any size.
type boundedRows struct{ *jsonRows }

func (b boundedRows) Read(p []byte) (int, error) {
	if len(b.document.UnreadBuffer()) > site.MaxLineBytes {
		return 0, errors.New(tooLong)
	}
	return b.window.Read(p)
}

func (t *Reader) openJSON(text *window, s *Schema) error {
	ahead := *text
	ahead.in = nil
	h, err := newJSONRows(&ahead, s).gatherKeys()
	if err != nil && (h == nil || text.in == nil && !h.complete) { // the window may end in the middle of a row
		return err
	}
	rows := newJSONRows(text, s)
	if t.Format, t.rows = "json lines", rows; rows.document != nil {
		t.Format = "json"
	}
	if h != nil {
		t.first = h.Layout
	}
	return s.accept(h)
}

// gatherKeys makes a header of the keys of the first rows, since each may leave some out.
func (j *jsonRows) gatherKeys() (h *header, err error) {
	var row Row
	var names []string
	known := map[string]bool{}
	for rows := 0; h == nil || (!h.complete || rows < sampleRows) && len(names) < maxLayouts; rows++ {
		if more, err := j.read(&row); !more || err != nil {
			return h, err
		}
		if h == nil {
			h = &header{Layout: j.schema.layout(nil), line: row.Line, text: row.text}
		}
		if row.Problem != "" {
			continue
		}
		before := len(names)
		for _, name := range row.names[:min(len(row.names), maxLayouts)] {
			if !known[name] {
				known[name], names = true, append(names, name)
			}
		}
		if len(names) > before {
			h.Layout = j.schema.layout(names)
			h.complete = j.schema.complete(h.Layout)
		}
		if j.schema.Open {
			h.text = strings.Join(names, ", ")
		}
	}
	return h, nil
}

func (j *jsonRows) read(row *Row) (more bool, err error) {
	if more, err = j.cut(row); more && err == nil {
		j.splitter.reset()
		j.splitter.split(row)
	}
	return more, err
}

// cut finds the next row's text.
func (j *jsonRows) cut(row *Row) (more bool, err error) {
	if j.document != nil {
		return j.nextValue(row)
	}
	return j.nextLine(row)
}

func (j *jsonRows) nextLine(row *Row) (bool, error) {
	for {
		if err := j.fill(); err != nil || j.rest == "" {
			return false, err
		}
		row.reset(j.line)
		if err := j.take(j.lineEnd(0), 1, row); err != nil {
			return false, err
		}
		row.text = strings.TrimSuffix(strings.TrimSpace(strings.TrimPrefix(row.text, "\uFEFF")), ",")
		if row.text != "" {
			return true, nil
		}
	}
}

func (j *jsonRows) nextValue(row *Row) (bool, error) {
	j.counted++
	var value jsontext.Value
	err := j.seekRow()
	if err == nil {
		value, err = j.document.ReadValue()
	}
	switch {
	case err == io.EOF:
		return false, nil
	case err != nil:
		return false, site.Errorf(site.ErrInvalid, "the JSON cannot be read from row %d on: %v", j.counted, err)
	case !utf8.Valid(value):
		return false, notText(j.counted)
	}
	row.reset(j.counted)
	if row.text = string(value); len(value) > site.MaxLineBytes {
		row.Problem = tooLong
	}
	return true, nil
}

// seekRow moves past all that surrounds the lists. There are several where an API's pages were saved to one file.
func (j *jsonRows) seekRow() error {
	for d := j.document; j.listed; {
		within, _ := d.StackIndex(d.StackDepth())
		next := d.PeekKind()
		if within == '[' && next != ']' {
			break
		}
		token, err := d.ReadToken()
		switch {
		case err != nil:
		case within == 0 && next != '[' && (next != '{' || j.listName == ""):
			err = errors.New("something else follows the list")
		case within == '{' && next == '"' && (token.String() != j.listName || d.PeekKind() != '['):
			err = d.SkipValue()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
