package session

import (
	"cmp"
	"slices"

	"example.com/usher/internal/site"
)

// A census counts the views of all periods' pages, to tell which a model may know of.
type census struct {
	ids   map[uint64]site.PageID // by digest
	pages []viewedPage
	known int // how many of the first were imported, or are linked from those

	start, end site.Time
	// reports are the browsers' views that may yet show a page to be shared.
	reports []report
	sifted  int
}

type viewedPage struct {
	views   int
	first   site.Time
	vouched bool // by more than a browser's word
	listed  bool // in the catalogue
	id      site.PageID
	viewers site.Viewers
	digest  uint64
	address string // may be empty
}

type report struct {
	time site.Time
	key  site.PersonKey
	page site.PageID
}

func newCensus(imported []site.Page) *census {
	c := &census{ids: map[uint64]site.PageID{}}
	for _, address := range site.Addresses(imported) {
		c.number(tabledPage{Digest: digestOf(address), Address: address})
	}
	c.known = len(c.pages)
	for i := range imported {
		id := c.ids[digestOf(imported[i].URL)]
		c.pages[id].listed = imported[i].InCatalogue()
		// An event that was stored before its item's page still has the item's address.
		for _, item := range site.ItemIDs(imported[i].ID, imported[i].Attributes) {
			address, err := site.ItemPage(item)
			// As in the catalogue, a listed page takes an id from one that is gone.
			if holder, taken := c.ids[digestOf(address)]; err == nil && (!taken || c.pages[id].listed && c.pages[holder].address != address) {
				c.ids[digestOf(address)] = id
			}
		}
	}
	return c
}

func (c *census) number(p tabledPage) site.PageID {
	id, ok := c.ids[p.Digest]
	if !ok {
		id = site.PageID(len(c.pages))
		c.ids[p.Digest], c.pages = id, append(c.pages, viewedPage{id: id, digest: p.Digest})
	}
	c.pages[id].address = cmp.Or(c.pages[id].address, p.Address)
	return id
}

// count takes the events of one person, or some of nobody's.
func (c *census) count(key site.PersonKey, events []event) {
	c.start, c.end = min(cmp.Or(c.start, events[0].time), events[0].time), max(c.end, events[len(events)-1].time)
	for i := range events {
		e := &events[i]
		if e.kind != site.View && !e.kind.IsFeedback() {
			continue
		}
		p := &c.pages[e.page]
		p.views, p.first, p.vouched = p.views+1, min(cmp.Or(p.first, e.time), e.time), p.vouched || e.source != site.FromBrowser
		if key != 0 && !p.viewers.Wide {
			p.viewers.Add(e.source, key)
		}
		if e.kind == site.View && e.frequency == site.First && !e.onlyVouches && !p.listed && !p.viewers.Wide {
			c.reports = append(c.reports, report{e.time, key, e.page})
		}
	}
	if len(c.reports) > 2*c.sifted+1<<16 {
		c.sharedPages()
	}
}

// enoughBrowsers make a page shared: that many networks on one day, or signed-in users at any time.
const enoughBrowsers = 5

// sharedPages finds when browsers had shown that a page is not just one person's, for the pages
// of which neither the catalogue nor the owner's sources show it. It drops the reports after that.
func (c *census) sharedPages() map[site.PageID]site.Time {
	c.reports = slices.DeleteFunc(c.reports, func(r report) bool { return c.pages[r.page].viewers.Wide })
	slices.SortFunc(c.reports, func(a, b report) int { return cmp.Or(cmp.Compare(a.page, b.page), cmp.Compare(a.time, b.time)) })
	shared, kept := map[site.PageID]site.Time{}, c.reports[:0]
	for views := range runs(c.reports, func(a, b *report) bool { return a.page == b.page }) {
		var users []site.PersonKey
		for i, r := range views {
			if r.key.IsUser() && !slices.Contains(users, r.key) {
				users = append(users, r.key)
			}
			if earlier := i + 1 - enoughBrowsers; len(users) == enoughBrowsers || earlier >= 0 && views[earlier].time/site.Day == r.time/site.Day {
				shared[r.page], views = r.time, views[:i+1]
				break
			}
		}
		kept = append(kept, views...)
	}
	c.reports, c.sifted = kept, len(kept)
	return shared
}

// A renumbering maps the census's page numbers, which depend on the order of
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

// numberPages gives the history its span, its pages and their viewers.
func (c *census) numberPages(h *History) *renumbering {
	h.Start, h.End = c.start, c.end
	pages := c.pages
	r := &renumbering{numbers: slices.Repeat([]site.PageID{site.NoPage}, len(pages)), shared: c.sharedPages(), unlisted: site.NoPage}

	var kept, pooled []*viewedPage
	for i := c.known; i < len(pages); i++ {
		switch p := &pages[i]; {
		case p.views == 0:
		case p.address != "" && (p.vouched || r.shared[p.id] != 0):
			kept = append(kept, p)
		default:
			pooled = append(pooled, p)
		}
	}
	if room := max(0, site.MaxModelPages-c.known); len(kept) > room {
		slices.SortFunc(kept, func(p, q *viewedPage) int { return cmp.Or(q.views-p.views, cmp.Compare(p.address, q.address)) })
		kept, pooled = kept[:room], append(pooled, kept[room:]...)
	}
	slices.SortFunc(kept, func(p, q *viewedPage) int {
		return cmp.Or(cmp.Compare(p.first, q.first), cmp.Compare(p.address, q.address))
	})

	h.Pages = site.NewPageIndex()
	add := func(p *viewedPage) {
		p.viewers.Shared = r.shared[p.id] != 0
		r.numbers[p.id], h.Viewers = h.Pages.Add(p.address), append(h.Viewers, p.viewers)
	}
	for i := range c.known {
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
