package store

import (
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

const storedEvents = 5_000_000

func onEach(b *testing.B, bench func(b *testing.B, newDatabase func(testing.TB) string)) {
	b.Run("sqlite", func(b *testing.B) { bench(b, storetest.SQLite) })
	b.Run("postgres", func(b *testing.B) { bench(b, storetest.StartPostgres(b).NewDatabase) })
}

func reportRate(b *testing.B, events int) {
	b.ReportMetric(float64(events)/b.Elapsed().Seconds(), "events/s")
}

// BenchmarkAppend posts events that all have ids. Sealing is part of the time.
func BenchmarkAppend(b *testing.B) {
	events := traffic(1, 0, 1_000_000)
	onEach(b, func(b *testing.B, newDatabase func(testing.TB) string) {
		for _, load := range []struct{ batch, writers int }{{1000, 4}, {1, 16}} {
			b.Run(fmt.Sprintf("batch=%d/writers=%d", load.batch, load.writers), func(b *testing.B) {
				s, prefix := open(b, newDatabase(b)), rand.Text()
				var next atomic.Int64
				var writers sync.WaitGroup
				b.ResetTimer()
				for range load.writers {
					writers.Go(func() {
						batch := make([]site.Event, load.batch)
						for n := int(next.Add(1)); n <= b.N; n = int(next.Add(1)) {
							copy(batch, events[n*load.batch%len(events):])
							for i := range batch {
								batch[i].ID = prefix + strconv.FormatUint(uint64(n*load.batch+i)*0x9e3779b97f4a7c15, 32)
							}
							post(b, s, batch...)
						}
					})
				}
				writers.Wait()
				reportRate(b, b.N*load.batch)
			})
		}
	})
}

func BenchmarkImport(b *testing.B) {
	file := traffic(1, 0, storedEvents/2)
	onEach(b, func(b *testing.B, newDatabase func(testing.TB) string) {
		b.Run("new", func(b *testing.B) {
			var dsn string
			for b.Loop() {
				b.StopTimer()
				dsn = newDatabase(b)
				s := open(b, dsn)
				b.StartTimer()
				importFile(b, s, file...)
			}
			reportRate(b, b.N*len(file))
			if info, err := os.Stat(dsn); err == nil {
				b.ReportMetric(float64(info.Size())/float64(len(file)), "bytes/event")
			}
		})
		b.Run("again", func(b *testing.B) {
			s := open(b, newDatabase(b))
			importFile(b, s, file...)
			for b.Loop() {
				equal(b, "counts", importFile(b, s, file...), [3]int{0, len(file), 0})
			}
			reportRate(b, b.N*len(file))
		})
	})
}

// BenchmarkStored works on five million events of a million visitors.
func BenchmarkStored(b *testing.B) {
	onEach(b, func(b *testing.B, newDatabase func(testing.TB) string) {
		ctx, dsn := b.Context(), newDatabase(b)
		s := open(b, dsn)
		im := s.Imports.Begin(ImportOptions{Live: true})
		for from := 0; from < storedEvents; from += 100_000 {
			check(im.Add(ctx, traffic(1, from, 100_000)))
		}
		check(im.Flush(ctx))
		post(b, s, traffic(1, storedEvents, 5000)...)
		visitor := func(n int) site.Person { return site.Person{Visitor: simulatedVisitor(n * 7919 % (storedEvents / 5))} }
		each := func(name string, events int, work func(n int)) {
			b.Run(name, func(b *testing.B) {
				for n := 0; b.Loop(); n++ {
					work(n)
				}
				if events > 0 {
					reportRate(b, b.N*events)
				}
			})
		}
		each("states", 0, func(int) { must(s.store.States(ctx)) })
		each("unknown", 0, func(n int) { must(s.Events.OfPerson(ctx, site.Person{Visitor: strconv.Itoa(n)})) })
		each("known", 0, func(n int) { must(s.Events.OfPerson(ctx, visitor(n))) })
		each("start", 0, func(n int) {
			started := open(b, dsn)
			must(started.Events.OfPerson(ctx, visitor(n)))
			check(started.store.Close())
		})
		each("scan", storedEvents, func(int) { must(s.Events.Scan(ctx, func([]site.Event) error { return nil })) })
		each("since", storedEvents, func(int) {
			for after := site.Position(0); after < storedEvents; {
				_, upTo, err := s.Events.Since(ctx, after, 1000)
				after = must(upTo, err)
			}
		})
		each("backup", storedEvents, func(int) { check(s.store.Backup(ctx, io.Discard)) })
		each("erase", 0, func(n int) { must(s.People.Erase(ctx, visitor(n))) })
	})
}

func BenchmarkForms(b *testing.B) {
	var file []site.Event
	for i := range 50_000 {
		file = append(file, entry(fmt.Sprint("u", i%500), "pay", i, site.Values{"payee": fmt.Sprint("Payee ", i%7), "account": fmt.Sprint(i % 7), "sum": fmt.Sprint(i)}))
	}
	onEach(b, func(b *testing.B, newDatabase func(testing.TB) string) {
		s := openWith(b, newDatabase(b), Options{FormKey: "key"})
		importFile(b, s, file...)
		b.Run("entries=100", func(b *testing.B) {
			for n := 0; b.Loop(); n++ {
				must(s.Forms.Entries(b.Context(), file[n%500].User, "pay", 200))
			}
		})
		b.Run("import", func(b *testing.B) {
			for later := slices.Clone(file); b.Loop(); {
				for i := range later {
					later[i].Time += site.Day
				}
				importFile(b, s, later...)
			}
			reportRate(b, b.N*len(file))
		})
	})
}
