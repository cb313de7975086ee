package main

import (
	"net/http"
	"sync"
	"time"
)

// memberRows are for a site whose people sign in.
func (b *bench) memberRows(db database, d *data) {
	all := func(name string) func() []string {
		return func() []string {
			return []string{name, d.memberClicks.path(), "--pages", d.memberPages.path(), "--users", d.users.path(), "--forms", d.forms.path()}
		}
	}
	learned := b.install(db, all("learn"))
	b.row("learn users, their clicks and "+d.forms.name, db, func() result {
		return learned().made.beside("import alone", b.install(db, all("import"))().made)
	})
	b.commandRow("segments", db, learned, nil)
	b.commandRow("export segments", db, learned, nil)
	b.row("erase, with the training that follows", db, func() result {
		return learned().run("erase", "--user", person(0)).beside("learn", learned().made)
	})

	s := sync.OnceValue(func() *server { return learned().serve("--role", "serve") })
	b.loadRow("prefill "+d.forms.name, db, s, func() load {
		drafts := readDrafts(d.forms.path())
		return newLoad(`"values":{"`, len(drafts), func(i int) request { return drafts[i] })
	})
	b.loadRow("home page", db, s, func() load {
		l := newLoad(`"articles":[{`, b.size(3000)-1, func(i int) request { return request{method: "GET", path: "/v1/users/" + person(1+i) + "/home"} })
		s().sendAll(l.requests)
		return l
	})
	b.loadRow("PUT users", db, s, func() load {
		return newLoad(`"segment"`, 1000, func(i int) request {
			return withJSON("PUT", "/v1/users/new-"+serial, object{"attributes": attributes(i)})
		})
	})
}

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
		crawl := b.install(db, func() []string { return []string{"import", "--pages", site.url} })
		return crawl().made.per(crawled.pages, "pages").beside("fetching alone", site.sendAll(fetches.requests).per(crawled.pages, "pages"))
	})

	imported := b.install(db, func() []string { return []string{"import", d.manyPagesClicks.path(), "--pages", d.manyPages.path()} })
	trained := sync.OnceValue(func() result { return imported().run("train") })
	b.row("train on "+d.manyPages.name, db, func() result { return trained().beside("their import", imported().made) })
	work := "personalize among " + d.manyPages.name + ", 1 connection"
	b.row(work, db, func() result {
		need("wrk")
		trained()
		t, s := readTraffic(d.manyPagesClicks.path(), d.manyPages.path()), imported().serve("--role", "serve")
		t.warm(s)
		l := t.questions(`"recommendations":[{`, nil)
		l.connections = 1
		r := b.wrk(s, l)
		r.note = "ready in " + short(s.ready.wall)
		return b.besideBare(work, r, l)
	}, medianUnder(time.Millisecond).and(memoryUnder(1000)))
}
