package session_test

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"slices"
	"testing"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

// describe lists what a person did, by address, since an update numbers pages otherwise. Nobody's events stand alone.
func describe(p *session.Person, pages []string) (deeds []string) {
	address := func(page site.PageID) string {
		if page == site.NoPage {
			return ""
		}
		return pages[page]
	}
	for _, s := range p.Trail {
		deeds = append(deeds, fmt.Sprint(s.Time, address(s.From), address(s.Page), s.Repeats))
	}
	for _, f := range p.Feedback {
		deeds = append(deeds, fmt.Sprint(f.Time, f.Type, address(f.Page)))
	}
	for _, a := range p.Actions {
		deeds = append(deeds, fmt.Sprint(a.Time, a.Name))
	}
	if p.Nobody {
		return deeds
	}
	return []string{fmt.Sprint(p.Key, deeds)}
}

// A chain keeps the count of everyone's deeds from one update to the next.
type chain struct {
	t        *testing.T
	site     *store.Site
	pages    []site.Page
	manifest bytes.Buffer
	counts   map[string]int
}

func (c *chain) input(checkpoints session.Checkpoints) session.Input {
	ctx := c.t.Context()
	return session.Input{Events: must(c.site.Events.BeginScan(ctx)), Checkpoints: checkpoints, Pages: c.pages, Links: must(c.site.Events.Links(ctx)), Bound: bound}
}

func countEveryone(h *session.History) map[string]int {
	counts := map[string]int{}
	for p, err := range h.Everyone() {
		check(err)
		for _, deed := range describe(p, h.Pages.Addresses()) {
			counts[deed]++
		}
	}
	return counts
}

func newChain(t *testing.T, s *store.Site, pages ...site.Page) *chain {
	c := &chain{t: t, site: s, pages: pages}
	h := must(session.Read(t.Context(), c.input(s.Checkpoints)))
	c.counts = countEveryone(h)
	check(h.Manifest.Encode(gob.NewEncoder(&c.manifest)))
	return c
}

// update also tells how many people it counted.
func (c *chain) update() (_ *session.History, people int, _ error) {
	last := must(session.DecodeManifest(gob.NewDecoder(&c.manifest)))
	var counted []session.Person
	var signs []int
	h, err := session.Update(c.t.Context(), c.input(c.site.Checkpoints), last, func(p *session.Person, sign int) {
		counted = append(counted, session.Person{Key: p.Key, Nobody: p.Nobody, Trail: slices.Clone(p.Trail), Actions: slices.Clone(p.Actions), Feedback: slices.Clone(p.Feedback)})
		if signs = append(signs, sign); sign > 0 && !p.Nobody {
			people++
		}
	})
	if err != nil {
		return nil, 0, err
	}
	for i := range counted {
		for _, deed := range describe(&counted[i], h.Pages.Addresses()) {
			if c.counts[deed] += signs[i]; c.counts[deed] == 0 {
				delete(c.counts, deed)
			}
		}
	}
	check(c.site.Checkpoints.KeepOnly(c.t.Context(), h.Manifest.Checkpoints()))
	return h, people, h.Manifest.Encode(gob.NewEncoder(&c.manifest))
}

// sampleOf is what a model is fitted to, by address.
func sampleOf(h *session.History) (lines []string) {
	pages := h.Pages.Addresses()
	for _, p := range append(slices.Clone(h.People), session.Person{Nobody: true, Trail: h.Loose}) {
		lines = append(lines, describe(&p, pages)...)
	}
	var moves []string
	for _, m := range h.Earlier {
		moves = append(moves, fmt.Sprint(pages[m.From], pages[m.To], m.Next, m.Near))
	}
	slices.Sort(moves)
	return append(append(lines, moves...), fmt.Sprint(h.Since, h.Start, h.End, h.FirstView, h.Sources, h.Robots))
}

func TestAChainOfUpdatesCountsWhatAReadingFromScratchDoes(t *testing.T) {
	ctx, s := t.Context(), openSite(t, storetest.SQLite(t), "a")
	elsewhere := openSite(t, storetest.SQLite(t), "b").Checkpoints
	early, now := firstDay+30*site.Day, firstDay+days*site.Day
	views := func(at site.Time, source site.Source, page string, visitors ...string) (events []site.Event) {
		for i, visitor := range visitors {
			events = append(events, site.Event{Time: at + site.Time(i)*site.Minute, Source: source, Frequency: site.First, Person: site.Person{Visitor: visitor}, Page: page})
		}
		return events
	}
	add(t, s, slices.Concat(
		views(early, site.FromBrowser, "/crawled-later", "tag3", "", "b"), views(early, site.FromBackEnd, "/letter", "laptop", "phone"),
		views(firstDay, site.FromBackEnd, "/old-letter", "m", "n"), views(firstDay, site.FromBrowser, "/old-rumour", "m", "n", "o", "p"),
		views(early, site.FromBrowser, "/long-shared", "g", "h", "i", "j", "k", "l"),
		views(now, site.FromBrowser, "/catching-on", "a", "b", "c"), views(now, site.FromLog, "/1", "crawler"), simulate("", 0, days),
	))
	c := newChain(t, s)
	for _, step := range []struct {
		what   string
		change func()
		people int // the most that may be counted again
	}{
		{"nothing", func() {}, 0},
		{"a robot's giving itself away", func() {
			add(t, s, []site.Event{{Time: now + site.Hour, Type: site.Mark, Person: site.Person{Visitor: "crawler"}}})
		}, 0},
		{"a fourth browser", func() { add(t, s, views(now+site.Hour, site.FromBrowser, "/catching-on", "d")) }, 1},
		{"more browsers", func() { add(t, s, views(now+2*site.Hour, site.FromBrowser, "/catching-on", "e", "f")) }, 2},
		{"new events", func() { add(t, s, simulate("", days, days+2)) }, 40},
		{"a late import", func() {
			im := s.Imports.Begin(store.ImportOptions{})
			check(im.Add(ctx, views(early+9*site.Day, site.FromLog, "/private", "late")))
			check(im.Flush(ctx))
		}, 1},
		{"a link", func() {
			add(t, s, []site.Event{{Time: now + site.Day, Source: site.FromBackEnd, Person: site.Person{Visitor: "laptop", User: "ann"}, Page: "/letter"}})
		}, 1},
		{"a second device's link, and a second reader", func() {
			add(t, s, views(now+site.Day, site.FromBackEnd, "/letter", "reader"))
			add(t, s, []site.Event{{Time: now + site.Day, Type: site.Identify, Source: site.FromBackEnd, Person: site.Person{Visitor: "phone", User: "ann"}}})
		}, 2},
		{"a link that no event shows", func() {
			add(t, s, []site.Event{{Time: now + site.Day, Type: site.Form, Name: "f", Person: site.Person{Visitor: "g", User: "bob"}}})
		}, 1},
		{"a crawl", func() { c.pages = []site.Page{{URL: "/crawled-later"}} }, 3},
		{"retention", func() { check(s.Events.Expire(ctx, firstDay+3*site.Day)) }, 50},
		{"views of pages whose other views have expired", func() {
			add(t, s, slices.Concat(views(now, site.FromBackEnd, "/old-letter", "q"), views(firstDay+site.Hour, site.FromBrowser, "/old-rumour", "q")))
		}, 1},
		{"a new period", func() { add(t, s, simulate("", days+2, days+20)) }, 250},
	} {
		step.change()
		h, people, err := c.update()
		if err != nil || people > step.people {
			t.Fatalf("after %s it counted %d people: %v", step.what, people, err)
		}
		scratch := must(session.Read(ctx, c.input(elsewhere)))
		if !maps.Equal(c.counts, countEveryone(scratch)) {
			t.Errorf("after %s the counts differ", step.what)
		}
		if !slices.Equal(sampleOf(h), sampleOf(scratch)) {
			t.Errorf("after %s the samples differ", step.what)
		}
		for id, address := range scratch.Pages.Addresses() {
			if got, want := h.Viewers[h.Pages.ID(address)], scratch.Viewers[id]; got.Wide != want.Wide || got.Shared != want.Shared {
				t.Errorf("after %s the viewers of %s are %+v, not %+v", step.what, address, got, want)
			}
		}
	}
	check(s.Events.Expire(ctx, firstDay+20*site.Day))
	if _, _, err := c.update(); !errors.Is(err, session.ErrOutdated) {
		t.Errorf("after much has expired, an update gave %v", err)
	}
}

func TestAnUpdateFillsItsSampleWherePeopleDoNotReturn(t *testing.T) {
	s := openSite(t, storetest.SQLite(t), "a")
	events := simulate("", 0, days)
	for i := range events {
		events[i].Person = site.Person{Visitor: fmt.Sprint(events[i].Visitor, "on", events[i].Time/site.Day)}
	}
	add(t, s, events)
	c := newChain(t, s)
	h, _, err := c.update()
	if scratch, _ := read(t, s, bound); err != nil || !slices.Equal(sampleOf(h), sampleOf(scratch)) {
		t.Errorf("the samples differ: %v", err)
	}
}

func TestAnUpdateKeepsTheViewsOfAPageThatIsGone(t *testing.T) {
	s := openSite(t, storetest.SQLite(t), "a")
	events := simulate("", 0, days)
	for i := range events {
		events[i].Source, events[i].Frequency = site.FromBrowser, site.First
	}
	add(t, s, events[:len(events)-100])
	c := newChain(t, s, site.Page{URL: "/1"})
	c.pages[0].Gone = true
	for i := range events[len(events)-100:] {
		events[len(events)-1-i].Page = "/1"
	}
	add(t, s, events[len(events)-100:])
	if _, people, err := c.update(); err != nil || people > 40 {
		t.Errorf("it counted %d people again: %v", people, err)
	}
}
