package forms

import (
	"cmp"
	"slices"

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
	cells []valueID
	texts []string // by valueID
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
	return min(max(cmp.Or(s.Rules[form].History, s.History, maxEntries), 1), maxEntries)
}

// newLedger leaves out the fields that the rule does not list, since it may be newer than the entries.
func newLedger(entries []site.Event, rule site.FormRule) ledger {
	l := ledger{times: make([]site.Time, len(entries))}
	var ids []map[string]valueID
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
			if id, ok = ids[c][text]; !ok {
				id = valueID(len(col.texts))
				ids[c][text], col.texts = id, append(col.texts, text)
			}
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
				l.columns = append(l.columns, column{field, make([]valueID, len(entries)), []string{""}})
				ids = append(ids, map[string]valueID{"": empty})
				put(len(l.columns)-1, row)
			}
		}
	}
	l.columns = slices.DeleteFunc(l.columns, func(c column) bool { return !listed(rule, c.field) })
	slices.SortFunc(l.columns, func(a, b column) int { return cmp.Compare(a.field, b.field) })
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

// column returns a field's column, or an empty one if the ledger has none.
func (l ledger) column(field string) (c *column, ok bool) {
	i, ok := slices.BinarySearchFunc(l.columns, field, func(c column, field string) int { return cmp.Compare(c.field, field) })
	if !ok {
		return &column{field, make([]valueID, len(l.times)), []string{""}}, false
	}
	return &l.columns[i], true
}
