package accesslog

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

const browser = "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"

// A line is a request in combined format; what is left out is ordinary.
type line struct {
	host, peer, method, target, referrer, agent, forwarded string
	status, second                                         int
}

func (l line) String() string {
	at := time.Date(2024, 6, 1, 8, 0, l.second, 0, time.UTC).Format("02/Jan/2006:15:04:05 -0700")
	return strings.TrimLeft(fmt.Sprintf("%s %s - - [%s] \"%s %s HTTP/1.1\" %d 9 %q %q %q\n", l.host, cmp.Or(l.peer, "203.0.113.9"), at,
		cmp.Or(l.method, "GET"), cmp.Or(l.target, "/"), cmp.Or(l.status, 200), cmp.Or(l.referrer, "-"), cmp.Or(l.agent, browser), cmp.Or(l.forwarded, "-")), " ")
}

func text(lines ...line) string {
	var b strings.Builder
	for _, l := range lines {
		b.WriteString(l.String())
	}
	return b.String()
}

func options(origins ...string) Options {
	settings := site.DefaultSettings()
	settings.Site.Origins = origins
	return Options{Rules: settings.AddressRules(), Secret: []byte("secret"), TrustedProxies: settings.Logs.TrustedProxies}
}

type result struct {
	source.Report
	events []site.Event
	err    error
}

func readFrom(t testing.TB, o Options, in io.Reader) (got result) {
	t.Helper()
	r, err := NewReader("access.log", o)
	if err != nil {
		return result{err: err}
	}
	got.Report, got.err = r.ReadAll(context.Background(), in, func(events []site.Event, _ int64) error {
		got.events = append(got.events, events...)
		return nil
	})
	accounted := len(got.events)
	for _, n := range got.Skipped {
		accounted += n
	}
	if accounted != got.Lines || got.Events != len(got.events) {
		t.Fatalf("%d events, but the report is %+v", len(got.events), got.Report)
	}
	for _, e := range got.events {
		if err := e.Check(site.Now()); err != nil {
			t.Fatalf("%+v: %v", e, err)
		}
	}
	return got
}

func read(t testing.TB, o Options, log string) result {
	t.Helper()
	return readFrom(t, o, strings.NewReader(log))
}

// outcome is each event's page, search and referrer, or "mark"; then each reason for skipping.
func (r result) outcome() string {
	var parts []string
	for _, e := range r.events {
		switch {
		case e.Type == site.Mark:
			parts = append(parts, "mark")
		case e.Type == site.Query:
			parts = append(parts, e.Page+" for "+e.Name)
		case e.Referrer != "":
			parts = append(parts, e.Page+" from "+e.Referrer)
		default:
			parts = append(parts, e.Page)
		}
	}
	if r.err != nil {
		parts = append(parts, r.err.Error())
	}
	return strings.Join(append(parts, slices.Sorted(maps.Keys(r.Skipped))...), ", ")
}

func (r result) want(t *testing.T, outcome string) {
	t.Helper()
	if got := r.outcome(); got != outcome {
		t.Errorf("got %.300q, want %q", got, outcome)
	}
}

func (r result) wantRefusal(t *testing.T, words ...string) {
	t.Helper()
	if !errors.Is(r.err, site.ErrInvalid) || len(r.events) > 0 {
		t.Fatalf("got %d events and %v, want a refusal", len(r.events), r.err)
	}
	for _, word := range words {
		if !strings.Contains(r.err.Error(), word) {
			t.Errorf("%q lacks %q", r.err, word)
		}
	}
}

func TestAddresses(t *testing.T) {
	for outcome, targets := range map[string]string{
		"asset":             "/a.CSS?v=2 /img/logo.svg /wp-admin/css/forms.css /favicon.ico /f.woff2;jsessionid=1",
		"download":          "/report.pdf /v1.tar.gz /ads.txt",
		"feed":              "/feed/ /news/rss /atom.xml /?feed=rss2 /blog?format=atom /tag/go/feed/ /sitemap.xml",
		"background or API": "/api/v1/users /en/api/cart /wp-json/wp/v2/posts /graphql /data.json /healthz /p?_rsc=1 /.well-known/x /post/embed/ /usher/dashboard/ /p13n/v1/users/ann/home",
		"admin or sign-in":  "/wp-login.php /blog/wp-admin/ /admin/users /account/login /users/sign_in /Login.aspx /p?preview=true /?view=login",
		"mark":              "/robots.txt /.env /app/.git/config /wp-config.php.bak",
		"not a page":        "* example.org:443",
		"too long":          "/" + strings.Repeat("a", site.MaxAddressBytes),
		"/caf%C3%A9":        `/caf%c3%a9 /caf\xC3\xA9 /café?utm_source=x http://shop.test/caf%C3%A9`,
		"/":                 "/index.html /?s= https://shop.test",
		"/find for red hat": "/find?q=Red+hat",
	} {
		for target := range strings.FieldsSeq(targets) {
			if got := read(t, options(), text(line{target: target})).outcome(); got != outcome {
				t.Errorf("%.40s: got %q, want %q", target, got, outcome)
			}
		}
	}
	for page := range strings.FieldsSeq("/docs/api/users /api/fs.html /tag/rss /wiki/phpMyAdmin /how-to-login /user/ann.lee /item.php?id=3 /release-2.10/") {
		read(t, options(), text(line{target: page})).want(t, page)
	}
}

func TestRequests(t *testing.T) {
	for l, outcome := range map[line]string{
		{status: 304}:    "/",
		{status: 206}:    "not a page",
		{status: 302}:    "redirect",
		{status: 500}:    "failed",
		{method: "HEAD"}: "not a GET",
		{method: "POST", target: "/wp-login.php"}: "not a GET",
		{agent: "Googlebot/2.1"}:                  "robot",
		{agent: "curl/8", target: "/robots.txt"}:  "robot",
		{forwarded: "prefetch;prerender"}:         "prefetch",

		{status: 404, target: "/wp-login.php"}:                "mark",
		{status: 404, target: "/xmlrpc.php", method: "POST"}:  "mark",
		{status: 404, target: "/x?file=../../etc/passwd"}:     "mark",
		{status: 404, target: "/login"}:                       "failed",
		{status: 403, target: "/wp-admin/"}:                   "failed",
		{status: 404, target: "/apple-touch-icon.png"}:        "failed",
		{status: 404, target: "/wp-admin/images/spinner.gif"}: "failed",
	} {
		if got := read(t, options(), text(l)).outcome(); got != outcome {
			t.Errorf("%sgot %q, want %q", l, got, outcome)
		}
	}
	for headers, outcome := range map[string]string{
		`"sec_fetch_dest":"document","sent_http_content_type":"text/html; charset=utf-8"`: "/p",
		`"sec_fetch_dest":"empty"`:                    "background or API",
		`"sent_http_content_type":"image/png"`:        "asset",
		`"sent_http_content_type":"application/json"`: "background or API",
		`"sent_http_content_type":"application/pdf"`:  "download",
	} {
		read(t, options(), `{"ts":1730570645,"ip":"203.0.113.9","uri":"/p","status":200,`+headers+"}").want(t, outcome)
	}
}

func TestNoAgentIsARobotOnlyWhereAgentsAreLogged(t *testing.T) {
	read(t, options(), text(line{agent: "-", target: "/a"}, line{target: "/b"})).want(t, "/b, robot")
	read(t, options(), text(line{agent: "-", target: "/a"})).want(t, "/a")
	common := `203.0.113.9 - - [01/Jun/2024:08:00:00 +0000] "GET /a HTTP/1.0" 200 9` + "\n"
	read(t, options(), common+text(line{target: "/b"})).want(t, "/a, /b")
}

func TestOverlappingFilesGiveTheSameMarks(t *testing.T) {
	var lines []line
	for second := 0; second < 7200; second += 600 {
		lines = append(lines, line{target: "/robots.txt", second: second})
	}
	whole, part := read(t, options(), text(lines...)), read(t, options(), text(lines[3:8]...))
	whole.want(t, "mark, mark, robot")
	if !reflect.DeepEqual(whole.events, part.events) {
		t.Errorf("whole: %v\npart: %v", whole.events, part.events)
	}
}

func TestVisitors(t *testing.T) {
	id := func(o Options, l line) string { return read(t, o, text(l)).events[0].Visitor }
	listed, rekeyed := options(), options()
	listed.TrustedProxies, rekeyed.Secret = []string{"198.51.100.0/24"}, []byte("another")
	direct := id(options(), line{})
	if !strings.HasPrefix(direct, site.LogVisitorPrefix) || direct == id(rekeyed, line{}) {
		t.Errorf("%s is not a log's visitor, keyed by the secret", direct)
	}
	for l, same := range map[line]bool{
		{peer: "203.0.113.9:5000"}:                                      true,
		{peer: "::ffff:203.0.113.9"}:                                    true,
		{forwarded: "192.0.2.1"}:                                        true, // a stranger's word
		{peer: "10.0.0.1", forwarded: "192.0.2.1, 203.0.113.9, ::1"}:    true,
		{peer: "172.70.1.1", forwarded: "203.0.113.9"}:                  true, // Cloudflare
		{peer: "192.0.2.1, 203.0.113.9, 10.0.0.1"}:                      true,
		{peer: "198.51.100.7", forwarded: "203.0.113.9"}:                false,
		{peer: "10.0.0.1", forwarded: "203.0.113.9, 192.0.2.1"}:         false,
		{peer: "10.0.0.1", forwarded: "203.0.113.9, unknown, 10.0.0.2"}: false,
		{agent: browser + " Other"}:                                     false,
	} {
		if got := id(options(), l); (got == direct) != same {
			t.Errorf("%sis the same visitor: want %v", l, same)
		}
	}
	if id(listed, line{peer: "198.51.100.7", forwarded: "203.0.113.9"}) != direct {
		t.Error("a listed proxy was not believed")
	}
	haproxy := "2001:db8::7:%d [01/Jun/2024:08:00:00.000] web app/a 0/0/0/1/1 200 9 - - ---- 1/1/0/0/0 0/0 \"GET / HTTP/1.1\"\n"
	if events := read(t, options(), fmt.Sprintf(haproxy+haproxy, 4001, 4002)).events; events[0].Visitor != events[1].Visitor {
		t.Error("an IPv6 client's port made a new visitor")
	}
	if got := Proxies(nil).Client("[::1]:5000", "192.0.2.1, 2001:db8::7"); got != "2001:db8::7" {
		t.Errorf("Client = %s", got)
	}
	listed.TrustedProxies = []string{"fastly"}
	read(t, listed, "").wantRefusal(t, `"fastly"`)
}

func TestOnlyOwnReferrersAreKept(t *testing.T) {
	visit := func(host string) []line {
		return []line{
			{host: host, target: "/a", referrer: "https://search.test/a?q=x"},
			{host: host, target: "/", referrer: "https://WWW.shop.test/?utm_source=x"},
			{host: host, target: "/c", referrer: "https://search.test/"},
		}
	}
	const kept = "/a, / from /, /c"
	read(t, options(), text(visit("shop.test:443")...)).want(t, kept)
	read(t, options("https://shop.test"), text(visit("")...)).want(t, kept)
	read(t, options(), text(visit("")...)).want(t, "/a, /, /c")

	ownPicture := line{target: "/c.png", referrer: "http://shop.test/c"}
	borrowed := line{peer: "192.0.2.1", target: "/c.png", referrer: "https://search.test/c"}
	got := read(t, options(), text(append(visit(""), ownPicture, borrowed, borrowed, borrowed)...))
	if got.want(t, kept+", asset"); got.Notices != nil {
		t.Errorf("notices: %q", got.Notices)
	}
	got = read(t, options(), text(append(visit(""), ownPicture, line{target: "/c.css", referrer: "http://blog.test/c"})...))
	if notices := strings.Join(got.Notices, ""); !strings.Contains(notices, "blog.test, shop.test") || !strings.Contains(notices, "$host") {
		t.Errorf("notices: %q", got.Notices)
	}
}

func TestVirtualHosts(t *testing.T) {
	shop := text(line{host: "shop.test:443", target: "/a"}, line{host: "www.shop.test:80", target: "/b"})
	blog := text(line{host: "blog.test", target: "/post"})
	strays := text(line{host: "198.51.100.1:80"}, line{host: "_"}, line{host: "else.test", status: 404}, line{host: "more.test", agent: "zgrab/0.x"})
	withHost := func(host string) Options {
		o := options("https://shop.test")
		o.Host = host
		return o
	}
	read(t, options(), shop+blog).wantRefusal(t, "shop.test (2), blog.test (1)", "--host shop.test")
	read(t, options("http://localhost:8080"), shop+blog).wantRefusal(t, "--host")
	read(t, options(), strings.Repeat(shop, 3000)+strings.Repeat(blog, 500)).wantRefusal(t, "blog.test")
	read(t, options(), strays+shop).want(t, "/a, /b, failed, other host, robot")
	read(t, options(), text(line{host: "_"})).want(t, "/")
	read(t, options("https://shop.test"), shop+blog).want(t, "/a, /b, other host")
	read(t, options("https://shop.test"), blog).wantRefusal(t, "shop.test", "blog.test", "--host")
	read(t, withHost("https://www.blog.test/"), shop+blog).want(t, "/post, other host")
	read(t, withHost("blog.test,shop.test"), shop+blog).want(t, "/a, /b, /post")

	got := read(t, options(), strings.Repeat(shop, 100)+blog)
	if got.Events != 200 || len(got.Notices) != 1 || !strings.Contains(got.Notices[0], "blog.test (1)") {
		t.Errorf("a rare host: %+v, %v", got.Report, got.err)
	}
}

func TestLogOfProxies(t *testing.T) {
	crowd := func(peer func(i int) string, forward bool) (log string) {
		for i := range 60 {
			l := line{peer: peer(i), agent: fmt.Sprint(browser, i%30)}
			if forward {
				l.forwarded = fmt.Sprint("192.0.2.", i)
			}
			log += l.String()
		}
		return log
	}
	balancers := func(i int) string { return fmt.Sprint("10.0.0.", i%3) }
	unlisted := func(i int) string { return fmt.Sprint("198.51.100.", i%2) }
	cloudflare := func(i int) string { return fmt.Sprint("172.70.1.", i) }
	intranet := func(i int) string { return fmt.Sprint("10.0.0.", i) }
	for _, log := range []string{crowd(balancers, false), crowd(cloudflare, false), crowd(unlisted, true)} {
		read(t, options(), log).wantRefusal(t, "set_real_ip_from", "--insist")
		insisting := options()
		insisting.Insist = true
		if got := read(t, insisting, log); got.Events != 60 {
			t.Errorf("insisting: %d events, %v", got.Events, got.err)
		}
	}
	for _, log := range []string{crowd(balancers, true), crowd(cloudflare, true), crowd(intranet, false), crowd(intranet, false) + crowd(unlisted, false)} {
		if got := read(t, options(), log); got.err != nil {
			t.Error(got.err)
		}
	}
}

func TestClientsThatChangeTheirAgentAreNoProxies(t *testing.T) {
	var spam, people []line
	for i := range 6000 {
		spam = append(spam, line{peer: fmt.Sprint("198.51.100.", i%3), agent: fmt.Sprint(browser, i)})
	}
	for i := range 200 {
		people = append(people, line{peer: fmt.Sprint("192.0.2.", i)})
	}
	if got := read(t, options(), text(spam...)+text(people...)); got.err != nil {
		t.Error(got.err)
	}
	// So many browsers at a private address are a load balancer's, whoever else gets through.
	read(t, options(), strings.ReplaceAll(text(spam...), "198.51.100.", "10.0.0.")+text(people...)).wantRefusal(t, "--insist")
}

func TestAPeerWithoutAnAddressIsAProxy(t *testing.T) {
	for peer, want := range map[string]int{"tunnel id=4": 2, "@": 2, "/run/web.sock": 2, "pc7.campus.test": 1} {
		var log string
		for i := range 2 {
			log += fmt.Sprintf(`{"ts":1730570645,"request":{"remote_ip":%q,"uri":"/a","headers":{"X-Forwarded-For":["192.0.2.%d"]}},"status":200}`+"\n", peer, i)
		}
		if got := read(t, options(), log); len(got.events) != 2 || (got.events[0].Visitor != got.events[1].Visitor) != (want == 2) {
			t.Errorf("%s: got %+v, want %d visitors", peer, got.events, want)
		}
	}
}

func TestLinesThatAreNoRequests(t *testing.T) {
	const others = "2024/06/01 08:00:00 [notice] 1#1: start worker processes\n192.0.2.1 [01/Jun/2024:08:00:00 +0000] TCP 200 90 30 0.1\n"
	read(t, options(), others+text(line{target: "/a"})).want(t, "/a, not HTTP, server message")
	read(t, options(), others).wantRefusal(t, "no HTTP request")
	const envoy = `[2024-06-01T08:00:00.000Z] "- - -" 0 - 120 300 3 - "-" "-" "-" "-" "10.0.0.3:5432"` + "\n"
	read(t, options(), envoy+text(line{target: "/a"})).want(t, "/a, not HTTP")
}

func TestBadLines(t *testing.T) {
	good := text(line{target: "/a"})
	got := read(t, options(), strings.Repeat(good, 4000)+"\n"+strings.Repeat("nonsense\n", 7)+good)
	if got.Events != 4001 || got.Skipped["unreadable"] != 7 || len(got.Unreadable) != 5 || got.Unreadable[0].Number != 4002 {
		t.Errorf("%+v", got.Report)
	}
	read(t, options(), "").want(t, "")
	read(t, options(), "\uFEFF"+strings.ReplaceAll(good, "\n", "\r\n")+"\uFEFF"+strings.TrimSpace(good)).want(t, "/a, /a")
	read(t, options(), "# note\nhello \x1b[2J\n").wantRefusal(t, "access.log", `Line 2 is "hello \x1b[2J"`, "--log-format")
	read(t, options(), strings.Replace(good, "2024", "1970", 1)).wantRefusal(t, "before 1990")
	read(t, options(), strings.Replace(good, "2024", "2999", 1)).wantRefusal(t, "ahead")

	padded := func(length int) string {
		return good[:len(good)-1] + " " + strings.Repeat("1", length-len(good)) + "\n"
	}
	read(t, options(), good+padded(site.MaxLineBytes)+good).want(t, "/a, /a, /a")
	read(t, options(), good+padded(site.MaxLineBytes+1)+good).want(t, "/a, /a, too long")
	got = read(t, options(), good+padded(3*site.MaxLineBytes)+good+strings.Repeat("x", 2*site.MaxLineBytes))
	if got.want(t, "/a, /a, too long"); got.Lines != 4 {
		t.Errorf("%d lines", got.Lines)
	}
	read(t, options(), strings.Repeat("x", 2*site.MaxLineBytes)).wantRefusal(t, "limit")

	broken := errors.New("the disk broke")
	if got := readFrom(t, options(), io.MultiReader(strings.NewReader(good+good[:70]), iotest.ErrReader(broken))); got.Lines != 1 || !errors.Is(got.err, broken) {
		t.Errorf("%d lines, %v", got.Lines, got.err)
	}
}

func TestFormatsChangeAndOrderStaysOnAnyNumberOfCores(t *testing.T) {
	const each = 6000 // lines, so that headers fall in different chunks
	var log strings.Builder
	formats := []string{
		"#Fields: date time c-ip cs-method cs-uri-stem sc-status\n", "2024-06-01 08:00:00 203.0.113.9 GET /%d 200\n",
		"#Fields: sc-status cs-uri-stem c-ip time date cs-method\n", "200 /%d 203.0.113.9 08:00:00 2024-06-01 GET\n",
		"", line{target: "/%d"}.String(),
		"", `{"ts":1717228800,"ip":"203.0.113.9","uri":"/%d","status":200,"agent":"Mozilla/5.0 (X11)"}` + "\n",
	}
	for i := range 4 * each {
		if i%each == 0 {
			log.WriteString(formats[i/each*2])
		}
		fmt.Fprintf(&log, formats[i/each*2+1], i)
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, cores := range []int{1, 5} {
		runtime.GOMAXPROCS(cores)
		got := readFrom(t, options(), iotest.HalfReader(strings.NewReader(log.String())))
		if got.Events != 4*each || got.Format != "W3C, combined, JSON" {
			t.Fatalf("%+v, %v", got.Report, got.err)
		}
		for i, e := range got.events {
			if e.Page != fmt.Sprint("/", i) {
				t.Fatalf("event %d is of %s", i, e.Page)
			}
		}
	}
}

func TestReadingStops(t *testing.T) {
	r, _ := NewReader("access.log", options())
	full := errors.New("full")
	if _, err := r.ReadAll(t.Context(), strings.NewReader(text(line{})), func([]site.Event, int64) error { return full }); err != full {
		t.Errorf("got %v, want emit's error", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := r.ReadAll(ctx, strings.NewReader(text(line{})), nil); err != context.Canceled {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestCacheIsBounded(t *testing.T) {
	var c cache[int]
	key := make([]byte, 1000)
	for i := range 3 * cacheBytes / len(key) {
		if got := c.get(fmt.Appendf(key[:990], "%d", i), func(string) int { return i }); got != i {
			t.Fatalf("got %d for %d", got, i)
		}
	}
	if len(c.slots) > 4*cacheBytes/len(key) {
		t.Errorf("%d slots", len(c.slots))
	}
}

func TestCacheRemembersAsItGrows(t *testing.T) {
	const keys = 5000
	var c cache[int]
	for i := range 2 * keys {
		if got := c.get(fmt.Append(nil, i%keys), func(string) int { return i }); got != i%keys {
			t.Fatalf("got %d for %d", got, i%keys)
		}
	}
}

// FuzzRead relies on read's checks: every line is accounted for, and every event is valid.
func FuzzRead(f *testing.F) {
	f.Add(text(line{target: "/?s=a"}, line{host: "shop.test", target: "http://shop.test", referrer: "http://shop.test/a"}, line{target: "/.env"}))
	f.Add("#Fields: date time c-ip cs-uri-stem sc-status\r\n2024-06-01 08:00:00 ::1 /a 200\r\n\x00\n")
	f.Fuzz(func(t *testing.T, log string) {
		if got := read(t, options(), log); got.err == nil && got.Lines < strings.Count(log, "\n") {
			t.Fatalf("only %d lines", got.Lines)
		}
	})
}

// BenchmarkRead reads a simulated combined log in which one line in five is a page.
func BenchmarkRead(b *testing.B) {
	const lines = 500_000
	var log bytes.Buffer
	for i := range lines {
		visitor, page := i/25, fmt.Sprint("/articles/", i/5*7919%2000)
		l := line{peer: fmt.Sprintf("198.18.%d.%d", visitor>>8, visitor&255), agent: fmt.Sprint(browser, visitor%500), second: i / 10, target: page}
		if i%5 > 0 {
			l.target, l.referrer = fmt.Sprintf("/static/%d.png", i%300), "https://shop.test"+page
		}
		log.WriteString(l.String())
	}
	b.ReportAllocs()
	for b.Loop() {
		r, _ := NewReader("access.log", options())
		if _, err := r.ReadAll(b.Context(), bytes.NewReader(log.Bytes()), func([]site.Event, int64) error { return nil }); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.N)*lines/b.Elapsed().Seconds(), "lines/s")
}
