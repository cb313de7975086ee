package table

import (
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/jsontree"
)

const (
	maxNesting   = 4 // objects deeper than this stay JSON text
	notOneObject = "it is not one JSON object with distinct keys"
)

// A jsonSplitter gives rows their cells, which are valid until it is reset. Numbers keep their
// digits and arrays stay JSON text. Without a selection, {"a":{"b":1}} has a cell "a.b".
type jsonSplitter struct {
	schema    *Schema
	selection *jsontree.Selection
	parser    jsontree.Parser
	layouts   map[string]*Layout

	cells  []string
	parsed []jsontree.Tree
	names  []byte // the current row's, each ending in a NUL
}

func (s *jsonSplitter) reset() {
	s.parser.Reset()
	s.cells, s.parsed = s.cells[:0], s.parsed[:0]
}

func (s *jsonSplitter) split(row *Row) {
	if row.Problem != "" {
		return
	}
	first := len(s.cells)
	s.names, row.Layout = s.names[:0], nil
	if row.text[0] == '{' && s.addMembers(row.text, "", 1) {
		row.cells, row.parsed, row.Layout = s.cells[first:], s.parsed[first:], s.layout(len(s.cells)-first)
	}
	if row.Layout == nil {
		row.Problem = notOneObject
	}
}

// addMembers reports whether a text is JSON, and its keys can be names.
func (s *jsonSplitter) addMembers(text, prefix string, depth int) bool {
	object := s.parser.Row(text, s.selection)
	if object == nil {
		return false
	}
	for member := range object.Children() {
		switch name := strings.TrimSpace(member[0].Name); {
		case strings.IndexByte(name, 0) >= 0:
			return false
		case s.selection == nil && member[0].Kind == '{' && depth < maxNesting && len(prefix)+len(name) < site.MaxIDBytes && !slices.Contains(s.schema.Objects, Key(name)):
			if !s.addMembers(member[0].Text, prefix+name+".", depth+1) {
				return false
			}
		default:
			s.names = append(append(append(s.names, prefix...), name...), 0)
			s.cells, s.parsed = append(s.cells, member[0].Text), append(s.parsed, member)
		}
	}
	return true
}

// layout is nil where the current row has a name twice.
func (s *jsonSplitter) layout(cells int) *Layout {
	if l := s.layouts[string(s.names)]; l != nil {
		return l
	}
	names := strings.Split(string(s.names), "\x00")[:cells]
	if len(slices.Compact(slices.Sorted(slices.Values(names)))) < len(names) {
		return nil
	}
	if s.layouts == nil || len(s.layouts) == maxLayouts {
		s.layouts = map[string]*Layout{}
	}
	l := s.schema.layout(names)
	s.layouts[string(s.names)] = l
	return l
}
