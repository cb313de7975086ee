package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"example.com/usher/internal/ingest"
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

func TestTheProxyFillsListsThatAreTheSameForEveryone(t *testing.T) {
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, `<!doctype html><title>Shop</title><div data-usher=recent></div><div data-usher=mine></div><div data-usher=new data-filter="margin > 0"></div>`+
			`<div data-usher=new data-filter="price &lt; 10"></div>`)
	}))
	defer origin.Close()
	originURL, _ := url.Parse(origin.URL)
	ctx := t.Context()
	node, err := service.Open(ctx, storetest.SQLite(t), service.Options{})
	webtest.Must(t, err)
	defer node.Close()
	own, err := node.Site(ctx, "default")
	webtest.Must(t, err)
	webtest.Must(t, own.Settings.ApplyTOML(ctx, []byte(`lists.mine = {list = "for_you", fallback = "new"}`)))
	im := own.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, im.PageTable(ctx, "pages", strings.NewReader("url,title,price,margin\n/tent,Tent,99,1\n/pegs,Pegs,9,\n/mug,Mug,5,\n")))
	webtest.Must(t, im.Finish(ctx))
	webtest.Must(t, node.Load(ctx))
	front := web.New(node, web.Options{Origin: originURL, Site: own})
	var page string
	webtest.Eventually(t, "a list is in time", func() bool {
		reply := httptest.NewRecorder()
		front.ServeHTTP(reply, httptest.NewRequest(http.MethodGet, "/mug", nil))
		page = reply.Body.String()
		return strings.Contains(page, "<li>")
	})
	if strings.Count(page, "<li>") != 1 || !strings.Contains(page, `10"><ul class="usher-list"><li><a href="/pegs">Pegs</a> <span class="usher-price">9.00</span>`) {
		t.Errorf("the page is %s", page)
	}
}
