package pages

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

var topics = map[string]string{
	"loans": "Borrow for a car and repay over five years at a fixed rate.",
	"cards": "Pay abroad without fees, and freeze a lost card from your phone.",
	"bonds": "Lock money away until maturity to earn much higher interest.",
	"cover": "Insure your house against flood, theft and accidental damage.",
}

const topicPages = "/ /bonds/ /cards/ /cover/ /loans/"

// bothWays tests a site with a page on each topic, as a folder and by a crawl.
func bothWays(t *testing.T, html func(name, text string) string, test func(l *library, from, dir string)) {
	files := map[string]string{"index.html": html("home", `<a href="/loans/">1</a><a href="/cards/">2</a><a href="/bonds/">3</a><a href="/cover/">4</a>`)}
	for name, text := range topics {
		files[name+"/index.html"] = html(name, text)
	}
	t.Run("folder", func(t *testing.T) {
		dir := write(t, t.TempDir(), files)
		test(newLibrary(t), dir, dir)
	})
	t.Run("crawl", func(t *testing.T) {
		dir := write(t, t.TempDir(), files)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.Header.Del("If-Modified-Since") // which knows only whole seconds
			http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
		}))
		defer server.Close()
		test(newLibrary(t), server.URL, dir)
	})
}

func (l *library) wantNotice(report Report, text string) {
	l.Helper()
	if !strings.Contains(strings.Join(report.Notices, "\n"), text) {
		l.Errorf("%q is not in %q", text, report.Notices)
	}
}

func TestPagesThatAllNameTheHomePageAreKept(t *testing.T) {
	for _, home := range []string{"/", "https://bank.test/"} {
		html := func(name, text string) string {
			return `<link rel="canonical" href="` + home + `"><h1>` + name + `</h1><p>` + text
		}
		bothWays(t, html, func(l *library, from, dir string) {
			l.wantNotice(l.read(from, topicPages, topicPages), "name / as canonical although their texts differ")
			write(l.T, dir, map[string]string{"loans/index.html": html("loans", "Quite other words now.")})
			l.read(from, "/loans/", topicPages)
		})
	}
}

func TestTrueCopiesAreLeftOut(t *testing.T) {
	files := map[string]string{"index.html": page("Home"), "shirt/index.html": page("Shirt")}
	for i, name := range []string{"loans", "cards", "bonds"} {
		files["shirt/"+name+".html"] = page("Shirt "+name) + `<link rel="canonical" href="/shirt/">`
		files[fmt.Sprintf("shirt/%d/index.html", i+2)] = `<link rel="canonical" href="/shirt/"><p>` + topics[name]
	}
	newLibrary(t).read(write(t, t.TempDir(), files), "/ /shirt/", "/ /shirt/")
}

func TestAPageOfAnotherDomainIsLeftOut(t *testing.T) {
	bothWays(t, func(name, text string) string {
		canonical := map[string]string{"home": "https://bank.test/site/", "loans": "https://bank.test/site/loans/", "cards": "https://news.test/ann/cards/"}[name]
		return `<link rel="canonical" href="` + canonical + `"><p>` + text
	}, func(l *library, from, dir string) {
		report, err := l.try(from)
		if err != nil || len(l.Known) != 4 || strings.Contains(strings.Join(l.emitted, " "), "cards") {
			l.Errorf("got %q, %v", l.emitted, err)
		}
		l.wantNotice(report, "not in site.origins: /cards/")
	})
}

func TestWhatEveryPageSaysIsNoPagesText(t *testing.T) {
	html := func(name, text string) string {
		return `<div class="x1"><p>This site keeps small files on your device, as you are about to agree.</div><div><h1>` + name + `</h1><p>` + text
	}
	bothWays(t, html, func(l *library, from, dir string) {
		l.read(from, topicPages, topicPages)
		write(l.T, dir, map[string]string{"loans/index.html": html("Loans", topics["loans"])})
		l.read(from, "/loans/", topicPages)
		for name, text := range topics {
			if p := l.Known["/"+name+"/"]; !strings.EqualFold(p.Text, name+"\n"+text) || p.Summary != text {
				l.Errorf("got %+v", p)
			}
		}
	})
}

func TestScriptShellsAreReported(t *testing.T) {
	const shell = `<title>Bank</title><script src="/app.js"></script><noscript>Turn scripts on.</noscript><div id="app">Loading…</div>`
	const inline = `<title>Bank</title><div><script>import("/app.js")</script></div>`
	l, dir := newLibrary(t), write(t, t.TempDir(), map[string]string{"index.html": shell, "a.html": inline})
	l.wantNotice(l.read(dir, "/ /a.html", "/ /a.html"), "does not run: 2")
	l.wantNotice(l.read(dir, "", "/ /a.html"), "seem to need scripts")
}

func TestTheLastPageOfAnArchiveIsADirectory(t *testing.T) {
	l := newLibrary(t)
	l.read(write(t, t.TempDir(), map[string]string{
		"page/9/index.html": `<h2><a href="/loans/">Loans</a></h2><p>` + topics["loans"], "page/about/index.html": page("About"),
	}), "/page/9/ /page/about/", "/page/9/ /page/about/")
	if l.Known["/page/9/"].Kind != site.Directory || l.Known["/page/about/"].Kind != site.Article {
		t.Errorf("got %+v", l.Known)
	}
}

func TestActionsAreKnownByAddressLabelAndAnswer(t *testing.T) {
	web := newWebSite(t, map[string]string{
		"/":  page("Home", "/abmelden/", "/warenkorb/", "/a", "/b", "/c", "/d", "/e", "/f") + `<footer><a href="/u/7">Se déconnecter</a><a href="/k" title="Корзина (2)"></a>`,
		"/a": page("Goodbye"), "/b": page("Farewell"), "/c": page("Koszyk"), "/d": page("Saved"), "/e": page("Yours"), "/f": page("Loans"),
	})
	web.headers = map[string]string{
		"/": "Set-Cookie: visit=1", "/f": "Set-Cookie: visit=2", "/a": "Set-Cookie: visit=; Max-Age=0", "/b": `Clear-Site-Data: "cookies"`,
		"/d": "Set-Cookie: items=1", "/e": "Cache-Control: private, no-store",
	}
	l := newLibrary(t)
	report := l.read(web.URL, "/ /a /b /c /d /e /f", "/ /d /e /f")
	if asked := web.takeRequests(); asked != "/ /a /b /c /d /e /f /robots.txt /sitemap.xml" {
		t.Errorf("asked for %s", asked)
	}
	l.wantNotice(report, "signs out or is a cart: /a, /b, /c.")
	for address, p := range l.Known {
		if p.NoPrefetch != (address != "/" && address != "/f") {
			t.Errorf("got %+v", p)
		}
	}
}

func TestACalendarWaitsForTheRealPages(t *testing.T) {
	const articles = 30
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var links []string
		if story, ok := strings.CutPrefix(r.URL.Path, "/story-"); ok && len(story) < articles {
			links = append(links, r.URL.Path+"x") // only the one before leads to each
		} else if r.URL.Path == "/" {
			links = append(links, "/events/1", "/story-x")
		}
		for day := 0; day < 10 && strings.HasPrefix(r.URL.Path, "/events/"); day++ {
			links = append(links, fmt.Sprint(r.URL.Path, day))
		}
		fmt.Fprint(w, page(r.URL.Path, links...))
	}))
	defer server.Close()
	l := newLibrary(t)
	l.MaxPages = 2 * articles
	if _, err := l.try(server.URL); err != nil || strings.Count(strings.Join(l.emitted, " "), "/story-") != articles {
		t.Errorf("got %q, %v", l.emitted, err)
	}
}

func TestASecondHostHasPagesOfItsOwn(t *testing.T) {
	docs := newWebSite(t, nil)
	blog := newWebSite(t, map[string]string{"/": page("Blog", "/install", docs.URL+"/guide"), "/install": page("News") + `<meta property="og:image" content="/a.png">`})
	origin := strings.Replace(blog.URL, "127.0.0.1", "localhost", 1)

	// As stored before hosts were kept apart.
	l := newLibrary(t, docs.URL)
	l.Known["/install"] = site.Page{URL: "/install", Source: origin}
	pages := origin + "/ " + origin + "/install"
	report := l.read(origin, "/install "+pages, pages)
	if links := strings.Join(l.Known[origin+"/"].Links, " "); !report.Separate || links != origin+"/install /guide" || docs.takeRequests() != "" {
		t.Errorf("got %+v, and the links %s", report, links)
	}
	if l.Known[origin+"/install"].Image != origin+"/a.png" || l.Known["/install"].Source != "" {
		t.Errorf("got %+v", l.Known)
	}
	l.read(origin, "", pages)

	// A host whose pages name the main one is a mirror.
	blog.set("/", page("Blog", "/install")+`<link rel="canonical" href="`+docs.URL+`/">`)
	if report := newLibrary(t, docs.URL).read(origin, "/ /install", "/ /install"); report.Separate {
		t.Errorf("got %+v", report)
	}
}
