package eval

import (
	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/site"
)

// Exposure tells how widely a method's lists spread over the site. Accuracy alone
// does not show that everyone is sent to the same few pages.
type Exposure struct {
	Coverage float64 `json:"coverage"`  // the share of the catalogue that was in any list
	TopShare float64 `json:"top_share"` // the share of the lists that held the commonest page
}

// A MethodExposure is the exposure of both lists of one method.
type MethodExposure struct {
	Name            string   `json:"name"`
	Next            Exposure `json:"next"`
	Recommendations Exposure `json:"recommendations"`
}

// A pageSet is the pages that lists can cover: the catalogue, or on a site without one, all that are known.
type pageSet struct {
	size int
	has  func(site.PageID) bool
}

func coverable(c *catalogue.Catalogue) pageSet {
	if c.Size() == 0 {
		return pageSet{c.Len(), func(site.PageID) bool { return true }}
	}
	return pageSet{c.Size(), func(page site.PageID) bool { return c.Page(page).Listed }}
}

func nextOf(r result) []site.ScoredPage { return r.next }

func recommendationsOf(r result) []site.ScoredPage { return r.recommendations }

func (s pageSet) exposure(results []result, list func(result) []site.ScoredPage) Exposure {
	shown := map[site.PageID]int{}
	covered, most := 0, 0
	for _, r := range results {
		for _, p := range list(r) {
			if shown[p.Page]++; shown[p.Page] == 1 && s.has(p.Page) {
				covered++
			}
			most = max(most, shown[p.Page])
		}
	}
	return Exposure{float64(covered) / float64(max(s.size, 1)), float64(most) / float64(max(len(results), 1))}
}
