package session

import (
	"cmp"
	"context"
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
	Listed  bool      // in the catalogue, now or at any time since the census began
	Wide    bool      // as in site.Viewers
	ID      site.PageID
	Viewers []viewer // until it is Wide
	Digest  uint64
	Address string // may be empty
}

type viewer struct {
	Key    site.PersonKey
	Source site.Source
}

func (p *viewedPage) viewers() site.Viewers {
	all := site.Viewers{Wide: p.Wide}
	for _, v := range p.Viewers {
		all.Add(v.Source, v.Key)
	}
	return all
}

func (p *viewedPage) addViewer(key site.PersonKey, source site.Source) {
	if source == site.FromBrowser || slices.ContainsFunc(p.Viewers, func(v viewer) bool { return v.Key == key }) {
		return
	}
	if p.Viewers = append(p.Viewers, viewer{key, source}); p.viewers().Wide {
		p.Wide, p.Viewers = true, nil
	}
}

// needsBrowsers reports whether neither the catalogue nor the owner's sources show that the page is not just one person's.
func (p *viewedPage) needsBrowsers() bool { return !p.Listed && !p.Wide }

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

// list takes in imported pages. It reports whether an item's id, which stood for another page, now stands for one of them.
func (c *census) list(imported []site.Page) (moved bool) {
	for _, address := range site.Addresses(imported) {
		id := c.number(tabledPage{Digest: digestOf(address), Address: address})
		c.Pages[id].Known = true
	}
	for i := range imported {
		id, listed := c.IDs[digestOf(imported[i].URL)], imported[i].InCatalogue()
		c.Pages[id].Listed = c.Pages[id].Listed || listed
		// An event that was stored before its item's page still has the item's address.
		for _, item := range site.ItemIDs(imported[i].ID, imported[i].Attributes) {
			address, err := site.ItemPage(item)
			// As in the catalogue, a listed page takes an id from one that is gone.
			if holder, taken := c.IDs[digestOf(address)]; err == nil && (!taken || !c.Pages[holder].Known || listed && c.Pages[holder].Address != address) {
				c.IDs[digestOf(address)], moved = id, moved || taken && holder != id
			}
		}
	}
	return moved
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
		if key != 0 && !p.Wide {
			p.addViewer(key, e.source)
		}
		if e.kind == site.View && e.frequency == site.First && !e.onlyVouches && p.needsBrowsers() && p.Shared == 0 {
			c.Reports = append(c.Reports, report{e.time, key, e.page})
		}
	}
	if len(c.Reports) > 2*c.sifted+1<<16 {
		c.sharedPages()
	}
}

// discount undoes count, but for Wide and Shared. It drops a viewer even if they viewed the
// page in another period too, since too few viewers only keep a page private for longer.
func (c *census) discount(key site.PersonKey, events []event) {
	for i := range events {
		if e := &events[i]; e.kind == site.View || e.kind.IsFeedback() {
			p := &c.Pages[e.page]
			p.Views = max(p.Views-1, 1) // count may not have been given this one, if the person has too many
			p.Viewers = slices.DeleteFunc(p.Viewers, func(v viewer) bool { return v.Key == key })
		}
	}
}

// recount makes the census one of the periods and links that are there now.
func (c *census) recount(ctx context.Context, before, now *archive) error {
	gone, added := *before, *now
	gone.periods, added.periods = without(before.periods, now.periods), without(now.periods, before.periods)
	if err := gone.merge(ctx, c.discount); err != nil {
		return err
	}
	c.Reports = slices.DeleteFunc(c.Reports, func(r report) bool {
		return slices.ContainsFunc(gone.periods, func(p *period) bool { return p.from <= r.Time && r.Time <= p.to })
	})
	for i := range c.Pages {
		c.Pages[i].Viewers = slices.DeleteFunc(c.Pages[i].Viewers, func(v viewer) bool { return before.links[v.Key] != now.links[v.Key] })
	}
	return added.merge(ctx, c.count)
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
