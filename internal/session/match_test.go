package session

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/usher/internal/site"
)

// simulatedLog is a day of visits to a few dozen pages, of which the first are busy.
func simulatedLog(seed uint64, visitors int) (log []site.Event) {
	random := rand.New(rand.NewPCG(seed, 0))
	for v := range visitors {
		at, referrer := site.Time(random.Int64N(int64(10*site.Hour/site.Second)))*site.Second, ""
		for range 1 + random.IntN(6) {
			page := fmt.Sprint("/", int(40*math.Pow(random.Float64(), 3)))
			if page != referrer {
				e := viewBy(fmt.Sprint("log-", seed, "-", v), site.FromLog, at, page)
				e.Referrer, referrer = referrer, page
				log = append(log, e)
			}
			at += site.Time(8+random.IntN(90)) * site.Second
		}
	}
	return log
}

// reportAgain is a log as another source reports it: up to 2 s later on its own clock, and naming every nth visitor.
func reportAgain(log []site.Event, source site.Source, offset site.Time, nth int) (again []site.Event) {
	random, ids := rand.New(rand.NewPCG(uint64(source), 1)), map[string]string{}
	for _, e := range log {
		id, ok := ids[e.Visitor]
		if !ok && nth > 0 && len(ids)%nth == 0 {
			id = fmt.Sprint(source, len(ids))
		}
		ids[e.Visitor] = id
		e.Source, e.Visitor, e.Time = source, id, e.Time+offset+site.Time(random.IntN(2000))
		if source == site.FromBrowser {
			e.Frequency = site.First
		}
		again = append(again, e)
	}
	return again
}

type totals struct{ people, sessions, views int }

func totalsOf(h *History) totals {
	t := totals{views: len(h.Loose), people: len(h.People)}
	for _, p := range h.People {
		t.sessions += len(slices.Collect(p.Trail.Sessions()))
	}
	for _, person := range h.People {
		for _, step := range person.Trail {
			t.views += 1 + int(step.Repeats)
		}
	}
	return t
}

func (t totals) near(u totals) bool {
	near := func(a, b int) bool { return 100*max(a-b, b-a) <= b }
	return near(t.people, u.people) && near(t.sessions, u.sessions) && near(t.views, u.views)
}

func TestAVisitCountsOnceHoweverManySourcesReportIt(t *testing.T) {
	log := simulatedLog(1, 1500)
	alone := totalsOf(build(nil, log...))
	for name, more := range map[string][]site.Event{
		"the tag without consent":    reportAgain(log, site.FromBrowser, 0, 0),
		"the tag with some consent":  reportAgain(log, site.FromBrowser, 0, 3),
		"the tag with all consent":   reportAgain(log, site.FromBrowser, 0, 1),
		"the tag on a slow clock":    reportAgain(log, site.FromBrowser, -40*site.Second, 3),
		"the tag for some visitors":  reportAgain(log[:len(log)/10], site.FromBrowser, 0, 1),
		"a back end":                 reportAgain(log, site.FromBackEnd, 0, 1),
		"a table in another zone":    reportAgain(log, site.FromTable, 2*site.Hour, 1),
		"a table, back end, and tag": slices.Concat(reportAgain(log, site.FromTable, site.Hour, 1), reportAgain(log, site.FromBackEnd, 0, 2), reportAgain(log, site.FromBrowser, 0, 3)),
	} {
		if got := totalsOf(build(nil, slices.Concat(log, more)...)); !got.near(alone) {
			t.Errorf("the log has %+v, and with %s %+v", alone, name, got)
		}
	}
}

func TestOtherTrafficIsNotMatchedByChance(t *testing.T) {
	log, app := simulatedLog(1, 1500), reportAgain(simulatedLog(2, 1500), site.FromBackEnd, 0, 1)
	h := build(nil, slices.Concat(log, app)...)
	if got := totalsOf(h); got.views != len(log)+len(app) || !h.Clocks[site.FromBackEnd].Alone {
		t.Errorf("of %d views %d are left, with %+v", len(log)+len(app), got.views, h.Clocks)
	}
}

func TestAMatchedViewBelongsToWhoeverKnowsItsVisitor(t *testing.T) {
	const s = site.Second
	user := viewBy("", site.FromBackEnd, 41*s, "/c")
	user.User = "ann"
	search := func(visitor string, source site.Source) site.Event {
		e := viewBy(visitor, source, 60*s, "/find")
		e.Type, e.Name = site.Query, "tea"
		return e
	}
	h := build(nil,
		viewBy("log", site.FromLog, 0, "/a"), viewBy("", site.FromBrowser, s, "/a"),
		viewBy("log", site.FromLog, 20*s, "/b"), viewBy("tag", site.FromBrowser, 21*s, "/b"),
		viewBy("log", site.FromLog, 40*s, "/c"), viewBy("tag", site.FromBrowser, 42*s, "/c"), user,
		search("log", site.FromLog), search("tag", site.FromBrowser),
	)
	got := []string{steps(h, site.Person{Visitor: "log"}), steps(h, site.Person{Visitor: "tag"}), steps(h, user.Person)}
	if want := []string{">/a", ">/b", ">/c"}; !slices.Equal(got, want) || len(h.Loose) > 0 {
		t.Errorf("the log's, the tag's and the user's trails are %q, want %q", got, want)
	}
	searches := 0
	for _, person := range h.People {
		searches += len(person.Actions)
	}
	if searches != 1 {
		t.Errorf("one search counts %d times", searches)
	}
	if page := h.Pages.ID("/b"); page == site.NoPage || h.Viewers[page].Logged != 1 {
		t.Errorf("the log's word for /b is lost: %+v", h.Viewers)
	}
}

func TestTheTagGivesAwayALogsPrefetches(t *testing.T) {
	const s = site.Second
	line := func(after site.Time, page string) site.Event { return viewBy("log", site.FromLog, after*s, page) }
	tag := func(after site.Time, page string) site.Event { return viewBy("", site.FromBrowser, after*s, page) }
	overCap := tag(93, "/quick")
	overCap.Frequency = site.OverCap
	h := build(nil,
		line(0, "/a"), tag(1, "/a"), line(2, "/unused"), line(2, "/used"),
		tag(30, "/used"), line(31, "/unused-too"),
		line(60, "/no-tag.pdf"),
		line(90, "/b"), tag(91, "/b"), line(93, "/quick"), overCap,
		viewBy("blocker", site.FromLog, 200*s, "/a"), viewBy("blocker", site.FromLog, 202*s, "/b"),
	)
	if got, want := steps(h, site.Person{Visitor: "log"}), ">/a /a>/used /used>/no-tag.pdf /no-tag.pdf>/b /b>/quick"; got != want || len(h.Loose) > 0 {
		t.Errorf("got %q and %d views by nobody, want %q", got, len(h.Loose), want)
	}
	if got := steps(h, site.Person{Visitor: "blocker"}); got != ">/a /a>/b" {
		t.Errorf("a client without the tag has %q", got)
	}
}

func TestARobotStaysOutAndAnOfficeComesIn(t *testing.T) {
	var log []site.Event
	for i := range site.Time(50) {
		log = append(log, viewBy("log", site.FromLog, i*site.Second, fmt.Sprint("/", int(i))))
	}
	if h := build(nil, slices.Concat(log, reportAgain(log, site.FromBackEnd, 0, 1))...); len(h.People) > 0 || h.RobotViews != 50 {
		t.Errorf("a robot that the back end reported too left %d people and %d robot views", len(h.People), h.RobotViews)
	}
	staff := reportAgain(log, site.FromBackEnd, 0, 1)
	for i := range staff {
		staff[i].Visitor = fmt.Sprint("clerk", i%10)
	}
	if got := totalsOf(build(nil, slices.Concat(log, staff)...)); got.people != 10 || got.views != 50 {
		t.Errorf("ten people behind one address are %+v", got)
	}
}

func TestAStreamCountsEachMoveOnce(t *testing.T) {
	log := simulatedLog(1, 300)
	for name, lag := range map[string]site.Time{"the log first": 0, "in either order": site.Second, "the tag first": 5 * site.Second} {
		events := slices.Concat(log, reportAgain(log, site.FromBrowser, 0, 3))
		arrival := func(e site.Event) site.Time {
			if e.Source == site.FromLog {
				return e.Time + lag
			}
			return e.Time
		}
		slices.SortStableFunc(events, func(a, b site.Event) int { return int(arrival(a) - arrival(b)) })

		var stream Stream
		pages, last, moves := site.NewPageIndex(""), map[site.PersonKey]site.PageID{}, map[[2]site.PageID]int{}
		for _, e := range log {
			moves[[2]site.PageID{pages.Add(e.Referrer), pages.Add(e.Page)}]++
		}
		for _, e := range events {
			person, page, from, referrer := e.Key(), pages.ID(e.Page), pages.ID(e.Referrer), site.NoPage
			if e.Referrer != "" {
				referrer = from
			}
			if e.Nobody() {
				person = 0
			}
			verdict := stream.Add(&e, person, page, referrer)
			if verdict.Skip {
				continue
			}
			if verdict.From != site.NoPage {
				from = verdict.From
			} else if person != 0 {
				from = last[person]
			}
			moves[[2]site.PageID{from, page}]--
			last[person] = page
		}
		wrong := 0
		for _, n := range moves {
			wrong += max(n, -n)
		}
		if wrong > len(log)/25 {
			t.Errorf("with %s, %d of %d moves are missed or made up", name, wrong, len(log))
		}
	}
}
