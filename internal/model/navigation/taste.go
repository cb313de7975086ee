package navigation

import (
	"cmp"
	"context"
	"fmt"
	"os"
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
	firstEpochs, laterEpochs    = 6, 2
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

// tasteHelps tries Blend with whole histories and without, on a sample of the examples. They
// double the cost of an answer, so a site gets them only if its recommendations clearly gain.
func (t *training) tasteHelps(ctx context.Context, moments []moment) (bool, error) {
	const trials, warmUp, leastGain = 2000, 1 << 20, 1.03
	if !t.learns() || len(t.late) == 0 || viewedPages(t.History) < leastPagesForTaste {
		return false, nil
	}
	r := &replay{Input: t.Input, moments: moments, done: max(0, t.late[0].at-warmUp)}
	r.Data.Counts = r.Data.Counts.Clone()
	r.Data.Counts.KeepHistories()
	var gains [2]float32 // with, and without
	var set features.Set
	for i := 0; i < len(t.late); i += 1 + len(t.late)/trials {
		q, err := r.reach(ctx, t.late[i])
		if err != nil {
			return false, err
		}
		for j := range gains {
			q.ShortTerm = j == 1
			set.Gather(r.Data, q)
			set.Choose(features.Blend)
			later := r.outcome(t.late[i], set.Seen).Later
			best := topk.First(slices.Clone(set.Candidates[1:]), 10, func(a, b features.Candidate) int { return cmp.Compare(b.Soon, a.Soon) })
			for place, c := range best {
				if slices.Contains(later, c.Page) {
					gains[j] += Gain(place) / IdealGain(len(later))
				}
			}
		}
	}
	if os.Getenv("TASTE") != "" {
		fmt.Printf("probe %.3f ", gains[0]/gains[1])
		return os.Getenv("TASTE") == "1", nil
	}
	return gains[0] > leastGain*gains[1], nil
}
