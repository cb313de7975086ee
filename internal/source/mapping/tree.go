package mapping

import (
	"path"
	"strings"

	"example.com/usher/internal/source/jsontree"
	"example.com/usher/internal/source/table"
)

// A tree is one row, whose cells are parsed only as far as paths lead into them.
type tree struct {
	*binding
	row       *table.Row
	nodes     []node // the binding's roots come first
	tooLarge  bool   // some node has more than maxChildren
	parser    jsontree.Parser
	selection *jsontree.Selection
}

const (
	none = -1
	// maxChildren bounds the work of looking up each item's fields. Anyone can send an analytics tool an event.
	maxChildren = jsontree.MaxChildren
)

type node struct {
	name, text string
	shape      *shape
	parsed     jsontree.Tree // of its text, if that came as JSON
	first, end int           // its children, once it is opened
	current    int           // the child that a list is at, counted from 0, or none
	list, open bool
}

// isFalse knows how programs in PHP, such as Matomo, write a missing value in JSON.
func (n *node) isFalse() bool { return n.parsed != nil && n.parsed[0].Kind == 'f' }

func (t *tree) reset(b *binding, row *table.Row) {
	t.binding, t.row, t.nodes, t.tooLarge = b, row, t.nodes[:0], false
	t.parser.Reset()
	for _, root := range b.roots {
		t.addShape(root)
	}
}

func (t *tree) add(name, text string) {
	t.nodes = append(t.nodes, node{name: name, text: text, current: none})
}

func (t *tree) addParsed(name string, value jsontree.Tree) {
	t.nodes = append(t.nodes, node{name: name, text: value[0].Text, parsed: value, current: none})
}

func (t *tree) addShape(s *shape) {
	if cells := t.row.Cells(); s.column >= 0 && s.column < len(cells) {
		t.nodes = append(t.nodes, node{name: s.name, text: cells[s.column], parsed: t.row.Parsed(s.column), current: none})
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
				if n := t.find(&parts[i]); n != none && (f == signedIn || !t.nodes[n].isFalse()) {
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
		value := t.nodes[n].parsed
		if value == nil || !value[0].Opened {
			value = t.parser.Cell(text, t.selection)
		}
		list = value != nil && t.addChildren(value)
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

func (t *tree) addChildren(value jsontree.Tree) (list bool) {
	list = value[0].Kind == '['
	t.tooLarge = t.tooLarge || value[0].Children > maxChildren
	name, named, only := namedValue(value)
	if named != nil {
		t.addParsed(name, named)
	}
	if only {
		return false // or each would seem to be named "value"
	}
	for child := range value.Children() {
		// Most of BigQuery's parameters are of no use, and each lookup would go through them.
		if name, _, only := namedValue(child); !list || !only || jsontree.Has(t.selection, name) {
			t.addParsed(child[0].Name, child)
		}
	}
	return list
}

// namedValue finds the member of an object that names its own value. BigQuery writes {"key": "a", "value": {"int_value": 1}},
// which has only that member, and Snowplow {"schema": "iglu:vendor/a/jsonschema/1-0-0", "data": 1}.
func namedValue(object jsontree.Tree) (name string, value jsontree.Tree, only bool) {
	if object[0].Children != 2 {
		return "", nil, false
	}
	var label *jsontree.Value
	for member := range object.Children() {
		if member[0].Name == "key" || member[0].Name == "schema" {
			label = &member[0]
		} else {
			value = member
		}
	}
	switch {
	case label == nil || value == nil:
	case label.Name == "schema" && value[0].Name == "data":
		return path.Base(path.Dir(path.Dir(label.Text))), value, false
	case label.Name == "key" && value[0].Name == "value":
		return label.Text, value, true
	}
	return "", nil, false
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
