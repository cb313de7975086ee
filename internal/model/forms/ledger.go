package forms

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"example.com/usher/internal/site"
)

// A ledger is one user's submissions of one form as a table, oldest row first.
type ledger struct {
	times   []site.Time
	columns []column // by field name
}

// A column is one field of a ledger.
type column struct {
	field string
	kind
	explained bool // a party has always determined its value
	cells     []valueID
	texts     []string           // by valueID, the latest first
	ids       map[string]valueID // by text, and by its matchKey
}

func newColumn(field string, rows int) column {
	return column{field: field, cells: make([]valueID, rows), texts: []string{""}, ids: map[string]valueID{"": empty}}
}

// add returns the id of a value, giving it one if it is new.
func (c *column) add(text string) valueID {
	id, ok := c.ids[text]
	if ok {
		return id
	}
	text = strings.Clone(text) // or a kept ledger would keep the whole entry that the text was cut from
	key := matchKey(text)
	if key != text {
		id, ok = c.ids[key]
	}
	if !ok {
		id, c.texts = valueID(len(c.texts)), append(c.texts, text)
		c.ids[key] = id
	} else if c.texts[id] == key && strings.EqualFold(key, text) {
		c.texts[id] = text // a name once typed in lower case keeps its capitals
	}
	if key != text {
		c.ids[text] = id
	}
	return id
}

func (c *column) find(text string) valueID {
	if id, ok := c.ids[matchKey(text)]; ok {
		return id
	}
	return unseen
}

func (c *column) unused() bool { return len(c.texts) == 1 }

var separators = strings.NewReplacer(" ", "", "-", "")

// matchKey is the same for the ways of writing one value: in any case, with any
// spacing, and for an account number in any grouping.
func matchKey(text string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	if strings.Contains(text, "  ") || strings.ContainsFunc(text, func(r rune) bool { return r != ' ' && unicode.IsSpace(r) }) {
		text = strings.Join(strings.Fields(text), " ")
	}
	if strings.ContainsAny(text, " -") && !strings.Contains(text, "@") && looksLikeIdentifier(text) {
		return separators.Replace(text)
	}
	return text
}

// A valueID numbers a value within its column.
type valueID int32

const (
	empty  valueID = 0
	unseen valueID = -1 // a typed value that the column does not hold
)

// maxEntries and maxColumns bound a ledger whatever the settings say, and however
// many field names a form goes through. The latest entries and their fields stay.
const (
	maxEntries = 1000
	maxColumns = 2 * site.MaxFormFields
)

// remembered is how many of a user's submissions of a form count.
func remembered(s site.FormSettings, form string) int {
	return min(s.HistoryOf(form), maxEntries)
}

func newLedger(entries []site.Event) ledger {
	entries = entries[max(len(entries)-maxEntries, 0):]
	l := ledger{times: make([]site.Time, len(entries))}
	known := map[string]bool{}
	// put enters a row's value of column c, and counts 1 if it has one.
	put := func(c, row int) int {
		col := &l.columns[c]
		text, ok := entries[row].Values[col.field]
		if !ok {
			return 0
		}
		// Most values repeat the one after them, which saves the look-up.
		id := col.cells[min(row+1, len(entries)-1)]
		if text != col.texts[id] {
			id = col.add(text)
		}
		col.cells[row] = id
		return 1
	}
	for row := len(entries) - 1; row >= 0; row-- {
		l.times[row] = entries[row].Time
		found := 0
		for c := range l.columns {
			found += put(c, row)
		}
		if found == len(entries[row].Values) || len(l.columns) == maxColumns {
			continue
		}
		for _, field := range fieldsOf(entries[row].Values, known) {
			if len(l.columns) < maxColumns {
				known[field] = true
				l.columns = append(l.columns, newColumn(field, len(entries)))
				put(len(l.columns)-1, row)
			}
		}
	}
	slices.SortFunc(l.columns, func(a, b column) int { return cmp.Compare(a.field, b.field) })
	for i := range l.columns {
		c := &l.columns[i]
		c.kind = kindOf(c.field, c.texts[1:])
	}
	return l
}

// fieldsOf lists the fields of values in order, less the known ones.
func fieldsOf(values site.Values, known map[string]bool) (fields []string) {
	for field := range values {
		if !known[field] {
			fields = append(fields, field)
		}
	}
	slices.Sort(fields)
	return fields
}

// rows returns the part of l from one row up to another.
func (l ledger) rows(from, to int) ledger {
	part := ledger{l.times[from:to], slices.Clone(l.columns)}
	for c := range part.columns {
		part.columns[c].cells = part.columns[c].cells[from:to]
	}
	return part
}

// column returns a field's column. If the ledger has none it makes an empty one,
// whose kind goes by the text that the field holds now.
func (l ledger) column(field, text string) *column {
	if i, ok := slices.BinarySearchFunc(l.columns, field, func(c column, field string) int { return cmp.Compare(c.field, field) }); ok {
		return &l.columns[i]
	}
	c := newColumn(field, len(l.times))
	c.kind = kindOf(field, nil)
	if text != "" {
		c.kind = kindOf(field, []string{text})
	}
	return &c
}

// value looks up what a field of the form holds.
func (l ledger) value(field, text string) typedValue {
	c := l.column(field, text)
	return typedValue{column: c, id: c.find(text), text: text}
}
