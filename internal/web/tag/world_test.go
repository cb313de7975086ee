package tag_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"example.com/usher/client"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/browser"
	"example.com/usher/internal/trainer"
	"example.com/usher/internal/web"
)

const markup = `<img src=x onerror="document.title='run'"> & <b>co</b>`

// A world is a browser and a real server, trained on simulated visitors: from
// the front page most go to the news, one in ten to the markets, and none to /about.
type world struct {
	browser                *browser.Browser
	handler                http.Handler
	site                   *service.Site
	client                 *client.Client
	publicKey, identityKey string
}

func newWorld(t *testing.T, b *browser.Browser) *world {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	w, ctx := &world{browser: b}, t.Context()
	s, err := service.Open(ctx, filepath.Join(t.TempDir(), "usher.db"), service.Options{})
	check(err)
	t.Cleanup(func() { s.Close() })
	w.site, err = s.Site(ctx, "default")
	check(err)
	check(s.Load(ctx))
	check(w.site.Settings.Update(ctx, func(s *site.Settings) error {
		s.Site.PublicPerSecond = 10_000
		s.Navigation.Method, s.Navigation.Clusters = site.Mixture, 1 // so that chances are plain shares
		return nil
	}))
	key := func(kind site.KeyKind) string {
		text, err := w.site.Keys.Create(ctx, kind)
		check(err)
		return text
	}
	w.publicKey, w.identityKey = key(site.PublicKey), key(site.IdentityKey)
	w.handler = web.New(s, web.Options{})
	server := httptest.NewServer(w.handler)
	t.Cleanup(server.Close)
	w.client, err = client.New(server.URL, key(site.SecretKey))
	check(err)

	check(w.client.PutPages(ctx,
		client.Page{URL: "/", Title: "Front page", Text: "Welcome to the bank."},
		client.Page{URL: "/about", Title: "About", Text: "Founded long ago by merchants."},
		client.Page{URL: "/news", Title: "News", Text: "Rates rose again today.", Categories: []string{"Economy"}},
		client.Page{URL: "/markets", Title: "Markets", Text: "Shares fell as rates rose.", Categories: []string{"Economy"}},
		client.Page{URL: "/savings", Title: "Savings", Text: "A deposit earns interest.", Categories: []string{"Saving"}},
		client.Page{URL: "/tutorial/", Title: "Tutorial", Text: "How to begin."},
		client.Page{URL: "/odd", Title: markup, Text: "An oddly named page."},
	))
	var events []client.Event
	for i := range 600 {
		second := [...]string{"/markets", "/savings", "/odd", "/news"}[min(i%10, 3)]
		at, visitor := time.Now().Add(time.Duration(i-700)*time.Minute), fmt.Sprint("v", i)
		events = append(events,
			client.Event{Visitor: visitor, Page: "/", Time: at},
			client.Event{Visitor: visitor, Page: second, Referrer: "/", Time: at.Add(20 * time.Second)})
	}
	for i := range 40 {
		at, visitor := time.Now().Add(time.Duration(i-90)*time.Minute), fmt.Sprint("learner", i)
		events = append(events, client.Event{Visitor: visitor, Page: "/manual", Time: at}, client.Event{Visitor: visitor, Page: "/tutorial/", Referrer: "/manual", Time: at.Add(time.Second)})
	}
	_, err = w.client.Record(ctx, events...)
	check(err)
	check(w.site.Trainer.Train(ctx, trainer.Options{}))
	return w
}
