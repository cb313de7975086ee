package engine

import (
	"cmp"
	"slices"

	"example.com/usher/internal/model"
	"example.com/usher/internal/site"
)

// A ranker that learns from traffic would never show the page that has none
// yet. So one new page gets a place in the list, if it is on the same topic.
const (
	freshPlace      = 2 // counted from 0
	freshSimilarity = 0.15
	freshFor        = 3 * site.Day
	maxFreshPages   = 64
)

// newlyPublished lists the pages dated in the last days before training, latest first.
func newlyPublished(m *model.Model) []site.PageID {
	m.Live.RLock()
	defer m.Live.RUnlock()
	var pages []site.PageID
	for page := range site.PageID(m.Live.Pages.Len()) {
		if published := m.Content.Published(page); published > 0 && m.Trained-published < freshFor && m.Content.Listed(page) {
			pages = append(pages, page)
		}
	}
	slices.SortStableFunc(pages, func(a, b site.PageID) int { return cmp.Compare(m.Content.Published(b), m.Content.Published(a)) })
	return pages[:min(len(pages), maxFreshPages)]
}

// freshPage picks, of the new pages that traffic can't speak for yet, the one most like this page.
func (v *visit) freshPage(wanted func(site.PageID) bool) site.PageID {
	var similarities [maxFreshPages]float32
	best, bestSimilarity := site.NoPage, float32(freshSimilarity)
	if len(v.fresh) == 0 {
		return best
	}
	v.Content.Similarities([]site.ScoredPage{{Page: v.page, Score: 1}}, v.fresh, similarities[:len(v.fresh)])
	for i, page := range v.fresh {
		if similarities[i] > bestSimilarity && v.Model.Live.Counts.Views(page) < trustedViews && wanted(page) && !v.Content.IsIndex(page) && !v.seen(page) {
			best, bestSimilarity = page, similarities[i]
		}
	}
	return best
}
