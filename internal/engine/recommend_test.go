package engine_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/eval"
	"example.com/usher/internal/model"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A shop is a simulated site that has been trained on.
type shop struct {
	*engine.Engine
	t testing.TB
}

func trainOn(t testing.TB, pages []site.Page, users []site.User, events []site.Event) shop {
	t.Helper()
	in := model.Input{Settings: site.DefaultSettings(), Pages: pages, Users: users, ScanForms: func(func([]site.Event) error) error { return nil }}
	sessions := session.NewBuilder(pages, nil)
	for i := range events {
		events[i].Position, events[i].Source = site.Position(i+1), site.FromTable
		sessions.Add(&events[i])
	}
	in.History = sessions.Finish()
	m, _, err := eval.Train(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	m.Version, m.Trained = 1, in.History.End
	return shop{engine.New(m, &in.Settings), t}
}

func (s shop) list(r engine.Request, p engine.Profile) []string {
	s.t.Helper()
	r.Time = s.Model.End + site.Day
	items, err := s.Recommend(&r, &p)
	if err != nil {
		s.t.Fatal(err)
	}
	for _, it := range items.Items {
		if it.Reason == "" || it.Score == 0 && r.Candidates == nil {
			s.t.Errorf("%s has %+v", r.List, it)
		}
	}
	return addresses(items.Items)
}

func gave(kind site.EventType, pages ...string) (p engine.Profile) {
	for _, page := range pages {
		p.Feedback = append(p.Feedback, engine.Feedback{Page: page, Interaction: site.Interaction{Time: noon, Type: kind, Quantity: 1}})
	}
	return p
}

// grocer sells a tent with pegs, each once, and coffee with milk again and again. Sledges sell only at the end.
func grocer(t *testing.T) shop {
	var pages []site.Page
	for i, title := range strings.Split("red tent,blue tent,pegs,coffee,milk,sledge,soap,jam,rope,lamp", ",") {
		pages = append(pages, site.Page{URL: "/" + strings.ReplaceAll(title, " ", "-"), Title: title, Published: noon - site.Time(100-i)*site.Day})
	}
	random := rand.New(rand.NewPCG(1, 1))
	var events []site.Event
	for order := range 1500 {
		user, basket := fmt.Sprint("regular", random.IntN(60)), []string{"/coffee", "/milk", pages[6+random.IntN(4)].URL}
		if order%3 == 0 {
			user, basket = fmt.Sprint("camper", order), []string{"/red-tent", "/pegs"}
		}
		if order > 1440 {
			basket = append(basket, "/sledge")
		}
		for _, page := range basket {
			events = append(events, site.Event{
				Time: noon + site.Time(order)*site.Hour, Type: site.Purchase, Person: site.Person{User: user}, Page: page,
				Feedback: site.Feedback{Order: fmt.Sprint(order), Value: 2, HasValue: true},
			})
		}
	}
	return trainOn(t, pages, nil, events)
}

func TestAShopsLists(t *testing.T) {
	s := grocer(t)
	camper, regular := gave(site.Purchase, "/red-tent", "/pegs"), gave(site.Purchase, "/coffee", "/milk", "/red-tent")
	viewer := engine.Profile{Views: []engine.View{{Time: noon, Page: "/jam"}, {Time: noon + 1, Page: "/soap"}}}
	for _, c := range []struct {
		request engine.Request
		profile engine.Profile
		first   string // the start of the list
		never   string
	}{
		{request: engine.Request{List: "together", Pages: []string{"/red-tent"}}, first: "/pegs", never: "/red-tent"},
		{request: engine.Request{List: "together", Pages: []string{"/coffee"}, Exclude: []string{"/sledge"}}, first: "/milk", never: "/sledge"},
		{request: engine.Request{List: "together", Pages: []string{"/coffee"}}, profile: gave(site.Dislike, "/milk"), never: "/milk"},
		{request: engine.Request{List: "together", Pages: []string{"/coffee"}}, profile: gave(site.Purchase, "/pegs"), never: "/pegs"},
		{request: engine.Request{List: "for_you"}, profile: camper, never: "/red-tent"},
		{request: engine.Request{List: "again", Exclude: []string{"/milk"}}, profile: regular, first: "/coffee", never: "/red-tent"},
		{request: engine.Request{List: "similar", Pages: []string{"/red-tent"}}, first: "/blue-tent", never: "/coffee"},
		{request: engine.Request{List: "trending"}, first: "/sledge", never: "/coffee"},
		{request: engine.Request{List: "popular", Offset: 2, Limit: 1}, first: "/red-tent", never: "/coffee"},
		{request: engine.Request{List: "new"}, first: "/lamp /rope /jam"},
		{request: engine.Request{List: "recent"}, profile: viewer, first: "/soap /jam", never: "/coffee"},
		{request: engine.Request{List: "popular", Candidates: []string{"/nowhere", "/blue-tent", "/jam", "/coffee"}}, first: "/coffee /jam /nowhere /blue-tent", never: "/milk"},
	} {
		got := s.list(c.request, c.profile)
		if len(got) == 0 || !strings.HasPrefix(strings.Join(got, " "), c.first) || slices.Contains(got, c.never) {
			t.Errorf("%s of %v is %v; want %q first, and never %q", c.request.List, c.request.Pages, got, c.first, c.never)
		}
	}
	if o := s.Model.Orders; o.Orders != 1500 || o.Together.NDCG <= o.Together.BestSellers {
		t.Errorf("the summary of orders is %+v", o)
	}
	if _, err := s.Recommend(&engine.Request{List: "best"}, &engine.Profile{}); err == nil || !strings.Contains(err.Error(), "for_you") {
		t.Errorf("an unknown list gave %v", err)
	}
}

func TestAnOrderCountsInTheNextAnswer(t *testing.T) {
	s := grocer(t)
	chanceOfLamp := func() float64 {
		list, err := s.Recommend(&engine.Request{List: "together", Pages: []string{"/blue-tent"}, Candidates: []string{"/lamp"}}, &engine.Profile{})
		if err != nil {
			t.Fatal(err)
		}
		return list.Items[0].Score
	}
	before := chanceOfLamp()
	for order := range 30 {
		for _, page := range []string{"/blue-tent", "/lamp"} {
			s.Model.Live.Observe([]site.Event{{Time: s.Model.End, Type: site.Purchase, Source: site.FromBackEnd, Page: page, Feedback: site.Feedback{Order: fmt.Sprint("new", order)}}})
		}
	}
	if after := chanceOfLamp(); before > 0.1 || after < 0.5 {
		t.Errorf("the chance of a lamp with the blue tent went from %v to %v", before, after)
	}
}

// readers simulates users who each read a few pages of one of two shelves, which their plan tells.
func readers(users, shelf, views int, apart site.Time) (pages []site.Page, registered []site.User, events []site.Event) {
	for i := range 2 * shelf {
		pages = append(pages, site.Page{URL: fmt.Sprintf("/%c/%d", 'a'+i%2, i/2)})
	}
	random := rand.New(rand.NewPCG(2, 2))
	for u := range users {
		user := site.User{ID: fmt.Sprint("u", u), Attributes: site.Attributes{"plan": []string{"arts", "bikes"}[u%2], "age": fmt.Sprint(20 + random.IntN(50))}}
		registered = append(registered, user)
		for i, n := range random.Perm(shelf)[:views] {
			at := noon + site.Time(u)*15*site.Minute + site.Time(i)*apart
			events = append(events, site.Event{Time: at, Person: site.Person{User: user.ID}, Page: pages[2*n+u%2].URL})
		}
	}
	return pages, registered, events
}

// The later a page, the more often it is viewed, and the oldest are far from the few hundred most popular.
func TestAFilterReachesBeyondTheLeaders(t *testing.T) {
	var pages []site.Page
	var events []site.Event
	for i := range 400 {
		pages = append(pages, site.Page{URL: fmt.Sprintf("/%03d", i), Published: noon - site.Time(400-i)*site.Day})
		for range 1 + i/100 {
			events = append(events, site.Event{Time: noon + site.Time(i)*site.Minute, Person: site.Person{Visitor: fmt.Sprint(len(events))}, Page: pages[i].URL})
		}
	}
	s := trainOn(t, pages, nil, events)
	for _, name := range []string{"popular", "new"} {
		under := func(prefix string) string {
			return strings.Join(s.list(engine.Request{List: name, Prefix: prefix, Limit: 2}, engine.Profile{}), " ")
		}
		for prefix, want := range map[string]string{"/00": "/009 /008", "/3": under("")} {
			if got := under(prefix); got != want {
				t.Errorf("%s under %s is %s, not %s", name, prefix, got, want)
			}
		}
	}
}

func onShelf(list []string, shelf string) (n int) {
	for _, page := range list {
		if strings.HasPrefix(page, shelf) {
			n++
		}
	}
	return n
}

func TestANewUserGetsWhatPeopleLikeThemRead(t *testing.T) {
	pages, users, events := readers(400, 20, 5, site.Minute)
	s := trainOn(t, pages, users, events)
	for plan, shelf := range map[string]string{"arts": "/a/", "bikes": "/b/"} {
		newcomer := engine.Profile{User: site.User{ID: "new", Attributes: site.Attributes{"plan": plan, "age": "33"}}}
		own, popular := s.list(engine.Request{List: "for_you"}, newcomer), s.list(engine.Request{List: "popular"}, newcomer)
		if onShelf(own, shelf) < 9 || onShelf(popular, shelf) >= onShelf(own, shelf) {
			t.Errorf("someone on the plan %s gets %v, where popularity gives %v", plan, own, popular)
		}
	}
}

func viewed(pages ...string) (p engine.Profile) {
	for i, page := range pages {
		p.Views = append(p.Views, engine.View{Time: noon + site.Time(i)*site.Day, Page: page})
	}
	return p
}

func TestLongTermTasteIsKeptOnlyWhereItHelps(t *testing.T) {
	pages, _, events := readers(400, 300, 10, site.Day)
	s := trainOn(t, pages, nil, events)
	if got := s.list(engine.Request{List: "for_you"}, viewed("/b/1", "/b/2", "/b/3")); s.Model.Navigation.Vectors == nil || onShelf(got, "/b/") < 9 {
		t.Errorf("with a view a day from a large catalogue, a reader of /b/ gets %v", got)
	}
	pages, _, events = readers(200, 8, 5, site.Minute)
	if m := trainOn(t, pages, nil, events).Model; m.Navigation.Vectors != nil || m.Live.Counts.Histories != nil {
		t.Error("a site of 16 pages pays for long-term taste")
	}
}

func TestOneHeavyReaderTiltsNobodysList(t *testing.T) {
	pages, _, events := readers(300, 10, 5, 40*site.Second)
	end := events[len(events)-1].Time
	for i, page := range pages {
		if page.URL != "/b/8" && page.URL != "/b/9" {
			events = append(events, site.Event{Time: end + 17*site.Hour + site.Time(i)*site.Minute, Person: site.Person{User: "all"}, Page: page.URL})
		}
	}
	s := trainOn(t, pages, nil, events)
	if got := s.list(engine.Request{List: "for_you", Limit: 4}, viewed("/a/0", "/a/1", "/a/2", "/a/3")); onShelf(got, "/a/") < 4 {
		t.Errorf("a reader of /a/ gets %v", got)
	}
}

func TestABrowserCannotTellAGonePageFromNone(t *testing.T) {
	s := trainOn(t, []site.Page{{URL: "/tent", Title: "Tent"}, {URL: "/invoice", NoIndex: true, Gone: true}}, nil, nil)
	for _, address := range []string{"/invoice", "/nowhere"} {
		if got := s.list(engine.Request{List: "popular", Candidates: []string{address}}, engine.Profile{}); !slices.Equal(got, []string{address}) {
			t.Errorf("the candidate %s gives %v", address, got)
		}
	}
}

func TestAVisitorWhoReadsLikeASegmentGetsWhatItsUsersRead(t *testing.T) {
	pages, users, events := readers(400, 20, 8, site.Minute)
	for i := range users {
		users[i].Attributes = nil
	}
	s := trainOn(t, pages, users, events)
	p := viewed("/b/1", "/b/2", "/b/3", "/b/4", "/b/5")
	items, err := s.Recommend(&engine.Request{List: "for_you", Access: engine.Owner, Explain: true, Time: s.Model.End}, &p)
	bySegment := func(r engine.Recommendation) bool {
		return strings.HasPrefix(r.Page, "/b/") && strings.Contains(strings.Join(r.Why, ";"), "same segment")
	}
	if err != nil || !slices.ContainsFunc(items.Items, bySegment) {
		t.Errorf("a reader of /b/, in the segment %v, gets %+v (%v)", s.SegmentOf(&p), items.Items, err)
	}
}

// The titles say nothing. Each order keeps to one range, and the last product of each range has never sold.
func TestANewProductIsRecommendedByItsAttributes(t *testing.T) {
	const ranges, each = 20, 8
	var pages []site.Page
	for i := range ranges * each {
		pages = append(pages, site.Page{
			URL: fmt.Sprintf("/%d/%d", i/each, i%each), Title: fmt.Sprintf("item%c%c", 'a'+i/each, 'a'+i%each),
			Attributes: site.PageAttributes{{Name: "range", Value: site.TextValue(fmt.Sprint("Highland ", i/each))}},
		})
	}
	random := rand.New(rand.NewPCG(3, 3))
	var events []site.Event
	for order := range 600 {
		first := each * random.IntN(ranges)
		for _, i := range random.Perm(each - 1 - (599-order)/120)[:2] { // so that each range gains a product now and then
			events = append(events, site.Event{
				Time: noon + site.Time(order)*site.Hour, Type: site.Purchase, Person: site.Person{User: fmt.Sprint(order)}, Page: pages[first+i].URL,
				Feedback: site.Feedback{Order: fmt.Sprint(order)},
			})
		}
	}
	s := trainOn(t, pages, nil, events)
	for _, list := range []string{"together", "similar"} {
		if got := s.list(engine.Request{List: list, Pages: []string{"/3/0"}}, engine.Profile{}); !slices.Contains(got, "/3/7") {
			t.Errorf("%s gives %v", list, got)
		}
	}
	if found, err := s.Search("range highland", &engine.Request{}); err != nil || len(found.Results) > 0 {
		t.Errorf("a search finds a private attribute: %v (%v)", found, err)
	}
}
