package experiment

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/usher/internal/site"
)

// The expected groups are those that the first release gave these users.
func TestAHoldoutKeepsItsAssignment(t *testing.T) {
	d, groups := NewDesign((&site.HoldoutSettings{Share: 0.5, Since: "2025-03-05T10:00:00Z"}).Experiment()), ""
	for i := range 32 {
		groups += d.Groups[d.Assign(user(i).Key(), nil)][:1]
	}
	if want := "pwwppppwppwpwwwppppwwwwwpwppppww"; groups != want {
		t.Errorf("got %s, want %s", groups, want)
	}
}

func TestExperimentsAssignIndependently(t *testing.T) {
	other := campaign("", false, "a", "b")
	other.Name = "cards"
	loans, cards, both := NewDesign(campaign("", false, "a", "b")), NewDesign(other), 0
	for i := range 20_000 {
		both += loans.Assign(user(i).Key(), nil) * cards.Assign(user(i).Key(), nil)
	}
	if math.Abs(float64(both)/20_000-0.25) > 0.01 {
		t.Errorf("%d got b in both", both)
	}
}

func goal(name string, at site.Time, value float64) site.Event {
	return site.Event{Type: site.Goal, Name: name, Time: at, Feedback: site.Feedback{Value: value}}
}

func line(source site.Source, order string, value float64) site.Event {
	return site.Event{Type: site.Purchase, Source: source, Time: site.Minute, Page: "/p", Feedback: site.Feedback{Order: order, Value: value}}
}

func TestWhatCounts(t *testing.T) {
	shown, ordered := site.Event{Type: site.Impression, Variant: "loans/a"}, goal("paid", site.Minute, 30)
	ordered.Order = "7"
	for name, c := range map[string]struct {
		events        []site.Event
		people, loans int
		money         float64
	}{
		"no exposure":                      {[]site.Event{goal("loan", 1, 5)}, 0, 0, 0},
		"a goal before it":                 {[]site.Event{shown, goal("loan", -1, 5)}, 1, 0, 0},
		"a goal just before it":            {[]site.Event{goal("loan", 0, 5), shown}, 1, 0, 0},
		"a later goal that arrives first":  {[]site.Event{goal("loan", 1, 5), shown}, 1, 1, 5},
		"two goals and two impressions":    {[]site.Event{shown, goal("loan", 1, 5), shown, goal("loan", 2, 5)}, 1, 1, 10},
		"an unknown variant":               {[]site.Event{{Type: site.Impression, Variant: "loans/z"}}, 0, 0, 0},
		"a network past its cap":           {[]site.Event{{Type: site.Impression, Variant: "loans/a", Source: site.FromBrowser, Frequency: site.OverCap}}, 0, 0, 0},
		"an order from two sources":        {[]site.Event{shown, line(site.FromBrowser, "7", 900), line(site.FromBackEnd, "7", 30), line(site.FromTable, "7", 30)}, 1, 0, 30},
		"a file that is imported again":    {[]site.Event{shown, line(site.FromTable, "", 30), line(site.FromTable, "", 30)}, 1, 0, 30},
		"an order's goal beside its lines": {[]site.Event{shown, ordered, line(site.FromBackEnd, "7", 10), line(site.FromBackEnd, "7", 20)}, 1, 0, 30},
		"a return":                         {[]site.Event{shown, line(site.FromBackEnd, "7", 30), line(site.FromBackEnd, "8", -10)}, 1, 0, 20},
		"more outcomes than are kept":      {slices.Concat(slices.Repeat([]site.Event{goal("loan", -1, 1)}, 150), []site.Event{shown}, slices.Repeat([]site.Event{goal("loan", 1, 1)}, 999)), 1, 1, 999},
	} {
		for _, oneByOne := range []bool{false, true} {
			w := newWorld(campaign("loan", false, "a", "b"), 0)
			for _, e := range c.events {
				if w.add(user(1), e); oneByOne {
					w.count()
				}
			}
			if g := w.look().Groups[0]; g.People != c.people || g.Goals["loan"] != c.loans || g.Money != c.money {
				t.Errorf("%s, one by one %v: %+v", name, oneByOne, g)
			}
		}
	}
}

func TestAVisitorWhoSignsInIsOnePerson(t *testing.T) {
	w := newWorld(campaign("loan", false, "a", "b"), 0)
	w.show(site.Person{Visitor: "v"}, 1)
	w.look()
	w.links = site.Links{"v": {User: "1", Time: w.now}}
	w.add(site.Person{Visitor: "v", User: "1"}, site.Event{Type: site.Identify})
	w.show(user(1), 0)
	w.add(user(1), goal("loan", 1, 0))
	if r := w.look(); r.People != 1 || r.Groups[1].Goals["loan"] != 1 {
		t.Errorf("got %+v", r.Groups)
	}
}

func TestSessionsDoNotDependOnTheOrderOfArrival(t *testing.T) {
	// The sessions are /a /b /a /c, with two reloads, and /c.
	views := []site.Event{
		{Time: -1, Page: "/before"}, {Page: "/a"}, {Time: 1, Page: "/a"}, {Time: 20 * site.Minute, Page: "/b"}, {Time: 40 * site.Minute, Page: "/a"},
		{Time: 60 * site.Minute, Page: "/a"}, {Time: 80 * site.Minute, Page: "/c"}, {Time: site.Day, Page: "/c"},
	}
	for seed := range 50 {
		w := newWorld(holdout(0, ""), 0)
		order := rand.New(rand.NewPCG(uint64(seed), 0)).Perm(len(views) * (1 + seed%2)) // or two sources report each
		for _, i := range order {
			w.add(user(1), views[i%len(views)])
			w.count()
		}
		m := w.look().Measures
		if got := []float64{m[0].Values[1].Mean, m[1].Values[1].Mean}; !reflect.DeepEqual(got, []float64{2.5, 1}) {
			t.Fatalf("in the order %v, pages per session and returns are %v", order, got)
		}
	}
}

func TestALongSessionKeepsItsCountWithFewViews(t *testing.T) {
	w := newWorld(holdout(0, ""), 0)
	for i := range 200 {
		w.add(user(1), site.Event{Time: site.Time(i), Page: fmt.Sprint("/", i/10)})
	}
	pages := w.look().Measures[0].Values[1].Mean
	if kept := len(w.people[user(1).Key()].Exposures[0].Sessions[0].Views); pages != 20 || kept > maxSessionViews {
		t.Errorf("%v pages, with %d views kept", pages, kept)
	}
}

func TestAHoldoutsGoalRateCountsFromItsStart(t *testing.T) {
	w := newWorld(holdout(0, ""), 0)
	for i, at := range []site.Time{-1, 1} {
		w.add(user(i), goal("loan", at, 0))
		w.add(user(i), site.Event{Time: 2, Page: "/"})
	}
	if r := w.look(); r.Measures[2].Values[1].Mean != 0.5 || r.Groups[1].Goals["loan"] != 0 {
		t.Errorf("got %+v", r)
	}
}

func TestOneLargeOrderDoesNotDecide(t *testing.T) {
	w := newWorld(campaign(Money, false, "a", "b"), 0)
	for i := range 2000 {
		w.show(user(i), i%2)
		w.add(user(i), goal("paid", 1, float64(10+5*(i%2)+i%7)))
	}
	w.add(user(0), goal("paid", 1, 1e7))
	if r := w.look(); r.Winner != "b" || r.Groups[0].Money < 1e7 || r.MoneyCap > 30 {
		t.Errorf("%s The cap is %v, and the groups %+v", r.Verdict, r.MoneyCap, r.Groups)
	}
}

func TestAFewBrowsersClaimsDoNotDrownTheResult(t *testing.T) {
	for _, source := range []site.Source{site.FromBackEnd, site.FromBrowser} {
		w := newWorld(campaign(Money, false, "a", "b"), 0)
		for i := range 4000 {
			if w.show(user(i), i%2); i%40 == 0 || i%8 == 1 {
				w.add(user(i), line(source, "", float64(20+i%30)))
			}
		}
		for i := range 10 {
			forger := site.Person{Visitor: fmt.Sprint(i)}
			w.show(forger, 0)
			w.add(forger, line(site.FromBrowser, "", 1e15))
		}
		if r := w.look(); r.Winner != "b" || r.Groups[0].Money > 10_000 || r.Groups[1].Money < 10_000 {
			t.Errorf("beside money from the %v, the cap is %v: %s %+v", source, r.MoneyCap, r.Verdict, r.Groups)
		}
	}
}

func TestLostVisitsAreNoticed(t *testing.T) {
	w := newWorld(holdout(0.5, ""), 0)
	for i := range 4000 {
		if w.Assign(user(i).Key(), nil) == 1 || i%3 > 0 {
			w.add(user(i), site.Event{Page: "/"})
		}
	}
	if r := w.look(); r.Finding != BadSplit {
		t.Error(r.Verdict)
	}
}
