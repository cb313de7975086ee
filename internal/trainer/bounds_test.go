package trainer

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/usher/internal/model"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

func TestASitePastTheBound(t *testing.T) {
	const private = "/letters/to-ann"
	ctx, path := t.Context(), storetest.SQLite(t)
	trainer := openTrainer(t, path)
	s := trainer.store

	// Two kinds of people read for 60 days. Only on the first does anyone go from /old to /older.
	random := rand.New(rand.NewPCG(1, 1))
	for day := range site.Time(60) {
		var events []site.Event
		for range 12 {
			who, at := random.IntN(300), firstDay+day*site.Day+site.Time(random.IntN(86_000))*site.Second
			e := site.Event{Source: site.FromBackEnd, Person: site.Person{Visitor: fmt.Sprint("v", who)}}
			for step := range 5 {
				e.Time, e.Page = at+site.Time(step)*site.Minute, fmt.Sprintf("/%s/%d", []string{"tents", "boats"}[who%2], random.IntN(20))
				if day == 0 && step < 2 {
					e.Page = []string{"/old", "/older"}[step]
				}
				events = append(events, e)
			}
			if e.Type = site.Purchase; who%10 == 0 {
				events = append(events, e)
			}
		}
		if day == 10 {
			events = append(events, site.Event{Time: events[0].Time, Source: site.FromBackEnd, Person: site.Person{User: "ann"}, Page: private})
		}
		must(s.Events.Append(ctx, events))
	}
	train := func(bound string) *model.Model {
		t.Helper()
		t.Setenv("USHER_TRAINING_EVENTS", bound)
		check(store.WriteNote(ctx, s.Notes, lineageNote, model.Lineage{}))
		return publish(t, trainer, Options{})
	}
	figures := func(m *model.Model) []any {
		sorted := 0
		for _, segment := range m.Segments.Segments {
			sorted += segment.Size
		}
		for _, group := range m.Segments.Report.Unplaced {
			sorted += group.Size
		}
		a := m.Traffic
		return []any{m.People, sorted, m.Sessions, m.Steps, m.Orders.Orders, m.Orders.Customers, a.Totals, a.Sources, a.Days, a.Pages, a.Entries}
	}

	whole, bounded := train("1000000"), train("1000")
	if got, want := figures(bounded), figures(whole); !reflect.DeepEqual(got, want) || bounded.Traffic.PatternsSince == 0 {
		t.Errorf("the figures are\n%v, and with all events held\n%v", got, want)
	}
	var next []string
	pages := bounded.Live.Catalogue
	bounded.Live.Counts.Successors(pages.ID("/old"), func(to site.PageID, _ float32) { next = append(next, pages.Address(to)) })
	if !slices.Equal(next, []string{"/older"}) {
		t.Errorf("people went from /old to %v", next)
	}

	must(s.People.Erase(ctx, site.Person{User: "ann"}))
	if !onDisk(path, private) {
		t.Fatal("no checkpoint has the address, so the next check would show nothing")
	}
	chained := train("1000")
	if onDisk(path, private) {
		t.Error("the erased address outlasts the next training")
	}
	check(s.Checkpoints.KeepOnly(ctx, nil))
	if scratch := train("1000"); !reflect.DeepEqual(chained.Parts, scratch.Parts) || !reflect.DeepEqual(chained.Live.Counts.State, scratch.Live.Counts.State) {
		t.Error("a training from checkpoints differs from one from scratch")
	}
}
