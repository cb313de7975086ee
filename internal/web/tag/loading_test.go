package tag_test

import (
	"fmt"
	"strings"
	"testing"

	"example.com/usher/client"
)

const formsFileLoaded = `performance.getEntriesByType("resource").some(r => r.name.endsWith("/usher-forms.js"))`

func formsFileOnDemand(t *testing.T, w *world) {
	v := w.student(t, `<form><input name=q></form><main></main>`)
	v.Expect(formsFileLoaded, "false")
	v.Eval(fmt.Sprintf(`document.querySelector("main").innerHTML = %q; var form = document.forms[1]`, paymentForm("", "", "", "")))
	v.Expect(payment, kitty)
	v.Wait(formsFileLoaded)

	v = w.open(t, `<form data-usher-goal=joined></form><script>window.usherCalls = [["submitted", document.forms[0]]]</script>`)
	v.load("/")
	v.recorded(client.Goal, 1)
}

func formsFileIsLate(t *testing.T, w *world) {
	w.paysKitty(t)
	v := w.open(t, consent+paymentForm("", "", "", "")+`<script>form.insertAdjacentHTML("afterbegin", "<input type=password name=f1>")</script>`)
	v.signIn(t.Name())
	release := v.stall("/usher-forms.js")
	v.load("/") // which waits for the load event, and for the rest of the tag
	v.Type("[name=f1]", "hunter2")
	v.Eval(`form.f1.type = "text"`)
	v.Type("[name=payee]", "Fenwick")
	release()
	v.Expect(payment, fenwick)
	v.Click("#send")
	if entry := v.recorded(client.Form, 1)[0]; entry.Values["f1"] != "" {
		t.Errorf("the entry is %+v", entry)
	}
}

func formsUnderPolicies(t *testing.T, w *world) {
	w.paysKitty(t)
	for _, c := range []struct {
		scripts string
		plain   bool
	}{{"'nonce-n0nce'", false}, {"'nonce-n0nce'", true}, {"'nonce-n0nce' 'strict-dynamic'", false}, {"USHER", true}} {
		v := w.open(t, `<form data-usher-form=transfer><input name=payee></form>`)
		v.signIn(t.Name())
		v.change(func() {
			v.plain = c.plain
			v.policy = strings.ReplaceAll("default-src 'none'; connect-src 'self' USHER; require-trusted-types-for 'script'; script-src "+c.scripts, "USHER", v.usher.URL)
		})
		v.Go(v.site.URL)
		v.Eval(`(window.usherCalls ||= []).push(["consent", true]), 0`)
		v.Expect("document.forms[0].payee.value", "Kitty")
	}
}
