package engine

import (
	"strings"

	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/site"
)

// next lists where the person may go now. Their own pages can be named to them.
func (v *visit) next() []Prediction {
	v.picks = v.picks[:0]
	for i, c := range v.ranking.Candidates {
		if c.Next >= 1e-6 {
			v.picks = append(v.picks, pick{page: c.Page, score: c.Next, candidate: int32(i)})
		}
	}
	next := make([]Prediction, 0, v.limit)
	for p := range bestFirst(v.picks) {
		address := v.pages.address(p.page)
		own := v.ranking.Candidates[p.candidate].Seen
		if !own && !v.canName(p.page, v.request.Access) || !v.Rules.Owns(address) || v.choices.excludes(address) {
			continue
		}
		next = append(next, Prediction{address, v.card(p.page).Title, rounded(p.score), v.why(int(p.candidate), navigation.Next)})
		if len(next) == v.limit {
			break
		}
	}
	return next
}

// rateLinks gives each of the request's links its probability and level.
func (v *visit) rateLinks() []Link {
	if len(v.links) == 0 {
		return nil
	}
	chances := make(map[site.PageID]float32, len(v.ranking.Candidates))
	for _, c := range v.ranking.Candidates {
		chances[c.Page] = c.Next
	}
	links := make([]Link, len(v.links))
	for i, page := range v.links {
		written, chance := v.request.Links[i], rounded(chances[page])
		worthIt := chance*float64(v.ranking.Continues) > v.Settings.Navigation.Prefetch
		links[i] = Link{written, chance, LevelOf(chance, v.Settings.Navigation), worthIt && v.safeToPrefetch(written, page)}
	}
	return links
}

// LevelOf turns a link's probability into its level.
func LevelOf(probability float64, s site.NavigationSettings) Level {
	switch {
	case probability > s.High:
		return High
	case probability > s.Moderate:
		return Moderate
	}
	return Normal
}

// safeToPrefetch goes by the link as written: a parameter that canonical
// addresses drop may be the very one that makes the server do something.
func (v *visit) safeToPrefetch(written string, page site.PageID) bool {
	written, _, _ = strings.Cut(written, "#")
	host, address := site.SplitHost(written)
	sameOrigin := host == "" || site.OriginOf(written) == site.OriginOf(v.request.Page)
	card := v.card(page)
	return sameOrigin && card.Listed && !card.NoPrefetch && site.Respell(address) == site.PathOf(v.Model.Live.Pages.Address(page)) && !site.IsAction(address)
}

// shortcuts lists pages that people reach from here in a few clicks.
func (v *visit) shortcuts() []Recommendation {
	shortcuts := []Recommendation{}
	for _, ahead := range v.Model.Navigation.Ahead(v.Model.Live.Counts, &v.ranking, v.page) {
		if len(shortcuts) < v.limit && ahead.Page != v.page && v.canRecommend(ahead.Page, v.request.Access) {
			shortcuts = append(shortcuts, v.recommendation(ahead.Page, ahead.Score, "Often reached from here"))
		}
	}
	return shortcuts
}
