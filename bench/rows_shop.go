package main

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A simulatedShop has products of a thousand brands, and orders whose lines are mostly on one topic.
type simulatedShop struct{ simulatedSite }

const brands = 1000

func (s simulatedShop) products(w io.Writer) {
	fmt.Fprintln(w, "url,title,category,brand,price,available")
	for p := range s.pages {
		fmt.Fprintf(w, "%s,%s,%s,%s,%d.99,true\n", s.address(p), s.text(p, 6), word(p%topics), word(p%brands), 1+p%97)
	}
}

func (s simulatedShop) orders(w io.Writer) {
	fmt.Fprintln(w, "time,user,type,order,page")
	random := seeded(3)
	for order := range s.pages / 2 {
		user, first := random.IntN(s.pages/10), skewed(random, s.pages)
		for _, p := range []int{first, s.link(first, random.IntN(linksPerPage)), s.link(first, random.IntN(linksPerPage))} {
			fmt.Fprintf(w, "%s,u%d,purchase,%d,%s\n", minute(order).Format(time.RFC3339), user, order, s.address(p))
		}
	}
}

// lists ask for what goes with a product, among the products of one brand.
func (s simulatedShop) lists() load {
	random := seeded(4)
	l := newLoad(`"attributes":{`, 2000, func(i int) request {
		return withJSON("POST", "/v1/recommend", object{
			"list": "together", "pages": []string{s.address(skewed(random, s.pages))}, "user": fmt.Sprint("u", i%(s.pages/10)),
			"filter": fmt.Sprintf("brand == %q && price < 100", word(i%4)),
		})
	})
	l.connections = 1
	return l
}

// restock changes the stock of ten products every 10 ms, or of as many more as it has fallen behind, until ctx ends.
// It returns the changes, and the longest that one took from being due to showing in an answer.
func (s simulatedShop) restock(ctx context.Context, to *server) (changed int, slowest time.Duration, err error) {
	const step, perStep = 10 * time.Millisecond, 10
	for began, tick := time.Now(), time.Tick(step); ctx.Err() == nil; <-tick {
		due := began.Add(time.Duration(changed/perStep) * step)
		var pages []object
		var last string
		for ; changed < perStep*int(1+time.Since(began)/step); changed++ {
			last = s.address(s.pages - 1 - changed%s.pages)
			pages = append(pages, object{"url": last, "attributes": object{"available": changed/s.pages%2 == 1}})
		}
		if pages == nil {
			continue
		}
		if _, err := to.send(withJSON("PATCH", "/v1/pages", object{"pages": pages})); err != nil {
			return 0, 0, err
		}
		reply, err := to.send(withJSON("POST", "/v1/recommend", object{"list": "popular", "candidates": []string{last}}))
		if err != nil || strings.Contains(reply, last) != ((changed-1)/s.pages%2 == 1) {
			return 0, 0, fmt.Errorf("the change to %s does not show: %s %v", last, reply, err)
		}
		slowest = max(slowest, time.Since(due))
	}
	return changed, slowest, nil
}

// listRows learn a shop from its orders, and serve each of its lists with a filter.
func (b *bench) listRows(db database, d *data) {
	defer b.cleanUp(len(b.cleanups))
	learned := b.learnRow(d.orders.name, db, func() []string { return []string{d.orders.path(), "--pages", d.products.path()} })
	s := sync.OnceValue(func() *server { return learned().serve("--role", "serve") })
	sold := sync.OnceValue(func() traffic { return readTraffic(d.orders.path(), d.products.path()) })
	row := func(list string, forCustomer bool, targets ...target) {
		name := "recommend " + list + " with a filter"
		if forCustomer {
			name += ", for a customer"
		}
		b.loadRow(name, db, s, func() load {
			random := seeded(5)
			l := newLoad(`"items":[`, distinctRequests/4, func(int) request {
				q := object{"list": list, "pages": []string{pick(random, sold().pages)}, "filter": "price < 50"}
				if forCustomer {
					q["user"] = pick(random, sold().visitors)
				}
				return withJSON("POST", "/v1/recommend", q)
			})
			s().sendAll(l.requests)
			return l
		}, targets...)
	}
	row("similar", false, ratioOver(0.35), ratioOver(0.6))
	row("together", true, ratioOver(0.1), ratioOver(0.25))
	row("for_you", true)
	row("again", true)
	row("popular", false)
	row("trending", false)
	row("new", false)
}

// shopRows are for a shop with many products.
func (b *bench) shopRows(db database, d *data) {
	b.listRows(db, d)
	shop := simulatedShop{simulatedSite{b.size(100_000)}}
	learned := b.install(db, func() []string {
		return []string{"learn", b.write("orders.csv", shop.orders), "--pages", b.write("products.csv", shop.products)}
	})
	s := sync.OnceValue(func() *server { return learned().serve("--role", "serve") })
	name := sprintf("%d products", shop.pages)
	b.loadRow("recommend among "+name+", with a filter that passes 1 in 1,000, 1 connection", db, s, func() load {
		l := shop.lists()
		for _, r := range l.requests[:probes] {
			if got, want := strings.Count(must(s().send(r)), `"page":`), min(10, shop.pages/brands-2); got < want {
				fail("a list has %d entries, not %d", got, want)
			}
		}
		s().sendAll(l.requests)
		return l
	}, medianUnder(2*time.Millisecond))

	var slowest time.Duration
	work := "the same, during 1,000 stock changes a second among " + name
	b.row(work, db, func() result {
		need("wrk")
		server, l := s(), shop.lists()
		server.sendAll(l.requests)
		ctx, stop := context.WithCancel(b.ctx)
		defer stop()
		var changes sync.WaitGroup
		var changed int
		var err error
		began := time.Now()
		changes.Go(func() { changed, slowest, err = shop.restock(ctx, server) })
		r := b.wrk(server, l)
		stop()
		changes.Wait()
		check(err)
		r.note = sprintf("%.0f changes/s, the slowest shown after %s", float64(changed)/time.Since(began).Seconds(), short(slowest))
		return b.besideBare(work, r, l)
	}, medianUnder(2*time.Millisecond).and(target{"shown within 1s", func(result) bool { return slowest <= time.Second }}))
}
