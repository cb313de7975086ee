package tag_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/andybalholm/brotli"

	"example.com/usher/internal/web"
	"example.com/usher/internal/web/setup"
	"example.com/usher/internal/web/webtest"
)

// A script asks with Accept: */*, and a cache may then give its copy to a navigation.
func brotliBehindProxy(t *testing.T, w *world) {
	s := webtest.StartProxy(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		w.Header().Set("Cache-Control", "max-age=600")
		body := brotli.HTTPCompressor(w, r)
		defer body.Close()
		io.WriteString(body, "<!doctype html><head><title>Shop</title></head><body>Tents")
	})
	tab := w.browser.Tab(t)
	tab.Go(s.URL)
	var page string
	asked := 0
	// A page that is late goes out as it came, so the script may ask for another.
	webtest.Eventually(t, "a script gets a tagged page", func() bool {
		asked++
		page = fmt.Sprint(s.URL, "/tents/", asked)
		return strings.Contains(tab.Eval(fmt.Sprintf(`fetch(%q).then(reply => reply.text())`, page)), "usher.js")
	})
	tab.Go(page)
	tab.Expect(`document.body.innerText + " " + typeof usherCalls`, "Tents object")
}

func formBehindProxy(t *testing.T, w *world) {
	started := make(chan struct{})
	var s *webtest.Server
	s = webtest.StartProxy(t, func(w http.ResponseWriter, r *http.Request) {
		<-started
		if r.URL.Path == "/token" {
			io.WriteString(w, s.Token("ann", time.Hour))
			return
		}
		w.Header().Set("Content-Security-Policy", "default-src 'self'")
		tag := strings.Replace(setup.PlainTagLine(web.ProxyPrefix, s.Public), "<script", "<script data-token-url=/token", 1)
		io.WriteString(w, "<!doctype html><head>"+tag+"</head><form data-usher-form=transfer><input name=payee></form>")
	})
	close(started)
	webtest.Must(t, s.Settings.AllowOrigin(t.Context(), s.URL))
	for range 3 {
		s.OK(s.Secret, "POST "+web.ProxyPrefix+"/v1/events", `{"events": [{"type": "form", "user": "ann", "form": "transfer", "values": {"payee": "Kitty"}}]}`)
	}
	tab := w.browser.Tab(t)
	tab.Go(s.URL + "/accounts/transfer")
	tab.Eval(`(window.usherCalls ||= []).push(["consent", true]), 0`)
	tab.Expect("document.forms[0].payee.value", "Kitty")
}
