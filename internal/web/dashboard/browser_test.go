package dashboard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/browser"
	"example.com/usher/internal/web/webtest"
)

// A front is a web site that passes /usher/ on, as the lines for nginx do.
type front struct {
	url, usher string       // the site's, and the dashboard's
	tag        atomic.Value // the line on its pages
}

func startFront(t *testing.T, s *webtest.Server) *front {
	f, mux := &front{usher: s.URL}, http.NewServeMux()
	usher, _ := url.Parse(s.URL)
	mux.Handle("/usher/", http.StripPrefix("/usher", httputil.NewSingleHostReverseProxy(usher)))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<!doctype html><title>Shop</title>", f.tag.Load())
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

// A window is a signed-in tab, whose console must stay free of errors.
type window struct{ *browser.Tab }

func (f *front) open(t *testing.T, b *browser.Browser, s *webtest.Site) window {
	w := window{b.Tab(t)}
	w.signIn(link(t, s.Site, f.usher))
	w.sees("h1", "Overview")
	w.Go(f.usher + "/dashboard/sites/" + s.Name() + "/overview")
	t.Cleanup(func() {
		if errors := w.Errors(); len(errors) > 0 {
			t.Errorf("the console has %q", errors)
		}
	})
	return w
}

func (w window) signIn(link string) {
	w.Go("about:blank")
	w.Go(link)
	w.sees("main", "works once")
	w.press("\r")
}

func (w window) sees(selector, text string) {
	w.Wait(fmt.Sprintf("document.readyState === 'complete' && document.querySelector(%q).innerText.includes(%q)", selector, text))
}

func (w window) view(name string) {
	w.Click(`.side a[href="` + name + `"]`)
	w.Wait(`document.readyState === 'complete' && !!document.querySelector('[aria-current=page][href=` + name + `]')`)
}

func (w window) press(keys string) { w.Do(chromedp.KeyEvent(keys)) }

// tabTo presses Tab until an element has the focus, which must show.
func (w window) tabTo(t *testing.T, selector string) {
	t.Helper()
	for range 60 {
		if w.press("\t"); w.Eval(fmt.Sprintf("document.activeElement.matches(%q) && getComputedStyle(document.activeElement).outlineStyle", selector)) == "solid" {
			return
		}
	}
	t.Fatalf("the keyboard does not reach %s", selector)
}

func TestInABrowser(t *testing.T) {
	b, s := browser.Start(t), webtest.Start(t)
	fill(t, s.Site, 90)
	f := startFront(t, s)

	t.Run("set-up", func(t *testing.T) {
		w := f.open(t, b, s.AddSite(t, "shop"))
		w.view("setup")
		w.Type("#origins [name=origin]", f.url+"\r")
		w.sees("#origins", f.url)
		w.Type("#address [name=url]", f.url+"/usher\r")
		w.sees("#tag", "/usher/usher.js")
		w.sees("#check", "Waiting")
		f.tag.Store(w.Eval(`document.querySelector("#tag code").textContent`))

		w.Type("#keys [name=name]", "Shop\r")
		w.sees("#new-key", "usher_secret_")

		b.Tab(t).Go(f.url + "/welcome")
		w.sees("#check", "The latest from a browser: view")
		w.sees("#new-key", "usher_secret_")
	})

	t.Run("renaming a segment, by keyboard", func(t *testing.T) {
		w := f.open(t, b, s.Site)
		w.tabTo(t, `[href="segments"]`)
		w.press("\r")
		w.sees("h1", "Segments")
		w.tabTo(t, `#s1 footer button`)
		w.press("\r")
		w.Wait(`document.activeElement.name === "name" && (document.activeElement.select(), true)`)
		w.press("Regulars\r")
		w.sees("#s1 h2", "Regulars")
		if name := s.Engine().Settings.Segments.Names["s1"]; name != "Regulars" {
			t.Errorf("the settings call it %q", name)
		}
	})

	t.Run("a category, a filter and a person's preview, by keyboard", func(t *testing.T) {
		w := f.open(t, b, s.Site)
		enter := func(selector, keys, where, text string) {
			t.Helper()
			w.tabTo(t, selector)
			w.press(keys + "\r")
			w.sees(where, text)
		}
		enter(`[href="content"]`, "", "h1", "Content")
		enter(`#categories header button`, "", "#category-new", "New category")
		w.press("Deals\tdiscount\t\r")
		w.sees("#categories", "Deals")
		enter(`[href="catalogue"]`, "", "h1", "Catalogue")
		enter(`[name=filter]`, `"travel" in categories`, "#found", "5 of 17 pages")
		enter(`[href="people"]`, "", "h1", "People")
		enter(`#find [name=id]`, "u2@site.test", "#person", "User u2")
		enter(`#person button`, "", "h1", "Preview")
		w.tabTo(t, "#next .link")
		next := w.Eval(`document.activeElement.value`)
		w.press("\r")
		w.Wait(fmt.Sprintf(`document.forms.ask.page.value === %q && document.forms.ask.elements.id.value === "u2"`, next))
	})

	t.Run("nothing is cut or off the screen", func(t *testing.T) {
		blog := s.AddSite(t, "blog")
		events := "time,visitor,page\n"
		for n := range 60 {
			events += fmt.Sprintf("2025-03-05T10:0%d:00Z,v%d,/2016/05/how-to-run-a-streaming-job-on-a-small-cluster-of-machines-part-%d/\n", n%4, n/4, n%5)
		}
		blog.Learn(events)
		for _, site := range []*webtest.Site{s.Site, blog} {
			w := f.open(t, b, site)
			for _, view := range append(views, "segment-method") {
				if site == blog && view != "navigation" {
					continue
				}
				w.Go(f.usher + "/dashboard/sites/" + site.Name() + "/" + view)
				if view == "overview" {
					w.sees(".findings", "not enough data yet")
				}
				for _, width := range []int64{390, 1280} {
					w.Do(chromedp.EmulateViewport(width, 800))
					if cut := w.Eval(cutScript); cut != "" {
						t.Errorf("%s at %d px cuts %s", view, width, cut)
					}
				}
			}
			if site == blog {
				w.sees("#paths", "How to run a streaming job on a small cluster of machines part 1")
			}
		}
	})

	t.Run("pinning a page", func(t *testing.T) {
		w := f.open(t, b, s.Site)
		w.view("preview")
		if first := w.Eval(`document.querySelector("#recommended li").innerText`); strings.Contains(first, "Spring offer") {
			t.Fatal("the page is first without a pin")
		}
		w.view("content")
		w.Type("#rules [name=page]", "/offer\r")
		w.sees("#rules", "Spring offer")
		w.view("preview")
		w.sees("#recommended li", "Spring offer")
		w.Click(`#channel [value=text]`)
		w.sees("#channel pre", "Spring offer")
	})

	t.Run("erasing a person", func(t *testing.T) {
		w := f.open(t, b, s.Site)
		w.view("people")
		w.Type("#find [name=id]", "u7\r")
		w.sees("#person", "u7@site.test")
		w.Wait(`!location.href.includes("u7")`)
		w.Click("#person header .danger")
		w.Click("#erase .danger")
		w.sees(".toast", "erased")
		d, err := s.AsOwner().PersonalData(t.Context(), site.Person{User: "u7"})
		if err != nil || d.Registration != nil || len(d.Events) > 0 {
			t.Errorf("what is left: %+v, %v", d, err)
		}
	})

	t.Run("accessibility", func(t *testing.T) {
		axe := readAxe(t)
		w := f.open(t, b, s.Site)
		audit := func(what string) {
			w.Eval(axe + ";true")
			if found := w.Eval(auditScript); found != "" {
				t.Errorf("%s:\n%s", what, found)
			}
		}
		for _, view := range views {
			w.view(view)
			if view == "people" {
				w.Type("#find [name=id]", "u1\r")
				w.sees("#person", "u1")
				w.Click("#person header .danger")
			}
			audit(view)
			w.press("\x1b")
		}
		w.Click(".leave button")
		w.sees("h1", "Sign in")
		audit("sign-in")
	})
}

// cutScript lists the figures and the labels of charts that do not show whole.
const cutScript = `[...document.querySelectorAll("main :is(.stage span, .tabs span, td.n, dd, .chip, .findings small), .side a")].filter(e => e.checkVisibility() && !e.matches(".clip") &&
	(e.getBoundingClientRect().right > innerWidth || e.matches(".stage span") && e.scrollHeight > e.closest("li").clientHeight || e.scrollWidth > e.clientWidth + 1)).map(e => e.innerText).join(", ")`

// auditScript lists what axe-core finds serious: by every rule in the light, and for contrast in the dark.
const auditScript = `(async () => {
	const options = {iframes: false, preload: false, resultTypes: ["violations"]};
	const light = await axe.run(options);
	document.documentElement.style.colorScheme = "dark";
	const dark = await axe.run({...options, runOnly: ["color-contrast"]});
	return [...light.violations, ...dark.violations].filter(v => ["serious", "critical"].includes(v.impact))
		.flatMap(v => v.nodes.map(n => v.id + " at " + n.target + ": " + n.failureSummary)).join("\n");
})()`

func readAxe(t *testing.T) string {
	axe, err := os.ReadFile("../../../node_modules/axe-core/axe.min.js")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("axe-core is missing; `npm ci` installs it")
	}
	webtest.Must(t, err)
	return string(axe)
}
