package tag_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/usher/client"
	"example.com/usher/internal/testenv/browser"
)

var (
	seed  = flag.Uint64("seed", 1, "of the random steps in two windows")
	steps = flag.Int("steps", 80, "how many of them to take")
)

// Both users pay the same three payees. An account ends in its user's digit and
// its payee's, and so does a reference, so each value shows whose it is.
var (
	randomUsers  = []string{"random1", "random2"}
	randomPayees = []string{"Ash", "Birch", "Cedar"}
)

// auditor notes each filled value that is another user's than the page's, or another
// payee's than the one shown. It looks after every key, and every few milliseconds.
const auditor = `<script>
	var faults = new Set(), fills = 0, answered = 0, typedAt = 0;
	const user = location.search.at(-1), payees = ["ash", "birch", "cedar"];
	function audit() {
		const filled = [form.account, form.reference].filter((field) => field.value && !field.mine);
		for (const { value } of filled) {
			const payee = form.payee.value.trim().toLowerCase();
			if (value.at(-2) !== user || (payee && payee !== payees[value.at(-1)])) faults.add(value + " beside " + payee + " for user " + user);
		}
		if (form.account.mine && form.payee.value && !form.payee.mine && form.account.value.at(-1) != payees.indexOf(form.payee.value.toLowerCase())) faults.add(form.payee.value + " beside " + form.account.value);
		return [...faults].join();
	}
	form.addEventListener("input", (event) => {
		event.target.mine = event.isTrusted && !!event.target.value;
		if (event.isTrusted) typedAt = performance.now();
		else if (event.target === form.account && form.account.value) fills++;
	});
	onkeyup = audit;
	setInterval(audit, 5);
	form.onsubmit = (event) => { event.preventDefault(); audit(); usherCalls.push(["submitted", form]) };
	new PerformanceObserver((list) => list.getEntries().forEach((r) => r.name.endsWith("prefill") && (answered = r.startTime))).observe({ type: "resource" });
</script>`

// A window is one of the two, with the user for whom its page was loaded.
type window struct {
	*browser.Tab
	user string
}

func randomSteps(t *testing.T, w *world) {
	random := rand.New(rand.NewPCG(*seed, 0))
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	account := func(user string, payee int) string { return fmt.Sprint("123456", user[len(user)-1:], payee) }
	for _, user := range randomUsers {
		for payee, name := range randomPayees {
			w.pays(t, user, 2+3*(payee/2), map[string]string{"payee": name, "account": account(user, payee), "reference": "for " + account(user, payee)[6:], "amount": fmt.Sprint(10 + payee)})
		}
	}
	// Mistakes that the user makes by hand are not sent, or they would rightly be learned.
	const sound = `!form.account.mine && !form.reference.mine && !!form.account.value && !!form.payee.value`

	v := w.open(t, consent+paymentForm("", "", "", "")+auditor)
	windows, signedIn := [2]*window{{Tab: v.Tab}, {Tab: v.NewWindow()}}, randomUsers[0]
	var history []string
	defer func() {
		if t.Failed() {
			t.Logf("with -seed %d, the steps were:\n%s", *seed, strings.Join(history, "\n"))
		}
	}()
	fills, entries := 0, 0
	countFills := func(win *window) {
		var n int
		fmt.Sscan(win.Eval("window.fills || 0"), &n)
		fills += n
	}
	load := func(win *window) {
		countFills(win)
		win.user = signedIn
		if v.loadIn(win.Tab, "/?user="+signedIn); signedIn != "" {
			win.Wait(`!!document.querySelector(".usher-note")`)
		}
	}
	v.signIn(signedIn)
	load(windows[0])
	load(windows[1])
	const clean = `!document.querySelector("[data-usher-filled], .usher-note, datalist option")`

	front := windows[1]
	for range *steps {
		current := front.user == signedIn && signedIn != ""
		// typeIn sometimes goes on at once, with the answer still to come.
		typeIn := func(field, keys string) {
			front.Retype("[name="+field+"]", keys)
			if history[len(history)-1] += " " + keys; random.IntN(2) == 0 && keys != "\b" {
				front.Wait(fmt.Sprint("answered > typedAt || ", !current))
			}
		}
		press := func(selector string) {
			front.Eval(fmt.Sprintf(`((all) => all[%d %% all.length]?.click())(document.querySelectorAll(%q))`, random.IntN(6), selector))
		}
		step := pick("payee", "payee", "payee", "payee", "payee", "amount", "account", "choose", "choose", "undo", "submit", "submit", "other window", "switch user", "switch unseen", "reload")
		if !current && random.IntN(2) == 0 { // or most steps would be on pages that get nothing
			step = map[bool]string{true: "switch user", false: "reload"}[signedIn == ""]
		}
		history = append(history, step)
		switch step {
		case "payee":
			typeIn("payee", pick("Ash", "Ash", "Birch", "cedar", "cedar", "Stranger", "Bi", "\b"))
		case "amount":
			typeIn("amount", pick("10", "11", "99"))
		case "account":
			typeIn("account", pick(account("_"+front.user, random.IntN(3)), "999", "\b"))
		case "choose":
			press(".usher-note > button")
		case "undo":
			press(".usher-note span button")
		case "submit":
			if front.Eval(sound) == "true" || !current {
				front.Retype("[name=amount]", fmt.Sprint(100+len(history), "\r"))
				if current { // the user does not change until it has arrived
					v.until("entry", func() bool { return v.count(client.Form) > entries })
					entries++
				}
			}
		case "other window":
			front = windows[map[bool]int{true: 1}[front == windows[0]]]
			front.Activate()
		case "switch user", "switch unseen":
			signedIn = pick(randomUsers[0], randomUsers[1], randomUsers[0], randomUsers[1], "")
			history[len(history)-1] += " to " + signedIn
			v.signIn(signedIn)
			if step == "switch unseen" { // on a page with no tag, so only the focus tells the other window
				countFills(front)
				front.Go(v.site.URL + "/untagged")
				back := front
				front = windows[map[bool]int{true: 1}[front == windows[0]]]
				if front.Activate(); front.user != signedIn && front.user != "" {
					front.Wait(clean)
				}
				front = back
			}
			load(front)
		case "reload":
			load(front)
		}
		for _, win := range windows {
			if win.user == "" && signedIn != "" { // a guest's page serves whoever signs in, which the auditor can't follow
				load(win)
				front.Activate()
			}
			if win.user != signedIn {
				win.Wait(clean)
			}
			if faults := win.Eval("audit()"); faults != "" {
				t.Fatal(faults)
			}
		}
	}

	countFills(windows[0])
	countFills(windows[1])
	for _, entry := range v.recorded(client.Form, entries) {
		if !strings.HasPrefix(entry.Values["account"], account(entry.User, 0)[:7]) {
			t.Errorf("%v was recorded for %s", entry.Values, entry.User)
		}
	}
	if t.Logf("%d accounts were filled, and %d entries recorded", fills, entries); fills < *steps/20 {
		t.Error("too little was filled for the test to mean anything")
	}
}

// count is the number of events of a type so far. The caller holds the lock.
func (v *visit) count(kind client.EventType) (n int) {
	for _, e := range v.events {
		if e.Type == kind {
			n++
		}
	}
	return n
}
