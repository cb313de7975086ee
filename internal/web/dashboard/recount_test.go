package dashboard_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

// simulate gives a site events of every kind over some hours: of users, visitors and nobody, with reloads across the hours.
func simulate(t *testing.T, s *webtest.Site, hours int) {
	rng, start := rand.New(rand.NewPCG(3, uint64(hours))), time.Date(2020, 3, 5, 0, 0, 0, 0, time.UTC)
	var pages []site.Page
	for n := range 8 {
		pages = append(pages, site.Page{URL: fmt.Sprint("/p", n), Text: "tents", Categories: []string{"Tents"}, Attributes: site.PageAttributes{{Name: "price", Value: site.NumberValue(float64(10 * n))}}})
	}
	_, err := s.Ingest.PutPages(t.Context(), pages)
	webtest.Must(t, err)
	s.Set(`navigation.clusters = 1
		holdout = {share = 0.5, since = "2020-01-01T00:00:00Z"}
		audiences.Buyers = "bought() >= 1"
		campaigns.loans = {slot = "hero", goal = "signup", cap = 9, since = "2020-01-01T00:00:00Z", variants.a = {list = "together"}, variants.b = {list = "popular"}}`)
	var rows []string
	for visit := range 400 {
		at := start.Add(time.Duration(rng.IntN(hours*3600)) * time.Second)
		who, page := []string{fmt.Sprint("u", rng.IntN(30), ","), fmt.Sprint(",v", rng.IntN(150)), ","}[rng.IntN(3)], rng.IntN(8)
		add := func(cells string) {
			at = at.Add(time.Duration(1+rng.IntN(900)) * time.Second)
			rows = append(rows, fmt.Sprintf("%s,%s,%s\n", at.Format(time.RFC3339), who, cells))
		}
		for range 1 + rng.IntN(4) {
			page = (page + rng.IntN(3)) % 8
			add(fmt.Sprintf("view,/p%d,,,,,,,", page))
		}
		slot, words := []string{"together", "popular"}[rng.IntN(2)], []string{"tents", "boats"}[rng.IntN(2)]
		shown := slot + ",,,loans," + map[string]string{"together": "a", "popular": "b"}[slot]
		for _, action := range []string{
			"impression,/p1,,," + shown, "click,/p1,,," + shown, "goal,,,signup,,2.5,,,",
			fmt.Sprint("purchase,/p1,,,,12.25,", visit, ",,"), "query,," + words + ",,,,,,", "like,/p2,,,,,,,",
		}[:rng.IntN(7)] {
			add(action)
		}
	}
	rng.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	s.Learn("time,user,visitor,type,page,query,goal,slot,value,order,campaign,variant\n" + strings.Join(rows, ""))
}

// rowsOf reads CSV, with each row's cells by column.
func rowsOf(t *testing.T, text string) (rows []map[string]string) {
	lines, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	webtest.Must(t, err)
	for _, line := range lines[1:] {
		row := map[string]string{}
		for i, column := range lines[0] {
			row[column] = line[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func exported(t *testing.T, export func(context.Context, io.Writer) error) []map[string]string {
	var file strings.Builder
	webtest.Must(t, export(t.Context(), &file))
	return rowsOf(t, file.String())
}

func exportedEvents(t *testing.T, s *webtest.Site) []map[string]string {
	return exported(t, s.Export.Events)
}

// where keeps the rows that have a value in a column.
func where(rows []map[string]string, column, value string) []map[string]string {
	return slices.DeleteFunc(slices.Clone(rows), func(row map[string]string) bool { return row[column] != value })
}

func personOf(e map[string]string) site.Person {
	return site.Person{User: e["user"], Visitor: e["visitor"]}
}

// A recount works the dashboard's figures out from the export, by the manual's rules.
type recount struct {
	sums          map[string]float64         // by what is counted
	people        map[string]map[string]bool // likewise
	sessions      map[site.Person][][]string // their pages, without reloads
	views, starts []time.Time
}

func (r *recount) add(what string, who site.Person) {
	if r.sums[what]++; r.people[what] == nil {
		r.people[what] = map[string]bool{}
	}
	if !who.Nobody() {
		r.people[what][who.User+who.Visitor] = true
	}
}

func recountOf(events []map[string]string) *recount {
	type past struct {
		viewed, clicked time.Time
		page, slot      string
	}
	r := &recount{sums: map[string]float64{}, people: map[string]map[string]bool{}, sessions: map[site.Person][][]string{}}
	pasts := map[site.Person]past{}
	for _, e := range events {
		at, _ := time.Parse(time.RFC3339, e["time"])
		value, _ := strconv.ParseFloat(e["value"], 64)
		who, kind, page := personOf(e), e["type"], e["page"]
		p := pasts[who]
		r.add(kind, who)
		r.add(kind+" "+e["slot"]+e["goal"]+e["query"], who)
		r.add("by "+who.User, who)
		if r.sums[kind+" money"] += value; who.Nobody() {
			r.add("nameless "+kind, who)
			r.sums["nameless "+kind+" money"] += value
		}
		switch {
		case kind == "view":
			r.views = append(r.views, at)
			r.add("view of "+page, who)
			r.add("user", site.Person{User: who.User})
			if who.Nobody() {
				r.add("step to "+page, who)
				r.add("nameless view of "+page, who)
				continue
			}
			if at.Sub(p.viewed) > 30*time.Minute {
				r.starts, r.sessions[who], p.page = append(r.starts, at), append(r.sessions[who], nil), ""
				r.add("entry at "+page, who)
			}
			if latest := &r.sessions[who][len(r.sessions[who])-1]; p.page != page {
				*latest = append(*latest, page)
				r.add("step", who)
				r.add(fmt.Sprint("step ", len(*latest)), who)
				r.add("step to "+page, who)
				r.add("move "+p.page+" "+page, who)
			}
			p.viewed, p.page = at, page
		case kind == "click" && !who.Nobody():
			p.clicked, p.slot = at, e["slot"]
		case kind == "goal" && at.Sub(p.clicked) <= 30*time.Minute, kind == "purchase" && at.Sub(p.clicked) <= 7*24*time.Hour:
			for _, slot := range []string{p.slot, "any"} {
				r.sums[kind+" after "+slot]++
				r.sums[kind+" money after "+slot] += value
			}
		}
		pasts[who] = p
	}
	return r
}

func (r *recount) sessionsWhere(holds func(pages []string) bool) (n int) {
	for _, sessions := range r.sessions {
		for _, pages := range sessions {
			if holds(pages) {
				n++
			}
		}
	}
	return n
}

// goesForward reports whether a session takes a path, where a return to an earlier page is a step back.
func goesForward(session, path []string) bool {
	var way []string
	for _, page := range session {
		if back := slices.Index(way, page); back >= 0 {
			way = way[:back]
		}
		if way = append(way, page); slices.Equal(way[max(0, len(way)-len(path)):], path) {
			return true
		}
	}
	return false
}

// visitorsWho counts the people who did something without being signed in.
func (r *recount) visitorsWho(did string) (n int) {
	for who := range r.sessions {
		if r.people[did][who.Visitor] {
			n++
		}
	}
	return n
}
