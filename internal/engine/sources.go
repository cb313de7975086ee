package engine

import (
	"cmp"
	"slices"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/site"
)

// maxScan bounds how many pages a source looks at to find some that pass.
const maxScan = 5000

// candidates proposes the pages that the ranker finds itself.
func candidates(q *query, _ *list) {
	r := q.rank()
	for _, link := range q.links {
		r.Add(link) // rating them all at once is quicker
	}
	for _, c := range r.Candidates[1:] {
		q.items = append(q.items, item{page: c.Page, reason: &ranked})
	}
}

func pins(q *query, _ *list) {
	for i, address := range q.engine.overrides.pins {
		if page := q.engine.pages.ID(address); page != site.NoPage {
			q.items = append(q.items, item{page: page, score: 1, tier: pinned, detail: int32(i), reason: featured})
		}
	}
}

// contentMatches has the ranker rate the best pages by the content formula, where that has a say.
func contentMatches(q *query, l *list) {
	if q.formulaShare() == 0 && !q.filtered() {
		return
	}
	if !q.scored {
		q.scored, q.matches = true, q.engine.Model.Live.Content.Formula.Recommend(content.Request{
			Page: q.page, Trail: q.trail, Interests: q.interests, Limit: q.limit,
			Allow: func(page site.PageID) bool { return q.mayShow(l, page) && requested(q, page) },
		})
	}
	for _, match := range q.matches {
		q.rank().Add(match.Page)
	}
}

// filteredPages has the ranker rate some pages that pass the request's filter, which its own may all fail.
func filteredPages(q *query, l *list) {
	if !q.filtered() {
		return
	}
	wanted, tried := 3*q.limit, 0
	add := func(page site.PageID) bool {
		if tried++; wanted > 0 && q.passes(l, page) {
			q.rank().Add(page)
			wanted--
		}
		return wanted > 0 && tried < maxScan
	}
	for _, popular := range q.engine.Model.Live.Counts.Popular() {
		add(popular.Page)
	}
	if q.category >= 0 {
		for _, page := range q.engine.categories.Newest(q.category) {
			if !add(page) {
				break
			}
		}
	}
	if tried = 0; q.selected != nil {
		q.selected.Iterate(func(page uint32) bool { return add(site.PageID(page)) })
	}
}

func pagesAhead(q *query, _ *list) {
	r := q.rank()
	r.Rate()
	for _, ahead := range r.Ahead() {
		q.items = append(q.items, item{page: ahead.Page, score: ahead.Score, reason: reachedFromHere})
	}
}

// newestOfTopics takes pages of one kind from each of the query's categories in turn.
func newestOfTopics(kind site.PageKind) source {
	return func(q *query, l *list) {
		categories := q.engine.categories
		for i, category := range q.topics {
			pages, place := categories.Newest(category), i
			if kind == site.Directory {
				pages = categories.Directories(category)
			}
			for _, page := range pages[:min(len(pages), maxScan)] {
				if categories.KindOf(page) == kind && q.passes(l, page) {
					q.items = append(q.items, item{page: page, score: 1 / float32(place+1), reason: &fromCategory, detail: int32(category)})
					if place += len(q.topics); place >= q.limit*len(q.topics) {
						break
					}
				}
			}
		}
	}
}

func textMatches(why *reason) source {
	return func(q *query, l *list) {
		for _, hit := range q.engine.texts.Search(q.words, q.limit, func(page site.PageID) bool { return q.passes(l, page) }) {
			q.items = append(q.items, item{page: hit.Page, score: hit.Score, reason: why})
		}
	}
}

// A ranker that learns from traffic would never show the page that has none
// yet. So one new page gets a place in the list, if it is on the same topic.
const (
	newSimilarity = 0.15
	newFor        = 3 * site.Day
	maxNewPages   = 64
)

// newlyPublished lists the pages dated in the last days before a time, latest first.
func newlyPublished(c *catalogue.Catalogue, now site.Time) (pages []site.PageID) {
	for id := range site.PageID(c.Len()) {
		if p := c.Page(id); p.Listed && p.Published > 0 && now-p.Published < newFor {
			pages = append(pages, id)
		}
	}
	return topk.First(pages, maxNewPages, func(a, b site.PageID) int {
		return cmp.Or(cmp.Compare(c.Page(b).Published, c.Page(a).Published), int(a-b))
	})
}

// newPage picks, of the new pages that traffic can't speak for yet, the one most like this page.
func newPage(q *query, l *list) {
	e, added := q.engine, q.engine.pages.Added()
	added = added[max(0, len(added)-maxNewPages):]
	pages := slices.Concat(added, e.published[:min(len(e.published), maxNewPages-len(added))])
	if len(pages) == 0 || q.limit <= reservedPlace {
		return
	}
	cosines := make([]float32, 2*len(pages))
	e.Model.Live.Content.Formula.Compare(site.Trail{{Page: q.page}}, nil, pages, cosines[:len(pages)], cosines[len(pages):])
	best := item{score: newSimilarity, tier: reserved}
	for i, page := range pages {
		if cosines[i] > best.score && e.Model.Live.Counts.Views(page) < trustedViews && e.pages.Page(page).Kind != site.Directory && q.passes(l, page) {
			best.page, best.score, best.reason = page, cosines[i], newAndSimilar
		}
	}
	if best.reason != nil {
		q.items = append(q.items, best)
	}
}
