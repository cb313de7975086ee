package ingest_test

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/web/webtest"
)

// Each test sends the same input by every way that can carry it, each to a site of its own.

func importFile(t *testing.T, s *webtest.Site, read func(*ingest.Import, context.Context, string, io.Reader) error, text string) {
	t.Helper()
	im := s.Ingest.Import(ingest.ReadOptions{})
	webtest.Must(t, cmp.Or(read(im, t.Context(), "file", strings.NewReader(text)), im.Finish(t.Context())))
}

func stored(t *testing.T, s *webtest.Server, name string) *store.Site {
	found, err := s.Service.Store().Site(t.Context(), name)
	webtest.Must(t, err)
	return found
}

func eventsOf(t *testing.T, s *webtest.Server, name string) (lines []string) {
	_, err := stored(t, s, name).Events.Scan(t.Context(), func(events []site.Event) error {
		for _, e := range events {
			lines = append(lines, strings.Join([]string{e.Type.String(), e.Page, e.Referrer, e.Name}, "|"))
		}
		return nil
	})
	webtest.Must(t, err)
	slices.Sort(lines)
	return lines
}

func TestEventsAreTheSameByEveryWay(t *testing.T) {
	cases := []struct{ kind, page, referrer, want string }{
		{"view", "/a//index.html?utm_source=x", "https://site.test/b?x=1", "view|/a/|/b|"},
		{"view", "/c?id=4111111111111111", "https://other.example/post", "view|/c||"},
		{"view", "/find?q=Green+TEA", "", "query|/find||green tea"},
		{"view", "/find?q=4111111111111111", "", "query|/find||(withheld)"},
		{"click", "https://other.example/post#top", "", "click|https://other.example/post||"},
		{"impression", "https://www.site.test/d#top", "", "impression|/d||"},
	}
	const views = 4 // all that a log can tell
	table, requests, log := "time,user,type,page,referrer\n", "time,ip,status,url,referrer\n", ""
	var posted, want []string
	for i, c := range cases {
		table += fmt.Sprintf("2025-03-05T10:0%d:00Z,ann,%s,%s,%s\n", i, c.kind, c.page, c.referrer)
		posted, want = append(posted, fmt.Sprintf(`{"user": "ann", "type": %q, "page": %q, "referrer": %q}`, c.kind, c.page, c.referrer)), append(want, c.want)
		if i < views {
			requests += fmt.Sprintf("2025-03-05T10:0%d:00Z,192.0.2.1,200,%s,%s\n", i, c.page, c.referrer)
			log += fmt.Sprintf("192.0.2.1 - - [05/Mar/2025:10:0%d:00 +0000] \"GET %s HTTP/1.1\" 200 1 %q \"Mozilla/5.0 Firefox/130.0\"\n", i, c.page, c.referrer)
		}
	}
	s, batch := webtest.Start(t), `{"events": [`+strings.Join(posted, ",")+`]}`
	backEnd, browser, followed := s.AddSite(t, "back end"), s.AddSite(t, "browser"), s.AddSite(t, "followed log")
	backEnd.OK(backEnd.Secret, "POST /v1/events", batch)
	browser.OK(browser.Token("ann", time.Hour), "POST /v1/events", batch)
	for name, text := range map[string]string{"table": table, "table of requests": requests, "log": log} {
		importFile(t, s.AddSite(t, name), (*ingest.Import).Events, text)
	}
	path := filepath.Join(t.TempDir(), "access.log")
	webtest.Must(t, os.WriteFile(path, []byte(log), 0o600))
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- followed.Ingest.Follow(ctx, path, ingest.ReadOptions{}) }()
	webtest.Eventually(t, "the log is followed", func() bool { return len(eventsOf(t, s, "followed log")) >= views })
	stop()
	webtest.Must(t, <-ended)

	for name, n := range map[string]int{"back end": len(want), "browser": len(want), "table": len(want), "table of requests": views, "log": views, "followed log": views} {
		if got := eventsOf(t, s, name); !slices.Equal(got, slices.Sorted(slices.Values(want[:n]))) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestPagesAreTheSameByEveryWay(t *testing.T) {
	rows := []string{
		`{"url": "https://site.test/a/index.html?utm_source=x", "title": " Tent ", "image": "javascript:alert(1)", "type": "product", "language": "pt_br",` +
			` "categories": [" Tents", ""], "links": ["/b#top", "https://other.example/post"]}`,
		`{"url": "/b", "image": "https://ann:secret@cdn.test/b.png", "type": "leaflet"}`,
		`{"url": "https://other.example/post#top", "image": "/c.png", "type": "Listing", "links": ["/d"]}`,
	}
	want := []site.Page{
		{URL: "/a/", Title: "Tent", Kind: site.Article, Language: "pt-BR", Categories: []string{"Tents"}, Links: []string{"/b"}},
		{URL: "/b", Image: "https://cdn.test/b.png"},
		{URL: "https://other.example/post", Image: "/c.png", Kind: site.Directory},
	}
	const script = `{"url": "javascript:alert(1)"}`
	s := webtest.Start(t)
	s.OK(s.Secret, "PUT /v1/pages", `{"pages": [`+strings.Join(rows, ",")+`]}`)
	if reply := s.Call(s.Secret, "PUT /v1/pages", `{"pages": [`+script+`]}`); reply.Status != http.StatusBadRequest {
		t.Errorf("a script as a url gave %d", reply.Status)
	}
	importFile(t, s.AddSite(t, "table"), (*ingest.Import).PageTable, strings.Join(append(rows, script), "\n"))
	for _, name := range []string{"default", "table"} {
		if got, _, err := stored(t, s, name).Catalogue.List(t.Context(), 0); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}

	folder := t.TempDir()
	const html = `<!doctype html><html lang="pt_br"><title> Tent </title><meta property="og:image" content="javascript:alert(1)"><p>A tent.`
	webtest.Must(t, os.WriteFile(filepath.Join(folder, "a.html"), []byte(html), 0o600))
	webtest.Must(t, s.AddSite(t, "folder").Ingest.Import(ingest.ReadOptions{}).PageSource(t.Context(), folder, nil))
	if got, _, err := stored(t, s, "folder").Catalogue.List(t.Context(), 0); err != nil || got[0].Title != "Tent" || got[0].Image != "" || got[0].Language != "pt-BR" {
		t.Errorf("folder: got %+v, %v", got, err)
	}
}

func TestUsersAndFormEntriesAreTheSameByEveryWay(t *testing.T) {
	const fields = `{"town": "Leeds", "password": "hunter2", "seen_from": "192.0.2.1"}`
	s := webtest.Start(t)
	segment, table := s.AddSite(t, "segment"), s.AddSite(t, "table")
	s.OK(s.Secret, "PUT /v1/users/ann", `{"attributes": `+fields+`}`)
	s.Call(s.Secret, "PUT /v1/users/192.0.2.1", `{}`)
	s.OK(s.Secret, "POST /v1/events", `{"events": [{"type": "form", "user": "ann", "form": "move", "values": `+fields+`}]}`)
	segment.OK(segment.Secret, "POST /v1/identify", `{"userId": "ann", "traits": `+fields+`}`)
	segment.Call(segment.Secret, "POST /v1/identify", `{"userId": "192.0.2.1"}`)
	importFile(t, table, (*ingest.Import).Users, "user,town,password,seen_from\nann,Leeds,hunter2,192.0.2.1\n192.0.2.1,York,,\n")
	importFile(t, table, (*ingest.Import).Forms, "time,user,form,town,password,seen_from\n2025-03-05T10:00:00Z,ann,move,Leeds,hunter2,192.0.2.1\n")
	for _, name := range []string{"default", "segment", "table"} {
		if got, err := stored(t, s, name).People.AllUsers(t.Context()); err != nil || len(got) != 1 || fmt.Sprint(got[0].Attributes) != "map[town:Leeds]" {
			t.Errorf("%s: got the users %+v, %v", name, got, err)
		}
	}
	for _, name := range []string{"default", "table"} {
		if got, err := stored(t, s, name).Forms.Entries(t.Context(), "ann", "move", 9); err != nil || len(got) != 1 || fmt.Sprint(got[0].Values) != "map[town:Leeds]" {
			t.Errorf("%s: got the entries %+v, %v", name, got, err)
		}
	}
}
