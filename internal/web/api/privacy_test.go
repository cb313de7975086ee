package api_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/web/webtest"
)

func TestOnePersonsAddressNeverReachesAnother(t *testing.T) {
	s := webtest.Start(t)
	const token = "/r/9f86d081884c7d659a2f"
	for i := range 6 {
		who := fmt.Sprintf(`"visitor":"v%d"`, i)
		view(s.Site, s.Secret, who, "/", "/shared", "/", "/admin/", "/", token)
		if i < 2 {
			view(s.Site, s.Secret, who, "/", "/accounts/ann")
		}
		view(s.Site, s.Public, fmt.Sprintf(`"visitor":"tag-%032d"`, i), "/", "/planted")
	}
	check := func(when, key, who, want string) {
		t.Helper()
		body := s.OK(key, postPersonalize, `{"page":"/","limit":100,"shortcuts":true,"explain":true`+who+`}`)
		for _, page := range []string{"/shared", "/admin/", token, "/accounts/ann", "/planted", "/drafts/tea"} {
			if named := strings.Contains(body, page); named != slices.Contains(strings.Fields(want), page) {
				t.Errorf("%s, with the key %.14q%s, naming %s is %v", when, key, who, page, named)
			}
		}
	}
	for _, when := range []string{"before training", "after training", "with a catalogue"} {
		check(when, s.Secret, "", "/shared")
		check(when, s.Public, "", "")
		check(when, s.Public, fmt.Sprintf(`,"visitor":"tag-%032d"`, 0), "/planted")
		if when == "after training" {
			s.OK(s.Secret, putPages, library)
		}
		s.Learn("")
	}
	answer := ask(t, s.Site, s.Secret, `{"page":"/","links":["/accounts/ann"]}`)
	if slices.Contains(recommended(answer.Recommendations), "/shared") || answer.Links[0].Probability == 0 {
		t.Errorf("recommendations must keep to the catalogue, and any link may be rated: %+v", answer)
	}
}

func TestALinkCreditsViewsOnceAndEndsTheVisitorsHistory(t *testing.T) {
	s := webtest.Start(t)
	visitor := `"visitor":"` + tagVisitor + `"`
	knows := func(key, who, page string) bool {
		return strings.Contains(s.OK(key, postPersonalize, `{"page":"/",`+who+`}`), page)
	}
	view(s.Site, s.Public, visitor, "/", "/before", "/")
	if !knows(s.Public, visitor, "/before") || knows(s.Secret, `"user":"ann"`, "/before") {
		t.Fatal("at first the view is the visitor's alone")
	}
	view(s.Site, s.Token("ann", time.Hour), visitor, "/", "/signed-in", "/")
	view(s.Site, s.Token("bob", time.Hour), visitor, "/")
	for _, when := range []string{"at once", "after a restart"} {
		if !knows(s.Secret, `"user":"ann"`, "/before") || knows(s.Secret, `"user":"bob"`, "/before") {
			t.Errorf("%s, the view is not the first user's alone", when)
		}
		if knows(s.Public, visitor, "/before") || knows(s.Public, visitor, "/signed-in") {
			t.Errorf("%s, the linked visitor id reads history", when)
		}
		s.Stop()
		s = webtest.StartOn(t, s.Database, service.ServeOnly)
	}
}

func TestSecretsAreNeverStored(t *testing.T) {
	s := webtest.Start(t)
	const values = `{"payee":"Acme Water","password":"hunter2-x","note":"4111 1111 1111 1111","cvv":"cvv-731"}`
	s.OK(s.Secret, postEvents, `{"events":[{"type":"form","user":"ann","form":"pay","values":`+values+`}]}`)
	s.OK(s.Token("bob", time.Hour), postEvents, `{"events":[{"type":"form","form":"pay","values":`+values+`}]}`)
	s.OK(s.Secret, "PUT /v1/users/cy", `{"attributes":`+values+`}`)
	s.OK(s.Secret, "POST /v1/identify", `{"userId":"di","traits":`+values+`,"context":{"ip":"192.0.2.77"}}`)
	s.OK(s.Secret, postEvents, `{"events":[{"user":"ann","page":"/in?password=hunter2-x","referrer":"https://site.test/?cvv=cvv-731"},
		{"user":"ann","page":"/find?q=4111+1111+1111+1111"}, {"user":"ann","page":"/pay?id=4111111111111111"}]}`)
	im, row := s.Ingest.Import(ingest.ReadOptions{}), "Acme Water,hunter2-x,4111 1111 1111 1111,cvv-731\n"
	webtest.Must(t, im.Forms(t.Context(), "forms", strings.NewReader("time,user,form,payee,password,note,cvv\n2025-03-05,ed,pay,"+row)))
	webtest.Must(t, im.Users(t.Context(), "users", strings.NewReader("user,payee,password,note,cvv\nflo,"+row)))
	webtest.Must(t, im.Finish(t.Context()))

	held := databaseBytes(t, s)
	for _, user := range []string{"ann", "bob", "cy", "di", "ed", "flo"} {
		data := s.OK(s.Secret, "GET /v1/users/"+user+"/data", "")
		if held += data; !strings.Contains(data, "Acme Water") {
			t.Errorf("the payee of %s was not kept: %s", user, data)
		}
	}
	for _, secret := range []string{"hunter2-x", "4111 1111", "41111111", "cvv-731", "192.0.2.77"} {
		if strings.Contains(held, secret) {
			t.Errorf("%s was stored", secret)
		}
	}
}

func TestPatternsTakeIDsOutOfTheStore(t *testing.T) {
	s := webtest.Start(t)
	ways := map[string]int{}
	for account := range 25 {
		ways[fmt.Sprintf("/ /accounts/%d/statement", 70000+account)] = 1
	}
	im := s.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, im.Events(t.Context(), "events", strings.NewReader(walks(ways))))
	if got := im.Patterns(); len(got) != 1 || got[0].Pattern != "/accounts/{id}" {
		t.Fatalf("proposed %v", got)
	}
	s.Set(`addresses.patterns = ["/accounts/{id}"]`)
	s.Learn(walks(ways))
	view(s.Site, s.Secret, `"visitor":"late"`, "/accounts/70999/statement")

	var export strings.Builder
	webtest.Must(t, s.Export.Events(t.Context(), &export))
	if pooled := strings.Count(export.String(), "/accounts/{id}/statement"); pooled != 26 || strings.Contains(export.String(), "/accounts/7") {
		t.Errorf("%d pooled views in %s", pooled, &export)
	}
	answer := ask(t, s.Site, s.Secret, `{"page":"/","links":["/accounts/12345/statement"]}`)
	if answer.Links[0].Level != engine.High || len(answer.Recommendations) > 0 {
		t.Errorf("a pooled page must be rated, and never recommended: %+v", answer)
	}
}

func TestSearchesShowOnlyWhenManyMadeThem(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, putPages, library)
	s.OK(s.Secret, "PUT /v1/users/ann", `{"interests":{"Tea":1}}`)
	for query, people := range map[string]int{"green+tea": 5, "black+tea": 4, "zebra": 9} {
		for i := range people {
			view(s.Site, s.Secret, fmt.Sprintf(`"visitor":"v%d"`, i), "/search?q="+query)
		}
	}
	s.Learn("")
	home := webtest.Decode[engine.Home](t, s.OK(s.Token("ann", time.Hour), "GET /v1/users/ann/home", ""))
	if len(home.Searches) != 1 || home.Searches[0].Query != "green tea" || home.Searches[0].Results[0].Page != "/tea/green" {
		t.Errorf("searches: %+v", home.Searches)
	}
	if !slices.Contains(recommended(home.Articles), "/tea/black") || !slices.Contains(recommended(home.Directories), "/tea/") || home.Categories[0] != "Tea" {
		t.Errorf("home: %+v", home)
	}
}

func TestOnlyPlainCatalogueLinksArePrefetched(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, putPages, library)
	s.Set("navigation.prefetch = 0.1")
	s.Learn(walks(map[string]int{"/ /tea/green": 20, "/ /logout": 20, "/ /unlisted": 20, "/tea/black": 95, "/tea/black /tea/green": 5}))
	links := `["/tea/green","/tea/green#top","https://site.test/tea/green","/tea/gr%65en","/tea/green;jsessionid=1","/tea/green?buy=1","https://www.site.test/tea/green","/logout","/unlisted"]`
	for i, link := range ask(t, s.Site, s.Public, `{"page":"https://site.test/","links":`+links+`}`).Links {
		if link.Prefetch != (i < 4) || link.Level != engine.High {
			t.Errorf("%+v", link)
		}
	}
	if link := ask(t, s.Site, s.Public, `{"page":"/tea/black","links":["/tea/green"]}`).Links[0]; link.Prefetch || link.Level != engine.High {
		t.Errorf("where nearly everyone leaves: %+v", link)
	}
}

func TestSectionsOfALogDoNotReachBrowsers(t *testing.T) {
	s := webtest.Start(t)
	s.Learn(walks(map[string]int{"/falcon/plan /falcon/budget /falcon/team": 20, "/news/a /news/b /news/c": 20}))
	s.OK(s.Secret, putPages, library)
	if got := s.OK(s.Secret, "GET /v1/categories", ""); !strings.Contains(got, "Falcon") {
		t.Fatalf("the owner got %s", got)
	}
	home := webtest.Decode[engine.Home](t, s.OK(s.Token("ann", time.Hour), "GET /v1/users/ann/home", ""))
	if got := s.OK(s.Public, "GET /v1/categories", "") + strings.Join(home.Categories, " "); strings.Contains(got, "Falcon") {
		t.Errorf("a browser got %s", got)
	}
}

func TestAFormEntryLinksAtOnce(t *testing.T) {
	s := webtest.Start(t)
	question := `{"page":"/","visitor":"` + tagVisitor + `"}`
	view(s.Site, s.Public, `"visitor":"`+tagVisitor+`"`, "/", "/before", "/")
	s.OK(s.Public, postPersonalize, question)
	receipt := s.OK(s.Token("ann", time.Hour), postEvents, `{"events":[{"type":"form","visitor":"`+tagVisitor+`","form":"f","values":{"a":"b"}}]}`)
	if got := s.OK(s.Public, postPersonalize, question); strings.Contains(got, "/before") || !strings.Contains(receipt, `"stored":1,`) {
		t.Errorf("after %s the linked visitor id got %s", receipt, got)
	}
}
