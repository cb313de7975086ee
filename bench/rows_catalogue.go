package main

import (
	"net/http"
	"sync"
	"time"
)

// catalogueRows are for sites with many pages.
func (b *bench) catalogueRows(db database, d *data) {
	crawled := simulatedSite{b.size(1000)}
	b.row(sprintf("crawl %d pages of 20 KB on this machine", crawled.pages), db, func() result {
		numbers := map[string]int{"/": 0}
		fetches := newLoad("", crawled.pages, func(page int) request {
			numbers[crawled.address(page)] = page
			return request{method: "GET", path: crawled.address(page)}
		})
		site := b.host(func(w http.ResponseWriter, r *http.Request) {
			if page, ok := numbers[r.URL.Path]; ok {
				html(w, page, append(crawled.links(page), crawled.address((page+1)%crawled.pages)))
			} else {
				http.NotFound(w, r)
			}
		})
		crawl := b.empty(db).count("pages", "pages", "import", "--pages", site.url)
		return crawl.beside("fetching alone", site.sendAll(fetches.requests).per(crawled.pages, "pages"))
	})

	imported := b.install(db, func() []string { return []string{"import", d.manyPagesClicks.path(), "--pages", d.manyPages.path()} })
	trained := sync.OnceValue(func() result { return imported().run("train") })
	b.row("train on "+d.manyPages.name, db, func() result { return trained().beside("their import", imported().made) })
	s := sync.OnceValue(func() *server {
		trained()
		return imported().serve("--role", "serve")
	})
	visits := sync.OnceValue(func() traffic { return readTraffic(d.manyPagesClicks.path(), d.manyPages.path()) })
	work := "personalize among " + d.manyPages.name + ", 1 connection"
	b.row(work, db, func() result {
		need("wrk")
		t, s := visits(), s()
		t.warm(s)
		l := t.questions(`"recommendations":[{`, nil)
		l.connections = 1
		r := b.wrk(s, l)
		r.note = "ready in " + short(s.ready.wall)
		return b.besideBare(work, r, l)
	}, medianUnder(time.Millisecond).and(memoryUnder(1000)))
	b.loadRow("search among "+d.manyPages.name, db, s, func() load { return searches(visits().titles) })
	b.dashboardRows(db, d.manyPages.name, s, "overview", "navigation", "content")
	b.loadRow("PUT pages, singly, beside "+d.manyPages.name, db, s, newPages)
}
