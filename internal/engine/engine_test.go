package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

const noon = 20_000*site.Day + 12*site.Hour

// teaShop has ten articles on tea and two on bikes, a directory, and a page outside the catalogue.
func teaShop() (pages []site.Page) {
	for i, kind := range strings.Fields("green black white oolong jasmine matcha rooibos mint chai smoked") {
		pages = append(pages, site.Page{
			URL: "/tea/" + kind, Title: kind + " tea", Text: fmt.Sprintf("How to steep %s tea leaves, in %[1]s water, for %[1]s lovers.", kind),
			Categories: []string{"Tea"}, Kind: site.Article, Published: noon - site.Time(100+i)*site.Day,
		})
	}
	return append(pages,
		site.Page{URL: "/tea/", Title: "All tea", Text: "tea leaves", Categories: []string{"Tea"}, Kind: site.Directory},
		site.Page{URL: "/bikes/chain", Title: "Oil a chain", Text: "bike chain oil", Categories: []string{"Bikes"}},
		site.Page{URL: "/bikes/brakes", Title: "Check brakes", Text: "bike brakes pads", Categories: []string{"Bikes"}},
		site.Page{URL: "/tea/secret", Title: "Secret tea", Text: "green tea leaves", Categories: []string{"Tea"}, NoIndex: true},
	)
}

// start trains on the shop. Everyone searched for tea, and then went one way.
func start(t *testing.T, change func(*site.Settings)) *engine.Engine {
	t.Helper()
	in := model.Input{Settings: site.DefaultSettings(), Pages: teaShop(), ScanForms: func(func([]site.Event) error) error { return nil }}
	sessions := session.NewBuilder(in.Pages, nil)
	for visitor := range 20 {
		e := site.Event{Time: noon + site.Time(visitor)*site.Hour, Type: site.Query, Name: "tea", Source: site.FromTable, Person: site.Person{Visitor: fmt.Sprint(visitor)}}
		sessions.Add(&e)
		for _, page := range []string{"/tea/green", "/tea/black", "/tea/white", "/tea/secret", "/tea/oolong", "/tea/"} {
			e.Type, e.Name, e.Page, e.Time = site.View, "", page, e.Time+site.Minute
			sessions.Add(&e)
		}
	}
	in.History = sessions.Finish()
	m, err := model.Train(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	if m.Version, m.Trained = 1, noon; change != nil {
		change(&in.Settings)
	}
	return engine.New(m, &in.Settings)
}

func addresses(list []engine.Recommendation) (pages []string) {
	for _, r := range list {
		pages = append(pages, r.Page)
	}
	return pages
}

func ask(t *testing.T, e *engine.Engine, r engine.Request, viewed ...string) engine.Answer {
	t.Helper()
	var p engine.Profile
	for _, page := range viewed {
		p.Views = append(p.Views, engine.View{Time: noon, Page: page})
	}
	r.Time = noon
	answer, err := e.Personalize(&r, &p)
	if err != nil {
		t.Error(err)
	}
	return answer
}

// suggestions gathers every list that suggests pages.
func suggestions(t *testing.T, e *engine.Engine) map[string][]string {
	answer := ask(t, e, engine.Request{Page: "/tea/green", Limit: 100, Shortcuts: true})
	fan := &engine.Profile{User: site.User{ID: "ann", Interests: site.Interests{"Tea": 1}}}
	home, err := e.Home(fan, engine.Browser, 100)
	if err != nil {
		t.Fatal(err)
	}
	mail, err := e.NewestIn([]string{"Tea"}, "", fan, 100)
	if err != nil {
		t.Fatal(err)
	}
	lists := map[string][]string{
		"recommendations": addresses(answer.Recommendations), "shortcuts": addresses(answer.Shortcuts), "next": nil, "searches": nil,
		"articles": addresses(home.Articles), "directories": addresses(home.Directories), "mail": addresses(mail),
	}
	for _, p := range answer.Next {
		lists["next"] = append(lists["next"], p.Page)
	}
	for _, search := range home.Searches {
		lists["searches"] = append(lists["searches"], addresses(search.Results)...)
	}
	return lists
}

func TestEveryListObeysTheOneCheck(t *testing.T) {
	for name, pages := range suggestions(t, start(t, nil)) {
		if len(pages) == 0 || slices.Contains(pages, "/tea/secret") {
			t.Errorf("%s is %v", name, pages)
		}
	}
	e := start(t, func(s *site.Settings) { s.Content.Exclude, s.Content.Pin = []string{"/tea/*"}, []string{"/tea/mint"} })
	for name, pages := range suggestions(t, e) {
		if slices.ContainsFunc(pages, func(page string) bool { return strings.HasPrefix(page, "/tea/") }) {
			t.Errorf("with tea excluded, %s is %v", name, pages)
		}
	}
	if found, _ := e.Search("mint", &engine.Request{Limit: 10}); len(found.Results) != 1 {
		t.Errorf("a search of one's own is no suggestion, yet it found %v", found.Results)
	}
}

func TestRecommendationsAreArranged(t *testing.T) {
	e := start(t, func(s *site.Settings) { s.Content.Pin = []string{"/bikes/brakes", "/tea/mint", "/bikes/chain"} })
	got := addresses(ask(t, e, engine.Request{Page: "/tea/green", Limit: 100}, "/tea/mint").Recommendations)
	if !slices.Equal(got[:3], []string{"/bikes/brakes", "/bikes/chain", "/tea/black"}) || slices.Contains(got, "/tea/mint") || slices.Contains(got, "/tea/") {
		t.Errorf("want the unseen pins in order, then the usual next page, and no directory: %v", got)
	}

	e = start(t, nil)
	e.Model.Live.Put([]site.Page{{URL: "/tea/sencha", Title: "Sencha, a green tea", Text: "Green leaves from Japan."}})
	if got := addresses(ask(t, e, engine.Request{Page: "/tea/green"}).Recommendations); got[2] != "/tea/sencha" {
		t.Errorf("a new page on the same topic is not third: %v", got)
	}
}

func TestASelectiveFilterFillsItsList(t *testing.T) {
	e := start(t, nil)
	for _, r := range []engine.Request{{Page: "/tea/green", Prefix: "/bikes/"}, {Page: "/tea/green", Category: "bikes"}} {
		if got := addresses(ask(t, e, r).Recommendations); len(got) != 2 {
			t.Errorf("%+v gives %v", r, got)
		}
	}
	e.Model.Live.Put([]site.Page{{URL: "/bikes/bell", Title: "Bells"}, {URL: "/bikes/chain", Gone: true}})
	got := addresses(ask(t, e, engine.Request{Page: "/tea/green", Prefix: "/bikes/"}).Recommendations)
	if slices.Sort(got); !slices.Equal(got, []string{"/bikes/bell", "/bikes/brakes"}) {
		t.Errorf("after a change: %v", got)
	}
}

func TestOwnPagesAreNamedOnlyToTheirViewer(t *testing.T) {
	e := start(t, nil)
	names := func(viewed ...string) bool {
		return slices.ContainsFunc(ask(t, e, engine.Request{Page: "/tea/white", Limit: 100}, viewed...).Next, func(p engine.Prediction) bool { return p.Page == "/orders/7" })
	}
	if !names("/orders/7") || names() {
		t.Errorf("named to its viewer: %v; to others: %v", names("/orders/7"), names())
	}
}

func TestAnswersGoOnWhilePagesAndCountsChange(t *testing.T) {
	e := start(t, nil)
	var group sync.WaitGroup
	for worker := range 4 {
		group.Go(func() {
			for i := range 50 {
				page := fmt.Sprint("/tea/blend-", worker, "-", i%5)
				e.Model.Live.Put([]site.Page{{URL: page, Title: "Blend", Text: fmt.Sprint("tea leaves word", worker*i), Categories: []string{fmt.Sprint("Blends ", worker)}}})
				e.Model.Live.Observe([]site.Event{{Time: noon, Source: site.FromBackEnd, Page: page, Referrer: "/tea/green"}})
				if got := ask(t, e, engine.Request{Page: "/tea/green", Prefix: page, Explain: true}).Recommendations; len(got) != 1 {
					t.Errorf("%s was put, and its prefix gives %v", page, got)
				}
				suggestions(t, e)
			}
		})
	}
	group.Wait()
}
