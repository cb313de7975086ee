package pages

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

// A library keeps what one source emits, as the store does.
type library struct {
	*testing.T
	Options
	emitted []string // by the last reading
}

func newLibrary(t *testing.T, origins ...string) *library {
	s := site.DefaultSettings()
	s.Site.Origins = origins
	return &library{T: t, Options: Options{Rules: s.AddressRules(), Known: map[string]site.Page{}}}
}

func (l *library) try(from string) (Report, error) {
	l.emitted = nil
	return Read(l.Context(), from, l.Options, func(pages []site.Page) error {
		for _, page := range pages {
			l.Known[page.URL], l.emitted = page, append(l.emitted, page.URL)
		}
		return nil
	})
}

// read requires that exactly these addresses are emitted, and that the catalogue is then as given.
func (l *library) read(from, emitted, catalogue string) Report {
	l.Helper()
	report, err := l.try(from)
	listed := slices.DeleteFunc(slices.Sorted(maps.Keys(l.Known)), func(address string) bool { return l.Known[address].NoIndex || l.Known[address].Gone })
	slices.Sort(l.emitted)
	if err != nil || strings.Join(l.emitted, " ") != emitted || strings.Join(listed, " ") != catalogue {
		l.Fatalf("emitted %q, want %q\ncatalogue %q, want %q\n%+v, %v", l.emitted, emitted, listed, catalogue, report, err)
	}
	return report
}

func page(title string, links ...string) string {
	text := fmt.Sprintf(`<!doctype html><title>%s | Bank</title><meta name="description" content="We are a bank."><nav><a href="/">Home</a></nav>`+
		`<main><p>All that there is to say about %[1]s, in a sentence.`, title)
	for _, link := range links {
		text += fmt.Sprintf(` <a href="%s">.</a>`, link)
	}
	return text + "</main>"
}

func write(t *testing.T, dir string, files map[string]string) string {
	for name, text := range files {
		name = filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o644) != nil {
			t.Fatal("cannot write ", name)
		}
	}
	return dir
}

func gzipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func TestFolderAndCrawlGiveOneCatalogue(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{
		"index.html":       page("Home", "loans/", "caffè.html", "copy.html", "old.html", "hidden.html", "admin/", "staff.html", "logo.png"),
		"loans/index.html": page("Loans", "../caff%C3%A8.html#top") + `<meta property="og:image" content="a.png">`, "caffè.html": page("Coffee"),
		"copy.html": page("Copy") + `<link rel="canonical" href="/loans/">`, "old.html": `<meta http-equiv="refresh" content="0; url=/loans/">`,
		"hidden.html": page("Hidden") + `<meta name="robots" content="noindex">`, "admin/index.html": page("Admin"), "staff.html": page("Staff"),
		"robots.txt": "User-agent: *\nDisallow: /staff", "404.html": page("Lost"), ".git/a.html": page("Git"), "README.md": "How to build",
	})
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer server.Close()
	var both []map[string]site.Page
	for _, from := range []string{dir, server.URL} {
		l := newLibrary(t)
		l.read(from, "/ /caff%C3%A8.html /hidden.html /loans/", "/ /caff%C3%A8.html /loans/")
		if report := l.read(from, "", "/ /caff%C3%A8.html /loans/"); report.Unchanged != 4 {
			t.Errorf("got %+v", report)
		}
		for address, page := range l.Known {
			page.Source, page.Version = "", ""
			l.Known[address] = page
		}
		both = append(both, l.Known)
	}
	const text = "All that there is to say about Loans, in a sentence. ."
	want := site.Page{URL: "/loans/", Title: "Loans", Text: text, Summary: text, Image: "/loans/a.png", Kind: site.Article, Links: []string{"/caff%C3%A8.html"}, MenuLinks: []string{"/"}}
	if !reflect.DeepEqual(both[0], both[1]) || !reflect.DeepEqual(both[0]["/loans/"], want) {
		t.Errorf("folder %+v\ncrawl  %+v", both[0], both[1])
	}
}

func TestFolderChanges(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{"a.html": page("A"), "b.html": page("B"), "c.html": page("C"), "d.html": page("D")})
	l := newLibrary(t)
	l.read(dir, "/a.html /b.html /c.html /d.html", "/a.html /b.html /c.html /d.html")

	write(t, dir, map[string]string{"a.html": page("A again"), "c.html": strings.Repeat(" ", site.MaxPageBytes+1)})
	os.Remove(filepath.Join(dir, "b.html"))
	report := l.read(dir, "/a.html /b.html", "/a.html /c.html /d.html")
	if report.Read != 1 || report.Gone != 1 || len(report.Failures) != 1 || l.Known["/a.html"].Title != "A again" {
		t.Errorf("got %+v and the title %q", report, l.Known["/a.html"].Title)
	}
	if _, err := l.try(t.TempDir()); err == nil || l.emitted != nil {
		t.Errorf("an emptied folder gave %v, and retired %q", err, l.emitted)
	}
}

func TestCanonicalLinksShowWhereAFolderIsPublished(t *testing.T) {
	l := newLibrary(t)
	l.read(write(t, t.TempDir(), map[string]string{
		"a.html": page("A", "b", "https://bank.test/c", "https://other.test/d") + `<link rel="canonical" href="https://bank.test/docs/a">`,
	}), "/docs/a", "/docs/a")
	if got := l.Known["/docs/a"].Links; !slices.Equal(got, []string{"/docs/b", "/c"}) {
		t.Errorf("got %q", got)
	}
}

func TestMarkdownBesideItsHTMLIsNoPage(t *testing.T) {
	const all = "/a.html /b.html /c/"
	newLibrary(t).read(write(t, t.TempDir(), map[string]string{
		"a.html": page("A"), "a.md": "# A", "b.html": page("B"), "b.html.md": "# B", "c.md": "# C",
	}), all, all)
}

func TestMarkdownFolder(t *testing.T) {
	const all = "/ /guide/start/ /news/2025/03/05/rates.html /who"
	l := newLibrary(t)
	report := l.read(write(t, t.TempDir(), map[string]string{
		"index.md": "# Welcome\n[Start](guide/1.md#top), [us](about.md), [soon](soon.md)", "README.md": "# Build",
		"guide/1.md": "---\nslug: start\n---\nText", "about.md": "+++\nurl = '/who'\n+++\nText", "soon.md": "---\ndraft: true\n---\n",
		"_posts/2025-03-05-rates.md": "---\ncategory: News\n---\nText", "_drafts/a.md": "Text", "bad.md": "---\n[\n---\n",
	}), all, all)
	if home := l.Known["/"]; home.Title != "Welcome" || !slices.Equal(home.Links, []string{"/guide/start/", "/who"}) {
		t.Errorf("got %+v", home)
	}
	if len(report.Failures) != 1 || l.Known["/news/2025/03/05/rates.html"].Published.String() != "2025-03-05T00:00:00Z" {
		t.Errorf("got %+v, %+v", report, l.Known)
	}
}

const (
	rss = `<?xml version="1.0" encoding="ISO-8859-1"?><rss version="2.0"><channel><link>https://bank.test/</link><language>it</language>
<item><title>Caff` + "\xe8" + `</title><link>https://bank.test/a?utm_source=feed</link><description>&lt;p&gt;Short &lt;b&gt;one&lt;/b&gt;</description>
<category>News</category><pubDate>Wed, 05 Mar 2025 10:00:00 GMT</pubDate><enclosure url="https://cdn.test/a.png" type="image/png"/></item>
<item><title>Theirs</title><link>%s/story?x=1#top</link></item><item><title>Bad</title><link>javascript:alert(1)</link></item></channel></rss>`
	atom = `<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>B</title><link href="https://bank.test/b"/><content type="html">Text</content></entry></feed>`
)

func TestFeeds(t *testing.T) {
	other := newWebSite(t, nil)
	feed := fmt.Sprintf(rss, other.URL)
	dir := write(t, t.TempDir(), map[string]string{"rss.gz": gzipped(feed), "atom": atom})
	theirs := other.URL + "/story?x=1"
	served := newWebSite(t, map[string]string{"/feed": feed, "/robots.txt": "User-agent: *\nDisallow: /feed"})
	for _, from := range []string{filepath.Join(dir, "rss.gz"), served.URL + "/feed"} {
		l := newLibrary(t, "https://bank.test")
		report := l.read(from, "/a "+theirs, "/a "+theirs)
		got := l.Known["/a"]
		want := site.Page{URL: "/a", Title: "Caffè", Text: "Short one", Summary: "Short one", Image: "https://cdn.test/a.png", Language: "it",
			Published: 1741168800000, Kind: site.Article, Categories: []string{"News"}, Source: from, Version: got.Version}
		if !reflect.DeepEqual(got, want) || len(report.Failures) != 1 || report.Origin != "" {
			t.Errorf("got %+v, %+v", got, report)
		}
		l.read(from, "", "/a "+theirs)
		l.read(filepath.Join(dir, "atom"), "/b", "/a /b "+theirs)
	}
	if asked := other.takeRequests(); asked != "" {
		t.Errorf("another site was asked for %s", asked)
	}
}

func TestIsSource(t *testing.T) {
	dir := write(t, t.TempDir(), map[string]string{
		"feed": "\uFEFF\n" + atom, "map.gz": gzipped("<urlset/>"), "map.txt": "https://bank.test/a\n", "a.csv": "url\nhttps://bank.test/a", "a.gz": gzipped(`{"url":"/a"}`),
	})
	for name, want := range map[string]bool{".": true, "feed": true, "map.gz": true, "map.txt": true, "a.csv": false, "a.gz": false, "missing": false} {
		if IsSource(filepath.Join(dir, name)) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
	if !IsSource("https://bank.test") {
		t.Error("a URL is a source")
	}
}

func TestCancelling(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	o := newLibrary(t).Options
	o.Progress = func(int) { cancel() }
	web := newWebSite(t, map[string]string{"/": page("Home", "/a"), "/a": page("A")})
	if _, err := Read(ctx, web.URL, o, nil); err != context.Canceled {
		t.Errorf("got %v", err)
	}
}

func FuzzLists(f *testing.F) {
	for _, text := range []string{rss, atom, urlset("https://bank.test/a"), "https://bank.test/a\n", "User-agent: *\nDisallow: /a*b$\nCrawl-delay: 2"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		parseSitemap(text)
		parseRobots(text).check("/a")
		c := newCollector("feed", newLibrary(t).Options, nil)
		if isFeed(text) && readFeed(text, &url.URL{Scheme: "https", Host: "bank.test"}, c) == nil {
			for address := range c.alive {
				if !strings.HasPrefix(address, "/") && !isURL(address) {
					t.Errorf("an entry is at %q", address)
				}
			}
		}
	})
}

func TestWhatHugoDoesNotPublish(t *testing.T) {
	const published = "/kept/ /later/ /parts/shown/"
	newLibrary(t).read(write(t, t.TempDir(), map[string]string{
		"kept.md": "---\nbuild: {list: never}\n---\nText", "later.md": "+++\nexpiryDate = 2999-01-01\n+++\nText",
		"expired.md": "+++\nexpiryDate = 2001-01-01\n+++\nText", "withdrawn.md": "---\nunpublishdate: 2001-01-01T10:00:00Z\n---\nText",
		"linked.md": "---\nbuild: {render: link}\n---\nText", "older.md": "---\n_build: {render: false}\n---\nText",
		"bundle/index.md": "---\nheadless: true\n---\n", "bundle/part.md": "Text",
		"parts/_index.md": "---\ncascade:\n  - build: {render: never}\n---\n", "parts/A.md": "Text", "parts/deep/_index.md": "Text", "parts/deep/b.md": "Text",
		"parts/shown.md": "---\nbuild: {render: always}\n---\nText",
	}), published, published)
}
