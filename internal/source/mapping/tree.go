package mapping

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"example.com/usher/internal/source/table"
)

// A tree is one row, whose cells are parsed only as far as paths lead into them.
type tree struct {
	*binding
	cells    []string
	nodes    []node // the binding's roots come first
	tooLarge bool   // some node has more than maxChildren
}

const (
	none = -1
	// maxChildren bounds the work of looking up each item's fields. Anyone can send an analytics tool an event.
	maxChildren = 2000
)

type node struct {
	name, text string
	shape      *shape
	first, end int // its children, once it is opened
	current    int // the child that a list is at, counted from 0, or none
	list, open bool
}

func (t *tree) reset(b *binding, cells []string) {
	t.binding, t.cells, t.nodes, t.tooLarge = b, cells, t.nodes[:0], false
	for _, root := range b.roots {
		t.addShape(root)
	}
}

func (t *tree) add(name, text string) {
	t.nodes = append(t.nodes, node{name: name, text: text, current: none})
}

func (t *tree) addShape(s *shape) {
	if s.column >= 0 && s.column < len(t.cells) {
		t.add(s.name, t.cells[s.column])
	} else {
		t.nodes = append(t.nodes, node{name: s.name, shape: s, current: none})
	}
}

// get returns the first of a field's templates that has all its values.
func (t *tree) get(f Field) string {
templates:
	for _, parts := range t.fields[f] {
		whole := ""
		for i := range parts {
			value := ""
			if parts[i].path != "" {
				if n := t.find(&parts[i]); n != none {
					value = t.nodes[n].text
				}
				if table.IsNull(value) {
					continue templates
				}
			}
			whole += parts[i].text + value
		}
		return whole
	}
	return ""
}

func (t *tree) find(p *part) int {
	n := p.root
	for i := 0; i < len(p.steps) && n != none; i++ {
		n = t.child(n, &p.steps[i], 0)
	}
	return n
}

// child looks in a list's current item, or else in each.
func (t *tree) child(parent int, s *step, depth int) int {
	p := t.opened(parent)
	first, end, list := p.first, p.end, p.list
	if p.current != none {
		first, end = first+p.current, min(end, first+p.current+1)
	}
	for n := first; n < end; n++ {
		if !list && (t.nodes[n].name == s.name || t.nodes[n].name == s.folded) {
			return n
		} else if list && depth < maxListDepth {
			if found := t.child(n, s, depth+1); found != none {
				return found
			}
		}
	}
	return none
}

// each moves the lists that a field names through their items, side by side.
// Where there are none, it visits once.
func (t *tree) each(f Field, visit func(listed bool)) {
	lists, length := make([]int, 0, 4), 0
	for _, parts := range t.fields[f] {
		if n := t.find(&parts[0]); n != none && t.opened(n).list {
			lists, length = append(lists, n), max(length, t.nodes[n].end-t.nodes[n].first)
		}
	}
	for i := range max(length, 1) {
		for _, n := range lists {
			t.nodes[n].current = i
		}
		visit(length > 0)
	}
	for _, n := range lists {
		t.nodes[n].current = none
	}
}

// opened returns a node with its children. It is valid until the next is opened.
func (t *tree) opened(n int) *node {
	if t.nodes[n].open {
		return &t.nodes[n]
	}
	first, list := len(t.nodes), false
	switch s, text := t.nodes[n].shape, t.nodes[n].text; {
	case s != nil:
		list = s.list
		for _, member := range s.members {
			t.addShape(member)
		}
	case strings.HasPrefix(text, "{") || strings.HasPrefix(text, "["):
		list = text[0] == '['
		gjson.Parse(text).ForEach(func(key, value gjson.Result) bool {
			t.add(key.Str, table.JSONText(value))
			return true
		})
		t.addNamedValue(first)
	default:
		list = t.addPairs(text)
	}
	if len(t.nodes)-first > maxChildren {
		t.nodes, t.tooLarge = t.nodes[:first], true
	}
	p := &t.nodes[n]
	p.first, p.end, p.list, p.open = first, len(t.nodes), list, true
	return p
}

// addNamedValue gives an object that names its own value a member of that name. BigQuery
// writes {"key": "a", "value": {"int_value": 1}}, and Snowplow {"schema": "iglu:vendor/a/jsonschema/1-0-0", "data": 1}.
func (t *tree) addNamedValue(first int) {
	if len(t.nodes) != first+2 {
		return
	}
	name, value := t.nodes[first], t.nodes[first+1]
	if value.name == "key" || value.name == "schema" {
		name, value = value, name
	}
	switch {
	case name.name == "schema" && value.name == "data":
		t.add(path.Base(path.Dir(path.Dir(name.text))), value.text)
	case name.name == "key" && value.name == "value":
		t.nodes = t.nodes[:first] // or each would seem to be named "value"
		t.add(name.text, value.text)
	}
}

// addPairs reads "sku:a|quantity:1;sku:b|quantity:2", as WooCommerce's exporters write an order's lines.
// Where the first name comes again, the next item starts.
func (t *tree) addPairs(text string) (list bool) {
	firstName, _, _ := strings.Cut(text, ":")
	if !strings.Contains(text, "|") {
		return false
	}
	if items := strings.Split(text, ";"+firstName+":"); len(items) > 1 {
		t.add("", items[0])
		for _, item := range items[1:] {
			t.add("", firstName+":"+item)
		}
		return true
	}
	for pair := range strings.SplitSeq(text, "|") {
		name, value, _ := strings.Cut(pair, ":")
		t.add(strings.TrimSpace(name), strings.TrimSpace(value))
	}
	return false
}
