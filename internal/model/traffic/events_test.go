package traffic

import (
	"testing"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

func trainOn(t *testing.T, events ...site.Event) *Model {
	b := session.NewBuilder([]site.Page{{URL: "/tent"}, {URL: "/mat"}}, nil)
	for _, e := range events {
		e.Time += midnight
		b.Add(&e)
	}
	return train(t, Input{History: b.Finish()})
}

func TestAReloadCountsInItsOwnHour(t *testing.T) {
	view := func(minute site.Time) site.Event {
		return site.Event{Time: minute * site.Minute, Page: "/tent", Person: site.Person{Visitor: "a"}}
	}
	expect(t, "hours", trainOn(t, view(50), view(59), view(61), view(70), view(75)).Hours, []Traffic{{midnight, 1, 1, 2}, {midnight + site.Hour, 1, 0, 3}})
}

func TestEventsWithoutConsentAreCounted(t *testing.T) {
	event := func(kind site.EventType, name string) site.Event {
		return site.Event{Type: kind, Name: name, Page: "/tent", Source: site.FromBrowser}
	}
	named := event(site.View, "")
	named.Visitor = "a"
	m := trainOn(t, named, event(site.View, ""), event(site.Impression, "side"), event(site.Click, "side"), event(site.Goal, "signup"), event(site.Query, "tents"))
	expect(t, "the tag", m.Sources[site.FromBrowser], session.Reports{Events: 6, Views: 2, Anonymous: 1, First: midnight, Last: midnight})
	expect(t, "slots", m.Slots, []Slot{{Name: "side", Impressions: 1, Clicks: 1}})
	expect(t, "goals", m.Goals, []Count{{Name: "signup", Count: 1}})
	expect(t, "searches", m.Searches, []Count{{Name: "tents", Count: 1}})
}

func TestMoneyGoesToTheLastClick(t *testing.T) {
	event := func(at site.Time, kind site.EventType, name, page string, value float64) site.Event {
		e := site.Event{Time: at, Type: kind, Name: name, Page: page, Source: site.FromBackEnd, Person: site.Person{User: "ann"}}
		if e.Value = value; value < 0 {
			e.Quantity = -1
		}
		return e
	}
	m := trainOn(t,
		event(0, site.Click, "popular", "/tent", 0), event(1, site.Click, "together", "/tent", 0),
		event(site.Minute, site.Goal, "signup", "", 5), event(site.Hour, site.Goal, "signup", "", 7), // too late
		event(site.Day, site.Purchase, "", "/tent", 200), event(site.Day, site.Purchase, "", "/mat", 30), // never suggested
		event(9*site.Day, site.Purchase, "", "/tent", -100), event(10*site.Day, site.Purchase, "", "/tent", 100), // too late
		event(11*site.Day, site.Purchase, "", "/tent", -100),
	)
	expect(t, "slots", m.Slots, []Slot{{Name: "popular", Clicks: 1}, {Name: "together", Clicks: 1, Purchases: 1, Revenue: 100, Goals: 1, GoalValue: 5}})
	expect(t, "goals", m.Goals, []Count{{"signup", 2, 1, 12}})
}
