package session

import (
	"cmp"
	"slices"

	"example.com/usher/internal/site"
)

// A census counts the views of all periods' pages, to tell which a model may know of.
type census struct {
	IDs   map[uint64]site.PageID // by digest
	Pages []viewedPage
	// Reports are the browsers' views that may yet show a page to be shared.
	Reports []report
	sifted  int
}

type viewedPage struct {
	Views   int
	First   site.Time
	Shared  site.Time // since when, if an earlier history found that out
	Vouched bool      // by more than a browser's word
	Known   bool      // it was imported, or is linked from a page that was
	Listed  bool      // in the catalogue
	ID      site.PageID
	Viewers site.Viewers
	Digest  uint64
	Address string // may be empty
}

// needsBrowsers reports whether neither the catalogue nor the owner's sources show that the page is not just one person's.
func (p *viewedPage) needsBrowsers() bool { return !p.Listed && !p.Viewers.Wide }

type report struct {
	Time site.Time
	Key  site.PersonKey
	Page site.PageID
}

func newCensus(imported []site.Page) *census {
	c := &census{IDs: map[uint64]site.PageID{}}
	c.list(imported)
	return c
}

// list takes in imported pages.
func (c *census) list(imported []site.Page) {
	for _, address := range site.Addresses(imported) {
		id := c.number(tabledPage{Digest: digestOf(address), Address: address})
		c.Pages[id].Known = true
	}
	for i := range imported {
		id := c.IDs[digestOf(imported[i].URL)]
		c.Pages[id].Listed = imported[i].InCatalogue()
		// An event that was stored before its item's page still has the item's address.
		for _, item := range site.ItemIDs(imported[i].ID, imported[i].Attributes) {
			address, err := site.ItemPage(item)
			// As in the catalogue, a listed page takes an id from one that is gone.
			if holder, taken := c.IDs[digestOf(address)]; err == nil && (!taken || c.Pages[id].Listed && c.Pages[holder].Address != address) {
				c.IDs[digestOf(address)] = id
			}
		}
	}
}

func (c *census) number(p tabledPage) site.PageID {
	id, ok := c.IDs[p.Digest]
	if !ok {
		id = site.PageID(len(c.Pages))
		c.IDs[p.Digest], c.Pages = id, append(c.Pages, viewedPage{ID: id, Digest: p.Digest})
	}
	c.Pages[id].Address = cmp.Or(c.Pages[id].Address, p.Address)
	return id
}

// count takes the events of one person, or some of nobody's.
func (c *census) count(key site.PersonKey, events []event) {
	for i := range events {
		e := &events[i]
		if e.kind != site.View && !e.kind.IsFeedback() {
			continue
		}
		p := &c.Pages[e.page]
		p.Views, p.First, p.Vouched = p.Views+1, min(cmp.Or(p.First, e.time), e.time), p.Vouched || e.source != site.FromBrowser
		if key != 0 && !p.Viewers.Wide {
			p.Viewers.Add(e.source, key)
		}
		if e.kind == site.View && e.frequency == site.First && !e.onlyVouches && p.needsBrowsers() && p.Shared == 0 {
			c.Reports = append(c.Reports, report{e.time, key, e.page})
		}
	}
	if len(c.Reports) > 2*c.sifted+1<<16 {
		c.sharedPages()
	}
}

// resume prepares to count some periods that may have been counted before, so that no viewer or report counts twice.
func (c *census) resume(periods []*period, links map[site.PersonKey]keyLink) {
	c.Reports = slices.DeleteFunc(c.Reports, func(r report) bool {
		return slices.ContainsFunc(periods, func(p *period) bool { return p.from <= r.Time && r.Time <= p.to })
	})
	for i := range c.Pages {
		viewers := &c.Pages[i].Viewers
		for _, key := range viewers.Keys {
			if link, ok := links[key]; ok && !slices.Contains(viewers.Keys, link.User) {
				viewers.Keys = append(viewers.Keys, link.User)
			}
		}
	}
}

// enoughBrowsers make a page shared: that many networks on one day, or signed-in users at any time.
const enoughBrowsers = 5

// sharedPages finds when the reports had shown that a page is not just one person's. It drops the reports after that.
func (c *census) sharedPages() map[site.PageID]site.Time {
	c.Reports = slices.DeleteFunc(c.Reports, func(r report) bool { return !c.Pages[r.Page].needsBrowsers() })
	slices.SortFunc(c.Reports, func(a, b report) int { return cmp.Or(cmp.Compare(a.Page, b.Page), cmp.Compare(a.Time, b.Time)) })
	shared, kept := map[site.PageID]site.Time{}, c.Reports[:0]
	for views := range runs(c.Reports, func(a, b *report) bool { return a.Page == b.Page }) {
		var users []site.PersonKey
		for i, r := range views {
			if r.Key.IsUser() && !slices.Contains(users, r.Key) {
				users = append(users, r.Key)
			}
			if earlier := i + 1 - enoughBrowsers; len(users) == enoughBrowsers || earlier >= 0 && views[earlier].Time/site.Day == r.Time/site.Day {
				shared[r.Page], views = r.Time, views[:i+1]
				break
			}
		}
		kept = append(kept, views...)
	}
	c.Reports, c.sifted = kept, len(kept)
	return shared
}
