package navigation

import (
	"context"
	"math"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/itemvec"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

const (
	// leastPagesForTaste keeps a site whose pages everyone has seen from paying for long-term taste.
	leastPagesForTaste = 100
	// maxVectors go to the most viewed pages, and then to the newest of the catalogue.
	maxVectors = 100_000
	// A stage of fitting reads about vectorSteps steps, and takes at most vectorExamples examples from them.
	vectorSteps, vectorExamples = 1_000_000, 1_000_000
	firstEpochs, laterEpochs    = 6, 3
)

// vectors fits item vectors to more and more of a history.
type vectors struct {
	Input
	trainer *itemvec.Trainer
	stages  int
}

func newVectors(in Input) *vectors {
	views := make([]site.ScoredPage, in.History.Pages.Len())
	for page := range views {
		views[page].Page = site.PageID(page)
		if p := in.Data.Catalogue.Page(site.PageID(page)); p.Listed {
			views[page].Score = 0.1 + float32(p.Published/site.Day)*1e-5
		}
	}
	for _, person := range in.History.People {
		for _, step := range person.Trail {
			views[step.Page].Score++
		}
	}
	var items []int32
	for _, p := range topk.First(views, maxVectors, site.ByScore) {
		if p.Score > 0 {
			items = append(items, int32(p.Page))
		}
	}
	return &vectors{Input: in, trainer: itemvec.NewTrainer(items, seed)}
}

// fit goes on from the last fit, with all that happened before a time.
func (v *vectors) fit(ctx context.Context, end site.Time) (*itemvec.Model, error) {
	var sequences [][]int32
	for i, steps := 0, 0; i < len(v.History.People) && steps < vectorSteps; i++ {
		if trail := latestBefore(v.History.People[i].Trail, end); len(trail) > 1 {
			sequence := make([]int32, 0, len(trail))
			for _, step := range trail {
				if !step.Muted && !slices.Contains(sequence, int32(step.Page)) {
					sequence = append(sequence, int32(step.Page))
				}
			}
			sequences, steps = append(sequences, sequence), steps+len(sequence)
		}
	}
	epochs := laterEpochs
	if v.stages++; v.stages == 1 {
		epochs = firstEpochs
	}
	err := v.trainer.Train(ctx, sequences, epochs, vectorExamples)
	return v.trainer.Model(func(item int32) []uint64 { return v.TagsOf(site.PageID(item)) }), err
}

func viewedPages(h *session.History) (n int) {
	viewed := make([]bool, h.Pages.Len())
	for _, person := range h.People {
		for _, step := range person.Trail {
			if !viewed[step.Page] {
				viewed[step.Page], n = true, n+1
			}
		}
	}
	return n
}

// tasteHelps ranks a sample of the queries by the other evidence, times a power of that of whole histories.
// Long-term taste doubles the cost of an answer, so a site gets it only where some power does better than 0.
func (r *replay) tasteHelps(ctx context.Context, queries []query) (bool, error) {
	const trials, leastGain = 2000, 1.02
	powers := [...]float64{0, 0.25, 0.5, 1}
	var gains [len(powers)]float32
	var set features.Set
	var scored []site.ScoredPage
	for i := 0; i < len(queries); i += 1 + len(queries)/trials {
		q, err := r.reach(ctx, queries[i])
		if err != nil {
			return false, err
		}
		set.Gather(r.Data, q)
		set.Choose(features.Blend)
		later := r.outcome(queries[i], set.Seen).Later
		for j, power := range powers {
			scored = scored[:0]
			for k := 1; k < len(set.Candidates); k++ {
				if others, taste := set.Apart(k); !set.Candidates[k].Seen {
					scored = append(scored, site.ScoredPage{Page: set.Candidates[k].Page, Score: others * float32(math.Pow(float64(taste)+0.003, power))})
				}
			}
			for place, c := range topk.First(scored, 10, site.ByScore) {
				if slices.Contains(later, c.Page) {
					gains[j] += Gain(place) / IdealGain(len(later))
				}
			}
		}
	}
	return slices.Max(gains[1:]) > leastGain*gains[0], nil
}
