package ingest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/web/webtest"
)

// crawl imports a small site, under a name for loopback, and returns its origin.
func crawl(t *testing.T, s *webtest.Server, host string) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/keep" {
			http.SetCookie(w, &http.Cookie{Name: "items", Value: "1"})
		}
		fmt.Fprintf(w, `<!doctype html><title>%s at %s</title><a href="/install">How</a> <a href="/keep">Later</a>`, r.URL.Path[1:], host)
	}))
	t.Cleanup(server.Close)
	origin := strings.Replace(server.URL, "127.0.0.1", host, 1)
	im := s.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, im.PageSource(t.Context(), origin, nil))
	webtest.Must(t, im.Finish(t.Context()))
	return origin
}

func TestCrawledHostsKeepTheirPagesAndWhatActsIsNotPrefetched(t *testing.T) {
	s := webtest.Start(t)
	s.Set("site.origins = []")
	origins := []string{crawl(t, s, "127.0.0.1"), crawl(t, s, "localhost")}
	events := "time,visitor,page\n"
	for i := range 120 {
		origin, next := origins[i%2], []string{"/install", "/keep"}[i/2%2]
		events += fmt.Sprintf("%d,v%d,%s/\n%d,v%[2]d,%[3]s%[5]s\n", 1741168800+60*i, i, origin, 1741168830+60*i, next)
	}
	s.Learn(events)

	found, err := s.Engine().Search("install", &engine.Request{Limit: 10})
	if err != nil || len(found.Results) != 2 {
		t.Fatalf("got %+v, %v", found, err)
	}
	for _, origin := range origins {
		if !strings.Contains(fmt.Sprint(found.Results), origin+"/install") {
			t.Errorf("%+v has no link to %s", found.Results, origin)
		}
		answer, err := s.AsOwner().Personalize(t.Context(), engine.Request{Page: origin + "/", Links: []string{"/install", "/keep"}})
		if err != nil || !answer.Links[0].Prefetch || answer.Links[1].Prefetch || answer.Links[1].Level != engine.High {
			t.Errorf("on %s: got %+v, %v", origin, answer.Links, err)
		}
	}
}
