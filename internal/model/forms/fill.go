// Package forms fills in a form from the same user's earlier submissions of it
// (Cesario et al., 2004, section 3.4), and decides what may be remembered at all.
package forms

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/usher/internal/secret"
	"example.com/usher/internal/site"
)

// A Draft is a form as far as it is filled in.
type Draft struct {
	Values   site.Values // what the user typed
	Defaults site.Values // what the page came with
	Fields   []string    // the names of all its fields, where the form is being edited
}

// Check holds a draft to the limits of an entry.
func (d Draft) Check() error {
	return cmp.Or(d.Values.Check(), d.Defaults.Check(), site.BlankValues(d.Fields).Check())
}

// A Prefill is what to put into a form. It never holds a field that has a value.
type Prefill struct {
	Values       site.Values        `json:"values"`
	Confidence   map[string]float64 `json:"confidence"` // the chance that each of Values is what will be submitted
	Alternatives []Alternative      `json:"alternatives"`

	// The rest is what a page needs to keep a form right between one answer and the next.
	Depends     map[string][]string `json:"depends,omitzero" doc:"For a field, those that identify it. When one of them changes, take its filled value back."`
	Recognized  []string            `json:"recognized,omitzero" doc:"The defaults that are part of an earlier entry, as after a refused payment. Treat them as filled."`
	Suggestions map[string][]string `json:"suggestions,omitzero" doc:"A field's earlier values, latest first, to offer as the user types."`
	Secret      []string            `json:"secret,omitzero" doc:"The fields whose names show that they hold secrets. Do not send their values."`
}

// Fill proposes values for the fields that have none yet. All the values come from a single
// entry, which agrees with what is typed wherever one does (see ties).
func (m *Model) Fill(h History, d Draft, now site.Time, s site.FormSettings) Prefill {
	p := Prefill{Values: site.Values{}, Confidence: map[string]float64{}, Alternatives: []Alternative{}}
	if len(h.ledger.times) == 0 {
		return p
	}
	form := h.form
	l := h.ledger.listed(s.Rules[form])
	l.assignRoles(m, form)
	at := newSituation(l, l.shownValues(d, s.Rules[form]), now)

	p.Alternatives = at.alternatives(s)
	put := func(field, text string, confidence float64) {
		p.Values[field], p.Confidence[field] = text, math.Round(confidence*1000)/1000
	}
	if s.Method != site.Apriori {
		for _, g := range bestSet(m.likelyGuesses(form, at, s.Confidence), len(at.times), s) {
			put(g.column.field, g.text(), g.confidence)
		}
	} else if len(p.Alternatives) > 0 {
		for field, text := range p.Alternatives[0].Values {
			put(field, text, p.Alternatives[0].Support)
		}
	}
	if len(d.Fields) > 0 {
		secrets := secret.Fields(d.Fields)
		d.Fields = slices.DeleteFunc(slices.Clone(d.Fields), func(field string) bool { return !s.Rules[form].Lists(field) || slices.Contains(secrets, field) })
		at.describe(d, &p)
	}
	return p
}

// shownValues leaves out empty fields, and those that are never remembered and so say
// nothing. A default counts as typed only where it names the party, or is an identifier
// or a label that the user has submitted: a date or a quantity of 1 is nobody's choice.
func (l ledger) shownValues(d Draft, rule site.FormRule) (shown []typedValue) {
	values := site.Values{}
	maps.Copy(values, d.Defaults)
	maps.Copy(values, d.Values)
	kept := secret.Scrub(values, rule)
	for _, field := range fieldsOf(values, nil) {
		t := l.value(field, strings.TrimSpace(values[field]))
		if t.id == empty || t.unused() && kept[field] == "" {
			continue
		}
		if _, typed := d.Values[field]; !typed {
			t.preset = t.role != party && (t.id == unseen || t.role == freeText || !t.names())
			if t.preset && t.unused() {
				continue
			}
		}
		shown = append(shown, t)
	}
	return shown
}

type ratedGuess struct {
	guess
	confidence float64
}

// likelyGuesses rates the values that the empty fields may get, and returns those above a threshold.
func (m *Model) likelyGuesses(form string, at *situation, threshold float64) (likely []ratedGuess) {
	for i := range at.columns {
		if c := &at.columns[i]; !at.isShown(c) {
			profile, learned := m.profile(form, c, at.typed)
			for _, g := range at.guesses(c, profile) {
				confidence := g.prior
				if learned {
					confidence = m.Learner.Probability(g.signals, g.prior)
				}
				if float64(confidence) > threshold {
					likely = append(likely, ratedGuess{g, float64(confidence)})
				}
			}
		}
	}
	return likely
}

// bestSet returns the guesses that one row holds, for the row where their expected
// gain is greatest. A threshold t says that a wrong value costs t/(1-t) right
// ones, which makes a value's gain proportional to its confidence less t.
func bestSet(guesses []ratedGuess, rows int, s site.FormSettings) []ratedGuess {
	best, bestGain := -1, 0.0
	for row := rows - 1; row >= 0; row-- {
		gain, size := 0.0, 0
		for i := range guesses {
			if g := &guesses[i]; g.heldBy(row) {
				gain, size = gain+g.confidence-s.Confidence, size+1
			}
		}
		if size >= s.Cardinality && gain > bestGain {
			best, bestGain = row, gain
		}
		if size == len(guesses) {
			break
		}
	}
	return slices.DeleteFunc(guesses, func(g ratedGuess) bool { return best < 0 || !g.heldBy(best) })
}
