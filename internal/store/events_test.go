package store

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"example.com/usher/internal/batch"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

// traffic simulates n views, ten a second, by visitors who stay for about five.
func traffic(seed uint64, from, n int) []site.Event {
	random := rand.New(rand.NewPCG(seed, uint64(from)))
	popular := rand.NewZipf(random, 1.1, 5, 9999)
	page := func() string { return "/articles/2024/story-" + strconv.FormatUint(popular.Uint64(), 10) }
	events := make([]site.Event, n)
	for i := range events {
		events[i] = visit(simulatedVisitor((from+i)/5+random.IntN(200)), "", (from+i)/10, page())
		events[i].Referrer = page()
	}
	return events
}

func simulatedVisitor(n int) string {
	return site.LogVisitorPrefix + strconv.FormatUint(uint64(n)*0x9e3779b97f4a7c15, 16)
}

// follow reads Since in pages, up to the present.
func follow(t testing.TB, s *Site, after site.Position, limit int) (all []site.Event, _ site.Position) {
	for {
		events, upTo, err := s.Events.Since(t.Context(), after, limit)
		check(err)
		all, after = append(all, events...), upTo
		if len(events) < limit {
			return all, after
		}
		equal(t, "the length of a full page", len(events), limit)
	}
}

func idsCountOnce(t *testing.T, dsn string) {
	a, b := open(t, dsn), open(t, dsn)
	first, form := withID("1", visit("v", "", 0, "/a")), withID("2", entry("u", "pay", 0, site.Values{"to": "Acme"}))
	receipt := post(t, a, first, first, form, form, visit("v", "", 1, "/b"), visit("v", "", 1, "/b"))
	equal(t, "stored", pagesOf(receipt.Stored), "/a /b /b")
	equal(t, "forms and duplicates", [2]int{receipt.Forms, receipt.Duplicates}, [2]int{1, 2})
	equal(t, "what is stored", everything(t, b), receipt.Stored)

	retry := []site.Event{withID("1", visit("w", "x", 9, "/other")), form}
	equal(t, "duplicates on another node", post(t, b, retry...).Duplicates, 2)
	for round := range 2 * mergeCount {
		for i := range 200 {
			retry = append(retry, withID(fmt.Sprint(round, " ", i), first))
		}
		equal(t, "new events", len(post(t, a, retry...).Stored), 200)
		sealAll(t, a)
	}
	check(a.Forms.Forget(t.Context(), "u", "", "", ""))
	for _, s := range []*Site{a, b, open(t, dsn)} {
		equal(t, "duplicates after sealing", post(t, s, retry...).Duplicates, len(retry))
	}
	equal(t, "links made by duplicates", must(a.Events.Links(t.Context())), site.Links{})
}

func badBatchStoresNothing(t *testing.T, dsn string) {
	s := open(t, dsn)
	for _, bad := range []site.Event{entry("", "pay", 0, nil), entry("u", "\x00", 0, nil), visit("v", "\xff", 0, "/"), {Type: 99}} {
		_, err := s.Events.Append(t.Context(), []site.Event{visit("v", "", 0, "/a"), bad})
		isError(t, "appending", err, site.ErrInvalid)
		isError(t, "importing", s.Imports.Begin(ImportOptions{}).Add(t.Context(), []site.Event{bad}), site.ErrInvalid)
	}
	equal(t, "the position", state(t, s).Position, 0)
}

// Writers on two nodes post the same ids while both seal, and a third node reads.
func readersMissNothing(t *testing.T, dsn string) {
	ctx := t.Context()
	nodes, reader := []*Site{open(t, dsn), open(t, dsn)}, open(t, dsn)
	const writers, each = 4, 40
	var work sync.WaitGroup
	for w := range 2 * writers {
		work.Go(func() {
			s, visitor := nodes[w%2], fmt.Sprint("v", w/2)
			for i := range each {
				post(t, s, withID(fmt.Sprint(visitor, i), visit(visitor, "", i, "/")))
				if n := len(must(s.Events.OfPerson(ctx, site.Person{Visitor: visitor})).Events); n <= i {
					t.Errorf("%s has %d events after %d were acknowledged", visitor, n, i+1)
				}
				if i%8 == w {
					sealAll(t, s)
				}
			}
		})
	}
	done := make(chan struct{})
	go func() { work.Wait(); close(done) }()
	var seen []site.Event
	var after site.Position
	for last := false; !last; {
		select {
		case <-done:
			last = true
		case <-time.After(time.Millisecond):
		}
		var events []site.Event
		events, after = follow(t, reader, after, 7)
		seen = append(seen, events...)
	}
	equal(t, "events followed", len(seen), writers*each)
	equal(t, "events followed", seen, everything(t, reader))
}

func sinceStepsOverImports(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	var want []site.Event
	live := s.Imports.Begin(ImportOptions{Live: true})
	for round := range mergeCount + 1 {
		want = append(want, post(t, s, traffic(1, round*300, 300)...).Stored...)
		importFile(t, s, traffic(2, round*300, 300)...)
		logged := visit("log-1", "", round, "/live")
		check(live.Add(ctx, []site.Event{logged}))
		check(live.Flush(ctx))
		logged.Position = state(t, s).Position
		want = append(want, logged)
		post(t, s, entry("u", "pay", round, nil))
		if round < mergeCount {
			sealAll(t, s)
		}
	}
	equal(t, "imports that count", state(t, s).Imports, mergeCount+1)
	for _, limit := range []int{301, 1000, 1 << 30} {
		got, upTo := follow(t, s, want[9].Position, limit)
		equal(t, "events", got, want[10:])
		equal(t, "the last position", upTo, state(t, s).Position)
	}
}

func linksCreditEarlierViews(t *testing.T, dsn string) {
	ctx := t.Context()
	s, other := open(t, dsn), open(t, dsn)
	post(t, s, visit("v", "", 2, "/before"), visit("v", "", 9, "/after"), visit("w", "", 1, "/phone"), visit("log-1", "", 0, "/office"))
	equal(t, "the visitor's trail", trail(t, other, "v", ""), "/before /after")
	post(t, s, visit("v", "bob", 7, "/bob"), visit("v", "ann", 5, "/ann"), visit("log-1", "ann", 6, "/desk"))
	form := entry("ann", "pay", 3, nil)
	form.Visitor = "w"
	importFile(t, s, visit("v", "bob", 0, "/old"), form, visit("", "v", 0, "/namesake"), visit("", "", 0, "/nobody"))
	for range 2 {
		equal(t, "links", must(other.Events.Links(ctx)), site.Links{"v": {User: "ann", Time: noon + 5000}, "w": {User: "ann", Time: noon + 3000}})
		equal(t, "ann", trail(t, other, "someone", "ann"), "/phone /before /ann /desk")
		equal(t, "bob", trail(t, other, "", "bob"), "/old /bob")
		equal(t, "the log's visitor", trail(t, other, "log-1", ""), "/office")
		equal(t, "nobody", trail(t, other, "", ""), "")
		v := must(other.Events.OfPerson(ctx, site.Person{Visitor: "v"}))
		equal(t, "the linked visitor", fmt.Sprintln(pagesOf(v.Events), v.Linked, v.UpTo), "/after true 11\n")
		sealAll(t, s)
	}
}

func scanSeesOneMoment(t *testing.T, dsn string) {
	s := open(t, dsn)
	post(t, s, traffic(1, 0, 500)...)
	sealAll(t, s)
	post(t, s, traffic(1, 500, 500)...)
	seen := 0
	snapshot := must(s.Events.Scan(t.Context(), func(events []site.Event) error {
		if seen == 0 {
			post(t, s, visit("late", "", 0, "/"))
			sealAll(t, s)
		}
		seen += len(events)
		return nil
	}))
	equal(t, "events and position", [2]int{seen, int(snapshot.Position)}, [2]int{1000, 1000})
	_, err := s.Events.Scan(t.Context(), func([]site.Event) error { return site.ErrForbidden })
	isError(t, "the callback's error", err, site.ErrForbidden)
}

func rewriteAndExpireReachOtherNodes(t *testing.T, dsn string) {
	ctx := t.Context()
	s, other := open(t, dsn), open(t, dsn)
	importFile(t, s, visit("v", "", 1, "/old"), visit("v", "", 5, "/account/1"), entry("u", "pay", 1, nil), entry("u", "pay", 5, site.Values{"a": "b"}))
	post(t, s, withID("1", visit("gone", "x", 1, "/old")), visit("stays", "y", 1, "/old"))
	sealAll(t, s)
	post(t, s, visit("v", "", 2, "/old"), visit("v", "", 6, "/account/1"), visit("stays", "", 6, "/"))
	equal(t, "the trail", trail(t, other, "v", ""), "/old /old /account/1 /account/1")

	before := state(t, s).Imports
	check(s.Events.Rewrite(ctx, 0, func(e *site.Event) bool {
		matches := e.Page == "/account/1"
		e.Page, e.Visitor = "/account/{id}", "ignored"
		return matches
	}))
	equal(t, "the rewritten trail", trail(t, other, "v", ""), "/old /old /account/{id} /account/{id}")
	equal(t, "the revision grew", state(t, s).Imports > before, true)
	equal(t, "the file under the new pattern", importFile(t, other, visit("v", "", 5, "/account/{id}")), [3]int{0, 1, 0})

	check(s.Events.Expire(ctx, noon+5*site.Second))
	equal(t, "what is left", pagesOf(everything(t, other)), "/account/{id} /account/{id} /")
	equal(t, "the trail", trail(t, other, "v", ""), "/account/{id} /account/{id}")
	equal(t, "forms", valuesOf(t, other, "u", "pay"), []site.Values{{"a": "b"}})
	equal(t, "links", must(other.Events.Links(ctx)), site.Links{"stays": {User: "y", Time: noon + 1000}})
	equal(t, "runs of ids", slices.Concat(other.blocks.mirror.current().ids[:]...), nil)
	settled := state(t, s)
	check(s.Events.Expire(ctx, noon+5*site.Second))
	equal(t, "the state after expiring nothing", state(t, s), settled)
}

func retentionTouchesOnlyOldBlocks(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	for _, seconds := range [][2]int{{0, 1}, {2, 4}, {5, 6}} {
		post(t, s, visit("v", "", seconds[0], "/"), visit("v", "", seconds[1], "/"))
		sealAll(t, s)
	}
	blocks := func() []*header {
		return must(s.Events.BeginScan(ctx)).index.blocksWhere(func(*header) bool { return true })
	}
	before := blocks()
	// Retention would fail at a damaged block if it read one.
	check(s.db.write(ctx, func(c conn) error { return c.exec(`UPDATE blocks SET checksum = 0 WHERE id <> $1`, before[1].id) }))
	check(s.Events.Expire(ctx, noon+3*site.Second))
	after := blocks()
	equal(t, "the blocks, the one that stayed, and what is left of the cut one", []any{len(after), after[0].id, after[1].items}, []any{2, before[2].id, 1})

	transactions := 0
	check(s.blocks.eachShard(ctx, func(h *header) bool { return h.id == before[2].id }, func(conn, *siteRow, []*header) error { transactions++; return nil }))
	equal(t, "transactions for one shard's blocks", transactions, 1)
}

func queueIsBoundedAndForgiving(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	awaitQueue := func(batches int) {
		for ready := false; !ready; time.Sleep(time.Millisecond) {
			waiting, working := s.Events.queue.Waiting()
			ready = working && waiting == batches
		}
	}
	var callers sync.WaitGroup
	impatient, giveUp := context.WithCancel(ctx)
	call := func(ctx context.Context, page string, want error) {
		callers.Go(func() {
			if _, err := s.Events.Append(ctx, []site.Event{visit("v", "", 0, page)}); !errors.Is(err, want) {
				t.Errorf("%s: got error %v, want %v", page, err, want)
			}
		})
	}
	// The site is locked while the settings are being changed.
	check(s.Settings.Update(ctx, func(*site.Settings) error {
		call(impatient, "/begun", context.Canceled)
		awaitQueue(0)
		call(impatient, "/left", context.Canceled)
		call(ctx, "/waited", nil)
		awaitQueue(2)
		if _, err := s.Events.Append(ctx, make([]site.Event, batch.MaxWaiting)); !errors.Is(err, site.ErrBusy) {
			t.Errorf("a full queue: got error %v", err)
		}
		giveUp()
		return nil
	}))
	callers.Wait()
	equal(t, "what is stored", trail(t, s, "v", ""), "/begun /waited")
	check(s.store.Close())
	_, err := s.Events.Append(ctx, []site.Event{visit("v", "", 0, "/")})
	isError(t, "appending after Close", err, site.ErrBusy)
}

func locksHaveOneHolder(t *testing.T, dsn string) {
	a, b := open(t, dsn), open(t, dsn)
	free := func(s *Site, job string) bool {
		_, release, ok, err := s.Locks.Try(t.Context(), job)
		check(err)
		release()
		return ok
	}
	held, release, ok, err := a.Locks.Try(t.Context(), "train")
	check(err)
	equal(t, "the first try", ok && held.Err() == nil, true)
	equal(t, "free on this node, or another", free(a, "train") || free(b, "train"), false)
	equal(t, "another job, and another site's", free(b, "mail") && free(must(b.store.Site(t.Context(), "other")), "train"), true)
	release()
	release()
	isError(t, "the holder's context", held.Err(), context.Canceled)
	equal(t, "free after release", free(b, "train"), true)
}

func TestJustAfterGivesTheRestOfARecentCommit(t *testing.T) {
	s := open(t, storetest.SQLite(t))
	post(t, s, visit("v", "", 0, "/a"), entry("u", "pay", 0, nil), visit("v", "", 1, "/b"))
	importFile(t, s, visit("w", "", 0, "/imported"))
	post(t, s, visit("v", "", 2, "/c"))
	for after, want := range []string{"/a/b", "/b", "/b", "", "/c", ""} {
		got := ""
		for _, e := range s.Events.JustAfter(site.Position(after)) {
			got += e.Page
		}
		equal(t, fmt.Sprint("after ", after), got, want)
	}
}
