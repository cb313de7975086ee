package mapping

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/source/jsontree"
)

// Selection names what the mapping reads of a row, so that the rest of a wide export can be passed over.
func (m *Mapping) Selection() *jsontree.Selection {
	paths := slices.Concat(m.Recognize...)
	for _, template := range slices.Concat(slices.Collect(maps.Values(m.Fields))...) {
		for _, part := range parseTemplate(template) {
			paths = append(paths, part.path)
		}
	}
	roots := map[string]bool{}
	members := []string{"key", "value", "schema", "data"} // see namedValue
	for _, path := range paths {
		root := ""
		for i, name := range strings.Split(path, ".") {
			root += fold(name)
			if roots[root] = true; i > 0 {
				members = append(members, name, fold(name))
			}
		}
	}
	return jsontree.Select(func(name string) bool {
		list, number, _ := cutNumber(name)
		return roots[fold(name)] || number != "" && roots[fold(list)]
	}, members...)
}

// Select returns the selection for a table that is an export. Any other table is read whole.
func (c Chooser) Select(header []string) *jsontree.Selection {
	if c.export(header) == nil {
		return nil
	}
	m, err := c.Choose(header, nil, true)
	if err != nil {
		return nil // and reading the table reports it
	}
	return m.Selection()
}
