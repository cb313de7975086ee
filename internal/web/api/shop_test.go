package api_test

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/web/webtest"
)

const postRecommend, patchPages = "POST /v1/recommend", "PATCH /v1/pages"

// startShop sells a tent with pegs and, less often, with the rest, in the order of their pages.
func startShop(t *testing.T) *webtest.Server {
	s := webtest.Start(t)
	s.OK(s.Secret, putPages, `{"pages":[
		{"url":"/tent","id":1,"language":"en","title":"Dome tent","categories":["Camping > Tents"],"attributes":{"price":200,"brand":"Fjell","margin":0.2}},
		{"url":"/pegs","id":"P-2","title":"Tent pegs","categories":["Camping > Parts"],"attributes":{"price":9.5,"currency":"EUR","brand":"Fjell","margin":0.6,"sizes":["S","M"]}},
		{"url":"/tarp","title":"Tent tarp","language":"en","categories":["Camping > Parts"],"published":"2025-01-01T00:00:00Z","attributes":{"price":30,"brand":"Fjell","margin":0.1}},
		{"url":"/stove","title":"Gas stove","language":"de-AT","attributes":{"price":60,"brand":"Ember","paywalled":true}},
		{"url":"/mug","title":"Enamel mug","language":"en"},
		{"url":"/old","title":"Tent offer","attributes":{"price":5,"expires":"2020-01-01"}},
		{"url":"/hidden","id":"H","title":"Prototype","noindex":true,"attributes":{"price":7}}]}`)
	orders := "time,user,type,order,item,page\n"
	for order := range 60 {
		line := fmt.Sprintf("%d,u%d,purchase,%[2]d,", 1741168800+3600*order, order)
		orders += line + "1,\n" + line + "P-2,\n"
		for i, page := range []string{"/old", "/tarp", "/stove", "/mug"} {
			if order%(i+1) == 0 {
				orders += line + "," + page + "\n"
			}
		}
	}
	s.Learn(orders)
	return s
}

func expectList(t *testing.T, s *webtest.Server, key, request, want string) {
	t.Helper()
	got := recommended(webtest.Decode[engine.Items](t, s.OK(key, postRecommend, "{"+request+"}")).Items)
	if strings.Join(got, " ") != want {
		t.Errorf("%s: got %v, want %s", request, got, want)
	}
}

func TestFiltersNarrowEveryList(t *testing.T) {
	s := startShop(t)
	for filter, want := range map[string]string{
		``:                                    "/pegs /tarp /stove /mug",
		`price < 50`:                          "/pegs /tarp",
		`price > 10 && "Parts" in categories`: "/tarp",
		`"Camping > Parts" in categories`:     "/pegs /tarp",
		`"M" in sizes || language startsWith "de"`: "/pegs /stove",
		`!paywalled && url != "/pegs"`:             "/tarp /mug",
		`age > 30`:                                 "/tarp",
		`age < 30`:                                 "",
		`expires < now`:                            "/old",
		`attributes.margin > 0.5 && id != "x"`:     "/pegs",
	} {
		expectList(t, s, s.Secret, fmt.Sprintf(`"list":"popular","exclude":["/item/1"],"filter":%q`, filter), want)
	}
	expectList(t, s, s.Secret, `"list":"popular","candidates":["/mug","/new/a","/pegs"],"filter":"url != '/pegs'"`, "/mug /new/a")
	refused(t, s.Call(s.Secret, postRecommend, `{"list":"popular","filter":"price < 5 && prize > 1"}`), 400, "position 14")

	if got := recommended(ask(t, s.Site, s.Secret, `{"page":"/tent","filter":"price > 20 && price < 50"}`).Recommendations); !slices.Equal(got, []string{"/tarp"}) {
		t.Errorf("personalize gives %v", got)
	}
	for _, narrowed := range []string{"prefix=/p", "filter=" + url.QueryEscape("price < 10")} {
		found := webtest.Decode[engine.Search](t, s.OK(s.Public, "GET /v1/search?q=tent&"+narrowed, ""))
		if got := recommended(found.Results); !slices.Equal(got, []string{"/pegs"}) {
			t.Errorf("a search with %s gives %v", narrowed, got)
		}
	}
}

func TestBrowsersKnowOnlyPublicAttributes(t *testing.T) {
	s := startShop(t)
	s.Set("[lists.profitable]\nlist = 'popular'\nfilter = 'margin > 0.5'")
	const byMargin, bySize = `{"list":"popular","filter":"margin > 0.5"}`, `{"list":"popular","filter":"'M' in sizes"}`
	if reply := s.OK(s.Secret, postRecommend, byMargin); !strings.Contains(reply, `"id":"P-2","attributes":{"brand":"Fjell","currency":"EUR","margin":0.6,"price":9.5,"sizes":["S","M"]}`) {
		t.Errorf("the owner gets %s", reply)
	}
	for _, filter := range []string{"margin > 0.5", "attributes.margin > 0.5", "has(margin)", "id == 'P-2'"} {
		reply := s.Call(s.Public, postRecommend, fmt.Sprintf(`{"list":"popular","filter":%q}`, filter))
		if refused(t, reply, 400, "is unknown"); strings.Contains(reply.Body, "sizes") {
			t.Errorf("a browser is told %s", reply.Body)
		}
	}
	if reply := s.OK(s.Public, postRecommend, `{"list":"profitable"}`); !strings.HasSuffix(reply, `site","attributes":{"brand":"Fjell","currency":"EUR","price":9.5}}]}`+"\n") {
		t.Errorf("a browser gets %s", reply)
	}
	expectList(t, s, s.Public, `"list":"popular","candidates":["/hidden"],"filter":"price == 7"`, "")
	view(s.Site, s.Public, `"visitor":"`+tagVisitor+`"`, "/item/H")
	expectList(t, s, s.Public, `"list":"recent","visitor":"`+tagVisitor+`"`, "/item/H")

	s.Set("content.public_attributes = ['sizes']")
	if reply := s.OK(s.Public, postRecommend, bySize); !strings.Contains(reply, `"sizes":["S","M"]`) {
		t.Errorf("a browser gets %s", reply)
	}
	s.Set("content.public_attributes = []")
	refused(t, s.Call(s.Public, postRecommend, bySize), 400, "is unknown")
}

func TestPatchChangesOnlyWhatItNames(t *testing.T) {
	s := startShop(t)
	const cheap = `"list":"together","pages":["/tent"],"filter":"price < 10"`
	expectList(t, s, s.Public, cheap, "/pegs")
	s.OK(s.Secret, patchPages, `{"pages":[{"id":"P-2","attributes":{"available":false,"sizes":null}},{"url":"/tarp","attributes":{"price":8}}]}`)
	expectList(t, s, s.Public, cheap, "/tarp")
	if reply := s.OK(s.Secret, postRecommend, `{"list":"popular","filter":"!available"}`); !strings.Contains(reply, `"title":"Tent pegs"`) ||
		!strings.Contains(reply, `{"available":false,"brand":"Fjell","currency":"EUR","margin":0.6,"price":9.5}`) {
		t.Errorf("got %s", reply)
	}
	if n := s.Current().NewPages; n != 1 {
		t.Errorf("the text of %d pages was read again; a new price needs no reading", n)
	}
	for body, cause := range map[string]string{
		`{"url":"/mug","attributes":{"margin":"high"}}`:                               `\"margin\" must be a number`,
		`{"url":"/mug","attributes":{"price":"5"}}`:                                   `\"price\" must be a number`,
		`{"url":"/mug","attributes":{"a":1}},{"url":"/tent","attributes":{"a":true}}`: `page 3: the attribute \"a\" must be a number`,
		`{"url":"/mug","attributes":{"box":{"width":3}}}`:                             `\"box\": it must be`,
		`{"url":"/mug","attributes":{"editor":"203.0.113.9"}}`:                        "IP address",
		`{"url":"/mug","attributes":{"note":"` + strings.Repeat("x", 5000) + `"}}`:    "the limit is 4096",
		`{"url":"/mug","attributes":{"` + strings.Repeat("x", 65) + `":1}}`:           "the limit is 64",
	} {
		refused(t, s.Call(s.Secret, patchPages, `{"pages":[{"url":"/tarp","gone":true},`+body+`]}`), 400, cause)
	}
	refused(t, s.Call(s.Secret, patchPages, `{"pages":[{"url":"/nowhere","attributes":{"price":1}}]}`), 404, "/nowhere")
	refused(t, s.Call(s.Public, patchPages, `{"pages":[]}`), 403, "secret key")
	expectList(t, s, s.Public, cheap, "/tarp")

	s.OK(s.Secret, putPages, `{"pages":[{"url":"/tarp","title":"Tarp"}]}`)
	expectList(t, s, s.Public, cheap, "")
}

func TestFeedbackCountsInTheNextAnswer(t *testing.T) {
	s := startShop(t)
	const who = `"visitor":"` + tagVisitor + `"`
	expectList(t, s, s.Public, who+`,"list":"popular","filter":"price < 50"`, "/pegs /tarp")
	s.OK(s.Public, postEvents, `{"events":[{`+who+`,"type":"dislike","item":"P-2"}]}`)
	expectList(t, s, s.Public, who+`,"list":"popular","filter":"price < 50"`, "/tarp")
}

func TestTheOwnersLists(t *testing.T) {
	s := startShop(t)
	s.Set(`[lists]
		varied = {list = "popular", per_brand = 1, filter = "price < 100"}
		spread = {list = "popular", per_category = 1, filter = "price < 50"}
		last = {list = "recent", fallback = "popular", per_brand = 2, filter = "price < 100", title = "Look <again>"}
		cart = {list = "together", fallback = "popular", filter = "price < 10"}`)
	view(s.Site, s.Secret, `"user":"new"`, "/tarp")
	expectList(t, s, s.Public, `"list":"varied"`, "/pegs /stove")
	expectList(t, s, s.Public, `"list":"varied","filter":"price > 10"`, "/tarp /stove")
	expectList(t, s, s.Public, `"list":"spread"`, "/pegs")
	expectList(t, s, s.Public, `"list":"cart"`, "/pegs")
	expectList(t, s, s.Secret, `"list":"last","user":"new"`, "/tarp /pegs /stove")
	expectList(t, s, s.Secret, `"list":"last","user":"new","offset":1,"limit":1`, "/pegs")
	for _, channel := range []string{"html", "voicexml", "wml"} {
		if page := s.OK(s.Public, postRecommend, `{"list":"last","channel":"`+channel+`"}`); !strings.Contains(page, "Look &lt;again&gt;") || !strings.Contains(page, "9.50 EUR") {
			t.Errorf("%s: %s", channel, page)
		}
	}

	lists := ask(t, s.Site, s.Public, `{"page":"/pegs","lists":[{"list":"nonesuch"},{"list":"together","filter":"price > 100"},{"list":"varied"}]}`).Lists
	if len(lists) != 3 || !strings.Contains(lists[0].Error, "cart, last") || fmt.Sprint(recommended(lists[1].Items), recommended(lists[2].Items)) != "[/tent] [/tarp]" {
		t.Errorf("got %+v", lists)
	}
	for settings, cause := range map[string]string{
		`lists.a = {list = "best"}`:                       "lists.a.list",
		`lists.a = {list = "new", fallback = "a"}`:        "lists.a.fallback",
		`lists.a = {list = "new", filter = "weight > 1"}`: `"weight" is unknown`,
		`lists.popular = {list = "new"}`:                  "taken",
	} {
		if err := s.Settings.ApplyTOML(t.Context(), []byte(settings)); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: %v", settings, err)
		}
	}
}

func TestNewFiltersCountAgainstANetworksRate(t *testing.T) {
	s := webtest.Start(t)
	s.Set("site.public_per_second = 1")
	var pages []string
	for i := range 3000 {
		pages = append(pages, fmt.Sprintf(`{"url":"/%d"}`, i))
	}
	s.OK(s.Secret, putPages, `{"pages":[`+strings.Join(pages, ",")+`]}`)
	costly := fmt.Sprintf(`{"list":"new","filter":%q}`, strings.Repeat("price > 1 || ", 49)+"paywalled")
	s.OK(s.Public, postRecommend, costly)
	refused(t, s.Call(s.Public, postRecommend, `{"list":"new"}`), 429, "requests a second")
}
