package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/webtest"
)

func TestTheProxysTagFollowsTheKeys(t *testing.T) {
	const plain = "<!doctype html><html><head><title>Shop</title></head><body></body></html>"
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, plain) }))
	defer origin.Close()
	originURL, _ := url.Parse(origin.URL)
	ctx := t.Context()
	node, err := service.Open(ctx, storetest.SQLite(t), service.Options{})
	webtest.Must(t, err)
	defer node.Close()
	own, err := node.Site(ctx, "default")
	webtest.Must(t, err)
	first, err := own.Keys.Public(ctx)
	webtest.Must(t, err)
	webtest.Must(t, node.Load(ctx))
	front := web.New(node, web.Options{Origin: originURL, Site: own})
	// A page that is late goes out as it came, so each check may ask again.
	shows := func(what string, test func(page string) bool) {
		t.Helper()
		webtest.Eventually(t, what, func() bool {
			reply := httptest.NewRecorder()
			front.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/", nil))
			return test(reply.Body.String())
		})
	}

	shows("the first key", func(page string) bool { return strings.Contains(page, first) })
	webtest.Must(t, own.Keys.Revoke(ctx, first))
	shows("no tag", func(page string) bool { return strings.Contains(page, "Shop") && !strings.Contains(page, "usher.js") })
	second, err := own.Keys.Create(ctx, site.PublicKey)
	webtest.Must(t, err)
	shows("the second key", func(page string) bool { return strings.Contains(page, second) })
}
