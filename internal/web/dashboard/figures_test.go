package dashboard_test

import (
	"encoding/csv"
	"fmt"
	"html"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

// simulate gives a site events of every kind over some hours: of users, visitors and nobody, with reloads across the hours.
func simulate(t *testing.T, s *webtest.Site, hours int) {
	rng, start := rand.New(rand.NewPCG(3, uint64(hours))), time.Date(2020, 3, 5, 0, 0, 0, 0, time.UTC)
	var pages []site.Page
	for n := range 8 {
		pages = append(pages, site.Page{URL: fmt.Sprint("/p", n), Text: "tents", Categories: []string{"Tents"}, Attributes: site.PageAttributes{{Name: "price", Value: site.NumberValue(float64(10 * n))}}})
	}
	_, err := s.Ingest.PutPages(t.Context(), pages)
	webtest.Must(t, err)
	var table strings.Builder
	table.WriteString("time,user,visitor,type,page,query,goal,slot,value\n")
	for range 400 {
		at := start.Add(time.Duration(rng.IntN(hours*3600)) * time.Second)
		who, page := []string{fmt.Sprint("u", rng.IntN(30), ","), fmt.Sprint(",v", rng.IntN(150)), ","}[rng.IntN(3)], rng.IntN(8)
		add := func(format string, args ...any) {
			at = at.Add(time.Duration(1+rng.IntN(900)) * time.Second)
			fmt.Fprintf(&table, "%s,%s,%s\n", at.Format(time.RFC3339), who, fmt.Sprintf(format, args...))
		}
		for range 1 + rng.IntN(4) {
			page = (page + rng.IntN(3)) % 8
			add("view,/p%d,,,,", page)
		}
		slot := []string{"together", "popular"}[rng.IntN(2)]
		for _, action := range []string{"impression,/p1,,," + slot + ",", "click,/p1,,," + slot + ",", "goal,,,signup,,2.5", "purchase,/p1,,,,12.25", "query,,tents,,,"}[:rng.IntN(6)] {
			add("%s", action)
		}
	}
	s.Learn(table.String())
}

// exportedEvents has each row's cells by column, and its "person".
func exportedEvents(t *testing.T, s *webtest.Site) (events []map[string]string) {
	var file strings.Builder
	webtest.Must(t, s.Export.Events(t.Context(), &file))
	rows, err := csv.NewReader(strings.NewReader(file.String())).ReadAll()
	webtest.Must(t, err)
	for _, row := range rows[1:] {
		e := map[string]string{"person": row[1] + row[2]}
		for i, column := range rows[0] {
			e[column] = row[i]
		}
		events = append(events, e)
	}
	return events
}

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

// A recount works the dashboard's figures out from the export, by the manual's rules.
type recount struct {
	sums          map[string]float64
	people        map[string]map[string]bool
	views, starts []time.Time
}

func (r *recount) add(what, person string) {
	if r.sums[what]++; r.people[what] == nil {
		r.people[what] = map[string]bool{}
	}
	if person != "" {
		r.people[what][person] = true
	}
}

func recountOf(events []map[string]string) *recount {
	type past struct {
		viewed, clicked time.Time
		page, slot      string
		steps           int
	}
	r, pasts := &recount{sums: map[string]float64{}, people: map[string]map[string]bool{}}, map[string]past{}
	for _, e := range events {
		at, _ := time.Parse(time.RFC3339, e["time"])
		value, _ := strconv.ParseFloat(e["value"], 64)
		who, kind := e["person"], e["type"]
		p := pasts[who]
		r.add(kind, who)
		r.add(kind+" "+e["slot"]+e["goal"]+e["query"], who)
		switch {
		case kind == "view":
			r.views = append(r.views, at)
			r.add("view of "+e["page"], who)
			r.add("user", e["user"])
			if who == "" {
				r.add("nameless view", "")
				continue
			}
			if at.Sub(p.viewed) > 30*time.Minute {
				r.starts, p.page, p.steps = append(r.starts, at), "", 0
				r.add("entry at "+e["page"], who)
			}
			if p.page != e["page"] {
				p.steps++
				r.add("step", who)
				r.add(fmt.Sprint("step ", p.steps), who)
				r.add("step to "+e["page"], who)
			}
			p.viewed, p.page = at, e["page"]
		case kind == "click" && who != "":
			p.clicked, p.slot = at, e["slot"]
		case kind == "goal" && at.Sub(p.clicked) <= 30*time.Minute, kind == "purchase" && at.Sub(p.clicked) <= 7*24*time.Hour:
			r.sums[kind+" after "+p.slot]++
			r.sums[kind+" money after "+p.slot] += value
		}
		pasts[who] = p
	}
	return r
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
			n, people := r.sums, func(what string) int { return len(r.people[what]) }
			sessions := float64(len(r.starts))

			overview := o.get("overview").reads("People %d Signed in %d Sessions %.0f Views %.0f Pages a session %.2f One page only %.1f%%",
				people("view"), people("user"), sessions, n["view"], n["step"]/sessions, 100*(sessions-n["step 2"])/sessions)
			overview.reads("%s to %s,", r.views[0].Format("2 Jan 2006"), r.views[len(r.views)-1].Format("2 Jan 2006"))
			unit := min(c.period, 24*time.Hour)
			first := r.views[0].Truncate(unit)
			for end := r.views[len(r.views)-1].Truncate(unit).Add(unit); end.After(first); end = end.Add(-c.period) {
				from := slices.MaxFunc([]time.Time{first, end.Add(-c.period)}, time.Time.Compare)
				within := func(times []time.Time) int {
					return len(slices.DeleteFunc(slices.Clone(times), func(at time.Time) bool { return at.Before(from) || !at.Before(end) }))
				}
				overview.reads("%s %d %d", from.Format(c.layout), within(r.views), within(r.starts))
			}
			for _, what := range slices.Sorted(maps.Keys(r.people)) {
				if _, address, ok := strings.Cut(what, " /"); ok && !strings.HasPrefix(what, "step") {
					overview.reads("/%s %.0f %d", address, n[what], people(what))
				}
			}
			overview.reads("signup %d %.0f %.2f", people("goal signup"), n["goal signup"], 2.5*n["goal signup"]).reads("Catalogue 8 pages, 1 category")
			overview.reads("Customers %d", people("purchase")).reads("Products bought 1")
			_, audience, _ := strings.Cut(overview.words(), "Who visits")
			audience, _, _ = strings.Cut(audience, "Does it help")
			placed := 0
			for _, row := range regexp.MustCompile(` (\d+) [\d.]+%`).FindAllStringSubmatch(audience, -1) {
				size, _ := strconv.Atoi(row[1])
				placed += size
				overview.reads("%d %.1f%%", size, 100*float64(size)/float64(people("view")))
			}
			if placed != people("view") {
				t.Errorf("of %d people, it is said of %d who they are: %s", people("view"), placed, audience)
			}

			lists := o.get("lists").reads("Suggestions shown %.0f Clicks %.0f Purchases %.0f", n["impression"], n["click"], n["purchase after together"]+n["purchase after popular"])
			for _, slot := range []string{"together", "popular"} {
				clicks := fmt.Sprintf("%.0f %.0f %.1f%%", n["impression "+slot], n["click "+slot], 100*n["click "+slot]/n["impression "+slot])
				overview.reads("%s %s", slot, clicks)
				lists.reads("%s %.0f %.2f %.0f worth %.2f", clicks, n["purchase after "+slot], n["purchase money after "+slot], n["goal after "+slot], n["goal money after "+slot])
			}
			o.get("content").reads("tents %d %.0f", people("query tents"), n["query tents"]).reads("Tents 8 pages,")
			o.get("sources").reads("Tables and exports %d %.0f %.0f", len(events), n["view"], n["nameless view"]).reads("Counted in the overview %.0f", n["view"]).reads("%d events stored.", len(events))
			o.get("navigation?page=/p1").reads("%.0f views up to this moment,", n["step to /p1"]+float64(countRows(events, "", "view", "/p1")))
			o.get("catalogue?filter=price+%3C+25").reads("3 of 8 pages").reads("price a number 8")
			o.get("preview?page=/p2").reads("What is bought or read with this")
			o.post("people", "id", "u1").reads("Held %d events,", countRows(events, "u1", "", ""))
		})
	}
}

// countRows counts one person's rows, of a type and a page if those are given.
func countRows(events []map[string]string, person, kind, page string) int {
	return len(slices.DeleteFunc(slices.Clone(events), func(e map[string]string) bool {
		return e["person"] != person || kind != "" && (e["type"] != kind || e["page"] != page)
	}))
}

func TestAShopWithOnlyOrdersHasAnOverview(t *testing.T) {
	s := webtest.Start(t)
	s.Learn("time,user,type,item,order,value,quantity\n2025-03-05T10:00:00Z,a,purchase,tent,1,200,1\n2025-03-05T10:00:00Z,a,purchase,mat,1,30.5,1\n2025-03-07T10:00:00Z,b,purchase,mat,2,30.5,1\n")
	signIn(t, s.URL, s.Secret).get("overview").reads("5 Mar 2025 to 7 Mar 2025,").reads("Customers 2 Orders 2 Products bought 2 Money, less returns 261.00").hides("No visits yet")
}

func TestSourcesAccountForALogsRobots(t *testing.T) {
	s := webtest.Start(t)
	var log string
	for i, path := range []string{"/robots.txt", "/a", "/b", "/a", "/b", "/c"} {
		log += fmt.Sprintf(`192.0.2.%d - - [05/Mar/2025:10:0%d:00 +0000] "GET %s HTTP/1.1" 200 5 "-" "Mozilla/5.0 (X11; Linux x86_64; rv:120.0) Gecko/20100101 Firefox/120.0"`+"\n", 1+i/3, i, path)
	}
	s.Learn(log)
	signIn(t, s.URL, s.Secret).get("sources").reads("Access logs %d 5 0", len(exportedEvents(t, s.Site))).
		reads("Stored 5 Left out as robots' 2").reads("Counted in the overview 3").reads("6 lines stored. Of those, 1 only")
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
