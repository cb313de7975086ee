package cli

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/service"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/webtest"
)

func TestAProxiedSiteDoesNotWaitForTheModels(t *testing.T) {
	const page = "<!doctype html><title>Shop</title>"
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, page) }))
	defer origin.Close()
	var log strings.Builder
	node, err := service.Open(t.Context(), storetest.SQLite(t), service.Options{Log: slog.New(slog.NewTextHandler(&log, nil))})
	webtest.Must(t, err)
	defer node.Close()
	var o web.Options
	o.Origin, _ = url.Parse(origin.URL)
	o.Site, err = node.Site(t.Context(), "default")
	webtest.Must(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	reply, never := httptest.NewRecorder(), make(chan struct{})
	onceLoaded(never, web.New(node, o), o)(reply, httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil))
	if reply.Body.String() != page || strings.Contains(log.String(), "panic") {
		t.Errorf("got %q, and the log has %q", reply.Body, log.String())
	}
}

func TestAProxyWithNoCatalogueSaysSo(t *testing.T) {
	s := webtest.Start(t)
	o := web.Options{Origin: &url.URL{Scheme: "http", Host: "origin.test"}, Site: s.Site.Site}
	greeting := func() string {
		var out strings.Builder
		webtest.Must(t, (&app{messages: printer{&out}}).greet(t.Context(), s.Service, o.Site, &net.TCPAddr{}, o))
		return out.String()
	}
	if got := greeting(); !strings.Contains(got, "import --pages http://origin.test") {
		t.Errorf("with no pages: %s", got)
	}
	s.OK(s.Secret, "PUT /v1/pages", `{"pages": [{"url": "/", "title": "Shop"}]}`)
	if got := greeting(); strings.Contains(got, "catalogue") {
		t.Errorf("with a page: %s", got)
	}
}
