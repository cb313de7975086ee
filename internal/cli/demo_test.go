package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/usher/internal/testenv/browser"
)

// startDemo runs the command until the test ends, and returns the two addresses that it prints.
func startDemo(t *testing.T) (bank, dashboard string) {
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	t.Setenv("USHER_DB", filepath.Join(scratch, "own.db"))
	t.Cleanup(func() {
		if left, _ := os.ReadDir(scratch); len(left) > 0 {
			t.Errorf("the demo left %v", left)
		}
	})
	demo := startCommand(t, "demo")
	return demo.address(), demo.address()
}

func TestDemoInABrowser(t *testing.T) {
	headless, onScreen := browser.Start(t), browser.StartOnScreen(t)
	bank, dashboard := startDemo(t)
	t.Run("tour", func(t *testing.T) { tourTheBank(t, headless.Tab(t), bank, dashboard) })
	t.Run("another customer's form", func(t *testing.T) { payAsAnother(t, onScreen.Tab(t), bank) })
}

const (
	homeTopics = `[...document.querySelectorAll("[data-part=articles] .reason")].map((e) => e.textContent)`
	balance    = `document.querySelector(".account .figure")?.textContent`
	offer      = `document.querySelector("[data-usher-slot]:not([hidden]) h2")?.textContent`
	markedMenu = `[...document.querySelectorAll("nav [data-usher-level]:not([data-usher-level=normal])")].map((e) => e.textContent)`
)

func become(tab *browser.Tab, customer string) {
	tab.Click(`.demo [value="` + customer + `"]`)
	tab.Expect(`document.querySelector(".demo [aria-pressed=true]")?.value`, customer)
}

func field(name string) string { return `document.querySelector("main [name=` + name + `]")?.value` }

func tourTheBank(t *testing.T, tab *browser.Tab, bank, dashboard string) {
	tab.Go(bank)
	tab.Wait(markedMenu + `.length > 0`)
	tab.Expect(`localStorage.length`, "0")
	tab.Click(".consent [value=yes]")
	tab.Expect(`localStorage.length`, "1")

	for _, c := range []struct{ name, offer, topic, marked, unmarked string }{
		{"Student", "Sharing a house?", "Travel", "Students", "Business"},
		{"Home buyer", "Nearly there?", "Mortgages", "Mortgages", "Investing"},
		{"Retiree", "Time for a review?", "Investing", "News", "Students"},
		{"Shop owner", "Room to grow?", "Business", "Accounts", "Travel"},
	} {
		become(tab, c.name)
		tab.Expect(offer, c.offer)
		tab.Wait(homeTopics + `.includes("From ` + c.topic + `") && !` + homeTopics + `.includes("From ` + c.unmarked + `")`)
		tab.Wait(markedMenu + `.includes("` + c.marked + `") && !` + markedMenu + `.includes("` + c.unmarked + `")`)
		tab.Wait(`!!document.querySelector("[data-usher=shortcuts] a")`)
	}

	tab.Go(bank + "/bills")
	tab.Expect(field("biller"), "Clearway Waste")
	tab.Go(bank + "/transfer")
	tab.Expect(field("payee"), "Stonebridge Flour Mill")
	tab.Retype("[name=payee]", "Market Square Estates")
	tab.Expect(field("reference"), "Unit 4")
	tab.Click(".usher-note span button")
	tab.Expect(field("payee")+" + "+field("account"), "Market Square Estates")
	become(tab, "Student")
	tab.Expect(field("payee")+" + "+field("amount"), "Mill Road House Kitty35.00")
	// The first reply to Enter never arrives, so the customer presses it again.
	tab.Eval(`{ const form = document.querySelector("main form"); fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form))}).then(() => true) }`)
	tab.Type("[name=amount]", "\r")
	tab.Expect(balance, "£807.16")

	tab.Go(bank + "/transfer")
	tab.Click(".usher-note > button:last-child")
	tab.Expect(field("payee"), "Fenwick Lettings")
	tab.Retype("[name=amount]", "9999\r")
	tab.Wait(`!!document.querySelector(".complaint") && !!document.querySelector(".usher-note")`)
	tab.Retype("[name=payee]", "Bob")
	tab.Expect(field("sort_code")+" + "+field("account")+" + "+field("amount"), "9999.00")

	tab.Go(bank + "/interests")
	tab.Click(".choices li:first-child input")
	tab.Wait(homeTopics + `.includes("From Business")`)
	tab.Type("[name=q]", "annuity\r")
	tab.Click(`.results [href="/news/annuity-or-drawdown"]`)
	tab.Wait(`document.title.startsWith("Annuity") && !!document.querySelector("[data-usher=recommendations] a")`)

	tab.Do(chromedp.EmulateViewport(360, 740))
	for _, page := range []string{"/", "/statements", "/transfer", "/news", "/channels"} {
		tab.Go(bank + page)
		tab.Expect(`document.documentElement.scrollWidth`, "360")
	}
	tab.Click(".masthead button")
	tab.Wait(`!!document.querySelector(".hero")`)
	// A request to any other host would break the security policy.
	if errors := slices.DeleteFunc(tab.Errors(), func(e string) bool { return strings.Contains(e, "status of 422") }); len(errors) > 0 {
		t.Errorf("the console has: %q", errors)
	}

	tab.Go(dashboard)
	tab.Click("form button")
	tab.Wait(`!!document.querySelector("nav") && /simulated/.test(document.body.innerText)`)
}

// payAsAnother sends a form after another window has switched the customer.
func payAsAnother(t *testing.T, tab *browser.Tab, bank string) {
	tab.Go(bank)
	tab.Click(".consent [value=yes]")
	tab.Expect(`localStorage.length`, "1")
	become(tab, "Shop owner")
	tab.Go(bank + "/transfer")
	tab.Expect(field("payee"), "Stonebridge Flour Mill")

	other := tab.NewWindow()
	other.Go(bank + "/accounts")
	other.Activate()
	become(other, "Retiree")
	before := other.Eval(balance)
	tab.Activate()
	tab.Expect(field("payee")+" + "+field("account"), "")
	for _, typed := range [][2]string{{"payee", "Fenwick Lettings"}, {"sort_code", "204577"}, {"account", "12345678"}, {"amount", "5\r"}} {
		tab.Retype("[name="+typed[0]+"]", typed[1])
	}
	tab.Wait(`document.querySelector(".complaint")?.textContent.includes("Nothing was paid")`)
	other.Go(bank + "/accounts")
	if after := other.Eval(balance); after != before || !strings.HasPrefix(after, "£") {
		t.Errorf("the second customer had %s, and has %s", before, after)
	}
}
