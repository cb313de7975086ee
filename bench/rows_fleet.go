package main

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
	"example.com/usher/internal/trainer"
)

// fleetRows ask each of many small sites on one server once, and then leave it idle.
func (b *bench) fleetRows(db database, _ *data) {
	const coldLimit, idleLimit = 200 * time.Millisecond, 300 * megabyte
	small, sites := simulatedSite{100}, b.size(1000)
	var slowest time.Duration
	var idle float64
	b.row(sprintf("personalize, the first request to each of %d small sites", sites), db, func() result {
		u := b.empty(db)
		keys := u.fleet(small, sites)
		s := u.serve()
		ask := func(key string) time.Duration {
			r := withJSON("POST", "/v1/personalize", object{"visitor": person(1), "page": small.address(1)})
			r.header = map[string]string{"Authorization": "Bearer " + key}
			began := time.Now()
			if answer := must(s.send(r)); !strings.Contains(answer, hasNext) {
				fail("the answer is %.300s", answer)
			}
			return time.Since(began)
		}
		var first, second []time.Duration
		r := s.during(func() result {
			for _, key := range keys {
				first, second = append(first, ask(key)), append(second, ask(key))
			}
			return spread(first)
		})
		slowest = slices.Max(first)

		rest := 3 * time.Duration(b.seconds) * time.Second
		time.Sleep(rest)
		busy := cpuTime(s.pid)
		time.Sleep(rest)
		idle = memory(s.pid, "VmRSS:")
		r.note = sprintf("slowest %s; ready in %s; then idle in %.0f MB and %.1f%% of a core",
			short(slowest), short(s.ready.wall), idle/megabyte, 100*(cpuTime(s.pid)-busy).Seconds()/rest.Seconds())
		return r.beside("their second", spread(second))
	}, target{"slowest 200ms, idle in 300 MB", func(result) bool { return slowest <= coldLimit && idle > 0 && idle <= idleLimit }})
}

// spread sums up requests that were sent one after another.
func spread(times []time.Duration) (r result) {
	sorted := slices.Sorted(slices.Values(times))
	for _, t := range sorted {
		r.wall += t
	}
	r.median, r.p99 = sorted[len(sorted)/2], sorted[len(sorted)*99/100]
	return r.per(len(sorted), "requests")
}

// fleet fills the database with copies of one site, and returns their secret keys.
// As they are alike, the first is trained and the others get its model.
func (u *install) fleet(s simulatedSite, sites int) (keys []string) {
	var clicks, pages strings.Builder
	s.clicks("visitor", 100)(&clicks)
	s.catalogue(&pages)
	node := must(service.Open(u.ctx, u.address, service.Options{}))
	defer node.Close()
	var model, record []byte
	for i := range sites {
		name := fmt.Sprint("site", i)
		at, stored := must(node.Site(u.ctx, name)), must(node.Store().Site(u.ctx, name))
		im := at.Ingest.Import(ingest.ReadOptions{})
		check(im.PageTable(u.ctx, "pages.jsonl", strings.NewReader(pages.String())))
		check(im.Events(u.ctx, "clicks.csv", strings.NewReader(clicks.String())))
		check(im.Finish(u.ctx))
		keys = append(keys, must(at.Keys.Create(u.ctx, site.SecretKey)))
		if i == 0 {
			check(at.Trainer.Train(u.ctx, trainer.Options{}))
			_, data, err := stored.Models.Latest(u.ctx)
			model, record = must(data, err), must(stored.Notes.Get(u.ctx, trainer.RecordNote))
			continue
		}
		must(stored.Models.Put(u.ctx, model, must(stored.State(u.ctx))))
		check(stored.Notes.Put(u.ctx, trainer.RecordNote, record))
	}
	return keys
}
