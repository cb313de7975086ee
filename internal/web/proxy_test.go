package web_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/webtest"
)

func TestTheProxysTagFollowsTheKeys(t *testing.T) {
	const plain = "<!doctype html><html><head><title>Shop</title></head><body></body></html>"
	s := webtest.StartProxy(t, func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, plain) })
	ctx, first := t.Context(), s.Keys.Tag()
	// A page that is late goes out as it came, so each check may ask again.
	shows := func(what string, test func(page string) bool) {
		t.Helper()
		webtest.Eventually(t, what, func() bool { return test(s.OK("", "GET /", "")) })
	}

	shows("the first key", func(page string) bool { return strings.Contains(page, first) })
	webtest.Must(t, s.Keys.Revoke(ctx, first))
	shows("no tag", func(page string) bool { return strings.Contains(page, "Shop") && !strings.Contains(page, "usher.js") })
	second, err := s.Keys.Create(ctx, site.PublicKey)
	webtest.Must(t, err)
	shows("the second key", func(page string) bool { return strings.Contains(page, second) })
}

func TestTheProxyFillsListsThatAreTheSameForEveryone(t *testing.T) {
	s := webtest.StartProxy(t, func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, `<!doctype html><title>Shop</title><div data-usher=recent></div><div data-usher=mine></div><div data-usher=new data-filter="margin > 0"></div>`+
			`<div data-usher=new data-filter="price &lt; 10"></div>`)
	})
	s.Set(`lists.mine = {list = "for_you", fallback = "new"}`)
	s.OK(s.Secret, "PUT "+web.ProxyPrefix+"/v1/pages", `{"pages": [{"url": "/tent", "title": "Tent", "attributes": {"price": 99, "margin": 1}},
		{"url": "/pegs", "title": "Pegs", "attributes": {"price": 9}}, {"url": "/mug", "title": "Mug", "attributes": {"price": 5}}]}`)
	var page string
	webtest.Eventually(t, "a list is in time", func() bool {
		page = s.OK("", "GET /mug", "")
		return strings.Contains(page, "<li>")
	})
	if strings.Count(page, "<li>") != 1 || !strings.Contains(page, `10"><ul class="usher-list"><li><a href="/pegs">Pegs</a> <span class="usher-price">9.00</span>`) {
		t.Errorf("the page is %s", page)
	}
}
