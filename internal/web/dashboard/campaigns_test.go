package dashboard_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/testenv/browser"
	"example.com/usher/internal/web/setup"
	"example.com/usher/internal/web/webtest"
)

func TestAudienceAndCampaignForms(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, "PUT /v1/users/ann", `{"attributes": {"plan": "gold"}}`)
	o := signIn(t, s.URL, s.Secret)
	gold := []string{"new", "1", "name", "Gold", "fact", "user.plan", "operator", "==", "value", "gold"}
	o.post("save-audience", "name", "Tin", "expression", `user.paln == "tin"`).is(http.StatusBadRequest, "paln", "no registered user")
	o.post("save-audience", gold...).shows("1 user and 0 visitors", "Registration: plan is “gold”")
	o.post("save-audience", gold...).is(http.StatusBadRequest, "already an audience", `value="gold"`)
	o.get("audience?name=Gold").shows(`value="user.plan" selected`, `name="value" value="gold"`)
	o.get("audience.csv?name=Gold").shows("user,email\nann,\n")
	o.get("audience-list.csv?name=Gold").shows("user,email\n")

	loans := []string{"name", "loans", "slot", "hero", "audience", "Gold", "variant", "a", "title", "<b>Borrow</b>", "link", "/loans"}
	stale := o.tab()
	o.post("save-campaign", append(loans, "link", "javascript:x")...).is(http.StatusBadRequest, "variants.a.link", "&lt;b&gt;Borrow")
	o.post("save-campaign", loans...).shows("In the slot hero, for Gold", "keeps its own content")
	stale.post("save-campaign", append(loans, "title", "Other")...).is(http.StatusConflict, `value="Other"`)
	o.get("campaigns?audience=Gold").shows("<h3>&lt;b&gt;Borrow")
	o.post("campaigns", "id", "ann").shows("<h3>&lt;b&gt;Borrow")
	o.post("campaigns", "id", "anne").is(http.StatusNotFound, "is held on a user")
	s.Set(`campaigns.loans = {slot = "hero", audience = "Gold", variants.a = {title = "<b>Borrow</b>", text = "Now\n", link = "/loans"}}`)
	o.get("campaign?name=loans")
	since := s.Engine().Settings.Campaigns["loans"].Since
	if o.post("save-campaign", append(loans, "text", "Now", "priority", "3")...).shows(); s.Engine().Settings.Campaigns["loans"].Since != since {
		t.Error("a new priority began a new experiment")
	}
	o.post("delete-audience", "name", "Gold").is(http.StatusBadRequest, "used by the campaign loans")
	o.post("end-campaign", "name", "loans").shows(">ended<")
	o.post("delete-campaign", "name", "loans").shows().hides("In the slot hero")
	o.get("results").shows("Campaign loans").hides("Running since")
}

func TestAnAudienceKeepsItsSegmentThroughTrainingsAndRenames(t *testing.T) {
	s := webtest.Start(t)
	register := func(n int, ages map[string]int) {
		var file strings.Builder
		for plan, age := range ages {
			for i := range n {
				fmt.Fprintf(&file, "%s%d,%[1]s,%[3]d,%[1]s card\n", plan, i, age+i%4)
			}
		}
		im := s.Ingest.Import(ingest.ReadOptions{})
		webtest.Must(t, errors.Join(im.Users(t.Context(), "users.csv", strings.NewReader("user,plan,age,card\n"+file.String())), im.Finish(t.Context())))
		s.Learn("")
	}
	register(15, map[string]int{"student": 19, "saver": 45, "retired": 70})
	students := webtest.Decode[struct{ Segment engine.Segment }](t, s.OK(s.Secret, "GET /v1/users/student0", "")).Segment
	o := signIn(t, s.URL, s.Secret)
	o.post("save-audience", "name", "Young", "expression", fmt.Sprintf("segment == %q", students.Name)).is(http.StatusBadRequest, "give its id")
	o.post("save-audience", "name", "Young", "fact", "segment", "operator", "==", "value", students.Name).shows("15 users")

	register(500, map[string]int{"trial": 25, "firm": 55}) // which would make the old classes too small to keep
	o.get("audiences").shows("15 users")
	o.post("rename", "segment", students.ID, "name", "Undergraduates").shows()
	o.get("audiences").shows("15 users", "Segment is “Undergraduates”")
	o.post("save-audience", "name", "Young", "expression", `segment in ["Undergraduates"]`).shows("15 users")
	o.post("rename", "segment", students.ID, "name", "Pupils").is(http.StatusBadRequest, "Young", "Undergraduates")
}

func TestACampaignFromTheDashboardToAResultAndPastARestart(t *testing.T) {
	s, b := webtest.Start(t), browser.Start(t)
	f := startFront(t, s)
	webtest.Must(t, s.Settings.AllowOrigin(t.Context(), f.url))
	f.tag.Store(`<script>usherCalls = [["consent", true]]</script>` + setup.TagLine("/usher", s.Public) +
		`<div data-usher-slot="hero">Own words</div><button id="apply" data-usher-goal="loan">Apply</button>`)
	w := f.open(t, b, s.Site)
	views := f.usher + "/dashboard/sites/default/"
	choose := func(name, value string) {
		w.Eval(fmt.Sprintf("document.querySelector('[name=%s]').value = %q", name, value))
	}

	w.Go(views + "audience")
	w.Type("[name=name]", "Loan readers")
	choose("counter", "viewed")
	w.Type("[name=subject]", "/loans/*")
	w.Click("#save")
	w.sees("#audiences", "Viewed “/loans/*”, at least 1 time")
	w.Go(views + "campaign")
	for field, text := range map[string]string{"[name=name]": "loans", "[name=slot]": "hero", "[name=goal]": "loan"} {
		w.Type(field, text)
	}
	for i := range 2 {
		w.Type(fmt.Sprintf("#variant-%d [name=title]", i), fmt.Sprint("<i>Offer</i> ", i))
		w.Type(fmt.Sprintf("#variant-%d [name=link]", i), "/apply")
	}
	choose("audience", "Loan readers")
	w.Click("#save")
	w.sees("#campaigns", "In the slot hero, for Loan readers, with 2 variants")

	reached := func(goal string) func() bool {
		return func() bool {
			results, err := s.Experiments.Results(t.Context())
			webtest.Must(t, err)
			return results[0].Groups[0].Goals[goal]+results[0].Groups[1].Goals[goal] == 1
		}
	}
	position := func() int { return int(s.Current().State.Position) }
	w.Go(f.url + "/")
	webtest.Eventually(t, "the first view is stored", func() bool { return position() == 1 })
	w.sees("[data-usher-slot]", "Own words")
	w.Go(f.url + "/loans/car")
	webtest.Eventually(t, "the second view is stored", func() bool { return position() >= 2 })
	w.Go(f.url + "/")
	w.sees("[data-usher-slot]", "<i>Offer</i> ")
	offer := w.Eval(`document.querySelector("[data-usher-slot]").innerText`)
	w.Click("[data-usher-slot] a")
	webtest.Eventually(t, "the click counts", reached("click"))
	w.Wait(`location.pathname === "/apply"`)
	w.Expect(`document.querySelector("[data-usher-slot]")?.innerText`, offer)
	w.Click("#apply")
	webtest.Eventually(t, "the goal counts", reached("loan"))

	var events []string
	for i := range 400 {
		events = append(events, fmt.Sprintf(`{"type": "impression", "user": "u%d", "slot": "hero", "campaign": "loans", "variant": "%c"}`, i, 'a'+i%2))
		if i%4 == 1 || i%40 == 0 {
			events = append(events, fmt.Sprintf(`{"type": "goal", "goal": "loan", "user": "u%d"}`, i))
		}
	}
	s.OK(s.Secret, "POST /v1/events", `{"events": [`+strings.Join(events, ",")+`]}`)
	w.Go(views + "results")
	w.sees(".verdict", "Variant “b” beats “a” on “loan”")
	verdict := w.Eval(`document.querySelector(".verdict").innerText`)

	w.Go("about:blank")
	s.Stop()
	down := b.Tab(t)
	down.Go(f.url + "/")
	window{down}.sees("[data-usher-slot]", "Own words")
	s = webtest.StartOn(t, s.Database, service.ServeOnly)
	f = startFront(t, s)
	w = f.open(t, b, s.Site)
	w.Go(f.usher + "/dashboard/sites/default/results")
	w.sees(".verdict", verdict)
	w.Click("[name=variant]")
	w.sees("#campaigns", "with 1 variant")
	s.OK(s.Secret, "POST /v1/events", `{"events": [{"user": "u0", "page": "/loans/car"}]}`)
	if got := webtest.Decode[engine.Answer](t, s.OK(s.Secret, "POST /v1/personalize", `{"page": "/", "user": "u0", "slots": ["hero"]}`)); got.Slots["hero"].Variant != "b" {
		t.Errorf("after the winner was kept, the slot has %+v", got.Slots)
	}
}
