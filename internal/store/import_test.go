package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
	"example.com/usher/internal/testenv/property"
)

func tally(events []site.Event) map[content]int {
	counts := map[content]int{}
	for i := range events {
		counts[contentOf(&events[i])]++
	}
	return counts
}

// Three files are imported at once, by two nodes, in any order of steps. Whatever
// is interrupted is imported again at the end. Then the store must hold each
// content as often as the file that has it most, besides what was posted.
func importsCountOnce(t *testing.T, dsn string) {
	ctx := t.Context()
	stores := []*Store{open(t, dsn).store, open(t, dsn).store}
	event := rapid.Custom(func(t *rapid.T) site.Event {
		pick := func(values ...string) string { return rapid.SampledFrom(values).Draw(t, "value") }
		e := visit(pick("", "v"), pick("", "u"), rapid.IntRange(0, 1).Draw(t, "second"), "/")
		e.Referrer = pick("", "/r")
		if e.User != "" && rapid.Bool().Draw(t, "form") {
			e = entry("u", "pay", 0, site.Values{"to": pick("a", "b")})
		}
		return e
	})
	keyed := func(events []site.Event) map[content]int {
		events = slices.Clone(events)
		for i := range events {
			events[i].Name += events[i].Values["to"]
		}
		return tally(events)
	}
	run := 0
	property.Check(t, func(t *rapid.T) {
		run++
		nodes := []*Site{must(stores[0].Site(ctx, fmt.Sprint(run))), must(stores[1].Site(ctx, fmt.Sprint(run)))}
		files := rapid.SliceOfN(rapid.SliceOfN(event, 3, 12), 3, 3).Draw(t, "files")
		imports, unread := make([]*Import, len(files)), slices.Clone(files)
		restart := func(i int) {
			imports[i], unread[i] = nodes[i%2].Imports.Begin(ImportOptions{Live: rapid.Bool().Draw(t, "live")}), files[i]
		}
		want := map[content]int{}
		for i, file := range files {
			restart(i)
			for key, n := range keyed(file) {
				want[key] = max(want[key], n)
			}
		}
		for range 8 {
			switch i := rapid.IntRange(0, 2).Draw(t, "file"); rapid.SampledFrom([]string{"read", "read", "read", "seal", "restart", "post"}).Draw(t, "step") {
			case "read":
				n := rapid.IntRange(0, len(unread[i])).Draw(t, "lines")
				check(imports[i].Add(ctx, unread[i][:n]))
				check(imports[i].Flush(ctx))
				unread[i] = unread[i][n:]
			case "seal":
				check(nodes[i%2].Events.seal(ctx, 1))
			case "restart":
				restart(i)
			case "post":
				must(nodes[0].Events.Append(ctx, files[i][:1]))
				for key := range keyed(files[i][:1]) {
					want[key]++
				}
			}
		}
		for i, im := range imports {
			check(im.Add(ctx, unread[i]))
			check(im.Flush(ctx))
			stored, duplicates, _ := im.Counts()
			equal(t, "events accounted for", stored+duplicates, len(files[i]))
		}
		got := must(nodes[0].Forms.Entries(ctx, "u", "pay", 100))
		must(nodes[0].Events.Scan(ctx, func(events []site.Event) error { got = append(got, events...); return nil }))
		equal(t, "what is stored", keyed(got), want)
	})
}

func importsRaceSafely(t *testing.T, dsn string) {
	all := traffic(1, 0, 3*sealEvents)
	shuffled := slices.Clone(all)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(all), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	var importers sync.WaitGroup
	for _, file := range [][]site.Event{all[:2*sealEvents], all[sealEvents:], shuffled} {
		im := open(t, dsn).Imports.Begin(ImportOptions{})
		importers.Go(func() {
			for part := range slices.Chunk(file, sealEvents+1000) {
				check(im.Add(t.Context(), part))
				check(im.Flush(t.Context()))
			}
		})
	}
	importers.Wait()
	s := open(t, dsn)
	got := everything(t, s)
	equal(t, "the last position", got[len(got)-1].Position, site.Position(len(all)))
	equal(t, "what is stored", tally(got), tally(all))
}

func failedImportGoesOn(t *testing.T, dsn string) {
	s := open(t, dsn)
	file := traffic(1, 0, 100)
	importFile(t, s, file[:50]...)
	im := s.Imports.Begin(ImportOptions{})
	check(im.Add(t.Context(), file))
	// The flush finds its duplicates, and is cancelled while it waits for the lock.
	ctx, cancel := context.WithCancel(t.Context())
	failed := make(chan error)
	check(s.Settings.Update(t.Context(), func(*site.Settings) error {
		go func() { failed <- im.Flush(ctx) }()
		check(pause(ctx, 50*time.Millisecond))
		cancel()
		isError(t, "the flush", <-failed, context.Canceled)
		return nil
	}))
	check(im.Flush(t.Context()))
	equal(t, "counts", fmt.Sprint(im.Counts()), "50 50 0")
	equal(t, "the file, in its order", pagesOf(everything(t, s)), pagesOf(file))
}

func TestLargeImportKeepsItsOrder(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.SQLite(t))
	file := traffic(1, 0, chunkEvents+1000)
	im := s.Imports.Begin(ImportOptions{Live: true})
	check(im.Add(t.Context(), file))
	equal(t, "committed before any Flush", state(t, s).Position, chunkEvents)
	check(im.Flush(t.Context()))
	got, _ := follow(t, s, 0, 50_000)
	equal(t, "events", len(got), len(file))
	for i, e := range got {
		if e.Position != site.Position(i+1) || contentOf(&e) != contentOf(&file[i]) {
			t.Fatalf("event %d is %v, want %v", i, e, file[i])
		}
	}
}

func TestLiveImportStaysSmall(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.SQLite(t))
	im := s.Imports.Begin(ImportOptions{Live: true})
	const days, each = 24, 1500
	for day := range days {
		check(im.Add(t.Context(), traffic(1, day*864_000, each)))
		check(im.Flush(t.Context()))
		sealAll(t, s)
	}
	if pages := len(im.claims.pages); pages > 3 || len(im.claims.spent) > 0 {
		t.Errorf("the import remembers %d pages of claims and %d blocks", pages, len(im.claims.spent))
	}
	for shard, blocks := range s.blocks.mirror.current().sealed {
		if len(blocks) > mergeCount {
			t.Errorf("shard %d has %d blocks", shard, len(blocks))
		}
	}
	equal(t, "events", len(everything(t, s)), days*each)
}

func TestWritersSealALongJournal(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.SQLite(t))
	post(t, s, make([]site.Event, journalLimit)...)
	post(t, s, visit("v", "", 0, "/"))
	equal(t, "the journal's length", s.blocks.mirror.journalLength(), 1)
}
