package mapping

import (
	"regexp"
	"slices"
	"strings"
)

// A shape is a header as a tree, in which numbered columns such as "item_1_sku" form a list.
type shape struct {
	name    string // folded
	column  int    // if it has no members
	list    bool
	members []*shape
	byName  map[string]*shape
}

func (s *shape) member(name string) *shape {
	if s.byName[name] == nil {
		if s.byName == nil {
			s.byName = map[string]*shape{}
		}
		s.byName[name] = &shape{name: name, column: -1}
		s.members = append(s.members, s.byName[name])
	}
	return s.byName[name]
}

// maxListDepth is how far lists may lie in lists.
const maxListDepth = 2

func (s *shape) add(name string, column, depth int) {
	if whole := s.member(fold(name)); whole.column < 0 {
		whole.column = column
	}
	name, number, rest := cutNumber(name)
	if number == "" || depth == maxListDepth {
		return
	}
	list := s.member(fold(name))
	if list.list = true; rest == "" {
		list.member(number).column = column
	} else {
		list.member(number).add(rest, column, depth+1)
	}
}

var (
	numbered = regexp.MustCompile(`^(.+?)[ _.\[](\d+)\]?(?:[ _.](.+))?$`)
	inverted = regexp.MustCompile(`^(.+) \((\w+ \d+.*)\)$`) // as in "url (actionDetails 0)"
)

// cutNumber splits a column's name around the first number that stands alone in it.
func cutNumber(name string) (list, number, rest string) {
	if len(name) < 256 && strings.ContainsAny(name, "0123456789") {
		if parts := numbered.FindStringSubmatch(inverted.ReplaceAllString(name, "$2 $1")); parts != nil {
			return parts[1], parts[2], parts[3]
		}
	}
	return "", "", ""
}

// A part is a piece of a template: some text, and then the value at a path if there is one.
type part struct {
	text, path string
	root       int // the path's first node
	steps      []step
}

type step struct{ name, folded string }

// parseTemplate reads "/product/{sku}", or a bare path.
func parseTemplate(template string) (parts []part) {
	if !strings.Contains(template, "{") {
		return []part{{path: template}}
	}
	for template != "" {
		var p part
		p.text, template, _ = strings.Cut(template, "{")
		p.path, template, _ = strings.Cut(template, "}")
		parts = append(parts, p)
	}
	return parts
}

// A binding places a mapping's paths among the columns of one header.
type binding struct {
	roots  []*shape
	fields [fieldCount][][]part // the templates whose columns are all there
}

func bind(m *Mapping, header []string) *binding {
	var b binding
	var top shape
	for column, name := range header {
		top.add(name, column, 0)
	}
	for field, name := range fieldNames {
		for _, template := range m.Fields[name] {
			parts, found := parseTemplate(template), true
			for i := range parts {
				found = found && (parts[i].path == "" || b.locate(&parts[i], &top))
			}
			if found && template != "" {
				b.fields[field] = append(b.fields[field], parts)
			}
		}
	}
	return &b
}

// locate starts a path at the column that spells the most of it: "a.b" may be a column, or b in the column a.
func (b *binding) locate(p *part, top *shape) bool {
	names := strings.Split(p.path, ".")
	for n := len(names); n > 0; n-- {
		root := top.byName[fold(strings.Join(names[:n], ""))]
		if root == nil {
			continue
		}
		if p.root = slices.Index(b.roots, root); p.root < 0 {
			p.root, b.roots = len(b.roots), append(b.roots, root)
		}
		for _, name := range names[n:] {
			p.steps = append(p.steps, step{name, fold(name)})
		}
		return true
	}
	return false
}
