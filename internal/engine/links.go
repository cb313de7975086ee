package engine

import (
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// rateLinks gives each of the request's links its probability and level, once the next pages are ranked.
func (q *query) rateLinks() (links []Link) {
	settings, chances := q.engine.Settings.Navigation, q.ranking.NextOf(q.links)
	for i, page := range q.links {
		written, chance := q.request.Links[i], rounded(chances[i])
		worthIt := chance*float64(q.ranking.Continues) > settings.Prefetch
		links = append(slices.Grow(links, len(q.links)-i), Link{written, chance, LevelOf(chance, settings), worthIt && q.safeToPrefetch(written, page)})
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
func (q *query) safeToPrefetch(written string, page site.PageID) bool {
	written, _, _ = strings.Cut(written, "#")
	host, address := site.SplitHost(written)
	sameOrigin := host == "" || site.OriginOf(written) == site.OriginOf(q.request.Page)
	card := q.engine.pages.Page(page)
	return sameOrigin && card.Listed && !card.NoPrefetch && site.Respell(address) == site.PathOf(q.pages.address(page)) && !site.IsAction(address)
}
