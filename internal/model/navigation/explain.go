package navigation

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
)

// A List is one of the two orders of the candidates.
type List int

const (
	Next        List = iota // by Candidate.Next
	Recommended             // by Candidate.Interest
)

// A Cause is the chief evidence for an unseen page. It is coarser than Explain, and costs nothing.
type Cause = features.Signal

const (
	Follows      = features.Follows
	ReadTogether = features.FitsTrail
	Linked       = features.Linked
	SimilarText  = features.SimilarText
	Popular      = features.Popular
)

// Evidence is one reason for a page's place in a list.
type Evidence struct {
	Signal features.Signal
	Text   string // plain words, which name no other page and no person

	effect float32
}

// Explain lists the signals that raise a candidate most, strongest first. A
// signal's effect is how far the candidate's log odds would fall without it.
func (m *Model) Explain(r *Ranking, candidate int, list List) []Evidence {
	const most, slight = 3, 0.1
	var all []Evidence
	var inputs [features.InputWidth]float32
	var pass listnet.Pass
	row := candidate + 1
	for signal := range features.SignalCount {
		effect, soon, ok := r.set.Without(row, signal, &inputs)
		if !ok || !m.heeds(signal) {
			continue
		}
		head := listnet.Next
		if list == Recommended {
			head, effect = listnet.Interest, soon
		}
		if m.Method == Ranker {
			m.Net.Score(r.set.Context[:], inputs[:], &pass)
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
func (m *Model) heeds(signal features.Signal) bool {
	switch m.Method.estimate() {
	case features.Popularity:
		return signal == features.Popular
	case features.Chain:
		return signal == features.Popular || signal == features.Follows
	case features.Clusters:
		return signal == features.Popular || signal == features.Follows || signal == features.SameCluster
	}
	return true
}

func (r *Ranking) words(signal features.Signal, row int) string {
	if signal == features.Follows {
		// A share of a handful of moves would claim too much.
		if there, anywhere := r.set.Moves(row); anywhere >= 20 && there >= anywhere/100 {
			return fmt.Sprintf("%.0f%% of the clicks from this page go there", 100*there/anywhere)
		}
	}
	return [features.SignalCount]string{
		features.Follows:      "people have gone there from this page",
		features.SamePath:     "people who reached this page the same way went there",
		features.ViewedWith:   "it is viewed in the same visits as this page",
		features.FitsTrail:    "it is viewed together with this visitor's earlier pages",
		features.SimilarTrail: "people with a similar history went there",
		features.SameCluster:  "this kind of visitor goes there more than others do",
		features.OwnHabit:     "this visitor has been there and may go back",
		features.Linked:       "this page links to it",
		features.SimilarText:  "its text is like what this visitor is reading",
		features.Nearby:       "it is in the same part of the site",
		features.Trending:     "it is being viewed right now",
		features.Popular:      "it is among the pages that people view",
	}[signal]
}
