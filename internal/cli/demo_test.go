package cli

import (
	"bufio"
	"context"
	"io"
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
	printed, out := io.Pipe()
	root := (&app{out: printer{out}, messages: printer{io.Discard}}).root()
	root.SetArgs([]string{"demo"})
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() {
		err := root.ExecuteContext(ctx)
		out.Close()
		ended <- err
	}()
	t.Cleanup(func() {
		stop()
		err := <-ended
		if left, _ := os.ReadDir(scratch); err != nil || len(left) > 0 {
			t.Errorf("the demo ended with %v, and left %v", err, left)
		}
	})
	lines := bufio.NewScanner(printed)
	address := func() string {
		if !lines.Scan() {
			t.Fatal("the demo did not start")
		}
		return lines.Text()[strings.Index(lines.Text(), "http://127.0.0.1:"):]
	}
	return address(), address()
}

func TestDemoInABrowser(t *testing.T) {
	chromium := browser.Start(t)
	bank, dashboard := startDemo(t)
	tab := chromium.Tab(t)
	const (
		homeTopics = `[...document.querySelectorAll("[data-part=articles] .reason")].map((e) => e.textContent)`
		offer      = `[...document.querySelectorAll("[data-usher-segment]:not([hidden])")].map((e) => e.dataset.usherSegment).join()`
		markedMenu = `[...document.querySelectorAll("nav [data-usher-level]:not([data-usher-level=normal])")].map((e) => e.textContent)`
	)
	become := func(customer string) {
		tab.Click(`.demo [value="` + customer + `"]`)
		tab.Expect(`document.querySelector(".demo [aria-pressed=true]")?.value`, customer)
	}
	field := func(name string) string { return `document.querySelector("main [name=` + name + `]")?.value` }

	tab.Go(bank)
	tab.Wait(markedMenu + `.length > 0`)
	tab.Expect(`localStorage.length`, "0")
	tab.Click(".consent [value=yes]")
	tab.Expect(`localStorage.length`, "1")

	for _, c := range []struct{ name, segment, topic, marked, unmarked string }{
		{"Student", "Students", "Travel", "Students", "Business"},
		{"Home buyer", "Home buyers", "Mortgages", "Mortgages", "Investing"},
		{"Retiree", "Retired investors", "Investing", "News", "Students"},
		{"Shop owner", "Small businesses", "Business", "Accounts", "Travel"},
	} {
		become(c.name)
		tab.Expect(offer, c.segment)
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
	become("Student")
	tab.Expect(field("payee")+" + "+field("amount"), "Mill Road House Kitty35.00")
	// The first reply to Enter never arrives, so the customer presses it again.
	tab.Eval(`{ const form = document.querySelector("main form"); fetch(form.action, {method: "POST", body: new URLSearchParams(new FormData(form))}).then(() => true) }`)
	tab.Type("[name=amount]", "\r")
	tab.Expect(`document.querySelector(".account .figure")?.textContent`, "£807.16")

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
