package engine

import (
	"cmp"
	"slices"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/site"
)

// maxScan bounds how many pages a source looks at to find some that pass.
const maxScan = 5000

// candidates proposes the pages that the ranker finds itself.
func candidates(q *query, _ *list) {
	for _, c := range q.rank().Candidates[1:] {
		q.items = append(q.items, item{page: c.Page})
	}
}

func pins(q *query, _ *list) {
	for i, address := range q.overrides.pins {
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
			Page: q.page, Trail: q.trail, Interests: q.person.Interests, Limit: q.limit,
			Allow: func(page site.PageID) bool { return q.mayShow(l, page) && requested(q, page) },
		})
	}
	for _, match := range q.matches {
		q.rank().Add(match.Page)
	}
}

// filteredPages proposes some pages that pass the request's filter, which those of other sources may all fail.
func filteredPages(most int) source {
	return func(q *query, l *list) {
		if !q.filtered() {
			return
		}
		wanted, tried := max(most, 3*q.limit), 0
		add := func(page site.PageID) bool {
			if tried++; wanted > 0 && q.passes(l, page) {
				q.items, wanted = append(q.items, item{page: page}), wanted-1
			}
			return wanted > 0 && tried < maxScan
		}
		for _, popular := range q.popular() {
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
}

func (q *query) propose(page site.PageID) { q.items = append(q.items, item{page: page}) }

// givenCandidates keeps their order where they score the same.
func givenCandidates(q *query, _ *list) {
	for i, page := range q.candidates {
		q.items = append(q.items, item{page: page, detail: int32(i)})
	}
}

func products(q *query, _ *list) {
	for _, p := range q.rankProducts().Products[1:] {
		q.propose(p.Page)
	}
}

// scoredBy proposes the pages that a function gives a score.
func scoredBy(add func(*query)) source {
	return func(q *query, _ *list) {
		q.sum(add)
		q.scores.Each(func(page int32) { q.propose(site.PageID(page)) })
	}
}

// byFeedback reports whether orders or ratings say more of what this site's people want than views do.
func (q *query) byFeedback() bool {
	const enoughOrders, viewsPerLine = 50, 10
	live := q.engine.Model.Live
	return live.Baskets.Sells() && live.Baskets.Total >= enoughOrders || live.Baskets.Lines*viewsPerLine > live.Counts.Recent.Total
}

func (q *query) popular() []site.ScoredPage {
	if q.byFeedback() {
		return q.engine.Model.Live.Baskets.Top
	}
	return q.engine.Model.Live.Counts.Popular()
}

func popularPages(q *query, l *list) {
	wanted := q.limit
	for _, popular := range q.popular() {
		if q.propose(popular.Page); wanted > 0 && q.filtered() && q.passes(l, popular.Page) {
			wanted--
		}
	}
	q.makeUp(l, wanted)
}

// makeUp looks beyond a ranking's leaders where a filter left too few of them, or an arranger may.
func (q *query) makeUp(l *list, lacking int) {
	if lacking > 0 || len(l.arrange) > 0 {
		filteredPages(maxScan)(q, l)
	}
}

// latestPages proposes what was viewed or wanted last, by anyone.
func latestPages(q *query, _ *list) {
	const most = 1024
	live := q.engine.Model.Live
	q.sum(func(q *query) {
		note := func(page site.PageID) { q.scores.AddAt(int32(page), 1) }
		live.Counts.LatestPages(most, note)
		for _, page := range live.Baskets.Latest[max(0, len(live.Baskets.Latest)-most):] {
			note(page)
		}
	})
	q.scores.Each(func(page int32) { q.propose(site.PageID(page)) })
}

func newestPages(q *query, l *list) {
	added, wanted := q.engine.pages.Added(), q.limit
	for _, page := range added[max(0, len(added)-maxScan):] {
		q.propose(page)
	}
	for _, page := range q.engine.newest {
		if newness(q, page) > 0 && q.passes(l, page) {
			q.propose(page)
			if wanted--; wanted == 0 {
				break
			}
		}
	}
	q.makeUp(l, wanted)
}

func viewedPages(q *query, _ *list) {
	for _, page := range q.seen.pages {
		q.propose(page)
	}
}

func ownProducts(q *query, _ *list) {
	const most = 300
	for _, f := range slices.Backward(q.feedback) {
		if f.Type == site.Purchase && f.Quantity > 0 && len(q.items) < most && q.rankProducts().Wanted(f.Page) {
			q.propose(f.Page)
		}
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

// dateOf is when a page was published. One without a date is as old as its arrival in the catalogue, or its first view or sale, if Usher saw that.
func (e *Engine) dateOf(page site.PageID) site.Time {
	live := e.Model.Live
	if published := cmp.Or(e.pages.Page(page).Published, e.Model.Arrivals.Of(page)); published != 0 || live.Baskets.Lines == 0 {
		return cmp.Or(published, live.Counts.FirstViewed(page))
	}
	return live.Baskets.FirstWanted(page)
}

// findNewest lists the latest pages by date, latest first.
func (e *Engine) findNewest() []site.PageID {
	top := topk.Top[site.PageID]{K: maxScan, Order: func(a, b site.PageID) int { return cmp.Or(cmp.Compare(e.dateOf(b), e.dateOf(a)), int(a-b)) }}
	for id := range site.PageID(e.pages.Len()) {
		if e.dateOf(id) != 0 && e.pages.MayName(id, Owner) {
			top.Add(id)
		}
	}
	return top.Sorted()
}

// newPage picks, of the new pages that traffic can't speak for yet, the one most like this page.
func newPage(q *query, l *list) {
	e, added := q.engine, q.engine.pages.Added()
	added = added[max(0, len(added)-maxNewPages):]
	pages := slices.Clone(added)
	for _, page := range e.newest {
		if len(pages) == maxNewPages || e.Model.Trained-e.pages.Page(page).Published > newFor {
			break
		}
		pages = append(pages, page)
	}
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
