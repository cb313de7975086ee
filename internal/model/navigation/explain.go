package navigation

import (
	"cmp"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/listnet"
)

// A Target is one of the two things that a Rating says.
type Target int

const (
	Next Target = iota
	Interest
)

// Explain puts into words the reasons that raise a rated candidate most, strongest
// first. A reason's effect is how far the candidate's log odds would fall without it.
func (r *Ranking) Explain(candidate int, target Target) (words []string) {
	const most, slight = 3, 0.1
	type evidence struct {
		reason features.Reason
		effect float32
	}
	var all []evidence
	var pass listnet.Pass
	inputs, heeded := make([]float32, features.InputWidth), methods[r.method].heeds
	r.Describe()
	for reason := features.NoReason + 1; reason < features.ReasonCount; reason++ {
		effect, soon, ok := r.Without(candidate, reason, inputs)
		if !ok || heeded != nil && !slices.Contains(heeded, reason) {
			continue
		}
		head, score := listnet.Next, r.Ratings[candidate].nextScore
		if target == Interest {
			head, score, effect = listnet.Interest, r.Ratings[candidate].interestScore, soon
		}
		if r.method == Ranker {
			r.model.Net.Score(r.Context, inputs, &pass)
			effect += score - pass.Scores[head][0]
		}
		all = append(all, evidence{reason, effect})
	}
	slices.SortStableFunc(all, func(a, b evidence) int { return cmp.Compare(b.effect, a.effect) })
	for i, e := range all {
		if i == 0 || i < most && e.effect > slight {
			words = append(words, r.ForOwner(candidate, e.reason))
		}
	}
	return words
}
