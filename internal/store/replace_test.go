package store

import (
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

func TestReplacementTakesOnlyItsOwnPlace(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) { replacementTakesOnlyItsOwnPlace(t, storetest.SQLite(t)) })
	t.Run("postgres", func(t *testing.T) { replacementTakesOnlyItsOwnPlace(t, storetest.StartPostgres(t).NewDatabase(t)) })
}

func replacementTakesOnlyItsOwnPlace(t *testing.T, dsn string) {
	const year = 365 * 24 * 3600
	ctx, s := t.Context(), open(t, dsn)
	store := func(file *Import, add func([]site.Event) error, events ...site.Event) {
		check(add(events))
		check(file.Flush(ctx))
	}
	logged, goal := visit("v", "", 15, "/log"), visit("v", "", 15, "/goal")
	logged.Source, goal.Type = site.FromLog, site.Goal
	importFile(t, s, visit("v", "", -year/2, "/before"), visit("v", "", 10, "/same"), visit("v", "", 15, "/old"), visit("v", "", 21, "/after"), logged, goal,
		entry("u", "pay", 10, site.Values{"to": "same"}), entry("u", "pay", 15, site.Values{"to": "old"}), entry("u", "move", 15, site.Values{"to": "Rome"}))
	posted := entry("u", "pay", 16, site.Values{"to": "posted"})
	posted.Source = site.FromBackEnd
	post(t, s, visit("v", "", 15, "/posted"), posted)
	live := s.Import(ImportOptions{Live: true})
	store(live, func(events []site.Event) error { return live.Add(ctx, events) }, visit("v", "", 15, "/followed"))
	sealAll(t, s)
	before := everything(t, s)

	same := visit("v", "", 10, "/same")
	same.Referrer = "/new"
	begin := func() *Replacement {
		r := must(s.Replace(ctx))
		for range 2 { // files that overlap
			file := s.Import(ImportOptions{})
			store(file, func(events []site.Event) error { return r.Add(ctx, file, events) },
				visit("v", "", -year, "/misdated"), same, visit("v", "", 15, "/followed"), visit("v", "", 20, "/new"),
				entry("u", "pay", 10, site.Values{"to": "same"}), entry("u", "pay", 20, site.Values{"to": "new"}))
		}
		return r
	}
	check(begin().Undo(ctx))
	equal(t, "events after an undo", everything(t, s), before)
	equal(t, "entries after an undo", len(valuesOf(t, s, "u", "pay")), 3)

	begin() // and is interrupted
	must(begin().Finish(ctx))
	after := everything(t, s)
	equal(t, "events", pagesOf(after), "/before /after /log /goal /posted /followed /misdated /same /new")
	equal(t, "the referrer", after[7].Referrer, "/new")
	equal(t, "entries", valuesOf(t, s, "u", "pay"), []site.Values{{"to": "same"}, {"to": "posted"}, {"to": "new"}})
	equal(t, "another form's entries", len(valuesOf(t, s, "u", "move")), 1)
}
