package engine

import (
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

func unseen(q *query, page site.PageID) bool { return !q.seen.contains(page) }

func onThisSite(q *query, page site.PageID) bool { return q.engine.Rules.Owns(q.pages.address(page)) }

// linkable keeps to the catalogue where there is one, and leaves out the addresses that stand for a pattern.
func linkable(q *query, page site.PageID) bool {
	pages := q.engine.pages
	return (pages.Size() == 0 || pages.Page(page).Listed) && !strings.Contains(pages.Address(page), "/{")
}

func fitsThisPage(q *query, page site.PageID) bool { return q.engine.texts.Fits(q.page, page) }

func notGiven(q *query, page site.PageID) bool { return !slices.Contains(q.given, page) }

func notDirectory(q *query, page site.PageID) bool {
	return q.engine.pages.Page(page).Kind != site.Directory || q.favoured(page)
}

// notInMenus leaves out what the page at hand offers on every visit anyway. Menus that are
// long or hold most of the site, as a manual's sidebar does, would leave nothing worth offering.
func notInMenus(q *query, page site.PageID) bool {
	const longMenu = 30
	menus := q.engine.pages.Page(q.page).Menus()
	return len(menus) > min(longMenu, q.engine.pages.Size()/2) || !slices.Contains(menus, page) || q.favoured(page)
}

func notWantedYet(q *query, page site.PageID) bool { return !q.owns(page) }

// wantedAgainOrNew lets a page that the person has bought, liked or rated come
// back only if people want it twice. What they have just put in their cart does not.
func wantedAgainOrNew(q *query, page site.PageID) bool {
	const leastRepeatRate = 0.05
	had := false
	for _, f := range slices.Backward(q.feedback) {
		if f.Page != page {
			continue
		}
		if f.Type != site.Cart {
			had = true
			break
		} else if f.Quantity > 0 && q.request.Time-f.Time < site.Day {
			return false
		}
	}
	return !had || q.engine.Model.Live.Baskets.RepeatRate(page) >= leastRepeatRate
}

// requested applies the request's own filter.
func requested(q *query, page site.PageID) bool {
	return q.isSelected(page) && (q.category < 0 || slices.Contains(q.engine.categories.Of(page), q.category))
}

func (q *query) filtered() bool { return q.selected != nil || q.category >= 0 }

// fallbackAlone keeps fallbacks off a list that has anything ordinary.
func fallbackAlone(_ *query, chosen []item, next item) bool {
	return next.tier != fallback || !slices.ContainsFunc(chosen, func(other item) bool { return other.tier == ordinary })
}

func noDuplicates(q *query, chosen []item, next item) bool {
	return !slices.ContainsFunc(chosen, func(other item) bool { return q.engine.texts.Duplicates(other.page, next.page) })
}
