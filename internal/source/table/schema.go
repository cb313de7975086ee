package table

import (
	"slices"
	"strings"
	"unicode"

	"example.com/usher/internal/site"
)

// A Schema says which columns a kind of table has.
type Schema struct {
	Name string // what the rows are, in the plural
	// Columns gives each column's names as Key writes them: its own, then its
	// synonyms. Where a file has several of them, the earliest is the column.
	Columns [][]string
	// Needs lists groups of columns; a table has at least one of each group.
	Needs [][]int
	// Knows, if set, accepts a header that lacks those columns.
	Knows func(header []string) bool
	// Headless, if set, names the columns of a CSV file that starts with the given row of data, or returns nil.
	Headless func(first []string) []string
	// Objects names the columns whose JSON objects stay whole.
	Objects []string
	// Open tables have columns of the owner's own. They hold personal data,
	// which messages do not show.
	Open bool
	// Verbatim cells keep the marks that guard text from a spreadsheet.
	Verbatim bool
}

// Key drops what does not tell one header from another: case, spaces,
// punctuation and a remark in brackets.
func Key(header string) string {
	if remark := strings.IndexAny(header, "(["); remark > 0 {
		header = header[:remark]
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

// A Layout places a schema's columns among a file's.
type Layout struct {
	names   []string
	at      []int // by the schema's column: its place in names, or -1
	matched int
}

func (s *Schema) layout(names []string) *Layout {
	l := &Layout{names: make([]string, len(names)), at: make([]int, len(s.Columns))}
	keys := make([]string, len(names))
	for i, name := range names {
		l.names[i], keys[i] = strings.Clone(name), Key(name)
	}
	for column, synonyms := range s.Columns {
		// A column's own name, spelled exactly, goes before "Page (title)".
		index := -1
		if len(synonyms) > 0 {
			index = slices.Index(names, synonyms[0])
		}
		for i := 0; index < 0 && i < len(synonyms); i++ {
			index = slices.Index(keys, synonyms[i])
		}
		if l.at[column] = index; index >= 0 {
			l.matched++
		}
	}
	return l
}

// OwnLayout is that of rows whose cells are the schema's columns.
func (s *Schema) OwnLayout() *Layout {
	l := &Layout{}
	for column := range s.Columns {
		l.at = append(l.at, column)
	}
	return l
}

// renamed returns the schema with the file's own names in place of some columns' synonyms.
func (s *Schema) renamed(names map[string]string) (*Schema, error) {
	own := *s
	own.Columns = slices.Clone(s.Columns)
	for column, name := range names {
		i := slices.IndexFunc(s.Columns, func(synonyms []string) bool { return len(synonyms) > 0 && synonyms[0] == column })
		if i < 0 {
			return nil, site.Errorf(site.ErrInvalid, "the mapping names %q, which is not a column of a table of %s", column, s.Name)
		}
		own.Columns[i], own.Needs = []string{name, Key(name)}, append(slices.Clip(own.Needs), []int{i})
	}
	return &own, nil
}

// complete reports whether a header has what the schema needs.
func (s *Schema) complete(l *Layout) bool {
	return len(s.missing(l)) == 0 || s.Knows != nil && s.Knows(l.names)
}

// missing names the needed columns that l lacks.
func (s *Schema) missing(l *Layout) (names []string) {
	for _, group := range s.Needs {
		if !slices.ContainsFunc(group, func(column int) bool { return l.at[column] >= 0 }) {
			names = append(names, s.describe(group))
		}
	}
	return names
}

func (s *Schema) describe(group []int) string {
	names := make([]string, len(group))
	for i, column := range group {
		names[i] = s.Columns[column][0]
	}
	return strings.Join(names, " or ")
}

// Expected says in words what a table of this kind must have.
func (s *Schema) Expected() string {
	groups := make([]string, len(s.Needs))
	for i, group := range s.Needs {
		groups[i] = s.describe(group)
	}
	return "a table of " + s.Name + " needs: " + strings.Join(groups, "; ")
}

// checkDistinct refuses a header that leaves it open which of two columns is meant.
func (s *Schema) checkDistinct(l *Layout) error {
	first := make(map[string]int, len(l.names))
	for i, name := range l.names {
		earlier, seen := first[name]
		if !seen {
			first[name] = i
		} else if name != "" && (s.Open || slices.Contains(l.at, earlier)) {
			return site.Errorf(site.ErrInvalid, "columns %d and %d are both called %q; rename or remove one", earlier+1, i+1, name)
		}
	}
	return nil
}
