package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const personalize = "personalize, known visitors"

// siteRows learn a site from its clicks and pages, and serve it. Rows that change it come last.
func (b *bench) siteRows(db database, d *data) {
	files := func() []string { return []string{d.clicks.path(), "--pages", d.pages.path()} }
	learned := b.learnRow(d.clicks.name+" with pages", db, files, wallUnder(20*time.Second), wallUnder(8*time.Second))
	b.commandRow("suggest", db, learned, func() []string { return []string{d.traffic().pages[0], "--visitor", d.traffic().visitors[0]} })
	b.commandRow("eval", db, learned, nil)
	b.commandRow("paths", db, learned, nil)

	b.answerRows(db, d, learned)
	b.proxyRow(db, d, learned)
	b.trainingRow(db, d, learned)
	b.writeRows(db, d, learned)
}

// learnRow times learning from some files beside only importing them, and returns what was learned.
func (b *bench) learnRow(what string, db database, files func() []string, targets ...target) func() *install {
	run := func(name string) func() *install {
		return b.install(db, func() []string { return append([]string{name}, files()...) })
	}
	learned := run("learn")
	b.row("learn "+what, db, func() result { return learned().made.beside("import alone", run("import")().made) }, targets...)
	return learned
}

// commandRow times a command that has little to do but load the model, beside one that does not load it.
func (b *bench) commandRow(name string, db database, u func() *install, args func() []string) {
	b.row(name, db, func() result {
		line := strings.Fields(name)
		if args != nil {
			line = append(line, args()...)
		}
		return u().run(line...).beside("key list", u().run("key", "list"))
	})
}

func (b *bench) answerRows(db database, d *data, learned func() *install) {
	defer b.cleanUp(len(b.cleanups))
	started := sync.OnceValue(func() *server {
		learned().apply(fmt.Sprintf("[site]\norigins = [%q]\npublic_per_second = 1000000", origin))
		return learned().serve("--role", "serve")
	})
	cold := sync.OnceValue(func() result { return d.traffic().warm(started()) })
	warm := func() *server {
		cold()
		return started()
	}
	b.row("personalize, each visitor's first request, 2 connections", db, func() result {
		return cold().beside("their second", d.traffic().warm(warm()))
	})
	b.loadRow(personalize, db, warm, func() load { return d.traffic().questions(hasNext, nil) },
		ratioOver(0.2).and(p99Under(10*time.Millisecond)), ratioOver(0.33).and(p99Under(5*time.Millisecond)))
	b.loadRow("personalize, unknown visitors", db, warm, func() load {
		return d.traffic().questions(hasNext, func(_ int, q object) { q["visitor"] = "new-" + serial })
	})
	b.loadRow("personalize as the tag: public key, 100 links", db, warm, func() load { return d.traffic().fromTag(warm(), learned().key("public"), true) })
	b.loadRow("personalize as the tag, with no id", db, warm, func() load { return d.traffic().fromTag(warm(), learned().key("public"), false) },
		ratioOver(0.14), ratioOver(0.25))
	for _, channel := range []struct{ name, want string }{{"html", "<a "}, {"text", "/"}, {"voicexml", "<choice"}, {"wml", "<a "}} {
		b.loadRow("personalize as "+channel.name, db, warm, func() load {
			return d.traffic().questions(channel.want, func(_ int, q object) { q["channel"] = channel.name })
		})
	}
	b.loadRow("search", db, warm, func() load { return searches(d.traffic().titles) })
	b.dashboardRows(db, d.clicks.name, started, "overview", "segments", "navigation", "content", "preview", "setup")
}

func (b *bench) proxyRow(db database, d *data, learned func() *install) {
	defer b.cleanUp(len(b.cleanups))
	b.row("proxy, a page of 100 KB with 100 links", db, func() result {
		need("wrk")
		var page bytes.Buffer
		pages := d.traffic().pages
		html(&page, 0, pages[:min(100, len(pages))])
		site := b.host(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/html; charset=utf-8")
			w.Write(page.Bytes())
		})
		l := newLoad("</html>", len(pages), func(i int) request {
			return request{method: "GET", path: pages[i], header: map[string]string{"Accept": "text/html"}}
		})
		alone := b.baseline("origin", func() result { return b.wrk(site, l) })
		proxy := learned().serve("--role", "serve", "--proxy", site.url)
		proxy.key = ""
		return b.wrk(proxy, l.wanting("usher.js")).beside("the origin alone", alone)
	})
}

// trainingRow loads a server from the start of a training to its end, or for five times the usual length.
func (b *bench) trainingRow(db database, d *data, learned func() *install) {
	defer b.cleanUp(len(b.cleanups))
	b.row("personalize during training and 1,000 events/s", db, func() result {
		need("wrk")
		t, s := d.traffic(), learned().serve()
		questions, views := t.questions(hasNext, nil), t.views(10)
		t.warm(s)
		// An import has the server train, once there has been no other for a few seconds.
		learned().run("import", b.write("one.csv", func(w io.Writer) {
			fmt.Fprintf(w, "time,visitor,page\n%s,late,%s\n", minute(0).Format(time.RFC3339), t.pages[0])
		}))
		s.awaitWork()

		training, stop := context.WithCancel(b.ctx)
		defer stop()
		var posted atomic.Int64
		posters, training := errgroup.WithContext(training)
		posters.Go(func() error {
			for i, tick := 0, time.Tick(10*time.Millisecond); training.Err() == nil; i++ {
				<-tick
				posters.Go(func() error {
					_, err := s.send(views.requests[i%len(views.requests)])
					posted.Add(int64(views.batch))
					return err
				})
			}
			return nil
		})
		posters.Go(func() error {
			defer stop()
			for tick := time.Tick(time.Second); training.Err() == nil; {
				<-tick
				if metrics, err := s.send(request{method: "GET", path: "/metrics"}); err != nil || strings.Contains(metrics, "usher_trainings_total{") {
					return err
				}
			}
			return nil
		})
		began := time.Now()
		r := b.wrkUntil(training, 5*b.seconds, s, questions)
		r.note = sprintf("%.0f events/s", float64(posted.Load())/time.Since(began).Seconds())
		stop()
		check(posters.Wait())
		return b.besideBare(personalize, r, questions)
	}, p99Under(15*time.Millisecond), p99Under(10*time.Millisecond))
}

func (b *bench) writeRows(db database, d *data, learned func() *install) {
	s := sync.OnceValue(func() *server { return learned().serve("--role", "serve") })
	b.loadRow("events, singly", db, s, func() load { return d.traffic().views(1) }, rateOver(10_000), rateOver(20_000))
	b.loadRow("events, in batches of 1,000", db, s, func() load { return d.traffic().views(1000) }, rateOver(100_000), rateOver(200_000))
	b.loadRow("PUT pages, singly", db, s, newPages, rateOver(8000), rateOver(15_000))
}
