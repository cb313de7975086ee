package dashboard_test

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

var tags, spaces, thousands = regexp.MustCompile(`<[^>]*>`), regexp.MustCompile(`\s+`), regexp.MustCompile(`(\d),(\d\d\d)`)

// words is a page's text, with no commas in its numbers.
func (p page) words() string {
	return thousands.ReplaceAllString(spaces.ReplaceAllString(html.UnescapeString(tags.ReplaceAllString(p.text, " ")), " "), "$1$2")
}

func (p page) reads(format string, args ...any) page {
	p.t.Helper()
	if want := " " + fmt.Sprintf(format, args...) + " "; !strings.Contains(p.words(), want) {
		p.t.Errorf("%s does not read %q:\n%s", p.Request.URL, want, p.words())
	}
	return p
}

// between keeps the part of a page from one text up to another.
func (p page) between(from, to string) page {
	_, p.text, _ = strings.Cut(p.text, from)
	p.text, _, _ = strings.Cut(p.text, to)
	return p
}

func TestFiguresAgreeWithTheExports(t *testing.T) {
	for name, c := range map[string]struct {
		hours  int
		period time.Duration
		layout string
	}{"by the hour": {40, time.Hour, "Mon 15:04"}, "by the day": {24 * 50, 24 * time.Hour, "2 Jan"}, "by the week": {24 * 304, 7 * 24 * time.Hour, "2 Jan 2006"}} {
		t.Run(name, func(t *testing.T) {
			s := webtest.Start(t)
			simulate(t, s.Site, c.hours)
			events := exportedEvents(t, s.Site)
			r, o := recountOf(events), signIn(t, s.URL, s.Secret)
			n := r.sums
			_, err := s.Experiments.Results(t.Context())
			webtest.Must(t, err)

			overview := o.get("overview")
			r.checkOverview(overview)
			r.checkChart(overview, r.views[0], c.period, c.layout)
			if c.period > time.Hour {
				r.checkChart(o.get("overview?days=30"), r.views[len(r.views)-1].AddDate(0, 0, -29), 24*time.Hour, "2 Jan")
			}
			r.checkHoldout(overview, s.Site)
			r.checkNavigation(o.get("navigation?page=/p1"))

			lists := o.get("lists").reads("Suggestions shown %.0f Clicks %.0f Purchases %.0f Revenue %.2f Goals %.0f Value of goals %.2f",
				n["impression"], n["click"], n["purchase after any"], n["purchase money after any"], n["goal after any"], n["goal money after any"])
			for _, slot := range []string{"together", "popular"} {
				clicks := fmt.Sprintf("%.0f %.0f %.1f%%", n["impression "+slot], n["click "+slot], 100*n["click "+slot]/n["impression "+slot])
				overview.reads("%s %s", slot, clicks)
				lists.reads("%s %.0f %.2f %.0f worth %.2f", clicks, n["purchase after "+slot], n["purchase money after "+slot], n["goal after "+slot], n["goal money after "+slot])
			}
			content := o.get("content").reads("Tents 8 pages,").reads("tents %d %.0f", len(r.people["query tents"]), n["query tents"])
			content.between("found nothing", "Top searches").reads("boats %d %.0f", len(r.people["query boats"]), n["query boats"]).hides("tents")

			day := func(e map[string]string) string {
				at, _ := time.Parse(time.RFC3339, e["time"])
				return at.Format("2 Jan 2006")
			}
			overview.reads("%s to %s,", day(events[0]), day(events[len(events)-1]))
			o.get("sources").reads("Tables and exports %d %.0f %.0f %s %s", len(events), n["view"], n["nameless view"], day(events[0]), day(events[len(events)-1])).
				reads("Counted in the overview %.0f", n["view"]).reads("%d events stored.", len(events))
			o.get("catalogue?filter=price+%3C+25").reads("3 of 8 pages").reads("price a number 8")
			o.post("people", "id", "u1").reads("Held %.0f events,", n["by u1"])
			if placed, want := sumOfSizes(o.get("segments")), len(r.people["view"])+int(n["nameless purchase"]); placed != want {
				t.Errorf("Segments accounts for %d of %d viewers and guests' orders", placed, want)
			}
		})
	}
}

func (r *recount) checkOverview(p page) {
	p.t.Helper()
	n, people, sessions := r.sums, func(what string) int { return len(r.people[what]) }, float64(len(r.starts))
	p.reads("People %d Signed-in users %d Sessions %.0f Views %.0f Pages per session %.2f One-page sessions %.1f%%",
		people("view"), people("user"), sessions, n["view"], n["step"]/sessions, 100*(sessions-n["step 2"])/sessions)
	for _, what := range slices.Sorted(maps.Keys(r.people)) {
		for prefix, card := range map[string]string{"view of ": "Top pages", "entry at ": "Entry pages"} {
			if address, ok := strings.CutPrefix(what, prefix); ok {
				p.between(card, "</section>").reads("%s %.0f %d", address, n[what], people(what))
			}
		}
	}
	p.reads("signup %d %.0f %.2f", people("goal signup"), n["goal signup"], n["goal money"]).reads("Catalogue 8 pages Categories 1")
	p.reads("Customers %d Orders %.0f Different products 1 Revenue, less returns %.2f Carts, likes and ratings %.0f",
		people("purchase")+int(n["nameless purchase"]), n["purchase"], n["purchase money"], n["like"])
}

// checkChart expects a row for each period since a time, and no other. The latest period is whole.
func (r *recount) checkChart(p page, since time.Time, period time.Duration, layout string) {
	p.t.Helper()
	unit, rows := min(period, 24*time.Hour), ""
	first := since.Truncate(unit)
	for end := r.views[len(r.views)-1].Truncate(unit).Add(unit); end.After(first); end = end.Add(-period) {
		from := slices.MaxFunc([]time.Time{first, end.Add(-period)}, time.Time.Compare)
		within := func(times []time.Time) int {
			return len(slices.DeleteFunc(slices.Clone(times), func(at time.Time) bool { return at.Before(from) || !at.Before(end) }))
		}
		rows = fmt.Sprintf("%s %d %d %s", from.Format(layout), within(r.views), within(r.starts), rows)
	}
	p.reads("Sessions %sA reload", rows)
}

// checkHoldout asks the site for each person's group, which no export has.
func (r *recount) checkHoldout(p page, s *webtest.Site) {
	p.t.Helper()
	type group struct{ people, pages, returned, reached float64 }
	groups := map[bool]group{}
	for who, sessions := range r.sessions {
		answer, err := s.AsOwner().Personalize(p.t.Context(), engine.Request{Person: who, Page: "/p0"})
		webtest.Must(p.t, err)
		g := groups[answer.HeldOut]
		g.people, g.pages = g.people+1, g.pages+float64(len(slices.Concat(sessions...)))/float64(len(sessions))
		if len(sessions) > 1 {
			g.returned++
		}
		if r.people["goal"][who.User+who.Visitor] {
			g.reached++
		}
		groups[answer.HeldOut] = g
	}
	plain, with := groups[true], groups[false]
	p = p.between(`id="holdout"`, "</section>").reads("Plain site: %.0f people,", plain.people).reads("With Usher: %.0f people,", with.people)
	measure := func(name, format string, without, withUsher float64) {
		p.reads(name+" plain site "+format+" of %.0f with Usher "+format, without/plain.people, plain.people, withUsher/with.people)
	}
	measure("Pages per session", "%.2f", plain.pages, with.pages)
	measure("Return rate", "%.1f%%", 100*plain.returned, 100*with.returned)
	measure("Goal rate", "%.1f%%", 100*plain.reached, 100*with.reached)
}

var patternRow = regexp.MustCompile(`((?:/p\d )+)(\d+) `)

func (r *recount) checkNavigation(p page) {
	p.t.Helper()
	views := r.sums["step to /p1"]
	p.reads("%.0f views up to this moment,", views)
	for _, other := range []string{"/p0", "/p7"} {
		p.between("Came from", "This page").reads("%s %.1f%%", other, 100*r.sums["move "+other+" /p1"]/views)
	}
	for _, other := range []string{"/p2", "/p3"} {
		p.between("Went to", "</section>").reads("%s %.1f%%", other, 100*r.sums["move /p1 "+other]/views)
	}
	for card, holds := range map[string]func(session, pages []string) bool{
		"Frequent paths": goesForward,
		"Frequent groups": func(session, pages []string) bool {
			return !slices.ContainsFunc(pages, func(page string) bool { return !slices.Contains(session, page) })
		},
	} {
		rows := patternRow.FindAllStringSubmatch(p.between(card, "</section>").words(), -1)
		if len(rows) == 0 {
			p.t.Errorf("%s is empty", card)
		}
		for _, row := range rows {
			if want := r.sessionsWhere(func(session []string) bool { return holds(session, strings.Fields(row[1])) }); row[2] != fmt.Sprint(want) {
				p.t.Errorf("%s has %q, and the export has %d such sessions", card, row[0], want)
			}
		}
	}
}

var groupSize = regexp.MustCompile(`%</b> (\d+) pe|<td class="n">(\d+)</td>`)

// sumOfSizes counts the people in the segments, and those in none.
func sumOfSizes(p page) (people int) {
	for _, found := range groupSize.FindAllStringSubmatch(p.text, -1) {
		size, _ := strconv.Atoi(found[1] + found[2])
		people += size
	}
	return people
}

func TestSegmentsAgreeWithTheExports(t *testing.T) {
	s := webtest.Start(t)
	fill(t, s.Site, 60)
	more, at := "time,user,visitor,type,page,goal,value\n", time.Now().AddDate(0, 0, -1).UTC().Format(time.RFC3339)
	for n := range 20 {
		more += fmt.Sprintf("%s,u%d,,goal,,loan,%[2]d\n%[1]s,u%[3]d,,purchase,/offer,,%[3]d\n%[1]s,,v%[2]d,view,/,,\n", at, n+1, 2*n+1)
	}
	s.Learn(more)
	o, events := signIn(t, s.URL, s.Secret), exportedEvents(t, s.Site)
	members, names := map[string][]string{}, map[string]string{}
	for _, row := range rowsOf(t, o.get("members.csv").text) {
		members[row["segment"]], names[row["segment"]] = append(members[row["segment"]], row["user"]), row["name"]
	}
	everyone := len(recountOf(events).people["view"])
	overview, segments := o.get("overview").reads("People %d", everyone).reads("Registrations 60").reads("In no segment 20 25.0%%"), o.get("segments")
	if len(members) != 3 || sumOfSizes(segments) != everyone {
		t.Errorf("%d segments and the rest have %d of %d people", len(members), sumOfSizes(segments), everyone)
	}
	for id, users := range members {
		r := recountOf(slices.DeleteFunc(slices.Clone(events), func(e map[string]string) bool { return !slices.Contains(users, e["user"]) }))
		size := float64(len(users))
		overview.reads("%s %.0f %.1f%%", names[id], size, 100*size/float64(everyone))
		card := segments.between(`id="`+id+`"`, "</section>").reads("%.1f%% %.0f people", 100*size/float64(everyone), size)
		for did, what := range map[string][2]string{"made purchases": {"purchase", "purchase money"}, "reached the goal loan": {"goal loan", "goal money"}} {
			people, money := float64(len(r.people[what[0]])), r.sums[what[1]]
			card.reads("%.0f (%.1f%%) %s, worth %.0f, or %.2f", people, 100*people/size, did, money, money/size)
		}
	}
}

func TestAShopWithOnlyOrdersHasAnOverview(t *testing.T) {
	s := webtest.Start(t)
	_, err := s.Ingest.PutPages(t.Context(), []site.Page{{URL: "/item/tent", Title: "Camping tent"}, {URL: "/item/mat", Title: "Camping mat"}, {URL: "/item/mug", Title: "Mug"}})
	webtest.Must(t, err)
	s.Learn("time,user,type,item,order,value,quantity\n2025-03-05T10:00:00Z,a,purchase,tent,1,200,1\n2025-03-05T10:00:00Z,a,purchase,mat,1,30.5,1\n2025-03-07T10:00:00Z,b,purchase,mat,2,30.5,1\n2025-03-07T10:00:00Z,,purchase,mug,,9,1\n")
	o := signIn(t, s.URL, s.Secret)
	o.get("overview").reads("5 Mar 2025 to 7 Mar 2025,").reads("Customers 3 Orders 3 Different products 3 Revenue, less returns 270.00").hides("No visits yet")
	o.get("preview?page=/item/tent").shows("The list similar", "The list together", "The list for_you", "rough guesses").hides("likely to open")
	o.post("people", "id", "b").reads("/item/mat quantity: 1 value: 30.5 order: 2")
	s.Learn("time,visitor,page\n2025-04-01T10:00:00Z,v,/item/tent\n")
	o.get("overview").reads("5 Mar 2025 to 1 Apr 2025 (views since 1 Apr 2025),")
}

func TestSourcesAccountForALogsRobots(t *testing.T) {
	s := webtest.Start(t)
	var log string
	for i, path := range []string{"/robots.txt", "/a", "/b", "/a", "/b", "/c"} {
		log += fmt.Sprintf(`192.0.2.%d - - [05/Mar/2025:10:0%d:00 +0000] "GET %s HTTP/1.1" 200 5 "-" "Mozilla/5.0 (X11; Linux x86_64; rv:120.0) Gecko/20100101 Firefox/120.0"`+"\n", 1+i/3, i, path)
	}
	s.Learn(log)
	signIn(t, s.URL, s.Secret).get("sources").reads("Access logs %d 5 0", len(exportedEvents(t, s.Site))).
		reads("Stored 5 Made by robots 2").reads("Counted in the overview 3").reads("6 lines stored. Of those, 1 only")
}

func TestSourcesShowWhatFails(t *testing.T) {
	s := webtest.Start(t)
	pages := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, `<!doctype html><title>Home</title><a href="/broken">More</a>`)
	}))
	defer pages.Close()
	webtest.Must(t, s.Ingest.Import(ingest.ReadOptions{}).PageSource(t.Context(), pages.URL, nil))
	o := signIn(t, s.URL, s.Secret)
	o.get("sources").shows("Last read just now", "could not be read: 1", "/broken")
	o.get("catalogue?filter=prise+%3C+5").is(http.StatusBadRequest, "prise")
	_, err := s.Ingest.DropPageSource(t.Context(), pages.URL)
	webtest.Must(t, err)
	o.get("sources").hides(pages.URL)
}
