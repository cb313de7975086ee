package engine

import (
	"cmp"
	"slices"
	"sync"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// boostFloor is the share of a list's best score that a boosted page counts as
// having at least, since no factor would lift a page for which nothing speaks.
const boostFloor = 0.01

// A pageList is made when it is first needed, under the model's lock.
type pageList struct {
	once  sync.Once
	pages []site.PageID
}

// boosted proposes the pages that the owner lifts, which no other source may know of.
func boosted(q *query, l *list) {
	for _, b := range q.overrides.boosts {
		if b.factor <= 1 {
			continue
		}
		wanted := q.limit
		propose := func(pages ...site.PageID) {
			for i := 0; i < len(pages) && wanted > 0; i++ {
				if page := pages[i]; page != site.NoPage && b.pages.matches(q.pages.address(page)) && q.boost(page) > 1 && q.passes(l, page) {
					q.propose(page)
					wanted--
				}
			}
		}
		if !b.pages.prefix {
			propose(q.engine.pages.ID(b.pages.address))
			continue
		}
		b.matching.once.Do(func() { b.matching.pages = mostPopular(q, b.pages) })
		added := q.engine.pages.Added()
		propose(b.matching.pages...)
		propose(added[max(0, len(added)-maxNewPages):]...)
	}
}

func mostPopular(q *query, pattern pagePattern) []site.PageID {
	top := topk.Top[site.PageID]{K: maxScan, Order: func(a, b site.PageID) int {
		return cmp.Or(cmp.Compare(popularity(q, b), popularity(q, a)), int(a-b))
	}}
	pages := q.engine.pages
	for page := range site.PageID(pages.Len()) {
		if pattern.matches(pages.Address(page)) && pages.MayName(page, Owner) {
			top.Add(page)
		}
	}
	return top.Sorted()
}

// applyBoosts multiplies the scores that a rank has given.
func (q *query) applyBoosts() {
	if len(q.overrides.boosts) == 0 {
		return
	}
	floor := float32(leastScore)
	for _, it := range q.items {
		if it.tier == ordinary {
			floor = max(floor, boostFloor*it.score)
		}
	}
	for i := range q.items {
		if it := &q.items[i]; it.tier >= ordinary {
			factor := q.boost(it.page)
			if factor > 1 {
				it.score = max(it.score, floor)
			}
			it.score *= factor
		}
	}
}

func (q *query) boost(page site.PageID) float32 {
	return q.overrides.factor(q.pages.address(page))
}

// favoured reports whether the owner pinned or lifted this very page. That
// overrules the guess that a directory, or a page in the menus, is not worth suggesting.
func (q *query) favoured(page site.PageID) bool {
	o, address := q.overrides, q.pages.address(page)
	return slices.Contains(o.pins, address) ||
		slices.ContainsFunc(o.boosts, func(b boost) bool { return b.pages == pagePattern{address: address} }) && q.boost(page) > 1
}
