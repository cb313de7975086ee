package api_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/web/webtest"
)

func TestNextPagesAndLevels(t *testing.T) {
	s := webtest.Start(t)
	if answer := ask(t, s.Site, s.Secret, `{"page":"/"}`); answer.Model != 0 || !strings.Contains(answer.Notice, "no model") {
		t.Errorf("without a model: %+v", answer)
	}
	s.Set(`navigation.method = "mixture"`)
	s.Learn(walks(map[string]int{"/ /news": 87, "/ /markets": 10, "/ /about": 3}))
	answer := ask(t, s.Site, s.Secret, `{"page":"/index.html","links":["/news?utm_source=x","/markets","/about","https://elsewhere.test/news"],"explain":true}`)
	var levels []engine.Level
	for _, link := range answer.Links {
		levels = append(levels, link.Level)
	}
	if want := []engine.Level{engine.High, engine.Moderate, engine.Normal, engine.Normal}; !slices.Equal(levels, want) {
		t.Errorf("links: %+v", answer.Links)
	}
	if top := answer.Next[0]; top.Page != "/news" || top.Probability < 0.8 || top.Probability > 0.9 || len(top.Why) == 0 || answer.Notice != "" || answer.Segment != nil {
		t.Errorf("%+v", answer)
	}
	if reply := s.Call(s.Secret, postPersonalize, `{"page":"/"}`, "Accept", "application/voicexml+xml"); !strings.Contains(reply.Body, "<vxml") {
		t.Errorf("the Accept header was not followed: %s", reply.Body)
	}
}

func TestAClickCountsAtOnceAndSurvivesARestart(t *testing.T) {
	s := webtest.Start(t)
	s.Learn(walks(map[string]int{"/ /news /markets": 60, "/ /sport /scores": 40, "/markets /": 10}))
	const question = `{"visitor":"me","page":"/","time":"2025-03-06T01:00:00Z"}`
	if pages := recommended(ask(t, s.Site, s.Secret, question).Recommendations); !slices.Contains(pages, "/news") {
		t.Fatalf("recommended %v", pages)
	}
	s.OK(s.Secret, postEvents, `{"events":[{"visitor":"me","page":"/news","time":"2025-03-06T00:59:00Z"}]}`)
	if pages := recommended(ask(t, s.Site, s.Secret, question).Recommendations); slices.Contains(pages, "/news") {
		t.Errorf("a page seen a moment ago is in %v", pages)
	}

	var posting sync.WaitGroup
	for i := range 16 {
		posting.Go(func() {
			for second, page := range []string{"/scores", "/breaking"} {
				s.OK(s.Secret, postEvents, fmt.Sprintf(`{"events":[{"visitor":"n%d","page":%q,"time":"2025-03-06T00:30:0%dZ"}]}`, i, page, second))
			}
		})
	}
	posting.Wait()
	if next := ask(t, s.Site, s.Secret, `{"page":"/scores"}`).Next; next[0].Page != "/breaking" {
		t.Errorf("the site's counts did not follow: %+v", next)
	}
	before := s.OK(s.Secret, postPersonalize, question)
	s.Stop()
	s = webtest.StartOn(t, s.Database, service.ServeOnly)
	if after := s.OK(s.Secret, postPersonalize, question); after != before {
		t.Errorf("a restart changed\n%s to\n%s", before, after)
	}
}

func TestAServerRetrainsWithoutDroppingARequest(t *testing.T) {
	importer := webtest.Start(t)
	s := webtest.StartOn(t, importer.Database, service.ServeAndTrain)
	im := importer.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, im.Events(t.Context(), "events", strings.NewReader(walks(map[string]int{"/ /news": 30}))))
	posted := 0
	webtest.Eventually(t, "the server has trained", func() bool {
		view(s.Site, s.Secret, fmt.Sprintf(`"visitor":"v%d"`, posted), "/live")
		posted++
		return ask(t, s.Site, s.Secret, `{"page":"/"}`).Model > 0
	})
	live := s.Engine().Model.Live
	live.RLock()
	defer live.RUnlock()
	if views := live.Counts.Views(live.Catalogue.ID("/live")); views != float64(posted) {
		t.Errorf("%d views were posted around the swap, and %v counted", posted, views)
	}
}

func TestRecommendationsFromTextAlone(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, putPages, library)
	s.Learn("")
	pages := func(extra string) []string {
		return recommended(ask(t, s.Site, s.Public, `{"page":"/tea/green"`+extra+`}`).Recommendations)
	}
	if top := ask(t, s.Site, s.Public, `{"page":"/tea/green"}`).Recommendations[0]; top.Page != "/tea/black" || top.Title != "Black tea" || top.Reason == "" {
		t.Errorf("%+v", top)
	}
	s.OK(s.Secret, putPages, `{"pages":[{"url":"/tea/white","title":"White tea","text":"White tea leaves steep longest, in cool water."}]}`)
	if got := pages(""); !slices.Contains(got, "/tea/white") || slices.Contains(got, "/tea/green") || slices.Contains(got, "/drafts/tea") {
		t.Errorf("with a new page: %v", got)
	}
	for _, filter := range []string{`,"category":"bikes"`, `,"prefix":"/bikes/"`} {
		if got := slices.Sorted(slices.Values(pages(filter))); !slices.Equal(got, []string{"/bikes/brakes", "/bikes/chain"}) {
			t.Errorf("with %s: %v", filter, got)
		}
	}
	s.Set("[content]\npin = ['/bikes/chain']\nexclude = ['/tea/black']\nboost = {'/tea/w*' = 0}")
	if got := pages(""); got[0] != "/bikes/chain" || slices.Contains(got, "/tea/black") {
		t.Errorf("with the owner's choices: %v", got)
	}
	s.OK(s.Secret, putPages, `{"pages":[{"url":"/bikes/chain","gone":true}]}`)
	if got := pages(""); slices.Contains(got, "/bikes/chain") {
		t.Errorf("a page that is gone is in %v", got)
	}
	found := webtest.Decode[engine.Search](t, s.OK(s.Public, "GET /v1/search?q=bicycles", ""))
	if got := recommended(found.Results); !slices.Equal(got, []string{"/bikes/brakes"}) {
		t.Errorf("the search found %v", got)
	}

	s.OK(s.Secret, "PUT /v1/users/ann/interests", `{"interests":{"Bikes":1}}`)
	if got := recommended(ask(t, s.Site, s.Secret, `{"page":"/","user":"ann"}`).Recommendations); got[0] != "/bikes/brakes" {
		t.Errorf("after the questionnaire: %v", got)
	}
}

func TestANewRegistrationIsClassifiedAtOnce(t *testing.T) {
	s := webtest.Start(t)
	users := "user,age,job\n"
	for i := range 100 {
		users += fmt.Sprintf("y%d,%d,student\no%d,%d,retired\n", i, 18+i%6, i, 68+i%9)
	}
	webtest.Must(t, s.Ingest.Import(ingest.ReadOptions{}).Users(t.Context(), "users", strings.NewReader(users)))
	s.Learn("")
	segment := func(route, body string) string {
		return webtest.Decode[service.Member](t, s.OK(s.Secret, route, body)).Segment.ID
	}
	young, old := segment("GET /v1/users/y1", ""), segment("GET /v1/users/o1", "")
	first := segment("PUT /v1/users/new", `{"attributes":{"age":19,"job":"student"}}`)
	edited := segment("PUT /v1/users/new", `{"attributes":{"age":70,"job":"retired"}}`)
	if young == old || first != young || edited != old {
		t.Errorf("students are %s and the retired %s; the newcomer was %s, then %s", young, old, first, edited)
	}
	s.Set("segments.names." + old + " = 'Pensioners'")
	s.Learn("")
	if got := ask(t, s.Site, s.Secret, `{"page":"/","user":"new"}`).Segment; *got != (engine.Segment{ID: old, Name: "Pensioners"}) {
		t.Errorf("after retraining: %+v", got)
	}
}

func TestTheHeldOutGetThePlainSite(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, putPages, library)
	s.Set("holdout.share = 0.5")
	held := 0
	for i := range 100 {
		user := fmt.Sprint("u", i)
		answer := ask(t, s.Site, s.Secret, `{"page":"/tea/green","user":"`+user+`"}`)
		home := webtest.Decode[engine.Home](t, s.OK(s.Secret, "GET /v1/users/"+user+"/home", ""))
		if answer.HeldOut {
			held++
		}
		if answer.HeldOut != (len(answer.Recommendations) == 0) || answer.HeldOut != (len(home.Articles) == 0) {
			t.Fatalf("%+v with %+v", answer, home)
		}
	}
	if held < 20 || held > 80 {
		t.Errorf("%d of 100 were held out", held)
	}
}

func TestTodaysArticleIsRecommendedBeforeAnyoneViewsIt(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, putPages, library)
	s.Learn(walks(map[string]int{
		"/tea/green /tea/ /tea/black": 150, "/tea/green /bikes/chain /bikes/brakes": 100, "/tea/green /bikes/brakes /tea/": 80, "/tea/green /tea/black": 60,
	}))
	s.OK(s.Secret, putPages, fmt.Sprintf(`{"pages":[{"url":"/tea/matcha","title":"Matcha","published":%q,
		"text":"Matcha is a green tea from Japan, whisked into water."}]}`, time.Now().Format(time.RFC3339)))
	for _, when := range []string{"at once", "after training"} {
		if got := recommended(ask(t, s.Site, s.Public, `{"page":"/tea/green","limit":4}`).Recommendations); !slices.Contains(got, "/tea/matcha") {
			t.Errorf("%s: %v", when, got)
		}
		s.Learn("")
	}
}
