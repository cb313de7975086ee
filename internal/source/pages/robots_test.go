package pages

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestRobotsRules(t *testing.T) {
	const anyone = "User-agent: *\n"
	for _, c := range []struct{ robots, allowed, refused string }{
		{anyone + "Allow: /$\nDisallow: /", "/", "/a /?p=1"},
		{anyone + "Disallow: /über\nDisallow: /caf%c3%a9\nDisallow: /%7Eann", "/uber /cafe", "/%C3%BCber/uns /%c3%bcber /caf%C3%A9 /café /~ann"},
		{anyone + "Disallow: /print$\nDisallow: /*.pdf$\nDisallow: /a*b*c", "/news/print /print/1 /a.pdf?x /acb", "/print /a.pdf /a.pdf/b.pdf /a/b/c/d"},
		{anyone + "Disallow: /a\nAllow: /a\nAllow: /b\nDisallow: /b\nAllow: /c\nDisallow: /c/d", "/a /b /c/e", "/c/d"},
		{anyone + "Disallow: /a%2Fb\nDisallow: /star%2A\nDisallow: /us$d\nDisallow: /*?", "/a/b /start /us /A", "/a%2fb /star* /us$d /x?y"},
		{anyone + "Disallow: /\n\nUser-agent: Usherbot\nDisallow:", "/ /a", ""},
		{"User-agent: usherbot/2.0\nSitemap: /map\nUser-agent: other\nDisallow: /a # why\n" + anyone + "Disallow: /b\nUSER-AGENT: USHERBOT\rdisallow:/c", "/b", "/a /c"},
		{"Disallow: /a\nUser-agent: usher\nUser-agent: usherbot-news\nDisallow: /b\n" + anyone + "nonsense\nDisallow: /c", "/a /b", "/c"},
	} {
		rules := parseRobots([]byte(c.robots))
		for i, path := range strings.Fields(c.allowed + " " + c.refused) {
			if want := i < len(strings.Fields(c.allowed)); (rules.check(path) == nil) != want {
				t.Errorf("%q: %s is allowed: %v", c.robots, path, !want)
			}
		}
	}
}

func TestRobotsAndSitemapsMayBeOnAnotherHost(t *testing.T) {
	web := newWebSite(t, map[string]string{"/": page("Home", "/staff"), "/staff": page("Staff"), "/a": page("A"), "/b": page("B")})
	cdn := newWebSite(t, map[string]string{"/theirs": page("Theirs")})
	cdn.set("/rules", "User-agent: *\nDisallow: /staff\nSitemap: "+cdn.URL+"/map\nSitemap: "+web.URL+"/feed", "/map", urlset(web.URL+"/a", cdn.URL+"/theirs"))
	web.set("/robots.txt", "301 "+cdn.URL+"/rules", "/feed", `<rss version="2.0"><channel><item><link>`+web.URL+`/b</link></item></channel></rss>`)
	if report := newLibrary(t).read(web.URL, "/ /a /b", "/ /a /b"); len(report.Failures) > 0 || cdn.takeRequests() != "/map /rules" {
		t.Errorf("got %+v", report)
	}

	// A public site's word does not lead to this machine.
	public := newClient(&url.URL{Scheme: "https", Host: "bank.test"}, 10)
	local, _ := url.Parse(cdn.URL + "/map")
	if _, err := public.getAnywhere(t.Context(), local); err != errInward || cdn.takeRequests() != "" {
		t.Errorf("got %v", err)
	}
}

func TestRetryAfter(t *testing.T) {
	for value, want := range map[string]time.Duration{"7": 7 * time.Second, "Wed, 05 Mar 2025 10:00:20 GMT": 20 * time.Second, "soon": 0} {
		got, ok := retryAfter(http.Header{"Retry-After": {value}, "Date": {"Wed, 05 Mar 2025 10:00:00 GMT"}})
		if ok != (want > 0) || ok && got != want {
			t.Errorf("%q: got %v, %v", value, got, ok)
		}
	}
}
