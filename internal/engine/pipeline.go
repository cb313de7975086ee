package engine

import (
	"cmp"
	"slices"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// A list says how to choose pages: sources propose them, filters refuse some,
// rank scores them, and arrange has the last word.
type list struct {
	sources []source
	filters []filter
	rank    func(q *query) // scores the items; nil keeps their sources' scores
	arrange []arranger
	reason  *reason // of the items whose source gave none

	keepsAll bool // its pages are the caller's, and stay even if they score nothing
	ownPages bool // it may name the person's own pages, which others may not know of
	asked    bool // the person asked for these pages, so they are no suggestions
}

type (
	// A source appends to the query's items. One that has many to choose from asks the list's filters first.
	source func(q *query, l *list)
	filter func(q *query, page site.PageID) bool
	// An arranger is offered the items best first, and says whether the next may join those chosen so far.
	arranger func(q *query, chosen []item, next item) bool
)

// An item is a page that a source proposed.
type item struct {
	page   site.PageID
	score  float32
	tier   tier
	detail int32 // the source's own number for it, such as its category, which also settles ties
	reason *reason
}

// A tier is offered before the next one, whatever their scores.
type tier int8

const (
	pinned   tier = iota - 2
	reserved      // is then moved down to reservedPlace
	ordinary
	fallback
)

const (
	reservedPlace = 2 // counted from 0
	leastScore    = 1e-6
)

func bestFirst(a, b item) int {
	switch {
	case a.tier != b.tier:
		return int(a.tier - b.tier)
	case a.score > b.score:
		return -1
	case a.score < b.score:
		return 1
	}
	return int(cmp.Or(a.detail-b.detail, int32(a.page-b.page)))
}

// run makes a list. To save work, only the pages that score well enough to be on it are filtered.
func (q *query) run(l *list) []item {
	q.items = q.items[:0]
	for _, propose := range l.sources {
		propose(q, l)
	}
	if l.rank != nil {
		l.rank(q)
	}
	chosen := make([]item, 0, q.limit)
	for next := range topk.InOrder(q.items, bestFirst) {
		if next.score > 0 && q.filtered() { // a score is a share of the whole site's, of which a filter may leave little
			next.score = max(next.score, 2*leastScore)
		}
		again := func(other item) bool { return other.page == next.page }
		refuses := func(allows arranger) bool { return !allows(q, chosen, next) }
		if (next.score >= leastScore || l.keepsAll) && !slices.ContainsFunc(chosen, again) && q.passes(l, next.page) && !slices.ContainsFunc(l.arrange, refuses) {
			if chosen = append(chosen, next); len(chosen) == q.limit {
				break
			}
		}
	}
	for i := 0; i < min(reservedPlace, len(chosen)-1); i++ {
		if chosen[i].tier == reserved {
			chosen[i].score = chosen[i+1].score
			chosen[i], chosen[i+1] = chosen[i+1], chosen[i]
		}
	}
	return chosen
}

func (q *query) passes(l *list, page site.PageID) bool {
	return q.mayShow(l, page) && !slices.ContainsFunc(l.filters, func(allows filter) bool { return !allows(q, page) })
}

// mayShow is the one check of what any list may name.
func (q *query) mayShow(l *list, page site.PageID) bool {
	known := l.keepsAll || q.engine.pages.MayName(page, q.request.Access) || l.ownPages && q.owns(page)
	return known && q.onOffer(page) && (l.asked || !q.unwanted.contains(page) && !q.overrides.excludes(q.pages.address(page)))
}

// owns reports whether the person viewed a page, or gave feedback on it.
func (q *query) owns(page site.PageID) bool {
	return q.seen.contains(page) || slices.ContainsFunc(q.feedback, func(f site.Interaction) bool { return f.Page == page })
}

// show makes a list, and describes its pages.
func (q *query) show(l *list) []Recommendation { return q.describe(l, q.run(l)) }

func (q *query) describe(l *list, items []item) []Recommendation {
	rules := q.engine.Rules
	shown := make([]Recommendation, len(items))
	for i, it := range items {
		page := q.engine.pages.Page(it.page)
		if it.reason = cmp.Or(it.reason, l.reason); !page.Listed {
			page = new(catalogue.Page)
		}
		shown[i] = Recommendation{
			Page: rules.Link(q.pages.address(it.page)), Title: page.Title, Summary: page.Summary, Image: rules.Link(page.Image),
			Score: rounded(it.score), Reason: it.reason.forVisitor(q, it),
		}
		shown[i].ID, shown[i].Attributes = q.facts(page)
		if q.request.Explain && it.reason.forOwner != nil {
			shown[i].Why = it.reason.forOwner(q, it)
		}
	}
	return shown
}
