package tag_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/usher/client"
	"example.com/usher/internal/testenv/browser"
)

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

// Browsers put a form's values back when its page is loaded again.
func reloadAsAnother(t *testing.T, w *world) {
	v := w.student(t, paymentForm("", "", "", ""))
	v.Expect(payment, kitty)
	v.signIn("successor")
	v.Eval("setTimeout(() => location.reload()), 0")
	v.recorded(client.View, 2)
	v.Expect(payment, ",,,")
}

func switchElsewhere(t *testing.T, w *world) {
	for i, c := range []struct {
		name, page string
		open       func(*browser.Tab) *browser.Tab
		signsOut   bool
	}{
		{"another window", "/about", (*browser.Tab).NewWindow, false},
		{"another window with no tag", "/untagged", (*browser.Tab).NewWindow, false},
		{"another tab with no tag", "/untagged", (*browser.Tab).NewTab, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			first, second := fmt.Sprint("first", i), fmt.Sprint("second", i)
			w.paysRent(t, first)
			w.pays(t, second, 3, map[string]string{"payee": "Power", "account": "FR99"})
			if c.signsOut {
				second = ""
			}
			v := w.open(t, consent+transferForm)
			v.signIn(first)
			v.load("/")
			v.Expect(fields, rent)

			other := c.open(v.Tab)
			other.Activate()
			v.Wait("!document.hasFocus()")
			v.signIn(second)
			if other.Go(v.site.URL + c.page); c.page != "/untagged" {
				v.Expect(fields, blank) // while it is still behind
			}
			v.Activate()
			v.Expect(fields, blank)
			v.Wait(`!document.querySelector(".usher-note, datalist option")`)

			v.typeAndPause("[name=payee]", "Power")
			v.Click("#send")
			v.call(`"goal", "after"`)
			if goal := v.recorded(client.Goal, 1)[0]; goal.User != "" {
				t.Errorf("the page still speaks for %s", goal.User)
			}
			v.Expect(fields, "Power,,current,,0")
			v.recorded(client.Form, 0)
			v.change(func() {
				if len(v.stale) > 0 {
					t.Errorf("the old token went to %q", v.stale)
				}
			})

			v.signIn(first) // the page's own user is back
			other.Activate()
			v.Activate()
			v.Expect(fields, "Power,DE02,current,,1")
		})
	}
}

// typeAndPause types, and waits until the tag has asked who is signed in.
func (v *visit) typeAndPause(selector, keys string) {
	v.t.Helper()
	v.Retype(selector, keys)
	v.Eval("performance.clearResourceTimings()")
	v.Press(" \b")
	v.Wait(`performance.getEntriesByType("resource").some(r => r.name.endsWith("/token"))`)
}

func namedUser(t *testing.T, w *world) {
	w.paysRent(t, "latecomer")
	v := w.open(t, consent+transferForm+`<script>new MutationObserver(() => document.querySelector("[data-key]")?.setAttribute("data-user", "earlier")).observe(document, {childList: true, subtree: true})</script>`)
	v.signIn("latecomer")
	v.load("/")
	if view := v.recorded(client.View, 1)[0]; view.User != "" || view.Visitor != "" {
		t.Errorf("the view is %+v", view)
	}
	v.Expect(fields, blank)
	v.call(`"signin"`)
	v.Expect(fields, rent)
}

func singlePageUsers(t *testing.T, w *world) {
	w.paysRent(t, "morning")
	w.pays(t, "evening", 3, map[string]string{"payee": "Gym", "account": "FR99"})
	v := w.open(t, consent+transferForm)
	v.signIn("morning")
	v.load("/")
	v.Expect(fields, rent)
	v.signIn("evening")
	v.Eval(`history.pushState({}, "", "/about")`)
	v.Expect(fields, "Gym,FR99,current,,2")

	// No window is switched and nothing is typed, so only the submission can show the change.
	v.signIn("morning")
	v.Click("#send")
	v.Expect(fields, blank)
	v.call(`"goal", "after"`)
	v.recorded(client.Goal, 1)
	v.recorded(client.Form, 0)
}

func consentElsewhere(t *testing.T, w *world) {
	w.paysRent(t, "wary")
	v := w.open(t, consent+transferForm)
	v.signIn("wary")
	v.load("/")
	other := v.NewWindow()
	v.loadIn(other, "/about")
	v.Expect(fields+` + document.visibilityState + document.hasFocus()`, rent+"visiblefalse")
	other.Eval(`usherCalls.push(["consent", false])`)
	v.Expect(fields, blank)
	v.call(`"goal", "after"`)
	if goal := v.recorded(client.Goal, 1)[0]; goal.User != "" || goal.Visitor != "" {
		t.Errorf("after withdrawal, the goal is %+v", goal)
	}
	v.Expect(storage, "0")
	other.Eval(`usherCalls.push(["consent", true])`)
	v.Expect(fields, rent)
}

func interestsInTwoTabs(t *testing.T, w *world) {
	v := w.open(t, consent+`<div data-usher=interests></div>`)
	v.signIn("curious")
	v.load("/")
	v.Wait(`!!document.querySelector("[value=Saving]")`)
	other := v.NewTab()
	v.loadIn(other, "/")
	tick := func(tab *browser.Tab, category, want string) {
		tab.Activate()
		tab.Click("[value=" + category + "]")
		v.until("interests "+want, func() bool {
			user, err := w.client.User(t.Context(), "curious")
			return err == nil && fmt.Sprint(user.Interests) == want
		})
	}
	tick(other, "Economy", "map[Economy:1]")
	tick(v.Tab, "Saving", "map[Economy:1 Saving:1]")
	tick(other, "Economy", "map[Saving:1]")
}
