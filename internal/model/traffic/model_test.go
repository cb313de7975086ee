package traffic

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

const midnight = site.Dawn + 12_000*site.Day

func history(pages int, people ...session.Person) *session.History {
	h := &session.History{Pages: site.NewPageIndex(), People: people}
	for page := range pages {
		h.Pages.Add(fmt.Sprint("/", page))
	}
	return h
}

// visit adds views a second apart.
func visit(trail site.Trail, at site.Time, pages ...site.PageID) site.Trail {
	for i, page := range pages {
		trail = trail.Extend(at+site.Time(i)*site.Second, page, site.NoPage)
	}
	return trail
}

func train(t testing.TB, in Input) *Model {
	s := NewSummary(in.History.End)
	for p, err := range in.History.Everyone() {
		if err != nil {
			t.Fatal(err)
		}
		s.Add(p, 1)
	}
	return s.Model(in)
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func TestWorkedExample(t *testing.T) {
	later := midnight + 2*site.Day
	h := history(5,
		session.Person{Key: 1, Trail: visit(visit(nil, midnight, 0, 1, 1, 2), later, 3), Reloads: []site.Time{midnight + 2*site.Second}, Actions: []session.Action{
			{Type: site.Impression, Name: "side"}, {Type: site.Impression, Name: "side"}, {Type: site.Click, Name: "side"},
			{Type: site.Goal, Name: "buy"}, {Type: site.Goal, Name: "buy"},
		}},
		session.Person{Key: 2, Trail: visit(visit(nil, midnight, 0, 1, 0, 2), midnight+site.Hour, 0, 4)},
		session.Person{Key: 4, Actions: []session.Action{{Type: site.Goal, Name: "buy"}}},
	)
	h.Loose = []site.Step{{Time: later, Page: 3, From: site.NoPage}}
	m := train(t, Input{History: h})

	expect(t, "totals", m.Totals, Totals{People: 2, Users: 1, Sessions: 4, Views: 12, OnePage: 0.25, Start: midnight, End: later})
	expect(t, "days", m.Days, []Traffic{{midnight, 2, 3, 10}, {midnight + site.Day, 0, 0, 0}, {later, 1, 1, 2}})
	expect(t, "hours", m.Hours[:2], []Traffic{{midnight, 2, 2, 8}, {midnight + site.Hour, 1, 1, 2}})
	expect(t, "pages", m.Pages, []PageCount{{0, 4, 2}, {1, 3, 2}, {2, 2, 2}, {3, 2, 1}, {4, 1, 1}})
	expect(t, "entries", m.Entries, []PageCount{{0, 3, 2}, {3, 1, 1}})
	expect(t, "slots", m.Slots, []Slot{{Name: "side", Impressions: 2, Clicks: 1, Goals: 2}})
	expect(t, "click rate", m.Slots[0].ClickRate(), 0.5)
	expect(t, "goals", m.Goals, []Count{{"buy", 3, 2, 0}})
	expect(t, "paths", m.Paths, []Pattern{{[]site.PageID{0, 1}, 2, 0.5}})
	expect(t, "groups", m.Groups, []Pattern{{[]site.PageID{0, 1, 2}, 2, 0.5}})

	var data bytes.Buffer
	var read *Model
	if err := errors.Join(gob.NewEncoder(&data).Encode(m), gob.NewDecoder(&data).Decode(&read)); err != nil {
		t.Fatal(err)
	}
	expect(t, "decoded", read, m)
}

func TestOnlyCommonSearchesThatFindAPageAreRecent(t *testing.T) {
	h := history(0, make([]session.Person, 6)...)
	h.End = midnight
	search := func(people int, at site.Time, words string) {
		for i := range people {
			h.People[i].Actions = append(h.People[i].Actions, session.Action{Time: at, Type: site.Query, Name: words})
		}
	}
	search(6, midnight-31*site.Day, "old news")
	search(5, midnight, "car loans")
	search(1, midnight, " Car  Loans")
	search(5, midnight, "unicorns")
	search(4, midnight, "my secret")
	search(4, midnight, "my secret")
	m := train(t, Input{History: h, Finds: func(query string) bool { return query != "unicorns" }})
	expect(t, "searches", m.Searches, []Count{{"old news", 6, 6, 0}, {"car loans", 6, 5, 0}, {"unicorns", 5, 5, 0}, {"my secret", 8, 4, 0}})
	expect(t, "unanswered", m.Unanswered, []Count{{"unicorns", 5, 5, 0}})
	expect(t, "recent", m.Recent, []Count{{"car loans", 6, 5, 0}})
	expect(t, "recent with no catalogue", train(t, Input{History: h}).Recent, nil)
}

func TestIndexPages(t *testing.T) {
	// Pages 1 to 3 are reached through the hub, 0, and pages 4 to 6 one from another.
	h := history(7)
	for range 10 {
		h.People = append(h.People, session.Person{Trail: visit(visit(nil, midnight, 1, 0, 2, 0, 3), midnight+9*site.Day, 4, 5, 6)})
	}
	m := train(t, Input{History: h})
	expect(t, "by steps", m.IndexPages, []IndexPage{{[]site.PageID{1, 2, 3}, 1}})
	expect(t, "hours of a long history", m.Hours, nil)

	links := [][]site.PageID{{1, 2, 3}, {2}, {0}, {0}, {0, site.NoPage}, {0, 99}, {0}}
	m = train(t, Input{History: h, Links: func(page site.PageID) []site.PageID { return links[page] }})
	expect(t, "by links", m.IndexPages, []IndexPage{{[]site.PageID{4, 5, 6}, 1}})
}

func TestNoTraffic(t *testing.T) {
	for _, h := range []*session.History{history(0), history(3)} {
		m := train(t, Input{History: h})
		expect(t, "model", *m, Model{})
	}
}

// BenchmarkTrain has a million simulated people make some 4.7 million views.
func BenchmarkTrain(b *testing.B) {
	for _, pages := range []int{17, 100_000} {
		b.Run(fmt.Sprint(pages, " pages"), func(b *testing.B) {
			random := rand.New(rand.NewPCG(1, 0))
			popularity := rand.NewZipf(random, 1.1, 2, uint64(pages-1))
			h := history(pages, make([]session.Person, 1_000_000)...)
			for i := range h.People {
				views := make([]site.PageID, 1+int(4.2*random.ExpFloat64()))
				for j := range views {
					views[j] = site.PageID(popularity.Uint64())
				}
				at := midnight + site.Time(random.IntN(int(site.Day)))
				h.People[i] = session.Person{Key: site.PersonKey(random.Uint64()), Trail: slices.Clone(visit(nil, at, views...))}
			}
			for b.Loop() {
				train(b, Input{History: h})
			}
		})
	}
}
