package session

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
)

const noon = 20000*site.Day + 12*site.Hour

func viewBy(visitor string, source site.Source, after site.Time, page string) site.Event {
	return site.Event{Time: noon + after, Source: source, Person: site.Person{Visitor: visitor}, Page: page}
}

func build(links site.Links, events ...site.Event) *History {
	b := NewBuilder(nil, links)
	for i, e := range events {
		if e.Position == 0 {
			e.Position = site.Position(i + 1)
		}
		b.Add(&e)
	}
	return b.Finish()
}

// steps writes a person's trail as "from>page", with no from at a session's start.
func steps(h *History, p site.Person) string {
	var moves []string
	for _, person := range h.People {
		for _, s := range person.Trail {
			if person.Key != p.Key() {
				break
			}
			from := ""
			if s.From != site.NoPage {
				from = h.Pages.Address(s.From)
			}
			moves = append(moves, from+">"+h.Pages.Address(s.Page))
		}
	}
	return strings.Join(moves, " ")
}

func TestSessions(t *testing.T) {
	back := viewBy("v", site.FromLog, 26*site.Minute, "/c")
	back.Referrer = "/a"
	h := build(nil,
		viewBy("v", site.FromLog, 57*site.Minute, "/d"),
		viewBy("v", site.FromLog, 0, "/a"),
		viewBy("v", site.FromLog, 0, "/b"),
		viewBy("v", site.FromLog, 25*site.Minute, "/b"),
		back,
	)
	if got, want := steps(h, site.Person{Visitor: "v"}), ">/a /a>/b /a>/c >/d"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyViewsBeforeALinkAreCredited(t *testing.T) {
	both := viewBy("v", site.FromBackEnd, site.Minute, "/b")
	both.User = "u"
	h := build(site.Links{"v": {User: "u", Time: both.Time}},
		viewBy("v", site.FromBackEnd, 0, "/a"), both, viewBy("v", site.FromBackEnd, 2*site.Minute, "/c"))
	if user, visitor := steps(h, site.Person{User: "u"}), steps(h, site.Person{Visitor: "v"}); user != ">/a /a>/b" || visitor != ">/c" {
		t.Errorf("the user has %q and the visitor %q", user, visitor)
	}
}

func TestRobotsAreJudgedOnlyInLogs(t *testing.T) {
	behaviours := map[string]func(i site.Time) site.Time{
		"burst":     func(i site.Time) site.Time { return i * i * 20 },
		"clockwork": func(i site.Time) site.Time { return i * 5 * site.Minute },
		"reader":    func(i site.Time) site.Time { return i * i * site.Second },
	}
	for name, when := range behaviours {
		for _, source := range []site.Source{site.FromLog, site.FromTable, site.FromBackEnd} {
			var events []site.Event
			for i := range site.Time(50) {
				events = append(events, viewBy("v", source, when(i), fmt.Sprint("/", int(i))))
			}
			if got, want := build(nil, events...).Robots == 1, source == site.FromLog && name != "reader"; got != want {
				t.Errorf("%s from %s: robot is %v", name, source, got)
			}
		}
	}
}

func TestAMarkDropsTheClientAndItsPages(t *testing.T) {
	mark := viewBy("robot", site.FromLog, site.Hour, "")
	mark.Type = site.Mark
	h := build(nil, viewBy("robot", site.FromLog, 0, "/trap"), mark, viewBy("reader", site.FromLog, 0, "/a"))
	if len(h.People) != 1 || h.RobotViews != 1 || !slices.Equal(h.Pages.Addresses(), []string{"/a"}) {
		t.Errorf("%d people, %d robot views, pages %v", len(h.People), h.RobotViews, h.Pages.Addresses())
	}
}

func TestEachDayUsesTheLogOrTheTag(t *testing.T) {
	var events []site.Event
	for day, tagViews := range []int{1, 2} {
		at := site.Time(day) * site.Day
		for i := range 4 {
			events = append(events, viewBy("log", site.FromLog, at, fmt.Sprint("/", day, i)))
		}
		for i := range tagViews {
			events = append(events, viewBy("tag", site.FromBrowser, at, fmt.Sprint("/", day, i)))
		}
	}
	h := build(nil, events...)
	log, tag := steps(h, site.Person{Visitor: "log"}), steps(h, site.Person{Visitor: "tag"})
	if strings.Count(log, ">") != 4 || strings.Contains(log, "/1") || tag != ">/1 0 /1 0>/1 1" {
		t.Errorf("the log gave %q and the tag %q", log, tag)
	}
}

func TestOnlyTheLatestEventsOfAPersonAreKept(t *testing.T) {
	var events []site.Event
	for i := range site.MaxPersonEvents + 5 {
		events = append(events, viewBy("v", site.FromTable, site.Time(i), fmt.Sprint("/", i%2)))
	}
	if trail := build(nil, events...).People[0].Trail; len(trail) != site.MaxPersonEvents || trail[0].Time != noon+5 {
		t.Errorf("%d steps, from %v", len(trail), trail[0].Time)
	}
}

func TestOnlyTheMostViewedPagesAreKept(t *testing.T) {
	b := NewBuilder(nil, nil)
	for i := range site.MaxModelPages + 1 {
		b.Add(&site.Event{Time: noon, Page: "/" + fmt.Sprint(i), Position: site.Position(i)})
	}
	b.Add(&site.Event{Time: noon, Page: "/999999", Position: site.MaxModelPages + 1})
	if pages := b.Finish().Pages; pages.Len() != site.MaxModelPages || pages.ID("/999999") == site.NoPage {
		t.Errorf("%d pages, the most viewed numbered %d", pages.Len(), pages.ID("/999999"))
	}
}

func TestTheOrderOfReadingChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		events := make([]site.Event, rapid.IntRange(0, 30).Draw(t, "events"))
		for i := range events {
			events[i] = viewBy(rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "visitor"), site.Source(rapid.IntRange(0, 3).Draw(t, "source")),
				site.Time(rapid.IntRange(0, 9).Draw(t, "time"))*20*site.Minute, rapid.StringMatching("/[a-e]").Draw(t, "page"))
			events[i].Position = site.Position(i + 1)
		}
		if !reflect.DeepEqual(build(nil, events...), build(nil, rapid.Permutation(events).Draw(t, "order")...)) {
			t.Fatal("the histories differ")
		}
	})
}

func TestBrowsersCannotFillAModelWithAddresses(t *testing.T) {
	for source, all := range map[site.Source]bool{site.FromBrowser: false, site.FromBackEnd: true} {
		b, long := NewBuilder(nil, nil), strings.Repeat("x", 2000)
		const sent = 17_000
		for i := range sent {
			b.Add(&site.Event{Time: noon, Source: source, Page: fmt.Sprint("/", i, long)})
		}
		if kept := b.Finish().Pages.Len(); (kept == sent) != all || kept == 0 {
			t.Errorf("from %s, %d of %d were kept", source, kept, sent)
		}
	}
}
