package forms

import (
	"slices"

	"example.com/usher/internal/site"
)

// A History is one user's earlier entries of a form, ready to fill it from. It never
// changes, and depends on no model, so it can be kept from one request to the next.
type History struct {
	form   string
	ledger ledger
}

// NewHistory takes one user's entries of one form, oldest first.
func NewHistory(entries []site.Event, s site.FormSettings) History {
	if len(entries) == 0 {
		return History{}
	}
	form := entries[0].Name
	return History{form, newLedger(entries[max(len(entries)-remembered(s, form), 0):])}
}

// Bytes is about how much memory it takes.
func (h History) Bytes() int {
	const perColumn, perValue = 400, 100
	bytes := 8 * len(h.ledger.times)
	for _, c := range h.ledger.columns {
		bytes += perColumn + len(c.field) + 4*len(c.cells)
		for text := range c.ids {
			bytes += perValue + len(text)
		}
	}
	return bytes
}

// listed returns a copy without the fields that a rule does not list, since it may be newer than the entries.
func (l ledger) listed(rule site.FormRule) ledger {
	return ledger{l.times, slices.DeleteFunc(slices.Clone(l.columns), func(c column) bool { return !rule.Lists(c.field) })}
}
