package api_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/web/webtest"
)

const (
	postEvents      = "POST /v1/events"
	postPersonalize = "POST /v1/personalize"
	postPrefill     = "POST /v1/prefill"
	putPages        = "PUT /v1/pages"

	tagVisitor = "tag-00112233445566778899aabbccddeeff"
)

// walks writes an event table in which so many visitors each take one way.
func walks(ways map[string]int) string {
	table, start := "time,visitor,page\n", time.Date(2025, 3, 5, 0, 0, 0, 0, time.UTC)
	for way, visitors := range ways {
		for v := range visitors {
			for i, page := range strings.Fields(way) {
				at := start.Add(time.Duration(v*86400/visitors+20*i) * time.Second)
				table += fmt.Sprintf("%s,%s %d,%s\n", at.Format(time.RFC3339), strings.ReplaceAll(way, "/", ""), v, page)
			}
		}
	}
	return table
}

// view posts views by one person, given as a JSON member.
func view(s *webtest.Site, key, who string, pages ...string) {
	var events []string
	for _, page := range pages {
		events = append(events, fmt.Sprintf(`{%s,"page":%q}`, who, page))
	}
	s.OK(key, postEvents, `{"events":[`+strings.Join(events, ",")+`]}`)
}

func ask(t *testing.T, s *webtest.Site, key, question string) engine.Answer {
	t.Helper()
	return webtest.Decode[engine.Answer](t, s.OK(key, postPersonalize, question))
}

func recommended(list []engine.Recommendation) (pages []string) {
	for _, r := range list {
		pages = append(pages, r.Page)
	}
	return pages
}

func refused(t *testing.T, reply webtest.Reply, status int, cause string) {
	t.Helper()
	if reply.Status != status || !strings.Contains(reply.Body, cause) || reply.Header.Get("Content-Type") != "application/problem+json" {
		t.Errorf("got %d %.200s; want a problem of %d that says %q", reply.Status, reply.Body, status, cause)
	}
}

// databaseBytes reads a SQLite file with its write-ahead log.
func databaseBytes(t *testing.T, s *webtest.Server) string {
	t.Helper()
	file, err := os.ReadFile(s.Database)
	webtest.Must(t, err)
	log, _ := os.ReadFile(s.Database + "-wal")
	return string(file) + string(log)
}

const library = `{"pages":[
	{"url":"/tea/green","title":"Green tea","text":"Steep green tea leaves in cool water. Sencha is a grassy tea from Japan.","categories":["Tea"]},
	{"url":"/tea/black","title":"Black tea","text":"Steep black tea leaves in boiling water. Assam is a malty breakfast tea.","categories":["Tea"]},
	{"url":"/tea/","title":"All teas","type":"directory","text":"Our shelves","categories":["Tea"]},
	{"url":"/bikes/chain","title":"Oiling a chain","text":"A bicycle chain needs oil, and the gears a brush.","categories":["Bikes"]},
	{"url":"/bikes/brakes","title":"Setting brakes","text":"Bicycle brakes wear faster than gears; check the pads and cables.","categories":["Bikes"]},
	{"url":"/logout","title":"Leave"},
	{"url":"/drafts/tea","title":"Unpublished tea","text":"Steep tea leaves in water, in secret.","noindex":true}]}`
