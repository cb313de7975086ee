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

	server := startCommand(t, "serve", "--listen", "127.0.0.1:0", "--proxy", origin.URL)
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
	webtest.Must(t, (&app{messages: printer{&out}}).greet(t.Context(), s.Service, o.Site, &net.TCPAddr{}, o))
	if strings.Contains(out.String(), "catalogue") {
		t.Error(out.String())
	}
}
