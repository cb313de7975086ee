package table

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"example.com/usher/internal/site"
)

const (
	maxNesting = 4    // objects deeper than this stay JSON text
	maxLayouts = 1024 // sets of keys that are remembered
)

var (
	jsonStart = regexp.MustCompile(`^\s*((#|//).*\n\s*)*(\{\s*["}]|\[\s*[{\]])`)
	// An array, alone or as the API takes it, or objects spread over lines.
	documentStart = regexp.MustCompile(`^\s*(\[|\{\s*"(events|users|forms|pages|data|rows|items|results)"\s*:\s*\[|(\{)\s*\n)`)
)

func isJSON(text string) bool { return jsonStart.MatchString(text) }

// jsonRows reads objects as rows, one to a line unless there is a document.
// Numbers keep their digits, arrays stay JSON text, and {"a":{"b":1}} has a cell "a.b".
type jsonRows struct {
	*window
	schema   *Schema
	document *jsontext.Decoder
	counted  int // a document's rows, which are numbered in place of its lines

	object  jsontext.Decoder
	buffer  bytes.Buffer
	names   []byte // the current row's, each ending in a NUL
	layouts map[string]*layout
}

func newJSONRows(text *window, s *Schema) *jsonRows {
	j := &jsonRows{window: text, schema: s, layouts: map[string]*layout{}}
	if start := documentStart.FindStringSubmatch(text.rest); start != nil {
		isArray := start[3] == ""
		if isArray {
			text.rest = text.rest[len(start[0])-1:]
		}
		j.document = jsontext.NewDecoder(boundedRows{j}, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		if isArray {
			j.document.ReadToken() // the bracket that was matched
		}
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
	if err != nil && (h == nil || text.in == nil) { // the window may end in the middle of a row
		return err
	}
	rows := newJSONRows(text, s)
	if t.Format, t.rows = "json lines", rows; rows.document != nil {
		t.Format = "json"
	}
	return s.accept(h)
}

// gatherKeys makes a header of the keys of the first rows, since each may leave some out.
func (j *jsonRows) gatherKeys() (h *header, err error) {
	var row Row
	var names []string
	for h == nil || !h.complete && len(names) < maxLayouts {
		if more, err := j.read(&row); !more || err != nil {
			return h, err
		}
		if h == nil {
			h = &header{layout: j.schema.layout(nil), line: row.Line, text: row.text}
		}
		if row.Problem != "" {
			continue
		}
		known := len(names)
		for _, name := range row.names[:min(len(row.names), maxLayouts)] {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if len(names) > known {
			h.layout = j.schema.layout(names)
			h.complete = len(j.schema.missing(h.layout)) == 0
		}
		if j.schema.Open {
			h.text = strings.Join(names, ", ")
		}
	}
	return h, nil
}

func (j *jsonRows) read(row *Row) (more bool, err error) {
	if j.document != nil {
		more, err = j.nextValue(row)
	} else {
		more, err = j.nextLine(row)
	}
	if !more || err != nil || row.Problem != "" {
		return more, err
	}
	j.buffer.Reset()
	j.buffer.WriteString(row.text)
	j.object.Reset(&j.buffer)
	j.names = j.names[:0]
	if j.object.PeekKind() != '{' || j.readObject(row, "", 1) != nil || int(j.object.InputOffset()) != len(row.text) {
		row.Problem = "it is not one JSON object with distinct keys"
		return true, nil
	}
	if row.layout = j.layouts[string(j.names)]; row.layout == nil {
		if len(j.layouts) == maxLayouts {
			clear(j.layouts)
		}
		row.layout = j.schema.layout(strings.Split(string(j.names), "\x00")[:len(row.cells)])
		j.layouts[string(j.names)] = row.layout
	}
	return true, nil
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
	if j.document.PeekKind() == ']' {
		return false, nil
	}
	j.counted++
	value, err := j.document.ReadValue()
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

func (j *jsonRows) readObject(row *Row, prefix string, depth int) error {
	if _, err := j.object.ReadToken(); err != nil {
		return err
	}
	for j.object.PeekKind() != '}' {
		name, err := j.readText(row.text)
		if err != nil || strings.IndexByte(name, 0) >= 0 {
			return errors.New("bad key")
		}
		if j.object.PeekKind() == '{' && depth < maxNesting && len(prefix)+len(name) < site.MaxIDBytes && !slices.Contains(j.schema.Objects, Key(name)) {
			if err := j.readObject(row, prefix+name+".", depth+1); err != nil {
				return err
			}
			continue
		}
		value, err := j.readText(row.text)
		if err != nil {
			return err
		}
		j.names = append(append(append(j.names, prefix...), name...), 0)
		row.cells = append(row.cells, value)
	}
	_, err := j.object.ReadToken()
	return err
}

// readText reads one value of text, cutting it from there where it has no escapes.
func (j *jsonRows) readText(text string) (string, error) {
	value, err := j.object.ReadValue()
	if err != nil || value.Kind() == 'n' {
		return "", err
	}
	end := int(j.object.InputOffset())
	text = text[end-len(value) : end]
	switch {
	case value.Kind() != '"':
		return text, nil
	case strings.IndexByte(text, '\\') < 0:
		return strings.TrimSpace(text[1 : len(text)-1]), nil
	}
	unquoted, err := jsontext.AppendUnquote(nil, value)
	return strings.TrimSpace(string(unquoted)), err
}
