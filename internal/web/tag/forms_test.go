package tag_test

import (
	"fmt"
	"testing"

	"example.com/usher/client"
)

// transferForm keeps its state as React does: a setter on the payee's input
// notes a script's writes, and an input event counts only if the value differs
// from the one noted. Any other field's event draws the payee again. It also submits itself when the list changes.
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
	document.addEventListener("input", (event) => { if (event.target !== form.payee) form.payee.value = state.payee }, true);
	form.onsubmit = event => { event.preventDefault(); window.submitted = (window.submitted || 0) + 1; fetch("/pay") };
</script>`

const (
	fields = `[state.payee, form.account.value, form.from.value, form.speed.value, document.querySelectorAll("[data-usher-filled]").length].join()`
	blank  = ",,current,,0"
	rent   = "Landlord,DE01,savings,,3"
)

// pays gives a user n more entries of the transfer form.
func (w *world) pays(t *testing.T, user string, n int, values map[string]string) {
	for range n {
		if _, err := w.client.Record(t.Context(), client.Event{Type: client.Form, User: user, Form: "transfer", Values: values}); err != nil {
			t.Fatal(err)
		}
	}
}

// paysRent gives a user a habit, and a rarer one.
func (w *world) paysRent(t *testing.T, user string) {
	w.pays(t, user, 4, map[string]string{"payee": "Power", "account": "DE02"})
	w.pays(t, user, 12, map[string]string{"payee": "Landlord", "account": "DE01", "from": "savings", "speed": "fast"})
}

func prefillAndUndo(t *testing.T, w *world) {
	w.paysRent(t, "tenant")
	v := w.open(t, consent+transferForm)
	v.signIn("tenant")
	v.load("/")
	v.Expect(fields, rent)
	v.Expect("getComputedStyle(form.payee).borderStyle", "dashed")
	v.Expect(`[...form.payee.list.options].map(o => o.value).join()`, "Landlord,Power")
	v.Type(".usher-note span button", "\r")
	v.Expect(fields, blank)
	v.Wait(`!window.submitted && !document.querySelector(".usher-note") && document.activeElement === form.payee`)

	v.Retype("[name=note]", "March")
	v.asked("March")
	v.Expect(fields, blank)
	v.Retype("[name=payee]", "power")
	v.Expect(fields, "power,DE02,current,,1")
	v.noErrors()
}

func prefillFollowsTyping(t *testing.T, w *world) {
	w.paysRent(t, "typist")
	v := w.open(t, consent+transferForm)
	v.signIn("typist")
	v.load("/")
	v.Expect(fields, rent)
	retype := func(name, keys string) { v.Retype("[name="+name+"]", keys) }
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
	v.asked(`"Landlord"`)
	v.Expect("form.account.value", "X")

	v.load("/")
	v.Expect(fields, rent)
	v.Eval(`[...document.querySelectorAll(".usher-note > button")].find(b => b.textContent.includes("Power")).click()`)
	v.Expect(fields, "Power,DE02,current,,2")
}

// paymentForm is a plain form, whose fields may come with values.
func paymentForm(payee, account, reference, amount string) string {
	return fmt.Sprintf(`<form data-usher-form=transfer action=/paid method=post>
		<select name=from><option>current<option>savings</select>
		<input name=payee value=%q> <input name=account value=%q> <input name=reference value=%q> <input name=amount value=%q> <input name=date>
		<button id=send>Send</button></form><script>var form = document.forms[0]</script>`, payee, account, reference, amount)
}

const (
	payment = `["payee", "account", "reference", "amount"].map(name => form[name].value).join()`
	buttons = `[...document.querySelectorAll(".usher-note > button")].map(b => b.textContent).join("|")`
	kitty   = "Kitty,11110000,Food,35.00"
	fenwick = "Fenwick,22220000,Room 3,420.00"
)

// paysKitty makes a user, named after the test, who has paid the rent once and the kitty four times since.
func (w *world) paysKitty(t *testing.T) {
	w.pays(t, t.Name(), 1, map[string]string{"from": "current", "payee": "Fenwick", "account": "22220000", "reference": "Room 3", "amount": "420.00"})
	w.pays(t, t.Name(), 4, map[string]string{"from": "current", "payee": "Kitty", "account": "11110000", "reference": "Food", "amount": "35.00"})
}

// student opens a page for that user.
func (w *world) student(t *testing.T, body string) *visit {
	w.paysKitty(t)
	v := w.open(t, consent+body)
	v.signIn(t.Name())
	v.load("/")
	return v
}

func anotherPayee(t *testing.T, w *world) {
	v := w.student(t, paymentForm("", "", "", ""))
	v.Expect(buttons, "Kitty · Food|Fenwick")
	v.Click(".usher-note > button:last-child")
	v.Expect(payment, fenwick)
	v.Retype("[name=payee]", "B")
	if got := v.Eval(payment); got != "B,,," {
		t.Errorf("after one key, the form holds %s", got)
	}
	v.Retype("[name=payee]", "kitty")
	v.Expect(payment, "kitty,11110000,Food,35.00")

	v.Retype("[name=payee]", "\b")
	v.Expect(buttons, "Kitty · Food|Fenwick")
	v.Expect(payment, ",,,")
	v.Click(".usher-note > button:last-child")
	v.Expect(payment, fenwick)
	v.Retype("[name=account]", "3")
	v.Expect(payment, ",3,,")
}

func refusedPayment(t *testing.T, w *world) {
	v := w.student(t, paymentForm("Fenwick", "22220000", "Room 3", "9999"))
	v.Expect(buttons, "Kitty · Food|Fenwick")
	v.Expect(payment, "Fenwick,22220000,Room 3,9999")
	v.Retype("[name=payee]", "Bob")
	if got := v.Eval(payment); got != "Bob,,,9999" {
		t.Errorf("the form holds %s", got)
	}

	// The user is quicker than Usher.
	release := v.stall("")
	v.Go(v.site.URL + "/again")
	v.Retype("[name=payee]", "Kitty")
	release()
	v.Expect(payment, "Kitty,11110000,Food,9999")
}

func otherDetails(t *testing.T, w *world) {
	v := w.student(t, paymentForm("", "", "", ""))
	v.Expect(payment, kitty)
	v.Click(".usher-note > button:last-child")
	v.Expect(payment, fenwick)
	v.Retype("[name=amount]", "35.00")
	v.Retype("[name=reference]", "April")
	v.Retype("[name=date]", "2031-04-01")
	v.Type("[name=from]", "s")
	v.asked(`"from":"savings"`)
	v.Expect(payment+" + form.from.value + "+buttons, "Fenwick,22220000,April,35.00savingsKitty · Food|Fenwick")
	v.Click("#send")
	if entry := v.recorded(client.Form, 1)[0]; entry.Values["account"] != "22220000" || entry.Values["reference"] != "April" {
		t.Errorf("the entry is %+v", entry)
	}
}

func pageDefaults(t *testing.T, w *world) {
	const defaults = `<script>
		form.insertAdjacentHTML("afterbegin", "<input name=quantity value=1><input type=radio name=speed value=slow checked><select name=wrap><option>paper<option>foil</select>");
		form.date.value = "2031-04-01"</script>`
	v := w.student(t, paymentForm("", "", "", "")+defaults)
	v.Expect(payment, kitty)
	v.Retype("[name=payee]", "Fenwick")
	v.Expect(payment+" + form.quantity.value + form.date.value", fenwick+"12031-04-01")

	v = w.student(t, paymentForm("Bob", "", "", "")+defaults)
	v.asked("Bob")
	v.Retype("[name=amount]", "5")
	v.asked(`"5"`)
	v.Expect(payment+" + "+buttons, "Bob,,,5")
}

func changingForm(t *testing.T, w *world) {
	v := w.student(t, `<form data-usher-form=transfer></form><script>var form = document.forms[0]</script>`)
	add := func(html string) { v.Eval(fmt.Sprintf(`form.insertAdjacentHTML("afterbegin", %q)`, html)) }
	add(`<select name=payee><option value="">Choose</select><input name=reference><input name=amount>`)
	v.asked("reference")
	v.Eval(`form.payee.append(new Option("Fenwick"), new Option("Kitty"))`)
	v.Expect("form.payee.value", "Kitty")
	v.Click(".usher-note > button:last-child")
	v.Expect("form.payee.value", "Fenwick")
	add(`<input name=account>`)
	v.Expect(payment, fenwick)

	for _, clear := range []string{`form.reset()`, `for (const field of form.querySelectorAll("[name]")) field.value = ""`, `form.innerHTML = form.innerHTML`} {
		v.Eval(clear)
		v.Expect(payment, kitty)
	}
	v.Eval(`form.payee.value = "Fenwick"`) // as the page's own address book would, with no event
	v.Expect(payment, fenwick)
}

// A list with no empty first option always shows somebody.
func listOfPayees(t *testing.T, w *world) {
	v := w.student(t, `<form data-usher-form=transfer><select name=payee><option>Fenwick<option>Bob</select><input name=account><input name=reference><input name=amount></form>
		<script>var form = document.forms[0]</script>`)
	v.Expect(payment, fenwick)
	v.Type("[name=payee]", "B")
	v.Expect(payment, "Bob,,,")
}
