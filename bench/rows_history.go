package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A longHistory has a tenth as many people as events, and 100,000 pages with text.
type longHistory struct {
	simulatedSite
	sessionCount, people int
}

const (
	// One in so many people is a user, so that the API can export and erase them.
	userEvery = 1000
	// The tireless visitor has a fiftieth as many views again as the site.
	tireless, tirelessPart = "tireless", 50
)

// table has some of the sessions.
func (h longHistory) table(first, end int) func(io.Writer) {
	return func(w io.Writer) {
		addresses := make([]string, h.pages)
		for page := range addresses {
			addresses[page] = h.address(page)
		}
		fmt.Fprintln(w, "time,visitor,user,page")
		var line []byte
		views := 0
		write := func(at time.Time, ids string, page int) {
			at = at.Add(-time.Duration(h.sessionCount) * time.Second) // or a long history would reach into the future
			line = append(append(append(at.AppendFormat(line[:0], time.RFC3339), ids...), addresses[page]...), '\n')
			must(w.Write(line))
		}
		h.sessions(first, end, h.people, func(at time.Time, who, page, _ int) {
			if who%userEvery == 0 {
				write(at, ",,p"+strconv.Itoa(who)+",", page)
			} else {
				write(at, ",p"+strconv.Itoa(who)+",,", page)
			}
			if views++; views%tirelessPart == 0 {
				write(at, ","+tireless+",,", page)
			}
		})
	}
}

// add imports a table a piece at a time, so that it never takes much of the disk.
func (h longHistory) add(u *install, first, end int) {
	const sessionsAtOnce = 5_000_000
	for ; first < end; first += sessionsAtOnce {
		file := u.write("history.csv", h.table(first, min(end, first+sessionsAtOnce)))
		r := u.run("import", file)
		u.made = result{wall: u.made.wall + r.wall, cpu: u.made.cpu + r.cpu, peak: max(u.made.peak, r.peak)}
		check(os.Remove(file))
	}
}

// historyRows train, serve and export a site that has far more events than a training holds.
func (b *bench) historyRows(db database, _ *data) {
	h := longHistory{simulatedSite{max(100, int(100_000*b.scale))}, b.events / 4, b.events / 10}
	name := sprintf(" %d events", b.events)
	stored := sync.OnceValue(func() *install {
		if _, err := os.Stat(b.keep); err == nil {
			u := &install{bench: b, address: db.create()}
			u.made = u.run("restore", b.keep)
			return u
		}
		u := b.empty(db)
		u.run("import", "--pages", b.write("pages.jsonl", h.catalogue))
		if h.add(u, 0, h.sessionCount); b.keep != "" {
			u.run("backup", b.keep)
		}
		return u
	})
	first := sync.OnceValue(func() result { return stored().run("train") })
	trained := func() *install {
		first()
		return stored()
	}
	end := h.sessionCount
	grow := func() {
		h.add(trained(), end, end+h.sessionCount/100)
		end += h.sessionCount / 100
	}
	b.row("first training on"+name, db, func() result { return first().beside("storing them", stored().made) },
		wallUnder(3*time.Minute).and(memoryUnder(1500)))
	b.row("training after 1% more than"+name, db, func() result {
		grow()
		return trained().run("train").beside("the first", first())
	}, wallUnder(30*time.Second))
	b.row("export"+name, db, func() result { return stored().run("export", "events").beside("storing them", stored().made) }, memoryUnder(300))

	served := sync.OnceValue(func() *server { return trained().serve() })
	questions := sync.OnceValue(func() load {
		t := traffic{}
		for i := range distinctRequests {
			t.visitors, t.pages = append(t.visitors, person(i*7919%h.people)), append(t.pages, h.address(i%h.pages))
		}
		return t.questions(hasNext, nil)
	})
	slowest := func(requests ...request) (r result) {
		for _, question := range requests {
			began := time.Now()
			must(served().send(question))
			r.wall = max(r.wall, time.Since(began))
		}
		return r
	}
	eachUser := func(method, suffix string) (requests []request) {
		for i := range 10 {
			requests = append(requests, request{method: method, path: "/v1/users/" + person(i*userEvery) + suffix})
		}
		return requests
	}
	ask := func(visitor string) request {
		return withJSON("POST", "/v1/personalize", object{"visitor": visitor, "page": h.address(0)})
	}
	b.row("personalize on"+name, db, func() result {
		need("wrk")
		return b.besideBare(personalize, b.wrk(served(), questions()), questions())
	}, memoryUnder(1000))
	b.row("history of a tireless visitor, among"+name, db, func() result {
		return slowest(ask(tireless)).beside("another's", slowest(ask(person(h.people-1))))
	}, wallUnder(100*time.Millisecond))
	b.row("slowest of 10 users' data, among"+name, db, func() result {
		return slowest(eachUser("GET", "/data")...).beside("an unknown visitor's answer", slowest(ask("unknown")))
	}, wallUnder(100*time.Millisecond))
	// untilTrained keeps asking while the server trains, as a change makes it do.
	untilTrained := func(change func()) (r result) {
		s := served()
		trainings := func() string {
			_, count, _ := strings.Cut(must(s.send(request{method: "GET", path: "/metrics"})), "usher_trainings_total{")
			count, _, _ = strings.Cut(count, "\n")
			return count
		}
		before := trainings()
		change()
		began := time.Now()
		for i := 0; trainings() == before; i++ {
			must(s.send(questions().requests[i%len(questions().requests)]))
			r.peak = max(r.peak, residentMemory(s.pid))
			time.Sleep(20 * time.Millisecond)
		}
		r.wall = time.Since(began)
		return r.beside("the first training", first())
	}
	erasures := sync.OnceValue(func() result { return slowest(eachUser("DELETE", "")...) })
	b.row("server that answers and retrains after 1% more than"+name, db, func() result { return untilTrained(grow) }, memoryUnder(1500))
	b.row("server that answers and retrains in full after erasures, on"+name, db, func() result {
		return untilTrained(func() { erasures() })
	}, memoryUnder(1500))
	b.row("slowest of 10 erasures, among"+name, db, func() result {
		return erasures().beside("an unknown visitor's answer", slowest(ask("stranger")))
	}, wallUnder(100*time.Millisecond))
}

// residentMemory is what a process and its children take at this moment.
func residentMemory(pid int) (bytes float64) {
	sizes, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", pid))
	fmt.Sscan(string(sizes), new(int), &bytes)
	bytes *= float64(os.Getpagesize())
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))) {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			bytes += residentMemory(must(strconv.Atoi(child)))
		}
	}
	return bytes
}
