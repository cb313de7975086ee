package cli

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"example.com/usher/internal/testenv/browser"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/webtest"
)

func TestAProxyWithNoCatalogueSaysSo(t *testing.T) {
	tab := browser.Start(t).Tab(t)
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/news" {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Security-Policy", "script-src 'none'")
		fmt.Fprintf(w, `<!doctype html><title>Shop %[1]s</title><p>This is %[1]s.</p><a id=news href=/news>News</a>`, r.URL.Path)
	}))
	defer origin.Close()
	folder := t.TempDir()
	t.Setenv("USHER_DB", filepath.Join(folder, "usher.db"))
	events, table := filepath.Join(folder, "events.csv"), "time,visitor,page\n"
	for i := range 50 {
		table += fmt.Sprintf("2025-03-05T10:%02d:00Z,v%[1]d,/\n2025-03-05T10:%02[1]d:20Z,v%[1]d,/news\n", i)
	}
	webtest.Must(t, os.WriteFile(events, []byte(table), 0o600))
	webtest.Must(t, runCommand(t.Context(), io.Discard, "learn", events))

	server := startCommand(t, "serve", "--listen", "127.0.0.1:0", "--proxy", origin.URL, "--dashboard-listen", "127.0.0.1:0")
	front := server.address()
	server.after("Without JavaScript, only pages of the catalogue")
	advice := server.after("usher ")
	level := func() string {
		tab.Go(front)
		return tab.Eval(`news.dataset.usherLevel || "none"`)
	}
	if got := level(); got != "none" {
		t.Errorf("with no catalogue, the link is %s", got)
	}
	webtest.Must(t, runCommand(t.Context(), io.Discard, strings.Fields(advice)...))
	webtest.Eventually(t, "the advice has brought marks", func() bool { return level() == "high" })
}

func TestAProxyWithACatalogueDoesNotAskForOne(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, "PUT /v1/pages", `{"pages": [{"url": "/", "title": "Shop"}]}`)
	o := web.Options{Origin: &url.URL{Scheme: "http", Host: "origin.test"}, Site: s.Site.Site}
	var out strings.Builder
	webtest.Must(t, (&app{messages: printer{&out}}).greet(t.Context(), o.Site, &net.TCPAddr{}, "", o))
	if strings.Contains(out.String(), "catalogue") {
		t.Error(out.String())
	}
}

func TestTheDashboardsLinkLeadsAwayFromTheSite(t *testing.T) {
	t.Setenv("USHER_DB", filepath.Join(t.TempDir(), "usher.db"))
	link := func(args ...string) (string, error) {
		var out strings.Builder
		err := runCommand(t.Context(), &out, append([]string{"dashboard"}, args...)...)
		return out.String(), err
	}
	settings := filepath.Join(t.TempDir(), "settings.toml")
	for public, want := range map[string]string{
		"https://site.test/usher": "http://127.0.0.1:8700", "https://site.test": "http://127.0.0.1:8700", "https://usher.site.test": "https://usher.site.test",
	} {
		webtest.Must(t, os.WriteFile(settings, fmt.Appendf(nil, "site.origins = ['https://site.test']\nsite.usher_url = %q", public), 0o600))
		webtest.Must(t, runCommand(t.Context(), io.Discard, "settings", "apply", settings))
		if got, err := link(); err != nil || !strings.Contains(got, want+"/dashboard/sign-in#") {
			t.Errorf("with Usher at %s, the link is %s: %v", public, got, err)
		}
	}
	if got, err := link("--url", "https://site.test/usher"); err == nil {
		t.Errorf("the site's origin got the link %s", got)
	}

	origin := httptest.NewServer(http.NotFoundHandler())
	defer origin.Close()
	server := startCommand(t, "serve", "--listen", "127.0.0.1:0", "--proxy", origin.URL, "--dashboard-listen", "127.0.0.1:0")
	front := server.address()
	page, _, _ := strings.Cut(strings.TrimSpace(server.after("Dashboard")), "#")
	if got, err := link(); err != nil || !strings.Contains(got, page+"#") || strings.HasPrefix(page, front+"/") {
		t.Errorf("the proxy at %s gave %s, and the command %s: %v", front, page, got, err)
	}
	response, err := http.Get(page)
	webtest.Must(t, err)
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Errorf("%s gave %s", page, response.Status)
	}
}
