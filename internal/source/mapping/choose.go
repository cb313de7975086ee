package mapping

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"example.com/usher/internal/site"
)

// A Chooser finds the mapping for a table. Own is the owner's, or nil.
type Chooser struct{ Own *Mapping }

// Knows reports whether a row is the header of an export, or has a column that the owner's mapping names.
func (c Chooser) Knows(header []string) bool {
	if c.export(header) != nil {
		return true
	}
	if c.Own == nil {
		return false
	}
	columns := newColumns(header)
	for _, paths := range c.Own.Fields {
		if columns.haveAny(paths) {
			return true
		}
	}
	return false
}

// Header names the columns of a file that starts with the given row and has no header, or returns nil.
func (c Chooser) Header(first []string) []string {
	if c.Own != nil && c.Own.Header != nil && len(c.Own.Header) == len(first) {
		return c.Own.Header
	}
	for _, m := range exports() {
		if len(m.Header) == len(first) && m.Header != nil {
			if cell := first[slices.Index(m.Header, m.Recognize[0][0])]; cell != "" && unicode.IsDigit(rune(cell[0])) {
				return m.Header
			}
		}
	}
	return nil
}

func (c Chooser) export(header []string) *Mapping {
	named, columns := "", newColumns(header)
	if c.Own != nil {
		named = c.Own.Include
	}
	for _, m := range exports() {
		switch {
		case m.Name == Plain:
		case named == m.Name && columns.haveAny(m.Fields[Time.String()]):
			return BuiltIn(m.Name)
		case named == "" && slices.ContainsFunc(m.Recognize, columns.haveAll):
			return BuiltIn(m.Name)
		}
	}
	return nil
}

// Choose returns the mapping for a table, or nil if it is a plain one. plain has the columns that the
// usual names found, by field. Unless the table is sparse, as JSON is, the owner's columns must be in it.
func (c Chooser) Choose(header []string, plain map[string]string, sparse bool) (*Mapping, error) {
	base := c.export(header)
	if c.Own == nil || base == nil && len(c.Own.Fields)+len(c.Own.Types) == 0 && c.Own.Zone == "" {
		return base, nil
	}
	columns := newColumns(header)
	for _, field := range slices.Sorted(maps.Keys(c.Own.Fields)) {
		if paths := c.Own.Fields[field]; len(paths) > 0 && !sparse && !columns.haveAny(paths) {
			return nil, site.Errorf(site.ErrInvalid, "the mapping's %s is %q, and the table has no such column", field, paths[0])
		}
	}
	if base == nil {
		base = &Mapping{Name: Plain, Fields: map[string]Names{}}
		for field, column := range plain {
			base.Fields[field] = Names{column}
		}
		if c.Own.Fields[Page.String()] != nil { // which may well be made of the item's id
			delete(base.Fields, Item.String())
		}
	}
	m := c.Own.over(base)
	if !columns.haveAny(m.Fields[Time.String()]) {
		return nil, site.Errorf(site.ErrInvalid, "the table has no column for time; name it in the mapping's [fields]")
	}
	return m, nil
}

// columns holds a header's folded names, and those of the objects and lists that they were flattened from.
type columns map[string]bool

func newColumns(header []string) columns {
	c := columns{}
	for _, name := range header {
		object, _, _ := strings.Cut(name, ".")
		list, _, _ := cutNumber(name)
		c[fold(name)], c[fold(object)], c[fold(list)] = true, true, true
	}
	delete(c, "")
	return c
}

func (c columns) haveAll(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !c[fold(name)] })
}

func (c columns) haveAny(templates []string) bool {
	for _, template := range templates {
		for _, part := range parseTemplate(template) {
			if object, _, _ := strings.Cut(part.path, "."); c[fold(part.path)] || c[fold(object)] {
				return true
			}
		}
	}
	return false
}

// fold drops what does not tell one name from another: case, spaces and most punctuation.
func fold(name string) string {
	if name == anyName {
		return name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '$' {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
