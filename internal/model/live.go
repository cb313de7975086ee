package model

import (
	"slices"
	"sync"

	"example.com/usher/internal/features"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Live is the part of a model that every event updates. Observing the same
// events in the same order gives the same state, so a restart loses nothing.
// Readers hold its read lock.
type Live struct {
	sync.RWMutex
	Pages  *site.PageIndex
	Counts *features.Counts

	viewers []site.Viewers // by page
	public  []bool         // by page
	stream  session.Stream
	robots  map[site.PersonKey]bool // marked since training
}

const (
	maxLiveRobots = 100_000
	// observeAtOnce keeps a large batch from holding up the answers.
	observeAtOnce = 128
)

func newLive(pages *site.PageIndex, counts *features.Counts, viewers []site.Viewers, clocks session.Clocks) *Live {
	l := &Live{Pages: pages, Counts: counts, viewers: viewers, stream: session.Stream{Clocks: clocks}, robots: map[site.PersonKey]bool{}}
	l.public = make([]bool, len(viewers))
	for page, viewers := range viewers {
		l.public[page] = viewers.Wide && !site.IsPrivate(pages.Address(site.PageID(page)))
	}
	return l
}

// Public reports whether enough people viewed a page, and its address is plain
// enough, for it to be nobody's private one.
func (l *Live) Public(page site.PageID) bool { return int(page) < len(l.public) && l.public[page] }

// Shared reports whether many people viewed a page, by anyone's word.
func (l *Live) Shared(page site.PageID) bool {
	return page != site.NoPage && int(page) < len(l.viewers) && (l.viewers[page].Wide || l.viewers[page].Shared)
}

// Observe learns from events, which must come in commit order.
func (l *Live) Observe(events []site.Event) {
	for chunk := range slices.Chunk(events, observeAtOnce) {
		l.Lock()
		for i := range chunk {
			l.observe(&chunk[i])
		}
		l.Unlock()
	}
}

func (l *Live) observe(e *site.Event) {
	var person site.PersonKey
	if !e.Nobody() {
		person = e.Key()
	}
	if e.Type == site.Mark && len(l.robots) < maxLiveRobots {
		l.robots[person] = true
	}
	if e.Type != site.View || e.Frequency == site.OverCap || e.Source == site.FromLog && l.robots[person] {
		return
	}
	view := features.View{Time: e.Time, Person: person, Page: l.number(e), Referrer: l.Pages.ID(e.Referrer), Muted: e.Frequency == site.Repeated}
	view.Address = l.Pages.Address(view.Page)
	switch verdict := l.stream.Add(e, person, view.Page, view.Referrer); {
	case verdict.Skip:
	case verdict.From != site.NoPage:
		l.Counts.ObserveStep(person, site.Step{Time: view.Time, Page: view.Page, From: verdict.From, Muted: view.Muted})
	default:
		l.Counts.Observe(view)
	}
}

// number finds a viewed page's number. A browser's word adds no page.
func (l *Live) number(e *site.Event) site.PageID {
	page := l.Pages.ID(e.Page)
	if page == site.NoPage {
		if e.Source == site.FromBrowser || l.Pages.Len() >= site.MaxModelPages {
			return l.Pages.Add(site.Unlisted)
		}
		page = l.Pages.Add(e.Page)
	}
	l.widen(page, e)
	return page
}

// widen adds the viewer to the page's viewers.
func (l *Live) widen(page site.PageID, e *site.Event) {
	for len(l.viewers) <= int(page) {
		l.viewers, l.public = append(l.viewers, site.Viewers{}), append(l.public, false)
	}
	viewers := &l.viewers[page]
	switch {
	case viewers.Wide || e.Nobody():
		return
	case e.Links():
		viewers.Add(e.Source, e.Key(), site.Person{Visitor: e.Visitor}.Key())
	default:
		viewers.Add(e.Source, e.Key())
	}
	l.public[page] = viewers.Wide && !site.IsPrivate(e.Page)
}

// Number gives numbers to pages that were imported since training, and to those they link to.
func (l *Live) Number(pages []site.Page) {
	l.Lock()
	defer l.Unlock()
	for _, address := range site.Addresses(pages) {
		l.Pages.Add(address)
	}
}
