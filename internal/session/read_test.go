package session_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

const (
	firstDay, days = 20_000 * site.Day, 100
	bound          = 1500
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func openSite(t *testing.T, dsn, name string) *store.Site {
	db := must(store.Open(t.Context(), dsn, store.Options{}))
	t.Cleanup(func() { db.Close() })
	return must(db.Site(t.Context(), name))
}

// simulate has each visit reported by a log and, with a clock that is two hours ahead, by the
// tag. Some sign in or buy. The salt stands for that of a database, which makes a log's ids.
func simulate(salt string, from, to int) (events []site.Event) {
	for day := from; day < to; day++ {
		random := rand.New(rand.NewPCG(uint64(day), 1))
		for range 12 {
			who, at := random.IntN(300), firstDay+site.Time(day)*site.Day+site.Time(random.IntN(86_400))*site.Second
			tag := site.Person{Visitor: fmt.Sprint("tag", who)}
			for range 1 + random.IntN(6) {
				page := fmt.Sprint("/", random.IntN(40))
				at += site.Time(10+random.IntN(1500)) * site.Second
				events = append(events, site.Event{Time: at, Person: site.Person{Visitor: fmt.Sprint("log-", salt, who)}, Page: page})
				switch who % 3 {
				case 0:
					events = append(events, site.Event{Time: at + 2*site.Hour, Source: site.FromBrowser, Person: tag, Page: page})
				case 1:
					events = append(events, site.Event{Time: at + 2*site.Hour, Source: site.FromBrowser, Page: page})
				}
			}
			if who%3 == 0 && random.IntN(6) == 0 {
				tag.User = fmt.Sprint("user", who)
				events = append(events, site.Event{Time: at + 2*site.Hour, Type: site.Purchase, Source: site.FromBackEnd, Person: tag, Page: "/1"},
					site.Event{Time: at, Type: site.Query, Source: site.FromBrowser, Name: "tents"})
			}
		}
	}
	return events
}

// add stores a few days at a time, as a running site does.
func add(t *testing.T, s *store.Site, events []site.Event) {
	for batch := range slices.Chunk(events, 200) {
		must(s.Events.Append(t.Context(), batch))
	}
}

type countedEvents struct {
	*store.Scan
	read atomic.Int64
}

func (c *countedEvents) Read(ctx context.Context, from, to site.Time, each func([]site.Event) error) error {
	return c.Scan.Read(ctx, from, to, func(events []site.Event) error {
		c.read.Add(int64(len(events)))
		return each(events)
	})
}

// read also tells how many events it had to read.
func read(t *testing.T, s *store.Site, bound int) (*session.History, int) {
	events := &countedEvents{Scan: must(s.Events.BeginScan(t.Context()))}
	h := must(session.Read(t.Context(), session.Input{Events: events, Checkpoints: s.Checkpoints, Links: must(s.Events.Links(t.Context())), Bound: bound}))
	return h, int(events.read.Load())
}

// deeds counts the people of a history by what each did, whatever their keys.
func deeds(t *testing.T, h *session.History) map[string]int {
	counts := map[string]int{fmt.Sprint(h.Pages.Addresses(), h.Viewers, h.Sources, h.Start, h.End): 1}
	for p, err := range h.Everyone() {
		if check(err); !p.Nobody {
			counts[fmt.Sprint(p.Key.IsUser(), p.FromLog, p.Trail, p.Reloads, p.Actions, p.Feedback)]++
			continue
		}
		for _, step := range p.Trail {
			counts[fmt.Sprint(step)]++
		}
		for _, action := range p.Actions {
			counts[fmt.Sprint(action)]++
		}
	}
	return counts
}

// held is all that a model is fitted to, but for the keys.
func held(h *session.History) []any {
	people := slices.Clone(h.People)
	for i := range people {
		people[i].Key = 0
	}
	return []any{people, h.Loose, h.Since, h.Earlier}
}

func TestABoundedHistoryStillCountsEveryoneExactly(t *testing.T) {
	s := openSite(t, storetest.SQLite(t), "a")
	add(t, s, simulate("", 0, days))
	whole, _ := read(t, s, 1_000_000)
	h, _ := read(t, s, bound)
	if !maps.Equal(deeds(t, h), deeds(t, whole)) {
		t.Error("people's events differ from those of a history that holds them all")
	}
	since := func(h *session.History, at site.Time) (steps, lines int) {
		for _, p := range h.People {
			steps, lines = steps+len(slices.DeleteFunc(slices.Clone(p.Trail), func(s site.Step) bool { return s.Time < at })), lines+len(p.Feedback)
		}
		return steps, lines
	}
	all, lines := since(whole, 0)
	if steps, heldLines := since(h, 0); steps > bound || all < 2*bound || heldLines != lines {
		t.Errorf("it holds %d of %d steps, and %d of %d purchases", steps, all, heldLines, lines)
	}
	latest, _ := since(h, h.Since)
	if want, _ := since(whole, h.Since); latest != want || h.Since == 0 {
		t.Errorf("it holds %d of the %d steps since %v", latest, want, h.Since)
	}
	moves, want := 0, 0
	for _, m := range h.Earlier {
		moves += int(m.Next)
	}
	for _, p := range whole.People {
		for _, step := range p.Trail {
			if step.From != site.NoPage && step.Time < h.Since {
				want++
			}
		}
	}
	if moves > want || moves < want*98/100 { // a move from one period into the next is in neither
		t.Errorf("it sums up %d of %d earlier moves", moves, want)
	}
}

func TestAChainOfReadingsAgreesWithOneFromScratch(t *testing.T) {
	storetest.Each(t, func(t *testing.T, dsn string) {
		ctx, s := t.Context(), openSite(t, dsn, "a")
		add(t, s, simulate("a", 0, days))
		_, first := read(t, s, bound)
		late := firstDay + 30*site.Day
		for i, c := range []struct {
			what   string
			change func()
			cheap  bool
		}{
			{"nothing", func() {}, true},
			{"new events", func() { add(t, s, simulate("a", days, days+2)) }, true},
			{"a late import", func() {
				im := s.Imports.Begin(store.ImportOptions{})
				check(im.Add(ctx, []site.Event{{Time: late, Person: site.Person{Visitor: "late"}, Page: "/private"}}))
				check(im.Flush(ctx))
			}, true},
			{"a link", func() {
				add(t, s, []site.Event{{Time: firstDay + days*site.Day, Type: site.Identify, Source: site.FromBackEnd, Person: site.Person{Visitor: "late", User: "ann"}}})
			}, true},
			{"an erasure", func() { must(s.People.Erase(ctx, site.Person{User: "ann"})) }, true},
			{"retention", func() { check(s.Events.Expire(ctx, firstDay+3*site.Day)) }, true},
			{"a pattern", func() {
				check(s.Events.Rewrite(ctx, 0, func(e *site.Event) bool {
					changed := e.Page == "/7"
					if changed {
						e.Page = "/{id}"
					}
					return changed
				}))
			}, false},
		} {
			c.change()
			h, again := read(t, s, bound)
			if c.cheap && again > first/2 {
				t.Errorf("after %s it read %d events, and at first %d", c.what, again, first)
			}
			// The other site has other keys for the log's people, and its events in other blocks.
			other := openSite(t, storetest.SQLite(t), fmt.Sprint("b", i))
			var events []site.Event
			check(must(s.Events.BeginScan(ctx)).InOrder(ctx, func(e *site.Event) error {
				if events = append(events, *e); e.Source == site.FromLog {
					events[len(events)-1].Visitor += map[bool]string{true: "salted"}[e.Visitor != "late"]
				}
				return nil
			}))
			for visitor, link := range must(s.Events.Links(ctx)) { // which may outlast the events that made them
				must(other.Events.Append(ctx, []site.Event{{Time: link.Time, Type: site.Form, Name: "f", Person: site.Person{Visitor: visitor, User: link.User}}}))
			}
			for batch := range slices.Chunk(events, 5000) {
				must(other.Events.Append(ctx, batch))
			}
			check(other.Events.Seal(ctx))
			scratch, _ := read(t, other, bound)
			if !maps.Equal(deeds(t, h), deeds(t, scratch)) || !reflect.DeepEqual(held(h), held(scratch)) {
				t.Errorf("after %s the histories differ", c.what)
			}
		}
	})
}

// damagedCheckpoints have lost every part but the first.
type damagedCheckpoints struct{ *store.Checkpoints }

func (d damagedCheckpoints) Get(ctx context.Context, part int, ids []int64) ([][]byte, error) {
	if part > 0 {
		return make([][]byte, len(ids)), nil
	}
	return d.Checkpoints.Get(ctx, part, ids)
}

func TestADamagedCheckpointIsMadeAgain(t *testing.T) {
	ctx, s := t.Context(), openSite(t, storetest.SQLite(t), "a")
	add(t, s, simulate("", 0, 25))
	want, first := read(t, s, bound)
	_, err := session.Read(ctx, session.Input{
		Events: must(s.Events.BeginScan(ctx)), Checkpoints: damagedCheckpoints{s.Checkpoints}, Links: must(s.Events.Links(ctx)), Bound: bound,
	})
	if !errors.Is(err, site.ErrBusy) {
		t.Fatalf("reading damaged checkpoints gave %v", err)
	}
	if h, again := read(t, s, bound); again != first || !reflect.DeepEqual(held(h), held(want)) {
		t.Errorf("the next reading took %d of %d events, or gave another history", again, first)
	}
}
