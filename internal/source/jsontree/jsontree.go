// Package jsontree reads a JSON text in one pass, and keeps only the members that are asked for.
package jsontree

import (
	"bytes"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxChildren is how many members or items of a nested value are kept.
	MaxChildren = 2000
	// Past these, values are left unopened, which bounds the memory that one text takes.
	maxDepth, maxValues = 8, 4096
)

// Lenient accepts what other programs write: a name twice, or half a surrogate pair.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// A Selection says which members to keep. Parsers may share one.
type Selection struct {
	Column  func(name string) bool // of the outermost object
	members [256][]string          // of any other, by bucket
}

// Select keeps the columns that a function accepts, and within them the members of those names.
func Select(column func(name string) bool, members ...string) *Selection {
	s := &Selection{Column: column}
	for _, name := range members {
		if !Has(s, name) {
			s.members[bucket(name)] = append(s.members[bucket(name)], name)
		}
	}
	return s
}

// Has reports whether a member is selected.
func Has[Text ~string | ~[]byte](s *Selection, name Text) bool {
	for _, member := range s.members[bucket(name)] {
		if member == string(name) {
			return true
		}
	}
	return false
}

// bucket reads one byte of a name. A map hashes them all, which took a fifth of the time to parse a row.
func bucket[Text ~string | ~[]byte](name Text) byte {
	if len(name) == 0 {
		return 0
	}
	return byte(29*len(name)) + name[len(name)-1]
}

// A Value is a member or an item.
type Value struct {
	Name string
	// Text is a string without its quotes and outer spaces, nothing for null, and anything else as written.
	Text     string
	Children int32 // how many an opened value has, kept or not
	kept     int32 // how many of the values after it lie within it
	Kind     jsontext.Kind
	Opened   bool
}

// A Tree is a value, followed by those within it in the order of the text.
type Tree []Value

// Children yields the members or items that were kept.
func (t Tree) Children() iter.Seq[Tree] {
	return func(yield func(Tree) bool) {
		for rest := t[1:]; len(rest) > 0; {
			n := 1 + rest[0].kept
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// A Parser keeps the trees that it returns until it is reset. The zero value is ready.
type Parser struct {
	values  []Value
	decoder jsontext.Decoder
	input   bytes.Buffer
	columns map[string]bool // what Column has said

	text      string
	start     int // of the text's values
	selection *Selection
}

// Reset lets the memory of earlier trees be used again.
func (p *Parser) Reset() { p.values = p.values[:0] }

// Row parses a text whose outermost members are columns. Without a selection, it keeps
// them all and opens none. It returns nil if the text is not one JSON value.
func (p *Parser) Row(text string, s *Selection) Tree { return p.parse(text, s, 0) }

// Cell parses a text that stood within a row.
func (p *Parser) Cell(text string, s *Selection) Tree { return p.parse(text, s, 1) }

func (p *Parser) parse(text string, s *Selection, depth int) Tree {
	p.text, p.start, p.selection = text, len(p.values), s
	p.input.Reset()
	p.input.WriteString(text)
	p.decoder.Reset(&p.input, Lenient...)
	if p.value("", depth, true) {
		if _, err := p.decoder.ReadToken(); err == io.EOF {
			return p.values[p.start:]
		}
	}
	p.values = p.values[:p.start]
	return nil
}

func (p *Parser) value(name string, depth int, open bool) (ok bool) {
	if kind := p.decoder.PeekKind(); open && (kind == '{' || kind == '[') {
		return p.container(name, kind, depth)
	}
	raw, err := p.decoder.ReadValue()
	if err != nil {
		return false
	}
	v := Value{Name: name, Kind: raw.Kind()}
	if v.Kind == '"' {
		v.Text = strings.TrimSpace(p.unquote(raw))
	} else if v.Kind != 'n' {
		v.Text = p.justRead(raw)
	}
	p.values = append(p.values, v)
	return true
}

func (p *Parser) container(name string, kind jsontext.Kind, depth int) (ok bool) {
	p.decoder.ReadToken() // the bracket that was peeked at
	at, from, children := len(p.values), p.decoder.InputOffset()-1, int32(0)
	p.values = append(p.values, Value{})
	useful := true
	for end := kind + '}' - '{'; p.decoder.PeekKind() != end; children++ {
		member, keep := "", depth == 0 || children < MaxChildren
		if kind == '{' {
			raw, err := p.decoder.ReadValue()
			if err != nil {
				return false
			}
			member = p.unquote(raw)
			keep = keep && p.selects(member, depth)
		}
		if keep {
			ok = p.value(member, depth+1, useful && p.selection != nil && depth < maxDepth && len(p.values)-p.start < maxValues)
			if ok && member == "key" && depth > 0 { // of {"key": "a", "value": {...}}, as BigQuery writes a map
				useful = p.selects(p.values[len(p.values)-1].Text, depth)
			}
		} else {
			_, err := p.decoder.ReadValue()
			ok = err == nil
		}
		if !ok {
			return false
		}
	}
	if _, err := p.decoder.ReadToken(); err != nil {
		return false
	}
	p.values[at] = Value{name, p.text[from:p.decoder.InputOffset()], children, int32(len(p.values) - at - 1), kind, true}
	return true
}

func (p *Parser) selects(name string, depth int) bool {
	const remembered = 4096
	switch {
	case p.selection == nil:
		return true
	case depth > 0:
		return Has(p.selection, name)
	}
	selected, known := p.columns[name]
	if !known {
		if p.columns == nil || len(p.columns) == remembered {
			p.columns = map[string]bool{}
		}
		if selected = p.selection.Column(name); len(name) < remembered {
			p.columns[strings.Clone(name)] = selected
		}
	}
	return selected
}

// justRead finds the decoder's last value in the text, which saves a copy.
func (p *Parser) justRead(raw jsontext.Value) string {
	end := int(p.decoder.InputOffset())
	return p.text[end-len(raw) : end]
}

func (p *Parser) unquote(raw jsontext.Value) string {
	if bytes.IndexByte(raw, '\\') < 0 {
		return p.justRead(raw)[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(raw)), raw) // half a surrogate pair becomes U+FFFD
	return string(text)
}
