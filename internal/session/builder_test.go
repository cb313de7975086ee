package session

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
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
	if pages := b.Finish().Pages; pages.Len() != site.MaxModelPages+1 || pages.ID(site.Unlisted) == site.NoPage || pages.ID("/999999") == site.NoPage {
		t.Errorf("%d pages, the most viewed numbered %d", pages.Len(), pages.ID("/999999"))
	}
}

func TestTheOrderOfReadingChangesNothing(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		events := make([]site.Event, rapid.IntRange(0, 30).Draw(t, "events"))
		for i := range events {
			events[i] = viewBy(rapid.SampledFrom([]string{"", "a", "b"}).Draw(t, "visitor"), site.Source(rapid.IntRange(0, 3).Draw(t, "source")),
				site.Time(rapid.IntRange(0, 9).Draw(t, "time"))*rapid.SampledFrom([]site.Time{site.Second, 20 * site.Minute}).Draw(t, "unit"), rapid.StringMatching("/[a-e]").Draw(t, "page"))
			events[i].Position = site.Position(i + 1)
		}
		a, b := build(nil, events...), build(nil, rapid.Permutation(events).Draw(t, "order")...)
		if a.rest, b.rest = nil, nil; !reflect.DeepEqual(a, b) {
			t.Fatal("the histories differ")
		}
	})
}

func TestMadeUpTextsDoNotSwellATraining(t *testing.T) {
	const events = 10_000
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	for _, source := range []site.Source{site.FromLog, site.FromBrowser} {
		b, before := NewBuilder(nil, nil), heap()
		for i := range events / 2 {
			long := fmt.Sprint(i, strings.Repeat("x", 2000))
			b.Add(&site.Event{Time: noon, Source: source, Page: "/p" + long, Referrer: "/r" + long})
			b.Add(&site.Event{Time: noon, Source: source, Type: site.Query, Person: site.Person{Visitor: "v"}, Page: "/s" + long, Name: long})
		}
		if each := (heap() - before) / events; each > 400 {
			t.Errorf("from %s, an event with 4,000 bytes of new text holds %d bytes", source, each)
		}
		if h := b.Finish(); len(h.Loose) != events/2 || h.Pages.Len() != 1 {
			t.Errorf("from %s, %d views of %d pages are left", source, len(h.Loose), h.Pages.Len())
		}
	}
}

func TestALongAddressIsKeptOnceItIsViewedAgain(t *testing.T) {
	long := "/" + strings.Repeat("%E7%8B%97", 100)
	view := viewBy("v", site.FromLog, 0, long)
	if h := build(nil, view, view, view); h.Pages.ID(long) == site.NoPage {
		t.Errorf("the pages are %.20q", h.Pages.Addresses())
	}
}

func TestBrowsersShareAPageOnlyFromItsFifthNetworkOfADay(t *testing.T) {
	var events []site.Event
	report := func(visitor string, after site.Time, frequency site.Frequency, pages ...string) {
		for i, page := range pages {
			e := viewBy(visitor, site.FromBrowser, after+site.Time(i), page)
			e.Frequency = frequency
			events = append(events, e)
		}
	}
	for day := range site.Time(9) {
		report("owner", day*site.Day, site.First, "/order", "/clinic")
		report("owner", day*site.Day+site.Hour, site.Repeated, "/order", "/clinic", "/order", "/clinic", "/order")
	}
	if h := build(nil, events...); h.Pages.Len() != 1 {
		t.Fatalf("one network made %v known", h.Pages.Addresses())
	}
	for i := range site.Time(5) {
		report(fmt.Sprint("stranger", int(i)), 20*site.Day+i, site.First, "/order")
	}
	h := build(nil, events...)
	if page := h.Pages.ID("/order"); page == site.NoPage || !h.Viewers[page].Shared || h.Viewers[page].Wide {
		t.Fatalf("five networks left the pages %v with %+v", h.Pages.Addresses(), h.Viewers)
	}
	if got := steps(h, site.Person{Visitor: "owner"}); strings.Contains(got, "/order") {
		t.Errorf("the page has its owner's past: %s", got)
	}
}

func TestAnOrderCountsOnceAndNeedsNoViews(t *testing.T) {
	line := func(user string, source site.Source, order, page string, quantity float32) site.Event {
		return site.Event{Time: noon, Type: site.Purchase, Source: source, Person: site.Person{User: user}, Page: page, Feedback: site.Feedback{Order: order, Value: 5, Quantity: quantity}}
	}
	h := build(nil,
		line("ann", site.FromBrowser, "1", "/a", 1), line("ann", site.FromBackEnd, "1", "/a", 1), line("ann", site.FromBackEnd, "1", "/b", 2),
		line("ann", site.FromTable, "1", "/b", -1), line("", site.FromTable, "2", "/a", 0), line("", site.FromTable, "2", "/c", 0),
	)
	var got []string
	for _, person := range h.People {
		var lines string
		for _, f := range person.Feedback {
			lines += fmt.Sprint(h.Pages.Address(f.Page), "×", f.Quantity, " ")
		}
		got = append(got, lines)
	}
	if slices.Sort(got); !slices.Equal(got, []string{"/a×1 /b×2 /b×-1 ", "/a×1 /c×1 "}) {
		t.Errorf("got %q", got)
	}
}

func TestAnItemBelongsToTheListedPageWithItsID(t *testing.T) {
	b := NewBuilder([]site.Page{{URL: "/a", ID: "7", Gone: true}, {URL: "/b", ID: "7"}, {URL: "/c", ID: "7", Gone: true}}, nil)
	b.Add(new(viewBy("v", site.FromTable, 0, "/item/7")))
	if got := steps(b.Finish(), site.Person{Visitor: "v"}); got != ">/b" {
		t.Errorf("got %s", got)
	}
}
