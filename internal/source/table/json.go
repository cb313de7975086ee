package table

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"example.com/usher/internal/site"
)

const (
	maxNesting = 4    // objects deeper than this stay JSON text
	sampleRows = 100  // whose keys make the header
	maxLayouts = 1024 // sets of keys that are remembered
)

var (
	jsonStart = regexp.MustCompile(`^\s*((#|//).*\n\s*)*(\{\s*["}]|\[\s*[{\]])`)
	// An array, alone or as the API takes it, or objects spread over lines.
	documentStart = regexp.MustCompile(`^\s*(\[|\{\s*"(events|users|forms|pages|data|rows|items|results|orders)"\s*:\s*\[|(\{)\s*\n)`)
)

const notOneObject = "it is not one JSON object with distinct keys"

func isJSON(text string) bool { return jsonStart.MatchString(text) }

// jsonRows reads objects as rows, one to a line unless there is a document.
// Numbers keep their digits, arrays stay JSON text, and {"a":{"b":1}} has a cell "a.b".
type jsonRows struct {
	*window
	schema   *Schema
	nested   bool // objects stay JSON text too
	document *jsontext.Decoder
	counted  int // a document's rows, which are numbered in place of its lines

	names   []byte // the current row's, each ending in a NUL
	layouts map[string]*Layout
}

func newJSONRows(text *window, s *Schema) *jsonRows {
	j := &jsonRows{window: text, schema: s, layouts: map[string]*Layout{}}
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
	if j.document != nil {
		more, err = j.nextValue(row)
	} else {
		more, err = j.nextLine(row)
	}
	if !more || err != nil || row.Problem != "" {
		return more, err
	}
	j.names = j.names[:0]
	if row.text[0] != '{' || !j.nested && !gjson.Valid(row.text) || !j.readObject(row, row.text, "", 1) {
		row.Problem = notOneObject
		return true, nil
	}
	if row.Layout = j.layouts[string(j.names)]; row.Layout == nil {
		if len(j.layouts) == maxLayouts {
			clear(j.layouts)
		}
		names := strings.Split(string(j.names), "\x00")[:len(row.cells)]
		if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
			row.Problem = notOneObject
			return true, nil
		}
		row.Layout = j.schema.layout(names)
		j.layouts[string(j.names)] = row.Layout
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

// readObject adds an object's members to a row. It reports whether their keys can be names and
// the object ends with the text, which is all the checking that the nested rows of an export get.
func (j *jsonRows) readObject(row *Row, object, prefix string, depth int) bool {
	ok, end := true, 1
	gjson.Parse(object).ForEach(func(key, value gjson.Result) bool {
		name := strings.TrimSpace(key.Str)
		switch end = value.Index + len(value.Raw); {
		case strings.IndexByte(name, 0) >= 0:
			ok = false
		case !j.nested && value.IsObject() && depth < maxNesting && len(prefix)+len(name) < site.MaxIDBytes && !slices.Contains(j.schema.Objects, Key(name)):
			ok = j.readObject(row, value.Raw, prefix+name+".", depth+1)
		default:
			j.names = append(append(append(j.names, prefix...), name...), 0)
			row.cells = append(row.cells, JSONText(value))
		}
		return ok
	})
	return ok && end < len(object) && strings.TrimSpace(object[end:]) == "}"
}

// JSONText is a value as a cell has it: a string without its quotes, nothing for null, and anything else as written.
func JSONText(value gjson.Result) string {
	switch value.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return strings.TrimSpace(value.Str)
	}
	return value.Raw
}
