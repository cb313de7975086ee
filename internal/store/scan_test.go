package store

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/usher/internal/site"
)

func positionsOf(events []site.Event) (positions []site.Position) {
	for _, e := range events {
		positions = append(positions, e.Position)
	}
	return positions
}

func scanInOrderHoldsFewEvents(t *testing.T, dsn string) {
	s, random := open(t, dsn), rand.New(rand.NewPCG(1, 1))
	for batch := range 4 {
		events := make([]site.Event, 150)
		for i := range events {
			// In order, all at one time, and twice in no order.
			second := [...]int{i, 70, random.IntN(200), random.IntN(200)}[batch]
			events[i] = visit(fmt.Sprint("v", i%5), "", second, "/")
		}
		if post(t, s, events...); batch < 3 {
			sealAll(t, s)
		}
	}
	want := everything(t, s)
	slices.SortFunc(want, byTime)
	var got []site.Event
	check(must(s.Events.BeginScan(t.Context())).inOrder(t.Context(), 40, func(e *site.Event) error {
		if got = append(got, *e); len(got) == 100 {
			post(t, s, visit("v1", "", 199, "/late"))
			sealAll(t, s) // which merges blocks that the scan has yet to read
		}
		return nil
	}))
	equal(t, "the order", positionsOf(got), positionsOf(want))
}

func historyIsTheLatestEvents(t *testing.T, dsn string) {
	s := open(t, dsn)
	for _, first := range []int{2, 0, 1} {
		events := make([]site.Event, site.MaxPersonEvents*2/3)
		for i := range events {
			events[i] = visit("tireless", "", first*len(events)+i, "/")
		}
		importFile(t, s, events...)
		sealAll(t, s)
	}
	all := must(s.People.PersonalData(t.Context(), site.Person{Visitor: "tireless"})).Events
	equal(t, "all their events", len(all), site.MaxPersonEvents*2/3*3)
	latest := must(s.Events.OfPerson(t.Context(), site.Person{Visitor: "tireless"})).Events
	equal(t, "their history", positionsOf(latest), positionsOf(all[len(all)-site.MaxPersonEvents:]))
}

func erasureReachesPastTheCachedFilters(t *testing.T, dsn string) {
	s := open(t, dsn)
	s.blocks.filters.shardBytes = 1
	for i, page := range []string{"/old", "/new"} {
		post(t, s, visit("v", "", i, page), visit("shared", "ann", i, page))
		sealAll(t, s)
	}
	equal(t, "the history", trail(t, s, "v", ""), pagesOf([]site.Event{{Page: "/new"}}))
	equal(t, "exported events", len(must(s.People.PersonalData(t.Context(), site.Person{Visitor: "v"})).Events), 2)
	equal(t, "erased events", must(s.People.Erase(t.Context(), site.Person{Visitor: "v"})).Events, 2)
	must(s.People.Erase(t.Context(), site.Person{Visitor: "shared"}))
	for _, e := range everything(t, s) {
		equal(t, "who is left", e.Person, site.Person{User: "ann"})
	}
}

func TestOnlyTheLatestIDsAreKept(t *testing.T) {
	var v blockIndex
	for id := range int64(shardIDs/runIDs + 2) {
		v.ids[5] = append(v.ids[5], &header{id: id, items: runIDs})
	}
	v.ids[6] = v.ids[5][2:]
	equal(t, "the runs to drop", v.oldIDs(), v.ids[5][:2])
}
