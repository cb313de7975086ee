package trainer

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/usher/internal/model"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

var subjects = []string{"tents", "boats"}

// shopDay has two kinds of people, some of whom are users, and every kind of event that a report counts.
func shopDay(day site.Time) (events []site.Event) {
	random := rand.New(rand.NewPCG(uint64(day), 1))
	for range 6 {
		who, at := random.IntN(200), firstDay+day*site.Day+site.Time(random.IntN(86_000))*site.Second
		e := site.Event{Source: site.FromBackEnd, Person: site.Person{Visitor: fmt.Sprint("v", who)}}
		if who < 40 {
			e.Person = site.Person{User: fmt.Sprint("u", who)}
		} else if who > 190 {
			e.Person = site.Person{}
		}
		add := func(kind site.EventType, name string) {
			if e.Time, e.Type, e.Name = at+site.Time(len(events))*site.Second, kind, name; kind == site.Goal || kind == site.Purchase {
				e.SetValue(float64(1 + who))
			}
			events = append(events, e)
		}
		for range 1 + random.IntN(6) {
			e.Page = fmt.Sprintf("/%s/%d", subjects[who%2], random.IntN(15))
			add(site.View, "")
		}
		if random.IntN(3) == 0 {
			add(site.Query, []string{"tents", "boats", "stoves"}[who%3])
			add(site.Impression, "side")
			add(site.Click, "side")
			add(site.Goal, "newsletter")
			add(site.Purchase, "")
		}
	}
	return events
}

func putPages(t *testing.T, s *store.Site, pages ...site.Page) {
	must(s.Catalogue.Merge(t.Context(), pages, func(_ *site.Page, news site.Page) site.Page { return news }))
}

// openShop stores 100 days, and trains on them.
func openShop(t *testing.T, dsn string) (*Trainer, *model.Model) {
	t.Setenv("USHER_TRAINING_EVENTS", "1000")
	ctx, trainer := t.Context(), openTrainer(t, dsn)
	s := trainer.store
	var pages []site.Page
	var users []store.UserChange
	for i := range 30 {
		subject := subjects[i%2]
		pages = append(pages, site.Page{URL: fmt.Sprintf("/%s/%d", subject, i/2), Title: subject, Text: "all about our " + subject, Categories: []string{subject}})
		users = append(users, store.UserChange{ID: fmt.Sprint("u", 20+i), Apply: func(*site.User) {}})
	}
	putPages(t, s, pages...)
	must(s.People.UpdateUsers(ctx, users, true))
	for day := range site.Time(100) {
		must(s.Events.Append(ctx, shopDay(day)))
	}
	return trainer, publish(t, trainer, Options{})
}

// counted lists a model's figures. Segments are summed, since another training may find others.
func counted(m *model.Model) []any {
	size, buyers, goals, revenue := 0, 0, 0, 0.0
	add := func(people, bought int, money float64) {
		size, buyers, revenue = size+people, buyers+bought, revenue+money
	}
	for _, s := range m.Segments.Segments {
		add(s.Size, s.Buyers, s.Revenue)
		for _, goal := range s.Goals {
			goals += goal.People
		}
	}
	for _, u := range m.Segments.Report.Unplaced {
		add(u.Size, u.Buyers, u.Revenue)
		for _, goal := range u.Goals {
			goals += goal.People
		}
	}
	orders, visits := m.Orders, *m.Traffic
	orders.ForYou, orders.Together, visits.Recent = model.ListAccuracy{}, model.ListAccuracy{}, nil
	return []any{m.People, m.Sessions, m.Steps, m.End, size, buyers, goals, revenue, orders, visits}
}

func TestAChainOfUpdatesAgreesWithAFullTraining(t *testing.T) {
	storetest.Each(t, func(t *testing.T, dsn string) {
		ctx := t.Context()
		trainer, fitted := openShop(t, dsn)
		s, m := trainer.store, fitted
		late := site.Event{Time: firstDay + 30*site.Day, Source: site.FromTable, Person: site.Person{Visitor: "v50"}, Page: "/tents/1"}
		robot := site.Event{Time: firstDay + 104*site.Day, Source: site.FromLog, Person: site.Person{Visitor: "robot"}, Page: "/tents/1"}
		for what, change := range []func(){
			func() { must(s.Events.Append(ctx, slices.Concat(shopDay(100), shopDay(101)))) },
			func() {
				im := s.Imports.Begin(store.ImportOptions{})
				check(im.Add(ctx, []site.Event{late}))
				check(im.Flush(ctx))
			},
			func() { // to a registered user who had done nothing
				must(s.Events.Append(ctx, []site.Event{{Time: firstDay + 102*site.Day, Type: site.Identify, Source: site.FromBackEnd, Person: site.Person{Visitor: "v50", User: "u45"}}}))
			},
			func() { must(s.Events.Append(ctx, []site.Event{robot})) },
			func() { // which takes the latest view out again
				robot.Type, robot.Page = site.Mark, ""
				must(s.Events.Append(ctx, []site.Event{robot}))
			},
			func() { check(s.Events.Expire(ctx, firstDay+2*site.Day+site.Day/2)) },
		} {
			before := counted(m)
			change()
			if m = publish(t, trainer, Options{}); m.Fitted != fitted.Trained || reflect.DeepEqual(counted(m), before) {
				t.Fatalf("change %d led to a full training, or to the same figures", what)
			}
		}
		if _, placed := slices.BinarySearch(m.Segments.Users, site.Person{User: "u45"}.Key()); !placed || len(m.Segments.Segments) < 2 {
			t.Errorf("the linked user is in none of %d segments", len(m.Segments.Segments))
		}
		if !reflect.DeepEqual(m.Navigation, fitted.Navigation) || !reflect.DeepEqual(m.Live.Counts.People, fitted.Live.Counts.People) {
			t.Error("an update changed what was fitted")
		}
		check(s.Checkpoints.KeepOnly(ctx, nil))
		scratch := publish(t, trainer, Options{})
		if got, want := counted(m), counted(scratch); !reflect.DeepEqual(got, want) || scratch.Fitted == fitted.Fitted {
			t.Errorf("the figures are\n%v, and from scratch\n%v", got, want)
		}
		// Views are also counted by their users' segments, which are those of the last full training.
		m.Live.Counts.Traits, m.Live.Baskets.Traits = scratch.Live.Counts.Traits, scratch.Live.Baskets.Traits
		if !reflect.DeepEqual(m.Live.Counts.State, scratch.Live.Counts.State) || !reflect.DeepEqual(m.Live.Baskets, scratch.Live.Baskets) {
			t.Error("the live counts differ from those of a full training")
		}
	})
}

func TestAnUpdatedModelServesALaterPageAndForm(t *testing.T) {
	ctx, path := t.Context(), storetest.SQLite(t)
	trainer, fitted := openShop(t, path)
	s := trainer.store
	unanswered := func(m *model.Model) bool {
		return slices.ContainsFunc(m.Traffic.Unanswered, func(c traffic.Count) bool { return c.Name == "stoves" })
	}
	putPages(t, s, site.Page{URL: "/stove", Title: "Stoves"})
	browser := site.Event{Time: firstDay + 100*site.Day, Source: site.FromBrowser, Person: site.Person{Visitor: "new"}, Page: "/tents/1"}
	entry := site.Event{Time: browser.Time, Type: site.Form, Name: "order", Person: site.Person{User: "u21"}, Values: site.Values{"size": "large"}}
	next := browser
	next.Time, next.Page = browser.Time+site.Minute, "/stove"
	must(s.Events.Append(ctx, []site.Event{browser, next, entry}))
	if m := publish(t, trainer, Options{}); !m.IsUpdate() || !unanswered(fitted) || unanswered(m) || m.Forms.Entries != 1 {
		t.Errorf("it was a full training, or has %d entries, or the unanswered searches are %v", m.Forms.Entries, m.Traffic.Unanswered)
	}
	r := replica.New(s, trainer.log, func(*replica.Snapshot) {})
	check(r.Load(ctx))
	if last := must(store.ReadNote[record](ctx, s.Notes, RecordNote)); last.outgrown(Situation{must(s.State(ctx)), last.Recipe, r.Current()}, site.Now()+2*staleAfter) {
		t.Error("a training is due for the same page again")
	}
	live, follows := r.Engine().Model.Live, false
	stove := live.Catalogue.ID("/stove")
	live.Counts.Successors(live.Catalogue.ID("/tents/1"), func(to site.PageID, _ float32) { follows = follows || to == stove })
	if !follows || live.Catalogue.Page(stove).Title != "Stoves" {
		t.Errorf("the move to the page is counted: %v; the page is %+v", follows, live.Catalogue.Page(stove))
	}
}

func TestWhatTakesAFullTraining(t *testing.T) {
	const search = "an expired search"
	ctx, path := t.Context(), storetest.SQLite(t)
	trainer, m := openShop(t, path)
	s := trainer.store
	for _, c := range []struct {
		what   string
		change func()
	}{
		{"a setting", func() {
			check(s.Settings.Update(ctx, func(s *site.Settings) error { s.Navigation.Method, s.Navigation.Clusters = "mixture", 1; return nil }))
		}},
		{"many events", func() {
			for day := range site.Time(8) {
				must(s.Events.Append(ctx, shopDay(100+day)))
			}
		}},
		{"many pages", func() { putPages(t, s, site.Page{URL: "/a", Title: "A"}, site.Page{URL: "/b", Title: "B"}) }},
		{"many users", func() {
			must(s.People.UpdateUsers(ctx, []store.UserChange{{ID: "a", Apply: func(*site.User) {}}, {ID: "b", Apply: func(*site.User) {}}}, true))
		}},
		{"the page of an item that has events", func() {
			must(s.Events.Append(ctx, []site.Event{{Time: firstDay + 99*site.Day, Source: site.FromBackEnd, Page: must(site.ItemPage("peg"))}}))
			publish(t, trainer, Options{})
			putPages(t, s, site.Page{URL: "/a", Title: "A", ID: "peg"})
		}},
		{"an erasure", func() { must(s.People.Erase(ctx, site.Person{User: "u21"})) }},
		{"a pattern", func() {
			check(s.Events.Rewrite(ctx, 0, func(e *site.Event) bool { e.Referrer = ""; return e.Time > firstDay+107*site.Day }))
		}},
		{"a full training that ended before its model was stored", func() {
			_, data, err := s.Models.Latest(ctx)
			check(err)
			publish(t, trainer, Options{Full: true})
			must(s.Models.Put(ctx, data, must(s.State(ctx))))
		}},
		{"a damaged checkpoint", func() { check(s.Checkpoints.Put(ctx, progressID, [][]byte{[]byte("cut short")})) }},
	} {
		last := m.Fitted
		c.change()
		if m = publish(t, trainer, Options{}); m.Fitted == last {
			t.Errorf("%s led to an update", c.what)
		}
	}

	if err := trainer.update(ctx, m.Fitted+fitAfter+1); !errors.Is(err, session.ErrOutdated) {
		t.Errorf("a day later, an update gave %v", err)
	}
	updated, idle := record{Version: 1, Facts: model.Facts{Fitted: firstDay, Trained: firstDay + site.Hour}}, Situation{State: store.State{Model: 1}}
	if updated.outgrown(idle, firstDay+fitAfter) || !updated.outgrown(idle, firstDay+fitAfter+1) {
		t.Error("an update does not stand for just a day")
	}

	must(s.Events.Append(ctx, []site.Event{{Time: firstDay, Type: site.Query, Source: site.FromBackEnd, Name: search}}))
	publish(t, trainer, Options{})
	check(s.Events.Expire(ctx, firstDay+site.Day))
	if held := onDisk(path, search); !held || publish(t, trainer, Options{}).Fitted != m.Fitted || onDisk(path, search) {
		t.Errorf("an expired search was in the checkpoints: %v; and is after an update: %v", held, onDisk(path, search))
	}
	if publish(t, trainer, Options{Full: true}).Fitted == m.Fitted {
		t.Error("asking for a full training led to an update")
	}
}
