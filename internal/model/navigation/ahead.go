package navigation

import (
	"slices"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// Ahead lists the pages that the person is likely to reach in two to four clicks
// rather than in one, best first. Those of their present session are
// left out. A score is about the chance of getting there, given that they go on.
// It walks on from the ranking's next pages, and follows the likeliest few at each click.
func (r *Ranking) Ahead() []site.ScoredPage {
	const clicks, beam, limit = 4, 16, 20
	var front []site.ScoredPage
	for i := 1; i < len(r.Ratings); i++ {
		front = append(front, site.ScoredPage{Page: r.Candidates[i].Page, Score: r.Ratings[i].Next})
	}
	reached := map[site.PageID]float32{}
	for range clicks - 1 {
		arrivals := map[site.PageID]float32{}
		for _, at := range topk.First(front, beam, site.ByScore) {
			for _, to := range r.onward(at.Page) {
				arrivals[to.Page] += at.Score * r.Counts.Continues(at.Page) * to.Score
			}
		}
		front = front[:0]
		for to, chance := range arrivals {
			reached[to] += chance
			front = append(front, site.ScoredPage{Page: to, Score: chance})
		}
	}

	for _, step := range r.Trail.Session() {
		delete(reached, step.Page)
	}
	var ahead []site.ScoredPage
	for to, chance := range reached {
		if i := r.Index(to); i == 0 || i >= len(r.Ratings) || chance > 2*r.Ratings[i].Next {
			ahead = append(ahead, site.ScoredPage{Page: to, Score: min(chance, 1)})
		}
	}
	return topk.First(ahead, limit, site.ByScore)
}

// onward lists where the ranking's person would go from a page: by their own
// moves, shrunk toward their clusters' chains. A page may be listed more than once.
func (r *Ranking) onward(from site.PageID) (pages []site.ScoredPage) {
	const prior = 3   // moves' worth of the chains
	const rare = 0.02 // a move with a smaller share is most of the work, and leads to no shortcut
	known, lifts := r.model.Mixture.Predict(int32(from), r.posterior, nil)
	var sum float32
	r.Counts.Successors(from, func(to site.PageID, share float32) {
		if i, ok := slices.BinarySearch(known, int32(to)); ok {
			share *= lifts[i]
		}
		if sum += share; share >= rare {
			pages = append(pages, site.ScoredPage{Page: to, Score: share})
		}
	})
	for i := range pages {
		pages[i].Score *= prior / sum
	}
	total := float32(prior)
	for _, step := range r.Trail {
		if step.From == from && step.Page != site.NoPage {
			pages, total = append(pages, site.ScoredPage{Page: step.Page, Score: 1}), total+1
		}
	}
	for i := range pages {
		pages[i].Score /= total
	}
	return pages
}
