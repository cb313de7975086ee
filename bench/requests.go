package main

import (
	"fmt"
	"net/url"

	"example.com/usher/internal/site"
)

const (
	distinctRequests = 20_000 // of a load
	origin           = "https://example.com"
	hasNext          = `"next":[{`
)

// questions ask for random known visitors on random pages. change, if given, makes them into others.
func (t traffic) questions(want string, change func(i int, question object)) load {
	random := seeded(1)
	return newLoad(want, min(distinctRequests, 4*len(t.visitors)), func(i int) request {
		question := object{"visitor": pick(random, t.visitors), "page": pick(random, t.pages), "limit": 10}
		if change != nil {
			change(i, question)
		}
		return withJSON("POST", "/v1/personalize", question)
	})
}

// fromTag asks as the tag does, for 1,000 browsers that have each seen five pages. Without consent it sends no id.
func (t traffic) fromTag(s *server, publicKey string, consent bool) load {
	const browsers = 1000
	browser := func(i int) string { return fmt.Sprintf("%s%032x", site.TagVisitorPrefix, i%browsers) }
	random, seen := seeded(2), make([]object, 5*browsers)
	for i := range seen {
		seen[i] = object{"visitor": browser(i), "page": pick(random, t.pages)}
	}
	must(s.send(withJSON("POST", "/v1/events", object{"events": seen})))
	l := newLoad(`"level"`, browsers, func(i int) request {
		links := make([]string, 100)
		for i := range links {
			links[i] = pick(random, t.pages)
		}
		question := object{"key": publicKey, "page": pick(random, t.pages), "links": links, "limit": 4}
		if consent {
			question["visitor"] = browser(i)
		}
		r := withJSON("POST", "/v1/personalize", question)
		r.header = map[string]string{"Origin": origin, "Authorization": "", "Content-Type": "text/plain"}
		return r
	})
	s.sendAll(l.requests)
	return l
}

// views are batches of events. Each has an id, as those from the tag and the client do.
func (t traffic) views(batch int) load {
	random := seeded(batch)
	return newLoad(fmt.Sprintf(`"stored":%d`, batch), max(20, distinctRequests/batch), func(int) request {
		events := make([]object, batch)
		for i := range events {
			events[i] = object{"id": fmt.Sprintf("%08x%s", random.Uint32(), serial), "visitor": pick(random, t.visitors), "page": pick(random, t.pages)}
		}
		return withJSON("POST", "/v1/events", object{"events": events})
	}).counting(batch, "events")
}

// warm has a server read every visitor's history, as it has after a while in use.
func (t traffic) warm(s *server) result {
	return s.sendAll(newLoad("", min(distinctRequests, len(t.visitors)), func(i int) request {
		return withJSON("POST", "/v1/personalize", object{"visitor": t.visitors[i], "page": t.pages[i%len(t.pages)]})
	}).requests)
}

// searches are for the titles of pages.
func searches(titles []string) load {
	return newLoad(`"results":[{`, min(distinctRequests, len(titles)), func(i int) request {
		return request{method: "GET", path: "/v1/search?q=" + url.QueryEscape(titles[i])}
	})
}

func newPages() load {
	return newLoad(`"changed":1`, 1000, func(i int) request {
		page := simulatedSite{1000}.page(i)
		page["url"] = "/new/" + serial
		return withJSON("PUT", "/v1/pages", object{"pages": []object{page}})
	})
}
