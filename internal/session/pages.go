package session

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A pageTable numbers addresses by their hashes. Anyone can make up referrers
// and long addresses, so it holds the text only of those that a model may keep.
type pageTable struct {
	seed  maphash.Seed
	ids   map[uint64]site.PageID
	pages []tabledPage
	known int // how many of the first were imported, or are linked from those
}

type tabledPage struct {
	address string // may be empty
	views   uint8  // counted until the address is kept
	listed  bool   // in the catalogue
}

// An address longer than plainAddressBytes is kept from its third view on.
const plainAddressBytes, viewsOfLongAddress = 256, 3

func newPageTable(imported []site.Page) *pageTable {
	t := &pageTable{seed: maphash.MakeSeed(), ids: map[uint64]site.PageID{}}
	for _, address := range site.Addresses(imported) {
		t.pages = append(t.pages, tabledPage{address: address})
		t.ids[maphash.String(t.seed, address)] = site.PageID(t.known)
		t.known++
	}
	for i := range imported {
		t.pages[t.ids[maphash.String(t.seed, imported[i].URL)]].listed = imported[i].InCatalogue()
	}
	// An event that was stored before its item's page still has the item's address.
	for i := range imported {
		for _, id := range site.ItemIDs(imported[i].ID, imported[i].Attributes) {
			address, err := site.ItemPage(id)
			item := maphash.String(t.seed, address)
			if _, taken := t.ids[item]; !taken && err == nil {
				t.ids[item] = t.number(imported[i].URL)
			}
		}
	}
	return t
}

func (t *pageTable) number(address string) site.PageID {
	if address == "" {
		return site.NoPage
	}
	hash := maphash.String(t.seed, address)
	id, ok := t.ids[hash]
	if !ok {
		id = site.PageID(len(t.pages))
		t.ids[hash], t.pages = id, append(t.pages, tabledPage{})
	}
	return id
}

func (t *pageTable) viewed(id site.PageID, address string) {
	if p := &t.pages[id]; p.address == "" {
		if p.views++; len(address) <= plainAddressBytes || p.views == viewsOfLongAddress {
			p.address = strings.Clone(address)
		}
	}
}

// A renumbering maps the builder's page numbers, which depend on the order of
// its input, to the history's, which do not.
type renumbering struct {
	numbers  []site.PageID
	shared   map[site.PageID]site.Time // since when, for pages that only browsers show to be nobody's secret
	unlisted site.PageID
}

// of pools a shared page's earliest views with the unlisted ones. Otherwise a
// stranger could report a private address often enough to be told what its owner read next.
func (r *renumbering) of(page site.PageID, at site.Time) site.PageID {
	switch {
	case page == site.NoPage:
		return site.NoPage
	case len(r.shared) > 0 && at < r.shared[page]:
		return r.unlisted
	}
	return r.numbers[page]
}

type viewedPage struct {
	id      site.PageID
	views   int
	first   site.Time
	vouched bool // by more than a browser's word
	viewers site.Viewers
}

// numberPages gives the history its span, its pages and their viewers.
func (b *Builder) numberPages(h *History) *renumbering {
	table := b.pages
	pages := b.countViews(h)
	r := &renumbering{numbers: slices.Repeat([]site.PageID{site.NoPage}, len(pages)), shared: b.sharedPages(pages), unlisted: site.NoPage}

	var kept, pooled []*viewedPage
	for i := table.known; i < len(pages); i++ {
		switch p := &pages[i]; {
		case p.views == 0:
		case table.pages[i].address != "" && (p.vouched || r.shared[p.id] != 0):
			kept = append(kept, p)
		default:
			pooled = append(pooled, p)
		}
	}
	byAddress := func(p, q *viewedPage) int {
		return strings.Compare(table.pages[p.id].address, table.pages[q.id].address)
	}
	if room := max(0, site.MaxModelPages-table.known); len(kept) > room {
		slices.SortFunc(kept, func(p, q *viewedPage) int { return cmp.Or(q.views-p.views, byAddress(p, q)) })
		kept, pooled = kept[:room], append(pooled, kept[room:]...)
	}
	slices.SortFunc(kept, func(p, q *viewedPage) int { return cmp.Or(cmp.Compare(p.first, q.first), byAddress(p, q)) })

	h.Pages = site.NewPageIndex()
	add := func(p *viewedPage) {
		p.viewers.Shared = r.shared[p.id] != 0
		r.numbers[p.id], h.Viewers = h.Pages.Add(table.pages[p.id].address), append(h.Viewers, p.viewers)
	}
	for i := range table.known {
		add(&pages[i])
	}
	for _, p := range kept {
		add(p)
	}
	if len(pooled)+len(r.shared) > 0 {
		r.unlisted, h.Viewers = h.Pages.Add(site.Unlisted), append(h.Viewers, site.Viewers{})
	}
	for _, p := range pooled {
		r.numbers[p.id] = r.unlisted
	}
	return r
}

func (b *Builder) countViews(h *History) []viewedPage {
	pages := make([]viewedPage, len(b.pages.pages))
	for i := range pages {
		pages[i].id = site.PageID(i)
	}
	for _, records := range b.groups() {
		for _, r := range records {
			if r.is(discarded) && !r.is(vouches) {
				continue
			}
			h.Start, h.End = min(cmp.Or(h.Start, r.time), r.time), max(h.End, r.time)
			if r.kind != site.View && !r.kind.IsFeedback() {
				continue
			}
			p := &pages[r.page]
			p.views, p.first, p.vouched = p.views+1, min(cmp.Or(p.first, r.time), r.time), p.vouched || r.source != site.FromBrowser
			if r.key != 0 {
				p.viewers.Add(r.source, r.key)
			}
		}
	}
	return pages
}

// enoughBrowsers make a page shared: that many networks on one day, or signed-in users at any time.
const enoughBrowsers = 5

// sharedPages finds when browsers had shown that a page is not just one person's,
// for the pages of which neither the catalogue nor the owner's sources show it.
func (b *Builder) sharedPages(pages []viewedPage) map[site.PageID]site.Time {
	var views []record
	for _, records := range b.groups() {
		for _, r := range records {
			if r.kind == site.View && r.frequency == site.First && !r.is(discarded) && !b.pages.pages[r.page].listed && !pages[r.page].viewers.Wide {
				views = append(views, r)
			}
		}
	}
	slices.SortFunc(views, func(a, b record) int {
		return cmp.Or(cmp.Compare(a.page, b.page), cmp.Compare(a.time, b.time), cmp.Compare(a.order, b.order))
	})
	shared := map[site.PageID]site.Time{}
	for views := range runs(views, func(a, b *record) bool { return a.page == b.page }) {
		var users []site.PersonKey
		for i, r := range views {
			if r.key.IsUser() && !slices.Contains(users, r.key) {
				users = append(users, r.key)
			}
			if earlier := i + 1 - enoughBrowsers; len(users) == enoughBrowsers || earlier >= 0 && views[earlier].time/site.Day == r.time/site.Day {
				shared[r.page] = r.time
				break
			}
		}
	}
	return shared
}
