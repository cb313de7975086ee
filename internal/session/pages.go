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
	id      site.PageID
	views   int
	first   site.Time
	vouched bool // by more than a browser's word
}

// Hearsay bounds the addresses that only browsers have reported, since anyone
// with the public key can make up any number. It counts their bytes.
type Hearsay int

const maxHearsay, pageOverhead = 32 << 20, 128

// Takes reports whether there is room for one more address, and counts it if so.
func (h *Hearsay) Takes(address string) bool {
	if *h >= maxHearsay {
		return false
	}
	*h += Hearsay(len(address) + pageOverhead)
	return true
}

// numberPages gives the history its pages, its span and its views by source.
func (b *Builder) numberPages(h *History) renumbering {
	pages := make([]viewedPage, b.pages.Len())
	for _, records := range append(b.buckets[:], b.loose) {
		for _, r := range records {
			h.Start, h.End = min(cmp.Or(h.Start, r.time), r.time), max(h.End, r.time)
			if r.kind == site.View {
				p := &pages[r.page]
				*p = viewedPage{r.page, p.views + 1, min(cmp.Or(p.first, r.time), r.time), p.vouched || r.source != site.FromBrowser}
				h.Sources.Add(r.time, r.source)
			}
		}
	}
	byAddress := func(p, q viewedPage) int { return strings.Compare(b.pages.Address(p.id), b.pages.Address(q.id)) }
	viewed := slices.DeleteFunc(pages[b.catalogue:], func(p viewedPage) bool { return p.views == 0 })
	slices.SortFunc(viewed, func(p, q viewedPage) int {
		if p.views != q.views {
			return q.views - p.views
		}
		return byAddress(p, q)
	})
	var hearsay Hearsay
	viewed = slices.DeleteFunc(viewed, func(p viewedPage) bool { return !p.vouched && !hearsay.Takes(b.pages.Address(p.id)) })
	viewed = viewed[:min(len(viewed), max(0, site.MaxModelPages-b.catalogue))]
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
