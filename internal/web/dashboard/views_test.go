package dashboard_test

import (
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/export"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

func TestEmptyViewsSayWhatToDo(t *testing.T) {
	s := webtest.Start(t)
	o := signIn(t, s.URL, s.Secret)
	for view, advice := range map[string]string{
		"overview": "usher learn /var", "segments": "usher learn --users", "navigation": "usher learn /var", "content": "usher import --pages",
		"preview": "Import an access log", "people": "usher export events", "setup": "proxy_pass " + s.URL,
	} {
		o.get(view).shows(advice)
	}
	o.post("train").is(http.StatusBadRequest, "This node only serves")
}

func TestViews(t *testing.T) {
	s := webtest.Start(t)
	fill(t, s.Site, 90)
	o := signIn(t, s.URL, s.Secret)

	t.Run("figures", func(t *testing.T) {
		o.t = t
		o.get("overview").shows("<dt>People</dt><dd>90</dd>", "<dt>Sessions</dt><dd>450</dd>", "Popularity", "Not enough data yet", "signup", "Views per day")
		if days := strings.Count(o.get("overview?days=7").text, `class="column"`); days != 7 {
			t.Errorf("a week's chart has %d days", days)
		}
		o.get("segments?list=s1").shows("30 people", "15 subscribers", "usher mail --list s1", "later choices", "What to do with them").hides("C index", "RPCL", "likelihood", "nats")
		o.get("navigation?segment=s1").shows("30 people", "Typical of this segment")
		for _, link := range regexp.MustCompile(`href="navigation\?[^"]*#around`).FindAllString(o.get("navigation?segment=s3").shows("#around").text, -1) {
			if !strings.Contains(link, "segment=s3") {
				t.Errorf("%s drops the segment", link)
			}
		}
		o.get("segment-method?round=2").shows("<title>Segments", "What predicts best", "C index", "Sizes before and after", "Round 2, to", "Sweep of")
		o.get("navigation?page=/garden/0").shows("First page", "150 views", "On the garden, part 1", "Left the site", "Frequent paths")
		o.get("content").shows("zeppelin", "<b>garden</b> <small>5 pages")
		o.get("preview?page=/garden/0&channel=voicexml").shows("&lt;vxml", "On the garden, part 1")
		o.get("preview?channel=mail").shows("usher-digest")
		o.get("preview?channel=fax").is(http.StatusBadRequest, "is none of")
		o.get("preview?segment=s99").is(http.StatusBadRequest, "no segment")
	})

	t.Run("only the look-up shows a private page, and text stays text", func(t *testing.T) {
		o.t = t
		s.OK(s.Secret, "POST /v1/events", `{"events": [{"user": "u0", "page": "`+privatePage+`"}]}`)
		for _, view := range views {
			o.get(view).shows().hides(privatePage, markup, "ZgotmplZ", "NaN")
		}
		o.get("navigation?page=" + privatePage).shows("nothing to show")
		s.Set("[holdout]\nshare = 0")
		o.post("preview", "page", "/", "id", "u0", "channel", "json").shows("/garden/0").hides(privatePage)
		o.post("people", "id", "u0").shows(privatePage, "u0@site.test")
		o.post("people", "id", markup).shows("Nothing is held").hides(markup)
		o.get("people?id=u0").shows().hides("u0@site.test")
	})

	t.Run("exports", func(t *testing.T) {
		o.t = t
		for address, want := range map[string]int{"members.csv": 90, "members.csv?segment=s1": 30, "subscribers.csv?segment=s1": 15} {
			if rows := strings.Count(o.get(address).shows("user,").text, "\n") - 1; rows != want {
				t.Errorf("%s has %d rows, want %d", address, rows, want)
			}
		}
		o.get("members.csv?segment=s99").is(http.StatusNotFound)
		if d := webtest.Decode[export.PersonalData](t, o.post("person.json", "id", "u1").text); d.Registration.Email != "u1@site.test" || len(d.Events) == 0 {
			t.Errorf("the export holds %+v", d)
		}
	})

	t.Run("a page has one rule", func(t *testing.T) {
		o.t = t
		o.post("steer", "page", "/offer", "kind", "pin").shows().hides("No effect")
		o.post("steer", "page", "/offer", "kind", "boost", "factor", "2.5").shows("boost ×2.5")
		o.post("steer", "page", "/garden/*", "kind", "exclude").shows()
		o.post("steer", "page", "/missing", "kind", "pin", "anyway", "yes").shows("No effect")
		o.post("unsteer", "address", "/missing").shows()
		o.post("steer", "page", "offer", "kind", "pin").is(http.StatusBadRequest, `value="offer"`)
		o.post("steer", "page", "/offer", "kind", "boost", "factor", "NaN").is(http.StatusBadRequest)
		if c := s.Engine().Settings.Content; len(c.Pin) != 0 || c.Boost["/offer"] != 2.5 || !slices.Equal(c.Exclude, []string{"/garden/*"}) {
			t.Errorf("the rules are %+v", c)
		}
	})

	t.Run("categories", func(t *testing.T) {
		o.t = t
		o.post("categorize", "name", "Deal", "keywords", "discount").shows("waits for the next model")
		o.post("categorize", "former", "Deal", "name", "Deals", "keywords", "discount,\r\n spring ").shows("discount, spring").hides("<b>Deal</b>")
		o.post("categorize", "former", "garden", "name", "garden", "keywords", "garden, spade").shows()
		o.post("categorize", "name", "Empty").is(http.StatusBadRequest, "at least one keyword")
		s.Learn("")
		if listed := strings.Count(o.get("content").shows("<b>Deals</b> <small>1 page, yours").text, "<b>garden</b>"); listed != 1 {
			t.Errorf("an edited category is listed %d times", listed)
		}
		o.post("categorize", "former", "Deals", "remove", "yes").shows().hides("<b>Deals</b>")
	})
}

func TestFlowsAreSharesOfSessionsAndViews(t *testing.T) {
	s := webtest.Start(t)
	s.Set("[navigation]\nclusters = 1")
	events := "time,visitor,page\n"
	for visitor := range 40 {
		for minute, page := range [][]string{{"/"}, {"/", "/a"}, {"/", "/a", "/c"}, {"/", "/b"}}[visitor%4] {
			events += fmt.Sprintf("2025-03-05T10:%02d:%02dZ,v%[2]d,%s\n", minute, visitor, page)
		}
	}
	s.Learn(events)
	text := signIn(t, s.URL, s.Secret).get("navigation?page=/a").text
	var nodes []string
	for _, node := range regexp.MustCompile(`<span>(.*?)</span> <small>(.*?)</small>`).FindAllStringSubmatch(text, -1) {
		nodes = append(nodes, node[1]+" "+node[2])
	}
	cluster, around := "/ 100.0%, /a 50.0%, /b 25.0%, /c 25.0%", "/ 100.0%, /a , /c 50.0%, Left the site 50.0%"
	if got := strings.Join(nodes, ", "); got != cluster+", "+around {
		t.Errorf("the diagrams have %s", got)
	}
}

func TestHoldoutAndTraining(t *testing.T) {
	s := webtest.StartOn(t, filepath.Join(t.TempDir(), "usher.db"), service.ServeAndTrain)
	s.Learn("time,visitor,page\n2025-03-05T10:00:00Z,a,/\n")
	o := signIn(t, s.URL, s.Secret)
	o.post("start-holdout", "percent", "80").is(http.StatusBadRequest, "from 1 to 50")
	o.post("start-holdout", "percent", "20").shows("20.0% of people have had the plain site")
	o.post("stop-holdout").shows("Start a hold-out")

	s.Learn("")
	before := s.Engine().Model.Version
	o.post("train").shows()
	webtest.Eventually(t, "a new model answers", func() bool { return s.Engine().Model.Version > before })
}

func TestKeys(t *testing.T) {
	s := webtest.Start(t)
	o := signIn(t, s.URL, s.Secret)
	key := regexp.MustCompile(`usher_secret_\w+`).FindString(o.post("create-key", "kind", "secret").shows("not shown again").text)
	s.OK(key, "GET /v1/categories", "")
	o.get("setup").hides(key)
	o.post("revoke-key", "key", site.HashKey(key)[:8]).shows("revoked")
	if status := s.Call(key, "GET /v1/categories", "").Status; status != http.StatusUnauthorized {
		t.Errorf("a revoked key gave %d", status)
	}
	o.post("create-key", "kind", "master").is(http.StatusBadRequest)
}

// BenchmarkViews serves a simulated site, or the default site of the database
// in USHER_BENCH_DB, to which it adds keys. Each view should take under 200 ms.
func BenchmarkViews(b *testing.B) {
	database := os.Getenv("USHER_BENCH_DB")
	s := webtest.StartOn(b, cmp.Or(database, filepath.Join(b.TempDir(), "usher.db")), service.ServeOnly)
	if database == "" {
		fill(b, s.Site, 10_000)
	} else if s.Engine().Model.Version == 0 {
		b.Fatal("the database has no model that this version reads; run `usher train`")
	}
	o := signIn(b, s.URL, s.Secret)
	for _, view := range views {
		b.Run(view, func(b *testing.B) {
			for o.t = b; b.Loop(); {
				o.get(view).shows()
			}
		})
	}
	b.Run("person", func(b *testing.B) {
		for o.t = b; b.Loop(); {
			o.post("people", "id", "u1").shows()
		}
	})
}
