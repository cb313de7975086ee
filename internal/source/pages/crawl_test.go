package pages

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/time/rate"

	"example.com/usher/internal/site"
)

// A webSite serves texts by path. A text such as "503" or "301 /there" is a status.
type webSite struct {
	*httptest.Server
	sync.Mutex
	pages    map[string]string
	noIndex  string            // the path that gets the header
	headers  map[string]string // by path, as in "Name: value"
	requests []string
}

func newWebSite(t *testing.T, pages map[string]string) *webSite {
	w := &webSite{pages: pages}
	w.Server = httptest.NewServer(w)
	t.Cleanup(w.Close)
	return w
}

func (s *webSite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	text, ok := s.pages[r.URL.Path]
	etag := fmt.Sprintf(`"%x"`, xxhash.Sum64String(text))
	if r.Header.Get("If-None-Match") != etag {
		s.requests = append(s.requests, r.RequestURI)
	}
	if r.URL.Path == s.noIndex {
		w.Header().Set("X-Robots-Tag", "noindex")
	}
	if name, value, ok := strings.Cut(s.headers[r.URL.Path], ": "); ok {
		w.Header().Set(name, value)
	}
	code, location, _ := strings.Cut(text, " ")
	switch status, _ := strconv.Atoi(code); {
	case !strings.Contains(r.UserAgent(), "bot"):
		w.WriteHeader(http.StatusForbidden)
	case !ok:
		w.WriteHeader(http.StatusNotFound)
	case status == http.StatusTooManyRequests:
		s.pages[r.URL.Path] = location
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(status)
	case status != 0:
		w.Header().Set("Location", location)
		w.WriteHeader(status)
	default:
		w.Header().Set("ETag", etag)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(text))
	}
}

func (s *webSite) set(pathsAndTexts ...string) {
	s.Lock()
	defer s.Unlock()
	for pair := range slices.Chunk(pathsAndTexts, 2) {
		s.pages[pair[0]] = pair[1]
	}
}

// takeRequests lists what was asked for in full since the last call.
func (s *webSite) takeRequests() string {
	s.Lock()
	defer s.Unlock()
	slices.Sort(s.requests)
	asked := strings.Join(s.requests, " ")
	s.requests = nil
	return asked
}

func urlset(locations ...string) string {
	return `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>` + strings.Join(locations, "</loc></url><url><loc>\n") + `</loc></url></urlset>`
}

func TestCrawlerAsksOnlyForWhatItMay(t *testing.T) {
	other := newWebSite(t, nil)
	web := newWebSite(t, map[string]string{
		"/robots.txt": "Disallow: /stray\nUser-agent: *\nDisallow: /\n\nUser-agent: Usherbot\nCrawl-delay: soon\nDisallow: /staff",
		"/": page("Home", "/a?utm_source=x&action=wipe", "/staff/1", "/logout", "/cart/add", "/d%65lete", "/wp-admin/", "/find?q=x", "/b.pdf", "mailto:a@b.test",
			other.URL+"/x", "/away", "/to-staff", "/to-exit", "/loop"),
		"/a": page("A"), "/away": "301 " + other.URL + "/y", "/to-staff": "302 /staff/2", "/to-exit": "302 /a?do=logout", "/loop": "302 /loop",
	})
	report := newLibrary(t).read(web.URL, "/ /a", "/ /a")
	want := "/ /a /away " + strings.Repeat("/loop ", maxRedirects) + "/robots.txt /sitemap.xml /to-exit /to-staff"
	if asked := web.takeRequests(); asked != want || other.takeRequests() != "" {
		t.Errorf("asked for %s\nwant %s, and nothing elsewhere", asked, want)
	}
	if len(report.Failures) != 1 || len(report.Avoided) != 8 || report.Origin != web.URL {
		t.Errorf("got %+v", report)
	}
	for _, reason := range []string{"download: /logout, /cart/add, /delete", "because robots.txt disallows it: /staff/1.", "another origin: /away."} {
		if !strings.Contains(strings.Join(report.Notices, " "), reason) {
			t.Errorf("%q is not in %q", reason, report.Notices)
		}
	}
}

func TestCrawlerReadsAPageAboutDownloads(t *testing.T) {
	web := newWebSite(t, map[string]string{
		"/": page("Home", "/download.html", "/downloads.html?id=7", "/cart/download.html", "/download"), "/download.html": page("Get it"),
	})
	if report := newLibrary(t).read(web.URL, "/ /download.html", "/ /download.html"); len(report.Avoided) != 3 {
		t.Errorf("got %+v", report)
	}
}

func TestCrawlerGoesOnPastFailures(t *testing.T) {
	web := newWebSite(t, map[string]string{
		"/": page("Home", "/broken", "/missing", "/huge", "/busy", "/a/"), "/broken": "500", "/huge": page("Huge") + strings.Repeat(" ", site.MaxPageBytes),
		"/busy": "429 " + page("Busy"), "/a": "301 /a/", "/a/": page("A") + `<link rel="canonical" href="/a">`,
	})
	if report := newLibrary(t).read(web.URL, "/ /a /busy", "/ /a /busy"); len(report.Failures) != 3 {
		t.Errorf("got %+v", report)
	}
}

func TestSecondCrawl(t *testing.T) {
	web := newWebSite(t, map[string]string{"/": page("Home", "/a", "/b", "/c", "/d", "/e", "/f"), "/maintenance": "503"})
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		web.set("/"+name, page(name))
	}
	const all = "/ /a /b /c /d /e /f"
	l := newLibrary(t)
	l.read(web.URL, all, all)
	web.takeRequests()
	l.read(web.URL, "", all)
	if asked := web.takeRequests(); asked != "/ /robots.txt /sitemap.xml" {
		t.Errorf("with nothing changed, it fetched %s", asked)
	}

	// A new page behind an unchanged one, one deleted, one moved, and two that are away for now.
	web.set("/a", page("a", "/new"), "/new", page("New"), "/b", "410", "/c", "301 /moved", "/moved", page("c"), "/d", "503", "/e", "302 /maintenance")
	report := l.read(web.URL, "/a /b /c /moved /new", "/ /a /d /e /f /moved /new")
	if report.Read != 3 || report.Gone != 2 || l.Known["/new"].Title != "New" {
		t.Errorf("got %+v, and the title %q", report, l.Known["/new"].Title)
	}

	// Pages that nothing links to stay until they themselves are gone.
	web.set("/", page("Home", "/b"), "/b", page("b"), "/new", "404")
	l.read(web.URL, "/ /b /new", "/ /a /b /d /e /f /moved")

	web.noIndex = "/f"
	l.read(web.URL, "/f", "/ /a /b /d /e /moved")
	web.noIndex = ""
	l.read(web.URL, "/f", "/ /a /b /d /e /f /moved")
}

func TestNothingIsRetiredWithoutEvidence(t *testing.T) {
	var links []string
	web := newWebSite(t, map[string]string{})
	for i := range 2 * waveSize {
		links = append(links, fmt.Sprint("/", i))
		web.set(links[i], page(links[i]))
	}
	home := page("Home", links...)
	web.set("/", home)
	l := newLibrary(t)
	if _, err := l.try(web.URL); err != nil || len(l.Known) != len(links)+1 {
		t.Fatal(len(l.Known), err)
	}
	unharmed := func(what string, fails bool) {
		t.Helper()
		if report, err := l.try(web.URL); l.emitted != nil || (err != nil) != fails || !fails && len(report.Notices) != 1 {
			t.Errorf("%s: emitted %q; %+v, %v", what, l.emitted, report, err)
		}
	}
	l.MaxPages = 5
	unharmed("a limit", false)
	l.MaxPages = 0
	for _, link := range links {
		web.set(link, "502")
	}
	web.set("/0", "404")
	unharmed("a failing back end", false)
	web.set("/", "404")
	unharmed("a wrong deployment", true)
	web.set("/", home, "/robots.txt", "503")
	unharmed("robots.txt away", true)
	web.set("/robots.txt", "User-agent: *\nDisallow: /")
	unharmed("robots.txt closed", true)
	web.Close()
	unharmed("the server down", true)
}

func TestEndlessSiteStopsAtTheLimit(t *testing.T) {
	for _, head := range []string{"", `<link rel="canonical" href="/">`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, page(r.URL.Path, r.URL.Path+"a", r.URL.Path+"b")+head)
		}))
		l := newLibrary(t)
		l.MaxPages = 7
		if report, err := l.try(server.URL); err != nil || report.Read > 7 || len(report.Notices) != 1 {
			t.Errorf("got %+v, %v", report, err)
		}
		server.Close()
	}
}

func TestSitemaps(t *testing.T) {
	web := newWebSite(t, map[string]string{"/": page("Home"), "/a": page("A", "/unlisted"), "/b": page("B"), "/unlisted": page("U")})
	index := fmt.Sprintf(`<sitemapindex><sitemap><loc>%s/1.xml.gz</loc></sitemap><sitemap><loc>%[1]s/2.txt</loc></sitemap><sitemap><loc>%[1]s/index.xml</loc></sitemap></sitemapindex>`, web.URL)
	web.set("/index.xml", index, "/robots.txt", "Sitemap: "+web.URL+"/index.xml",
		"/1.xml.gz", gzipped(urlset(web.URL+"/a?x=1&y=2", "ftp://bank.test/")), "/2.txt", web.URL+"/b\n")
	newLibrary(t).read(web.URL, "/ /a /b /unlisted", "/ /a /b /unlisted")
	newLibrary(t).read(filepath.Join(write(t, t.TempDir(), map[string]string{"map.gz": gzipped(index)}), "map.gz"), "/a /b", "/a /b")

	l, from := newLibrary(t), web.URL+"/index.xml"
	l.read(from, "/a /b", "/a /b")
	web.set("/2.txt", "500")
	l.read(from, "", "/a /b")
	web.set("/2.txt", web.URL+"/\n")
	l.read(from, "/ /b", "/ /a")
	web.set("/index.xml", page("Back soon"))
	if _, err := l.try(from); err == nil || l.emitted != nil {
		t.Errorf("an error page gave %v, %q", err, l.emitted)
	}
}

func TestRedirectOfTheWholeSiteNamesTheNewAddress(t *testing.T) {
	other := newWebSite(t, nil)
	web := newWebSite(t, map[string]string{"/": "301 " + other.URL + "/"})
	if _, err := newLibrary(t).try(web.URL); err == nil || !strings.Contains(err.Error(), "if "+other.URL+" is the site") || other.takeRequests() != "" {
		t.Errorf("got %v", err)
	}
}

func TestPace(t *testing.T) {
	for _, c := range []struct {
		host, robots string
		want         rate.Limit
	}{{"bank.test", "", 10}, {"bank.test", "Crawl-delay: 2", 0.5}, {"bank.test", "Crawl-delay: 0.01", 10}, {"[::1]:80", "Crawl-delay: 2", rate.Inf}} {
		client := newClient(&url.URL{Scheme: "http", Host: c.host}, 10)
		if client.obey(parseRobots([]byte("User-agent: *\n" + c.robots))); client.limiter.Limit() != c.want {
			t.Errorf("%+v: got %v a second", c, client.limiter.Limit())
		}
	}

	// With no allowance left, nothing is sent.
	web := newWebSite(t, nil)
	u, _ := url.Parse(web.URL)
	client := newClient(u, 10)
	client.limiter = rate.NewLimiter(1, 0)
	if _, err := client.get(t.Context(), "/", version{}, nil); err == nil || web.takeRequests() != "" {
		t.Errorf("a request went past the limiter (%v)", err)
	}
}
