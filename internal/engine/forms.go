package engine

import (
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/site"
)

// A Prefill is what to fill a form in with.
type Prefill = forms.Prefill

// Prefill proposes values for a form from one user's earlier entries of it.
func (e *Engine) Prefill(user, form string, entries []site.Event, typed site.Values, now site.Time) Prefill {
	if e.HeldOut(site.Person{User: user}) {
		return Prefill{}
	}
	// The rule may have been narrowed since the entries were stored.
	rule := e.Settings.Forms.Rules[form]
	if len(rule.Fields) > 0 {
		narrowed := make([]site.Event, len(entries))
		for i, entry := range entries {
			entry.Values = forms.Scrub(entry.Values, rule)
			narrowed[i] = entry
		}
		entries = narrowed
	}
	return e.Model.Forms.Fill(entries, forms.Scrub(typed, rule), now, e.Settings.Forms)
}
