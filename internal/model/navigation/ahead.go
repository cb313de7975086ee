package navigation

import (
	"example.com/usher/internal/signals"
	"example.com/usher/internal/site"
)

// Ahead lists unseen pages that the person is likely to reach in two to four
// clicks from page, rather than in one, best first. A score is the chance of
// that, given that they go on. It walks the site's chain from the ranking's
// next pages, and follows only the likeliest few at each click.
func (m *Model) Ahead(counts *signals.Counts, r *Ranking, page site.PageID) []site.ScoredPage {
	const clicks, beam, limit = 4, 16, 20
	direct := map[site.PageID]float32{}
	var front []site.ScoredPage
	for _, c := range r.Candidates {
		direct[c.Page] = c.Next
		front = append(front, site.ScoredPage{Page: c.Page, Score: c.Next})
	}
	reached := map[site.PageID]float32{}
	for range clicks - 1 {
		arrivals := map[site.PageID]float32{}
		for _, at := range signals.Best(front, beam) {
			goesOn := at.Score * counts.Continues(at.Page)
			counts.Successors(at.Page, func(to site.PageID, share float32) { arrivals[to] += goesOn * share })
		}
		front = front[:0]
		for to, chance := range arrivals {
			reached[to] += chance
			front = append(front, site.ScoredPage{Page: to, Score: chance})
		}
	}
	var ahead []site.ScoredPage
	for to, chance := range reached {
		if to != page && !r.sheet.Seen(to) && chance > 2*direct[to] {
			ahead = append(ahead, site.ScoredPage{Page: to, Score: min(chance, 1)})
		}
	}
	return signals.Best(ahead, limit)
}
