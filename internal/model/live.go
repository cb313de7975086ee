package model

import (
	"slices"
	"sync"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/features"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Live is the part of a model that events and changed pages update. The same
// changes in the same order give the same state, so a restart loses nothing.
// Readers hold its read lock.
type Live struct {
	sync.RWMutex
	Catalogue *catalogue.Catalogue
	Content   *content.Model
	Counts    *features.Counts
	Baskets   *features.Baskets

	stream  session.Stream
	robots  map[site.PersonKey]bool // marked since training
	putting sync.Mutex              // held from reading pages' texts until they are put
}

const (
	maxLiveRobots = 100_000
	// These keep a large batch from holding up the answers.
	observeAtOnce, putAtOnce = 128, 16
)

// newLive has counted nothing yet.
func newLive(pages *catalogue.Catalogue, texts *content.Model, h *session.History) *Live {
	return &Live{Catalogue: pages, Content: texts, Counts: features.NewCounts(pages), Baskets: new(features.Baskets), stream: session.Stream{Clocks: h.Clocks}, robots: map[site.PersonKey]bool{}}
}

// Data is what features are computed from.
func (l *Live) Data() features.Data {
	return features.Data{Counts: l.Counts, Baskets: l.Baskets, Catalogue: l.Catalogue, Texts: l.Content.Formula}
}

// with returns a Live of the same pages with other counts, for a replay.
func (l *Live) with(counts *features.Counts, baskets *features.Baskets) *Live {
	return &Live{Catalogue: l.Catalogue, Content: l.Content, Counts: counts, Baskets: baskets}
}

// CatalogueSize counts the listed pages. It takes the lock itself.
func (l *Live) CatalogueSize() int {
	l.RLock()
	defer l.RUnlock()
	return l.Catalogue.Size()
}

// Categories lists the content categories. It takes the lock itself.
func (l *Live) Categories() []content.Category {
	l.RLock()
	defer l.RUnlock()
	return l.Content.Categories.List()
}

// Put takes in new, changed or gone pages, and counts those whose text had to be read. It changes pages.
func (l *Live) Put(pages []site.Page) (read int) {
	l.putting.Lock()
	defer l.putting.Unlock()
	for chunk := range slices.Chunk(pages, putAtOnce) {
		l.Lock()
		chunk = slices.DeleteFunc(chunk, func(p site.Page) bool {
			same := l.Catalogue.SameText(&p)
			if same {
				p.Language = l.Catalogue.Page(l.Catalogue.ID(p.URL)).Language
				l.Catalogue.Put(&p)
			}
			return same
		})
		l.Unlock()
		if read += len(chunk); len(chunk) == 0 {
			continue
		}
		change := l.Content.Read(chunk)
		l.Lock()
		for i := range chunk {
			l.Content.Put(change, i, &chunk[i], l.Catalogue.Put(&chunk[i]))
		}
		l.Unlock()
	}
	return read
}

// Forget makes the addresses of an erased person unknown, so that they are answered as ones that do not exist.
func (l *Live) Forget(erased func(address string) bool) {
	l.RLock()
	theirs := l.Catalogue.Personal(erased)
	l.RUnlock()
	l.Lock()
	defer l.Unlock()
	l.Catalogue.Forget(theirs)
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
	if e.Type.IsFeedback() && e.Frequency != site.OverCap && l.stream.FirstReport(e) {
		l.Baskets.Observe(e.Buyer(), l.Counts.People[person].Traits, e.Interaction(l.Catalogue.Observe(e)))
	}
	if e.Type != site.View || e.Frequency == site.OverCap || e.Source == site.FromLog && l.robots[person] {
		return
	}
	view := features.View{Time: e.Time, Person: person, Page: l.Catalogue.Observe(e), Referrer: l.Catalogue.ID(e.Referrer), Muted: e.Frequency == site.Repeated}
	view.Address = l.Catalogue.Address(view.Page)
	switch verdict := l.stream.Add(e, person, view.Page, view.Referrer); {
	case verdict.Skip:
	case verdict.From != site.NoPage:
		l.Counts.ObserveStep(person, site.Step{Time: view.Time, Page: view.Page, From: verdict.From, Muted: view.Muted})
	default:
		l.Counts.Observe(view)
	}
}
