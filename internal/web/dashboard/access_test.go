package dashboard_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/usher/internal/service"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/web"
	"example.com/usher/internal/web/webtest"
)

func TestNothingIsShownWithoutASession(t *testing.T) {
	s := webtest.Start(t)
	o := newOwner(t, s.URL)
	for _, address := range append([]string{"../../", "../../../", "members.csv", "training-state"}, views...) {
		o.get("sites/default/" + address).asksToSignIn()
	}
	o.post("sites/default/create-key", "kind", "secret").asksToSignIn()
	for _, credential := range []string{"", "guess", "ZGVmYXVsdA.GUESS", s.Public, s.Identity} {
		o.post("sign-in", "credential", credential).is(http.StatusUnauthorized, "Sign in")
	}
}

func TestALinkSurvivesPreviewsAndOpensEverySiteOnce(t *testing.T) {
	s := webtest.Start(t)
	s.AddSite(t, "the shop/2")
	once := link(t, s.Site.Site, s.URL)
	newOwner(t, s.URL).get(once).shows("Sign in")
	_, code, _ := strings.Cut(once, "#")
	newOwner(t, s.URL).get("sites/default/overview", "Cookie", "usher_dashboard="+code).asksToSignIn()

	o := signIn(t, s.URL, once)
	o.get("overview").shows(`href="../the%20shop%2F2/overview"`)
	o.get("../the%20shop%2F2/overview").shows(`href="./../../static/dashboard.css"`, "--site &#39;the shop/2&#39;")
	newOwner(t, s.URL).post("sign-in", "credential", once).is(http.StatusUnauthorized, "has been used")
}

func TestTheSwitchLeavesOutBlankSitesThatNobodyAskedFor(t *testing.T) {
	node, err := service.Open(t.Context(), storetest.SQLite(t), service.Options{})
	webtest.Must(t, err)
	defer node.Close()
	server := httptest.NewServer(web.New(node, web.Options{}))
	defer server.Close()
	sites := map[string]*service.Site{}
	for _, name := range []string{"default", "shop", "new"} {
		sites[name], err = node.Site(t.Context(), name)
		webtest.Must(t, err)
	}
	webtest.Must(t, node.Load(t.Context()))

	o := signIn(t, server.URL, link(t, sites["default"], server.URL))
	o.get("../../").shows("Overview · default").hides(`href="../shop/`)
	_, err = sites["shop"].Keys.Public(t.Context())
	webtest.Must(t, err)
	o.get("../../").shows("Overview · shop").hides(`href="../default/`, `href="../new/`)
	o.get("../default/overview").shows(`href="../default/`, `href="../shop/`)
	signIn(t, server.URL, link(t, sites["new"], server.URL)).get("../shop/overview").shows(`href="../new/`).hides(`href="../default/`)
}

func TestAKeyOpensItsOwnSiteUntilItIsRevoked(t *testing.T) {
	s := webtest.Start(t)
	other := s.AddSite(t, "elsewhere")
	o := signIn(t, s.URL, s.Secret)
	o.get("setup").shows(s.Public).hides("elsewhere", s.Secret, s.Identity)
	o.get("../elsewhere/setup").is(http.StatusNotFound).hides(other.Public)
	o.post("../elsewhere/create-key", "kind", "secret").is(http.StatusNotFound)

	webtest.Must(t, s.Keys.Revoke(t.Context(), s.Secret))
	o.get("overview").asksToSignIn()
}

func TestNodesShareSessions(t *testing.T) {
	storetest.Each(t, func(t *testing.T, database string) {
		first := webtest.StartOn(t, database, service.ServeOnly)
		second := webtest.StartOn(t, database, service.ServeOnly)

		code, err := first.Passes.Code(t.Context())
		webtest.Must(t, err)
		var tries sync.WaitGroup
		var admitted atomic.Int32
		for _, node := range []*webtest.Server{first, second, first, second} {
			tries.Go(func() {
				if _, err := node.Service.SignIn(t.Context(), code); err == nil {
					admitted.Add(1)
				}
			})
		}
		if tries.Wait(); admitted.Load() != 1 {
			t.Errorf("one code admitted %d", admitted.Load())
		}

		o := signIn(t, first.URL, first.Secret)
		cookie := o.client.Jar.Cookies(o.at)[0].String()
		overview := second.URL + "/dashboard/sites/default/overview"
		newOwner(t, second.URL).get(overview, "Cookie", cookie).shows("Overview")
		o.post("../../sign-out").asksToSignIn()
		newOwner(t, second.URL).get(overview, "Cookie", cookie).asksToSignIn()
	})
}

func TestOnlyTheDashboardsOwnFormsAreTaken(t *testing.T) {
	s := webtest.Start(t)
	o := signIn(t, s.URL, s.Secret)
	form := url.Values{"token": {o.token}, "percent": {"10"}}
	o.send("POST", "start-holdout", form, "Sec-Fetch-Site", "cross-site").is(http.StatusForbidden)
	o.send("POST", "start-holdout", form, "Origin", "https://elsewhere.test").is(http.StatusForbidden)
	o.post("start-holdout", "percent", "10", "token", signIn(t, s.URL, s.Secret).token).is(http.StatusForbidden)
	o.post("start-holdout", "percent", "10", "padding", strings.Repeat("x", 70_000)).is(http.StatusBadRequest, "64 KiB")
	o.get("start-holdout?" + form.Encode()).is(http.StatusNotFound)
	o.get("setup", "Sec-Fetch-Mode", "cors", "Sec-Fetch-Dest", "empty").is(http.StatusForbidden).hides(o.token)
	if share := s.Engine().Settings.Holdout.Share; share != 0 {
		t.Errorf("a refused request set the hold-out to %v", share)
	}
}

func TestHeaders(t *testing.T) {
	s := webtest.Start(t)
	o := signIn(t, s.URL, s.Secret)
	for _, address := range append([]string{"members.csv", "missing", "../../sign-in", "../../static/dashboard.css"}, views...) {
		h := o.get(address).Header
		if !strings.HasPrefix(h.Get("Cache-Control"), "private") || !strings.HasPrefix(h.Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';") {
			t.Errorf("%s has the headers %v", address, h)
		}
	}
	o.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	cookie := o.send("POST", "../../sign-in", url.Values{"credential": {s.Secret}}, "X-Forwarded-Proto", "https").Cookies()[0]
	if !cookie.Secure || !cookie.HttpOnly || cookie.SameSite != http.SameSiteLaxMode {
		t.Errorf("the cookie is %v", cookie)
	}
}

func TestInFrontOfASite(t *testing.T) {
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Write([]byte("the site got [" + r.Header.Get("Cookie") + "]"))
	}))
	defer origin.Close()
	node, err := service.Open(t.Context(), filepath.Join(t.TempDir(), "usher.db"), service.Options{})
	webtest.Must(t, err)
	defer node.Close()
	own, err := node.Site(t.Context(), "default")
	webtest.Must(t, err)
	webtest.Must(t, node.Load(t.Context()))
	originURL, _ := url.Parse(origin.URL)
	options := web.Options{Origin: originURL, Site: own}
	front, apart := httptest.NewServer(web.New(node, options)), httptest.NewServer(web.Dashboard(node, options))
	defer front.Close()
	defer apart.Close()

	base := apart.URL
	o := signIn(t, base, link(t, own, base))
	o.get(base + "/").shows("Overview")
	o.get(base + "/dashboard").shows("Overview")
	o.post("allow-origin", "origin", "https://Example.com/a/page").shows("https://example.com<", "create a public key")
	o.post("create-key", "kind", "public").shows("adds the tag to its pages by itself.")
	o.get(front.URL+web.ProxyPrefix+"/dashboard/sign-in").is(http.StatusNotFound, "usher dashboard")
	o.post("../../sign-out").asksToSignIn()
}
