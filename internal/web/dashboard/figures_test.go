package dashboard_test

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/report"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

var thousands = regexp.MustCompile(`(\d),(\d\d\d)`)

// words is a page's text, with no commas in its numbers. It keeps regular expressions off the whole page, since the race detector makes them slow.
func (p page) words() string {
	var words []string
	for piece := range strings.SplitSeq(p.text, ">") {
		text, _, _ := strings.Cut(piece, "<")
		for word := range strings.FieldsSeq(html.UnescapeString(text)) {
			if strings.Contains(word, ",") {
				word = thousands.ReplaceAllString(word, "$1$2")
			}
			words = append(words, word)
		}
	}
	return " " + strings.Join(words, " ") + " "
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
			groups := holdoutGroups(t, s.Site, r)

			overview := o.get("overview")
			r.checkOverview(overview)
			r.checkChart(overview, r.views[0], c.period, c.layout)
			if c.period > time.Hour {
				r.checkChart(o.get("overview?days=30"), r.views[len(r.views)-1].AddDate(0, 0, -29), 24*time.Hour, "2 Jan")
			}
			r.checkHoldout(overview.between(`id="holdout"`, "</section>"), events, groups)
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
			latest, _ := time.Parse(time.RFC3339, events[len(events)-1]["time"])
			overview.reads("in %.1f s (version", float64(s.Engine().Model.Took)/1000)
			o.get("sources").reads("Tables and exports %d %.0f %.0f %s %s", len(events), n["view"], n["nameless view"], day(events[0]), day(events[len(events)-1])).
				reads("%d years ago", time.Since(latest)/(365*24*time.Hour)).
				reads("Counted in the overview %.0f", n["view"]).reads("%d events stored.", len(events))
			o.get("catalogue?filter=price+%3C+25").reads("The 8 pages").reads("3 of 8 pages").reads("price a number 8").reads("price: 20").reads("1 to 3 of 3")
			checkPerson(o.post("people", "id", "u1"), where(events, "user", "u1"))
			r.checkUnplaced(o.get("segments"))

			if c.period == 24*time.Hour { // what follows does not depend on the chart's period
				checkAccuracy(overview, report.Of(s.Engine()).Summary())
				served := slices.IndexFunc(events, func(e map[string]string) bool { return e["user"] != "" && groups[personOf(e)] == "with Usher" })
				checkPreview(t, o, s.Site, "/p1", events[served]["user"])
				o.get("audiences").reads("Buyers %d users and %d visitors", len(rowsOf(t, o.get("audience.csv?name=Buyers").text)), r.visitorsWho("purchase"))
				checkCampaign(t, o, s.Site)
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
	p.reads("signup %d %.0f %.2f", people("goal signup"), n["goal signup"], n["goal money"]).reads("Catalogue 8 pages Categories 1").reads("Robots left out 0, with 0 views")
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

// checkPerson expects the latest 30 events, newest first.
func checkPerson(p page, events []map[string]string) {
	p.t.Helper()
	p.reads("Held %d events, 0 form entries, 0 mailings", len(events))
	var rows []string
	for _, e := range slices.Backward(events[max(0, len(events)-30):]) {
		at, _ := time.Parse(time.RFC3339, e["time"])
		rows = append(rows, at.Format("2 Jan 2006 15:04 ")+e["type"])
	}
	if shown := eventRow.FindAllString(p.words(), -1); !slices.Equal(shown, rows) {
		p.t.Errorf("People lists %q, and the export has %q", shown, rows)
	}
}

var eventRow = regexp.MustCompile(`\d+ \w+ \d{4} \d\d:\d\d \w+`)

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
	o := signIn(t, s.URL, s.Secret)
	o.get("overview").reads("Robots left out 1, with 2 views")
	o.get("sources").reads("Access logs %d 5 0", len(exportedEvents(t, s.Site))).
		reads("Stored 5 Made by robots 2 Over one network's daily limit 0").reads("person's limit 0 Counted in the overview 3").reads("6 lines stored. Of those, 1 only")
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
