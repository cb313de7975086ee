package navigation

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/usher/internal/mining/listnet"
	"example.com/usher/internal/signals"
)

// A List is one of the two orders of the candidates.
type List int

const (
	Next        List = iota // by Candidate.Next
	Recommended             // by Candidate.Interest
)

// A Cause is the chief evidence for an unseen page. It is coarser than Explain, and costs nothing.
type Cause = signals.Signal

const (
	Follows      = signals.Follows
	ReadTogether = signals.FitsTrail
	Linked       = signals.Linked
	SimilarText  = signals.SimilarText
	Popular      = signals.Popular
)

// Evidence is one reason for a page's place in a list.
type Evidence struct {
	Signal signals.Signal
	Text   string // plain words, which name no other page and no person

	effect float32
}

// Explain lists the signals that raise a candidate most, strongest first. A
// signal's effect is how far the candidate's log odds would fall without it.
func (m *Model) Explain(r *Ranking, candidate int, list List) []Evidence {
	const most, slight = 3, 0.1
	var all []Evidence
	var inputs [signals.InputWidth]float32
	var pass listnet.Pass
	row := candidate + 1
	for signal := range signals.SignalCount {
		effect, soon, ok := r.sheet.Without(row, signal, &inputs)
		if !ok || !m.heeds(signal) {
			continue
		}
		head := listnet.Choice
		if list == Recommended {
			head, effect = listnet.Mark, soon
		}
		if m.Method == Ranker {
			m.Net.Score(r.sheet.Context[:], inputs[:], &pass)
			effect += r.pass.Scores[head][row] - pass.Scores[head][0]
		}
		all = append(all, Evidence{signal, r.words(signal, row), effect})
	}
	slices.SortStableFunc(all, func(a, b Evidence) int { return cmp.Compare(b.effect, a.effect) })
	n := min(1, len(all))
	for n < min(most, len(all)) && all[n].effect > slight {
		n++
	}
	return all[:n]
}

// heeds reports whether the model's method takes any notice of a signal.
func (m *Model) heeds(signal signals.Signal) bool {
	switch m.Method.estimate() {
	case signals.Popularity:
		return signal == signals.Popular
	case signals.Chain:
		return signal == signals.Popular || signal == signals.Follows
	case signals.Clusters:
		return signal == signals.Popular || signal == signals.Follows || signal == signals.SameCluster
	}
	return true
}

func (r *Ranking) words(signal signals.Signal, row int) string {
	if signal == signals.Follows {
		// A share of a handful of moves would claim too much.
		if there, anywhere := r.sheet.Moves(row); anywhere >= 20 && there >= anywhere/100 {
			return fmt.Sprintf("%.0f%% of the clicks from this page go there", 100*there/anywhere)
		}
	}
	return [signals.SignalCount]string{
		signals.Follows:      "people have gone there from this page",
		signals.SamePath:     "people who reached this page the same way went there",
		signals.ViewedWith:   "it is viewed in the same visits as this page",
		signals.FitsTrail:    "it is viewed together with this visitor's earlier pages",
		signals.SimilarTrail: "people with a similar history went there",
		signals.SameCluster:  "this kind of visitor goes there more than others do",
		signals.OwnHabit:     "this visitor has been there and may go back",
		signals.Linked:       "this page links to it",
		signals.SimilarText:  "its text is like what this visitor is reading",
		signals.Nearby:       "it is in the same part of the site",
		signals.Trending:     "it is being viewed right now",
		signals.Popular:      "it is among the pages that people view",
	}[signal]
}
