package tag_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/usher/client"
)

func TestInChromium(t *testing.T) {
	w := newWorld(t)
	for _, test := range []struct {
		name string
		run  func(*testing.T, *world)
	}{
		{"highlighting", highlighting},
		{"a prefetch is not a view", prefetchIsNotAView},
		{"downloads are not prefetched", downloadsAreNotPrefetched},
		{"slots", slots},
		{"a title with markup", titleWithMarkup},
		{"a page with many links", manyLinks},
		{"home page and questionnaire", homeAndQuestionnaire},
		{"consent", noStorageBeforeConsent},
		{"Global Privacy Control", globalPrivacyControl},
		{"a second person", secondPerson},
		{"going back after sign-out", backAfterSignOut},
		{"calls", calls},
		{"single-page navigation", singlePage},
		{"strict security policies", strictPolicies},
		{"Usher stopped", usherStopped},
		{"prefill and undo", prefillAndUndo},
		{"prefill follows typing", prefillFollowsTyping},
		{"form entries", formEntries},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, w) })
	}
}

const (
	levels  = `[...document.querySelectorAll("nav a")].map(a => a.id + ":" + (a.dataset.usherLevel || "")).join(" ")`
	rated   = "about:normal markets:moderate news:high away:"
	storage = `localStorage.length + sessionStorage.length + document.cookie.length`
	entries = `[...document.querySelectorAll(".usher-list a")].map(a => a.textContent)`
)

func highlighting(t *testing.T, w *world) {
	v := w.open(t, menu+`<p>The <a id=inText href=/news>news</a>, <a id=part href=/news#2>in part</a>, <span data-usher=off><a id=off href=/news>again</a></span>.</p>
		<ul data-usher=sort><li><a href=/about>a</a><li><a href=/markets>m</a><li><a href=/news>n</a></ul>
		<script>const boxes = () => JSON.stringify([...document.querySelectorAll("nav a, p a")].map(a => a.getBoundingClientRect())), before = boxes()</script>`)
	v.load("/")
	v.Expect(levels, rated)
	v.Expect(`[inText, part, off].map(a => a.dataset.usherLevel).join()`, "high,normal,")
	v.Expect(`[about, markets, news].map(a => getComputedStyle(a).textDecorationStyle + " " + getComputedStyle(a).textDecorationThickness).join()`, "solid auto,dotted 2px,solid 3px")
	v.Wait("boxes() === before")
	v.Expect(`document.querySelector("ul").textContent`, "nma")

	v.Eval(`document.documentElement.dataset.usherTheme = "classic"`)
	v.Expect(`[about, markets, news].map(a => getComputedStyle(a).color + " " + Math.round(parseFloat(getComputedStyle(a).fontSize) * 0.75)).join()`,
		"rgb(0, 0, 255) 10,rgb(0, 128, 0) 12,rgb(255, 0, 0) 14")
	v.noErrors()
}

func prefetchIsNotAView(t *testing.T, w *world) {
	v := w.open(t, menu)
	v.load("/")
	v.fetched("/news prefetch")
	v.recorded(client.View, 1)
	v.Click("#news")
	v.Expect(`location.pathname + " " + performance.getEntriesByType("navigation")[0].deliveryType`, "/news navigational-prefetch")
	if view := v.recorded(client.View, 2)[1]; view.Page != v.site.URL+"/news" || view.Referrer != v.site.URL+"/" {
		t.Errorf("the second view is %+v", view)
	}
}

func downloadsAreNotPrefetched(t *testing.T, w *world) {
	v := w.open(t, `<nav><a id=file href=/news download>Save</a> <a id=action href="/news?vote=1">Vote</a></nav>`)
	v.load("/")
	v.Expect(levels, "file:high action:high")
	v.Expect(`document.querySelectorAll("[type=speculationrules], [rel=prefetch]").length`, "0")
}

func slots(t *testing.T, w *world) {
	v := w.open(t, `<aside id=next data-usher=next data-limit=1 data-name=top hidden><h2>Next</h2></aside>
		<div id=none data-usher=recommendations data-prefix=/nowhere/>Nothing</div><p id=block data-usher-segment=nobody>Offer</p>
		<div style="height: 300vh"></div><div id=low data-usher=recommendations data-limit=2></div>`)
	v.load("/")
	v.Expect(`next.innerText.replace(/\s+/g, " ")`, "Next News")
	v.Wait("none.hidden && block.hidden && low.querySelectorAll('li').length === 2")
	if seen := v.recorded(client.Impression, 1)[0]; seen.Slot != "top" || seen.Page != v.site.URL+"/news" {
		t.Errorf("the impression is %+v", seen)
	}
	v.Eval("low.scrollIntoView()")
	v.recorded(client.Impression, 3)
	v.Click("#next a")
	if click := v.recorded(client.Click, 1)[0]; click.Slot != "top" || click.Page != v.site.URL+"/news" {
		t.Errorf("the click is %+v", click)
	}
}

func titleWithMarkup(t *testing.T, w *world) {
	v := w.open(t, `<div data-usher=recommendations data-prefix=/odd></div>
		<div data-usher=recommendations data-prefix=/odd><template><a><img><b data-field=title></b></a></template></div>`)
	v.load("/")
	v.Expect(entries+`.join("|")`, markup+"|"+markup)
	v.Expect(`document.images.length + " " + document.title`, "0 Site")
}

func manyLinks(t *testing.T, w *world) {
	var links strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&links, `<a href="/a/rather/long/address/of/page/number/%d">.</a>`, i)
	}
	v := w.open(t, menu+links.String())
	v.load("/")
	v.Expect(levels, rated)
}

func homeAndQuestionnaire(t *testing.T, w *world) {
	v := w.open(t, consent+`<div id=home data-usher=home data-part=articles data-limit=1 hidden></div><div id=ask data-usher=interests hidden></div>`)
	v.signIn("zoë/1")
	v.load("/")
	v.Eval(`window.box = () => [...ask.querySelectorAll("label")].find(label => label.textContent === "Saving").control`)
	v.Wait("!box().checked")
	v.Eval("box().click()")
	v.Expect("ask.querySelector('[aria-live]').textContent", "Saved.")
	v.Expect("home.querySelector('a').textContent", "Savings")
	if user, err := w.client.User(t.Context(), "zoë/1"); err != nil || fmt.Sprint(user.Interests) != "map[Saving:1]" {
		t.Errorf("the user is %+v, %v", user, err)
	}

	v.signIn("")
	v.call(`"signout"`)
	v.Wait(`home.hidden && ask.hidden && !document.querySelector(".usher-list")`)
}

// anonymous checks that the tag has kept nothing, and told Usher of nobody.
func (v *visit) anonymous() {
	v.t.Helper()
	v.Expect(levels, rated)
	v.Expect(storage, "0")
	v.change(func() {
		if sent := fmt.Sprint(v.posts); strings.Contains(sent, `"visitor"`) || strings.Contains(sent, `"token"`) || slices.Contains(v.requests, "/token") {
			v.t.Errorf("without consent the tag asked for %q and sent %s", v.requests, sent)
		}
	})
}

func noStorageBeforeConsent(t *testing.T, w *world) {
	v := w.open(t, menu)
	v.signIn("private")
	v.load("/")
	v.recorded(client.View, 1)
	v.anonymous()

	v.call(`"consent", true`)
	v.load("/about")
	v.recorded(client.View, 2)
	v.load("/markets")
	if views := v.recorded(client.View, 3); views[1].Visitor == "" || views[1].Visitor != views[2].Visitor {
		t.Errorf("with consent, the views are %+v", views)
	}
	v.Wait(`!JSON.stringify(localStorage).includes("private")`)

	v.call(`"consent", false`)
	v.Expect(storage, "0")
	v.load("/news")
	if view := v.recorded(client.View, 4)[3]; view.Visitor != "" {
		t.Errorf("after withdrawal, the view is %+v", view)
	}
}

func globalPrivacyControl(t *testing.T, w *world) {
	v := w.open(t, `<script>navigator.globalPrivacyControl = true</script>`+consent+menu)
	v.signIn("private")
	v.load("/")
	v.recorded(client.View, 1)
	v.anonymous()
}

func secondPerson(t *testing.T, w *world) {
	w.paysRent(t, "first")
	v := w.open(t, consent+transferForm)
	var ids []string
	view := func(user string) {
		v.signIn(user)
		v.load("/about")
		ids = append(ids, v.recorded(client.View, len(ids)+1)[len(ids)].Visitor)
	}
	view("")
	view("first")
	v.Expect(fields, rent)

	v.change(func() { v.noTokens = true })
	view("first")
	v.change(func() { v.noTokens = false })

	view("second") // the first never signed out
	v.Wait(`performance.getEntriesByType("resource").some(r => r.name.endsWith("/prefill"))`)
	v.Expect(fields, blank)
	view("") // the second's session ran out
	view("first")
	v.Expect(fields, rent)
	v.signIn("")
	v.call(`"signout"`)
	v.Expect(fields, blank)
	view("")

	var pattern []int // each id by its first use
	for _, id := range ids {
		pattern = append(pattern, slices.Index(ids, id))
	}
	if !slices.Equal(pattern, []int{0, 0, 2, 3, 4, 4, 6}) || ids[2] != "" {
		t.Errorf("the visitor ids were %q", ids)
	}
}

func backAfterSignOut(t *testing.T, w *world) {
	w.paysRent(t, "leaver")
	// An unload handler keeps a page out of the back-forward cache.
	for _, script := range []string{"", "<script>onunload = () => {}</script>"} {
		v := w.open(t, consent+transferForm+script+menu)
		v.signIn("leaver")
		v.load("/")
		v.Expect(fields, rent)
		v.signIn("")
		v.Click("#about")
		v.recorded(client.View, 2)
		v.Eval("history.back()")
		if views := v.recorded(client.View, 3); views[2].Visitor == views[0].Visitor {
			t.Errorf("the views are %+v", views)
		}
		v.Expect("location.pathname + form.payee.value + form.account.value", "/")
	}
}

func calls(t *testing.T, w *world) {
	v := w.open(t, `<script>window.usherCalls = [["goal", "early"], ["unknown"], ["consent", true]]</script><button data-usher-goal=clicked><b>Go</b></button>`)
	v.load("/")
	view, early := v.recorded(client.View, 1)[0], v.recorded(client.Goal, 1)[0]
	v.Click("b")
	v.call(`"search", "fixed rate"`)
	clicked, search := v.recorded(client.Goal, 2)[1], v.recorded(client.Query, 1)[0]
	if view.Visitor == "" || early.Visitor != view.Visitor || early.Goal != "early" || clicked.Goal != "clicked" || search.Query != "fixed rate" {
		t.Errorf("got %+v", []client.Event{view, early, clicked, search})
	}
	v.noErrors()
}

func singlePage(t *testing.T, w *world) {
	v := w.open(t, "<main></main>")
	v.load("/about")
	v.recorded(client.View, 1)
	v.Eval(`history.replaceState({}, "", "?filter=a"); location.hash = "part"; history.pushState({}, "", "/")`)
	v.Wait("answers === 2")
	v.Eval(fmt.Sprintf(`document.querySelector("main").innerHTML = %q`, menu))
	v.Expect(levels, rated)
	v.recorded(client.View, 2)
	v.Eval("history.back()")
	var steps []string
	for _, view := range v.recorded(client.View, 3) {
		steps = append(steps, strings.ReplaceAll(view.Referrer+">"+view.Page, v.site.URL, ""))
	}
	if got := strings.Join(steps, " "); got != ">/about /about>/ />/about?filter=a" {
		t.Errorf("the views were %s", got)
	}
}

func strictPolicies(t *testing.T, w *world) {
	for _, test := range []struct{ policy, hint string }{
		{"script-src 'nonce-n0nce'; require-trusted-types-for 'script'; trusted-types usher", "SCRIPT"},
		{"script-src 'nonce-n0nce' 'self'; require-trusted-types-for 'script'; trusted-types 'none'", "LINK"},
		{"script-src USHER 'self'", "LINK"},
	} {
		v := w.open(t, menu+`<div data-usher=next data-limit=1></div>`)
		v.change(func() {
			v.policy = strings.ReplaceAll("default-src 'none'; connect-src 'self' USHER; "+test.policy, "USHER", v.usher.URL)
		})
		v.Go(v.site.URL)
		v.Expect(levels, rated)
		v.Expect("getComputedStyle(news).textDecorationThickness", "3px")
		v.Expect(entries, `["News"]`)
		v.fetched("/news prefetch")
		v.Expect(`document.querySelector("[type=speculationrules], [rel=prefetch]").tagName`, test.hint)
		if test.hint == "SCRIPT" {
			v.noErrors()
		}
	}
}

func usherStopped(t *testing.T, w *world) {
	v := w.open(t, consent+menu+transferForm+`<div id=slot data-usher=recommendations>Our own picks</div>`)
	v.signIn("stopped")
	v.load("/about")
	v.recorded(client.View, 1)
	v.usher.Close()

	v.Go(v.site.URL) // the browser still has the script
	v.Wait(`!Array.isArray(usherCalls) && performance.getEntriesByType("resource").some(r => r.name.endsWith("/personalize"))`)
	v.Expect(levels+` + "|" + slot.innerText`, "about: markets: news: away:|Our own picks")
	v.Type("[name=payee]", "Acme")
	v.Click("#send")
	v.Expect("window.submitted", "1")
	v.Click("#news")
	v.Expect("location.pathname", "/news")
	if errors := v.Errors(); slices.ContainsFunc(errors, func(e string) bool { return strings.HasPrefix(e, "exception") }) {
		t.Errorf("in the console: %q", errors)
	}
}
