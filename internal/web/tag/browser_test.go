package tag_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/usher/client"
	"example.com/usher/internal/testenv/browser"
)

type browserTest struct {
	name string
	run  func(*testing.T, *world)
}

// coreTests run in both browsers.
var coreTests = []browserTest{
	{"highlighting", highlighting},
	{"slots", slots},
	{"consent", noStorageBeforeConsent},
	{"Usher hangs", usherHangs},
	{"prefill and undo", prefillAndUndo},
	{"prefill follows typing", prefillFollowsTyping},
	{"another payee over a chosen one", anotherPayee},
	{"the usual payment with other details", otherDetails},
	{"the file for forms comes when it is needed", formsFileOnDemand},
	{"the file for forms is late", formsFileIsLate},
	{"forms under strict security policies", formsUnderPolicies},
	{"a Brotli origin behind the proxy", brotliBehindProxy},
	{"a form behind the proxy", formBehindProxy},
	{"form entries", formEntries},
	{"a refused payment", refusedPayment},
	{"the page's defaults", pageDefaults},
	{"a form that changes", changingForm},
	{"secrets", secrets},
	{"only what was sent is learned", onlySentEntries},
	{"a switch of user in another window", switchElsewhere},
	{"consent withdrawn in another window", consentElsewhere},
	{"going back after sign-out", backAfterSignOut},
	{"reloading as another user", reloadAsAnother},
}

var chromiumTests = []browserTest{
	{"a prefetch is not a view", prefetchIsNotAView},
	{"an index file is prefetched", indexFileIsPrefetched},
	{"downloads are not prefetched", downloadsAreNotPrefetched},
	{"an unknown slot", unknownSlot},
	{"lists and feedback", listsAndFeedback},
	{"watchers", watchers},
	{"campaigns", campaigns},
	{"a title with markup", titleWithMarkup},
	{"a page with many links", manyLinks},
	{"home page and questionnaire", homeAndQuestionnaire},
	{"interests in two tabs", interestsInTwoTabs},
	{"Global Privacy Control", globalPrivacyControl},
	{"a second person", secondPerson},
	{"a page that names its user", namedUser},
	{"a new user in a single-page application", singlePageUsers},
	{"calls", calls},
	{"single-page navigation", singlePage},
	{"strict security policies", strictPolicies},
	{"Usher stopped", usherStopped},
	{"a list of payees", listOfPayees},
	{"random steps in two windows", randomSteps},
}

func TestInChromium(t *testing.T) {
	runAll(t, browser.StartOnScreen(t), slices.Concat(coreTests, chromiumTests))
}
func TestInFirefox(t *testing.T) { runAll(t, browser.StartFirefox(t), coreTests) }

func runAll(t *testing.T, b *browser.Browser, tests []browserTest) {
	w := newWorld(t, b)
	for _, test := range tests {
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

func indexFileIsPrefetched(t *testing.T, w *world) {
	v := w.open(t, `<a href="tutorial/index.html">Tutorial</a>`)
	v.load("/manual")
	v.fetched("/tutorial/index.html prefetch")
}

func unknownSlot(t *testing.T, w *world) {
	v := w.open(t, `<div id=slot data-usher=recomendations>Ours</div>`)
	v.load("/")
	v.until("message", func() bool { return strings.Contains(fmt.Sprint(v.Errors()), "recomendations") })
	v.Wait("!slot.hidden")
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
			v.plain = !strings.Contains(test.policy, "nonce")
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

func usherHangs(t *testing.T, w *world) {
	v := w.open(t, menu)
	release := v.stall("")
	v.Go(v.site.URL) // which waits for the load event
	v.Expect("document.readyState + typeof usherCalls", "completeundefined")
	release()
	v.Expect(levels, rated)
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
