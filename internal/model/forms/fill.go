// Package forms fills in a form from the same user's earlier submissions of it
// (Cesario et al., 2004, section 3.4), and decides what may be remembered at all.
package forms

import (
	"math"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A Prefill is what to put into a form. It never holds a field that is typed.
type Prefill struct {
	Values       site.Values        `json:"values"`
	Confidence   map[string]float64 `json:"confidence"` // the chance that each of Values is what will be submitted
	Alternatives []Alternative      `json:"alternatives"`
}

// Fill proposes values for the fields that are not typed yet. The entries are one
// user's, of one form, oldest first. All the values come from a single
// entry, which agrees with what is typed wherever one does (see ties).
func (m *Model) Fill(entries []site.Event, typed site.Values, now site.Time, s site.FormSettings) Prefill {
	p := Prefill{site.Values{}, map[string]float64{}, []Alternative{}}
	if len(entries) == 0 {
		return p
	}
	form := entries[0].Name
	l := newLedger(entries[max(len(entries)-remembered(s, form), 0):], s.Rules[form])
	at := newSituation(l, l.typedValues(typed, s.Rules[form]), now)

	var likely []ratedGuess
	for i := range at.columns {
		if c := &at.columns[i]; !at.isTyped(c) {
			profile, learned := m.profile(form, c, at.typed)
			for _, g := range at.guesses(c, profile) {
				confidence := g.prior
				if learned {
					confidence = m.Learner.Probability(g.signals, g.prior)
				}
				if float64(confidence) > s.Confidence {
					likely = append(likely, ratedGuess{g, float64(confidence)})
				}
			}
		}
	}
	for _, g := range bestSet(likely, len(at.times), s) {
		p.Values[g.column.field], p.Confidence[g.column.field] = g.text(), math.Round(g.confidence*1000)/1000
	}
	p.Alternatives = at.alternatives(s)
	return p
}

// typedValues leaves out empty fields, and those that are never remembered and so say nothing.
func (l ledger) typedValues(values site.Values, rule site.FormRule) (typed []typedValue) {
	for _, field := range fieldsOf(values, nil) {
		text := strings.TrimSpace(values[field])
		if text == "" || !listed(rule, field) {
			continue
		}
		if c, ok := l.column(field); ok || !secretName(field) {
			typed = append(typed, typedValue{c, valueID(slices.Index(c.texts, text)), text})
		}
	}
	return typed
}

type ratedGuess struct {
	guess
	confidence float64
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
