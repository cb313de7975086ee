package tag_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"example.com/usher/client"
)

// transferForm keeps its state as React does: a setter on the payee's input
// notes a script's writes, and an input event counts only if the value differs
// from the one noted. It also submits itself when the list changes.
const transferForm = `<form data-usher-form=transfer>
	<input name=payee> <input name=account> <input name=note>
	<select name=from onchange="form.requestSubmit()"><option>current<option>savings</select>
	<input type=radio name=speed value=slow> <input type=radio name=speed value=fast>
	<input type=password name=a> <input type=hidden name=b value=csrf> <input name=c autocomplete=one-time-code> <input name=d data-usher=off>
	<button id=send>Send</button>
</form>
<script>
	const form = document.forms[0], state = {payee: ""};
	const native = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
	let noted = "";
	Object.defineProperty(form.payee, "value", {get: native.get, set(value) { native.set.call(this, noted = value) }});
	document.addEventListener("input", () => { if (form.payee.value !== noted) state.payee = noted = form.payee.value });
	form.onsubmit = event => { event.preventDefault(); window.submitted = (window.submitted || 0) + 1 };
</script>`

const (
	fields = `[state.payee, form.account.value, form.from.value, form.speed.value, document.querySelectorAll("[data-usher-filled]").length].join()`
	blank  = ",,current,,0"
	rent   = "Landlord,DE01,savings,,3"
)

// paysRent gives a user a habit, and a rarer one.
func (w *world) paysRent(t *testing.T, user string) {
	var events []client.Event
	for i := range 24 {
		values := map[string]string{"payee": "Landlord", "account": "DE01", "from": "savings", "speed": "fast"}
		if i < 8 {
			values = map[string]string{"payee": "Power", "account": "DE02"}
		}
		events = append(events, client.Event{Type: client.Form, User: user, Form: "transfer", Values: values, Time: time.Now().Add(time.Duration(i-24) * time.Hour)})
	}
	if _, err := w.client.Record(t.Context(), events...); err != nil {
		t.Fatal(err)
	}
}

func prefillAndUndo(t *testing.T, w *world) {
	w.paysRent(t, "tenant")
	v := w.open(t, consent+transferForm)
	v.signIn("tenant")
	v.load("/")
	v.Expect(fields, rent)
	v.Expect("getComputedStyle(form.payee).borderStyle", "dashed")
	v.Click(".usher-note span button")
	v.Expect(fields, blank)
	v.Wait(`!window.submitted && !document.querySelector(".usher-note")`)
	v.noErrors()
}

func prefillFollowsTyping(t *testing.T, w *world) {
	w.paysRent(t, "typist")
	v := w.open(t, consent+transferForm)
	v.signIn("typist")
	v.load("/")
	v.Expect(fields, rent)
	retype := func(name, keys string) {
		v.Eval("form." + name + ".select()")
		v.Type("[name="+name+"]", keys)
	}
	retype("payee", "P")
	if got := v.Eval("form.account.value"); got == "DE01" {
		t.Error("the old account stayed beside a new payee")
	}
	retype("payee", "Power")
	v.Expect(fields, "Power,DE02,current,,1")
	retype("payee", "Stranger")
	v.Expect(fields, "Stranger,,current,,0")
	retype("account", "X")
	retype("payee", "Landlord")
	v.until("prefill", func() bool { return strings.Contains(v.posts["/v1/prefill"], `"Landlord"`) })
	v.Expect("form.account.value", "X")

	v.load("/")
	v.Expect(fields, rent)
	v.Eval(`[...document.querySelectorAll(".usher-note > button")].find(b => b.textContent.includes("Power")).click()`)
	v.Expect(fields, "Power,DE02,current,,2")
}

func formEntries(t *testing.T, w *world) {
	v := w.open(t, consent+transferForm+`<form onsubmit="return false"><input name=payee value=Unmarked><button id=other>Send</button></form>`)
	v.signIn("newcomer")
	v.load("/")
	for _, name := range []string{"payee", "a", "c", "d"} {
		v.Type("[name="+name+"]", "x")
	}
	v.Click("[value=slow]")
	v.Click("#other")
	v.Click("#send")
	if entry := v.recorded(client.Form, 1)[0]; entry.Form != "transfer" || fmt.Sprint(entry.Values) != "map[from:current payee:x speed:slow]" {
		t.Errorf("the entry is %+v", entry)
	}
}
