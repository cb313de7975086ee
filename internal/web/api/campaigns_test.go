package api_test

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/experiment"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/web/webtest"
)

const loans = `
[audiences]
Gold = 'user.plan == "gold"'
[campaigns.loans]
slot = "hero"
audience = "Gold"
goal = "loan"
variants.a = {title = "<b>Borrow</b> & build", text = "Today", link = "/loans"}
variants.b = {list = "popular"}
`

type bank struct {
	*webtest.Server
	t *testing.T
}

func openBank(t *testing.T, s *webtest.Server) bank {
	s.OK(s.Secret, "PUT /v1/users/ann", `{"attributes": {"plan": "gold", "age": "41", "joined": "2020-05-01", "vip": "yes", "home town": "Bath"}}`)
	s.OK(s.Secret, "PUT /v1/pages", `{"pages": [{"url": "/loans/car", "title": "Car loans", "text": "borrow for a car", "categories": ["Loans"], "language": "en"},
		{"url": "/de/karte", "id": "k", "title": "Karte", "text": "eine karte", "categories": ["Cards"], "language": "de-AT"}]}`)
	return bank{s, t}
}

func (b bank) post(events ...string) {
	b.t.Helper()
	b.OK(b.Secret, "POST /v1/events", `{"events": [`+strings.Join(events, ",")+`]}`)
}

func (b bank) hero(key, fields string) engine.Content {
	b.t.Helper()
	if !strings.Contains(fields, `"page"`) {
		fields = strings.TrimSuffix(`"page": "/", `+fields, ", ")
	}
	return webtest.Decode[engine.Answer](b.t, b.OK(key, "POST /v1/personalize", `{"slots": ["hero"], `+fields+`}`)).Slots["hero"]
}

func (b bank) results() []experiment.Result {
	b.t.Helper()
	results, err := b.Experiments.Results(b.t.Context())
	webtest.Must(b.t, err)
	return results
}

func shownTo(user, variant string) string {
	return fmt.Sprintf(`{"type": "impression", "user": %q, "slot": "hero", "campaign": "loans", "variant": %q}`, user, variant)
}

func loanBy(user string) string {
	return fmt.Sprintf(`{"type": "goal", "goal": "loan", "user": %q}`, user)
}

func (b bank) target(rule string) {
	b.t.Helper()
	b.Set(fmt.Sprintf("audiences.A = '%s'\ncampaigns.c = {slot = 'hero', audience = 'A', variants.a.title = 'T'}", rule))
}

func TestRules(t *testing.T) {
	b := openBank(t, webtest.Start(t))
	b.target(`visit.utm_source == "x"`)
	b.post(fmt.Sprintf(`{"user": "ann", "page": "/loans/car", "time": %q}`, time.Now().AddDate(0, 0, -10).Format(time.RFC3339)),
		`{"user": "ann", "page": "/loans/car?utm_source=news&utm_term=kept-out"}`, `{"user": "ann", "type": "query", "query": "Car Loan"}`, loanBy("ann"),
		`{"user": "ann", "type": "purchase", "page": "/de/karte", "value": 20, "order": "1"}`, `{"user": "ann", "type": "purchase", "item": "k", "value": 10, "order": "1"}`)
	for rule, want := range map[string]bool{
		`user.plan == "gold" && user.age > 40`: true, `user.age > 100`: false, `user.age in [41, 42]`: true, `user.joined < "2021-01-01"`: true,
		`user.vip && signed_in`: true, `!user.vip`: false, `user["home town"] != "Bath"`: false, `user.plan > 3`: false, `has(user.plan)`: true,
		`viewed("/loans/*") == 2`: true, `viewed("/loans/*", 7) == 1`: true, `viewed("/loans") >= 1`: false, `viewed("loans") == 2`: true, `viewed(7) == 1`: true,
		`searched("LOAN") >= 1`: true, `searched("boat") >= 1`: false, `reached("loan", 1) == 1`: true, `bought("Cards") == 1 && spent() == 30`: true, `bought("/item/k") == 1`: true,
		`"Loans" in interests`: true, `"Cards" in interests`: true, `"Boats" not in interests`: true, `visit.returning`: true, `visit.new`: false, `segment == "s1"`: false,
		`visit.page == "/de/karte" && visit.language == "de"`: true, `visit.utm_source == "news"`: true, `visit.utm_term == "kept-out"`: false,
	} {
		b.target(rule)
		if got := b.hero(b.Secret, `"user": "ann", "page": "/de/karte"`).Campaign != ""; got != want {
			t.Errorf("%s is %v", rule, got)
		}
		if conditions, ok := audience.ConditionsOf(rule); ok && conditions.Rule() != rule || !ok && strings.HasPrefix(rule, "viewed") {
			t.Errorf("%s is read back as %+v", rule, conditions)
		}
	}
	for rule, want := range map[string]bool{`visit.utm_source == "ad"`: true, `!signed_in`: true, `viewed() == 0`: false, `visit.new`: false} {
		b.target(rule)
		if got := b.hero(b.Public, `"history": ["/?utm_source=ad"]`).Campaign != ""; got != want {
			t.Errorf("without an id, %s is %v", rule, got)
		}
	}
	b.target(`viewed("/loans/*") >= 1`)
	before := b.hero(b.Secret, `"visitor": "v"`)
	b.post(`{"visitor": "v", "page": "/loans/car"}`, `{"visitor": "w", "page": "/"}`)
	sizes, err := b.AudienceSizes(t.Context())
	var file strings.Builder
	webtest.Must(t, b.Export.Audience(t.Context(), &file, "A"))
	if before.Title != "" || b.hero(b.Secret, `"visitor": "v"`).Title != "T" || err != nil || sizes["A"] != (service.AudienceSize{Users: 1, Visitors: 1}) || file.String() != "user,email\nann,\n" {
		t.Errorf("before the view %+v, the sizes are %v (%v), and the export is %q", before, sizes, err, &file)
	}
}

func TestALargeAudienceIsSizedByASample(t *testing.T) {
	b := openBank(t, webtest.Start(t))
	b.target(`viewed("/0") >= 1`)
	var file strings.Builder
	for i := range 12_000 {
		fmt.Fprintf(&file, "2025-03-05T10:00:00Z,v%d,/%d\n", i, i%4)
	}
	im := b.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, errors.Join(im.Events(t.Context(), "events.csv", strings.NewReader("time,visitor,page\n"+file.String())), im.Finish(t.Context())))
	sizes, err := b.AudienceSizes(t.Context())
	if size := sizes["A"]; err != nil || !size.Estimated || size.Visitors < 2700 || size.Visitors > 3300 {
		t.Errorf("3,000 visitors are sized as %+v: %v", size, err)
	}
}

func TestCampaignParametersAreStoredOnlyWhereTheOwnerUsesThem(t *testing.T) {
	b := openBank(t, webtest.Start(t))
	b.post(`{"user": "ann", "page": "/?utm_source=first"}`)
	b.target(`visit.utm_source == "x"`)
	b.post(`{"user": "ann", "page": "/?utm_source=second&utm_medium=third"}`, `{"user": "ann", "page": "/?utm_source=ann@fourth.test"}`)
	held := b.OK(b.Secret, "GET /v1/users/ann/data", "")
	for word, want := range map[string]bool{"first": false, "second": true, "third": false, "fourth": false} {
		if strings.Contains(held, word) != want {
			t.Errorf("%q is kept: %v", word, !want)
		}
	}
}

func TestBadCampaignsAreRefusedByName(t *testing.T) {
	b := openBank(t, webtest.Start(t))
	b.Set(loans)
	for settings, want := range map[string]string{
		strings.Replace(loans, "user.plan", "user.plna", 1):             `"plna"`,
		strings.Replace(loans, "user.plan", "plan", 1):                  `"plan" is unknown`,
		strings.Replace(loans, "user.plan", "viewed(user.plan)", 1):     "viewed takes a text",
		strings.Replace(loans, "/loans", "javascript:alert(1)", 1):      "variants.a.link",
		strings.Replace(loans, "/loans", "//elsewhere.test", 1):         "variants.a.link",
		strings.Replace(loans, "/loans", `/\\elsewhere.test`, 1):        "variants.a.link",
		strings.Replace(loans, "user.plan", "segment", 1):               `the segment "gold"`,
		strings.Replace(loans, "popular", "nope", 1):                    `list "nope"`,
		strings.Replace(loans, "goal =", "split = 'odd'\ngoal =", 1):    "campaigns.loans.split",
		strings.Replace(loans, "goal =", "end = 'soon'\ngoal =", 1):     "campaigns.loans.end",
		strings.Replace(loans, "goal =", "end = 2030-01-01\ngoal =", 1): "in quotes",
		"[audiences]":                       `"Gold" is used by the campaign loans`,
		"content.audiences.Tin.pin = ['/']": `"Tin"`,
	} {
		if err := b.Settings.ApplyTOML(t.Context(), []byte(settings)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
	for _, event := range []string{`{"type": "impression", "campaign": "loans"}`, `{"page": "/", "campaign": "loans", "variant": "a"}`} {
		if reply := b.Call(b.Secret, "POST /v1/events", `{"events": [`+event+`]}`); reply.Status != http.StatusBadRequest {
			t.Errorf("%s gave %d", event, reply.Status)
		}
	}
	if results := b.results(); len(results) != 1 {
		t.Errorf("refused settings left %d experiments", len(results))
	}
}

func TestWhichCampaignGetsASlot(t *testing.T) {
	b := openBank(t, webtest.Start(t))
	b.Set(`
audiences.Gold = 'user.plan == "gold"'
content.audiences.Gold.pin = ["/de/karte"]
campaigns.over = {slot = "hero", priority = 9, end = "2020-01-01", variants.a.title = "T"}
campaigns.later = {slot = "hero", priority = 9, start = "2999-01-01", variants.a.title = "T"}
campaigns.loans = {slot = "hero", priority = 2, cap = 2, variants.a.title = "T"}
campaigns.gold = {slot = "hero", priority = 1, audience = "Gold", variants.a.title = "T"}
campaigns.all = {slot = "hero", variants = {a = {}, b = {title = "T"}}}`)
	var got []string
	for range 3 {
		got = append(got, b.hero(b.Secret, `"user": "ann"`).Campaign)
		b.post(shownTo("ann", "a"))
	}
	if nobody := b.hero(b.Public, ""); !slices.Equal(got, []string{"loans", "loans", "gold"}) || nobody.Campaign != "all" || nobody.Variant != "b" {
		t.Errorf("a user got %v, and a visitor without an id %+v", got, nobody)
	}
	answer := b.OK(b.Token("ann", time.Hour), "POST /v1/personalize", `{"page": "/", "slots": ["hero"], "explain": true}`)
	others := b.OK(b.Secret, "POST /v1/personalize", `{"page": "/", "user": "bob", "explain": true}`)
	if strings.Contains(answer, "Gold") || strings.Contains(answer, "plan") || !strings.Contains(answer, "Featured") || strings.Contains(others, "Featured") {
		t.Errorf("a member's browser got %s, and another user %s", answer, others)
	}
	b.Set("holdout.share = 0.5")
	for i := range 20 {
		user := fmt.Sprint("u", i)
		if filled := b.hero(b.Secret, `"user": "`+user+`"`).Campaign != ""; filled == b.Engine().HeldOut(site.Person{User: user}) {
			t.Errorf("the slot of %s is filled: %v", user, filled)
		}
	}
}

func TestACampaignOnEveryChannel(t *testing.T) {
	b := openBank(t, webtest.Start(t))
	b.Set(strings.Replace(loans, `variants.b = {list = "popular"}`, "", 1))
	for channel, want := range map[string]string{
		"html": "&lt;b&gt;Borrow&lt;/b&gt; &amp; build", "text": "1. <b>Borrow</b> & build", "wml": "&lt;b&gt;Borrow",
		"voicexml": `<choice dtmf="1" next="https://site.test/loans">&lt;b&gt;Borrow`,
	} {
		if got := b.OK(b.Secret, "POST /v1/personalize", `{"page": "/", "user": "ann", "slots": ["hero"], "channel": "`+channel+`"}`); !strings.Contains(got, want) {
			t.Errorf("%s lacks %s: %s", channel, want, got)
		}
	}
	if r := b.results()[0]; r.People != 1 {
		t.Errorf("rendered answers reached %d people", r.People)
	}
	b.Set(`campaigns.loans = {slot = "hero", variants.a = {text = "No title", link = "/loans"}}`)
	if got := b.OK(b.Public, "POST /v1/personalize", `{"page": "/", "slots": ["hero"], "channel": "voicexml"}`); !strings.Contains(got, ">No title</choice>") {
		t.Errorf("the caller has nothing to say: %s", got)
	}
}

func TestResultsOutlastChangesErasureRetentionAndNodes(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		b, other := openBank(t, webtest.StartOn(t, database, service.ServeOnly)), bank{webtest.StartOn(t, database, service.ServeOnly), t}
		everyone := strings.Replace(loans, `audience = "Gold"`, "", 1)
		b.Set(everyone)
		webtest.Must(t, other.Refresh(t.Context()))
		var shown, goals []string
		var orders strings.Builder
		for i := range 400 {
			user := fmt.Sprint("u", i)
			variant := b.hero(b.Secret, `"user": "`+user+`"`).Variant
			if i < 20 && other.hero(other.Secret, `"user": "`+user+`"`).Variant != variant {
				t.Errorf("the nodes disagree on %s", user)
			}
			if shown = append(shown, shownTo(user, variant)); variant == "b" && i%2 == 0 || i%20 == 0 {
				goals = append(goals, loanBy(user))
				fmt.Fprintf(&orders, "%s,%s,purchase,/loans/car,10\n", time.Now().Add(time.Hour).Format(time.RFC3339), user)
			}
		}
		b.post(shown...)
		other.post(goals...)
		b.Learn("time,user,type,page,value\n" + orders.String())
		first := other.results()[0]
		if first.People != 400 || first.Winner != "b" || first.Groups[0].Money+first.Groups[1].Money != float64(10*len(goals)) {
			t.Fatalf("got %+v", first)
		}

		b.Set(everyone)
		b.OK(b.Secret, "DELETE /v1/users/u0", "")
		b.Set(strings.Replace(everyone, "Today", "Tomorrow", 1))
		b.post(shownTo("u1", "a"), loanBy("u1"), shownTo("u2", "a"))
		b.results()
		stored, err := b.Service.Store().Site(t.Context(), "default")
		webtest.Must(t, errors.Join(err, stored.Events.Expire(t.Context(), site.Now()+site.Day)))
		if erased, err := b.Erase(t.Context(), site.Person{User: "u2"}); err != nil || !erased.Held {
			t.Errorf("a participant without events was not found: %v", err)
		}
		b.Set("[campaigns]")
		b.Stop()
		results := other.results()
		if len(results) != 2 || results[0].People != 2 || results[0].Groups[0].Goals["loan"] != 1 || results[1].Ended.IsZero() ||
			!reflect.DeepEqual(results[1].Measures, first.Measures) || results[1].Groups[0].Content.Text != "Today" {
			t.Errorf("got %+v", results)
		}
		if erased, err := other.Erase(t.Context(), site.Person{User: "u1"}); err != nil || erased.Held {
			t.Errorf("a participant was kept after the end: %v", err)
		}
	})
}

func TestAnAdaptiveSplitMovesNewPeopleAndKeepsTheOthers(t *testing.T) {
	b := openBank(t, webtest.Start(t))
	b.Set(strings.Replace(loans, `audience = "Gold"`, `split = "adaptive"`, 1))
	var events []string
	for i := range 200 {
		events = append(events, shownTo(fmt.Sprint("a", i), "a"), shownTo(fmt.Sprint("b", i), "b"), loanBy(fmt.Sprint("b", i/2)))
	}
	b.post(events...)
	webtest.Eventually(t, "the split has moved", func() bool { return len(b.Experiments.Splits()) > 0 })
	got := map[string]int{}
	for i := range 100 {
		got["new "+b.hero(b.Secret, fmt.Sprintf(`"user": "new%d"`, i)).Variant]++
		got["old "+b.hero(b.Secret, fmt.Sprintf(`"user": "a%d"`, i)).Variant]++
	}
	if got["new b"] < 80 || got["old a"] != 100 {
		t.Errorf("got %v", got)
	}
}

func TestAHoldoutCountsWhatCameSinceItsStartAndIsKept(t *testing.T) {
	b := openBank(t, webtest.Start(t))
	b.Set(strings.Replace(loans, `audience = "Gold"`, "", 1))
	b.Learn("time,user,page\n2025-03-01T10:00:00Z,early,/\n2025-03-06T10:00:00Z,ann,/\n")
	b.post(shownTo("bob", "a"), `{"user": "bob", "page": "/"}`, `{"user": "bob", "type": "goal", "goal": "loan", "value": 5}`)
	b.results()
	b.Set("holdout = {share = 0.1, since = '2025-03-05T00:00:00Z'}")
	b.Set("holdout.share = 0")
	b.post(`{"user": "late", "page": "/"}`)
	if r := b.results(); r[0].People != 2 || r[0].Ended.IsZero() || r[0].Groups[0].Money+r[0].Groups[1].Money != 5 || r[1].Groups[0].Money != 5 {
		t.Errorf("got %+v", r)
	}
}
