package model

import (
	"slices"
	"sync"

	"example.com/usher/internal/session"
	"example.com/usher/internal/signals"
	"example.com/usher/internal/site"
)

// Live is the part of a model that every event updates. Observing the same
// events in the same order gives the same state, so a restart loses nothing.
// Readers hold its read lock.
type Live struct {
	sync.RWMutex
	Pages  *site.PageIndex
	Counts *signals.Counts

	audiences []site.Audience // by page
	public    []bool          // by page
	stream    session.Stream
	robots    map[site.PersonKey]bool // marked since training
}

const (
	maxLiveRobots = 100_000
	// observeAtOnce keeps a large batch from holding up the answers.
	observeAtOnce = 128
)

func newLive(pages *site.PageIndex, counts *signals.Counts, audiences []site.Audience, clocks session.Clocks) *Live {
	l := &Live{Pages: pages, Counts: counts, audiences: audiences, stream: session.Stream{Clocks: clocks}, robots: map[site.PersonKey]bool{}}
	l.public = make([]bool, len(audiences))
	for page, audience := range audiences {
		l.public[page] = audience.Wide && !site.IsPrivate(pages.Address(site.PageID(page)))
	}
	return l
}

// Public reports whether enough people viewed a page, and its address is plain
// enough, for it to be nobody's private one.
func (l *Live) Public(page site.PageID) bool { return int(page) < len(l.public) && l.public[page] }

// Shared reports whether many people viewed a page, by anyone's word.
func (l *Live) Shared(page site.PageID) bool {
	return page != site.NoPage && int(page) < len(l.audiences) && (l.audiences[page].Wide || l.audiences[page].Shared)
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
	view := signals.View{Time: e.Time, Person: person, Page: l.number(e), Referrer: l.Pages.ID(e.Referrer), Muted: e.Frequency == site.Repeated}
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

// widen adds the viewer to the page's audience.
func (l *Live) widen(page site.PageID, e *site.Event) {
	for len(l.audiences) <= int(page) {
		l.audiences, l.public = append(l.audiences, site.Audience{}), append(l.public, false)
	}
	audience := &l.audiences[page]
	switch {
	case audience.Wide || e.Nobody():
		return
	case e.Links():
		audience.Add(e.Source, e.Key(), site.Person{Visitor: e.Visitor}.Key())
	default:
		audience.Add(e.Source, e.Key())
	}
	l.public[page] = audience.Wide && !site.IsPrivate(e.Page)
}

// Number gives numbers to pages that were imported since training, and to those they link to.
func (l *Live) Number(pages []site.Page) {
	l.Lock()
	defer l.Unlock()
	for _, address := range site.Addresses(pages) {
		l.Pages.Add(address)
	}
}
