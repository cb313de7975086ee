package session

import (
	"cmp"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A renumbering maps the builder's page numbers, which depend on the order of
// its input, to the history's, which do not.
type renumbering []site.PageID

func (r renumbering) of(page site.PageID) site.PageID {
	if page == site.NoPage {
		return site.NoPage
	}
	return r[page]
}

type viewedPage struct {
	id    site.PageID
	views int
	first site.Time
}

// numberPages gives the history its pages, its span and its views by source.
func (b *Builder) numberPages(h *History) renumbering {
	pages := make([]viewedPage, b.pages.Len())
	for _, records := range append(b.buckets[:], b.loose) {
		for _, r := range records {
			h.Start, h.End = min(cmp.Or(h.Start, r.time), r.time), max(h.End, r.time)
			if r.kind == site.View {
				p := &pages[r.page]
				*p = viewedPage{r.page, p.views + 1, min(cmp.Or(p.first, r.time), r.time)}
				h.Sources.Add(r.time, r.source)
			}
		}
	}
	byAddress := func(p, q viewedPage) int { return strings.Compare(b.pages.Address(p.id), b.pages.Address(q.id)) }
	viewed := slices.DeleteFunc(pages[b.catalogue:], func(p viewedPage) bool { return p.views == 0 })
	if room := max(0, site.MaxModelPages-b.catalogue); len(viewed) > room {
		slices.SortFunc(viewed, func(p, q viewedPage) int { return cmp.Or(q.views-p.views, byAddress(p, q)) })
		viewed = viewed[:room]
	}
	slices.SortFunc(viewed, func(p, q viewedPage) int { return cmp.Or(cmp.Compare(p.first, q.first), byAddress(p, q)) })

	h.Pages = site.NewPageIndex(b.pages.Addresses()[:b.catalogue]...)
	for _, p := range viewed {
		h.Pages.Add(b.pages.Address(p.id))
	}
	numbers := make(renumbering, b.pages.Len())
	for old, address := range b.pages.Addresses() {
		numbers[old] = h.Pages.ID(address)
	}
	return numbers
}
