package store

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/site"
	"example.com/usher/internal/testenv/property"
)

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
	live := s.Imports.Begin(ImportOptions{Live: true})
	store(live, func(events []site.Event) error { return live.Add(ctx, events) }, visit("v", "", 15, "/followed"))
	sealAll(t, s)
	before := everything(t, s)

	same := visit("v", "", 10, "/same")
	same.Referrer = "/new"
	begin := func() *Replacement {
		r := must(s.Imports.Replace(ctx))
		for range 2 { // files that overlap
			file := s.Imports.Begin(ImportOptions{})
			store(file, func(events []site.Event) error { return r.Add(ctx, file, events) },
				visit("v", "", -year, "/misdated"), same, visit("v", "", 15, "/followed"), visit("v", "", 20, "/new"),
				entry("u", "pay", 10, site.Values{"to": "same"}), entry("u", "pay", 20, site.Values{"to": "new"}))
		}
		return r
	}
	check(begin().Undo())
	equal(t, "events after an undo", everything(t, s), before)
	equal(t, "entries after an undo", len(valuesOf(t, s, "u", "pay")), 3)

	begin().remover.release() // as when the process dies
	must(begin().Finish())
	after := everything(t, s)
	equal(t, "events", pagesOf(after), "/before /after /log /goal /posted /followed /misdated /same /new")
	equal(t, "the referrer", after[7].Referrer, "/new")
	equal(t, "entries", valuesOf(t, s, "u", "pay"), []site.Values{{"to": "same"}, {"to": "posted"}, {"to": "new"}})
	equal(t, "another form's entries", len(valuesOf(t, s, "u", "move")), 1)
}

func interruptedRemovalsAreFinished(t *testing.T, dsn string) {
	ctx, s, next := t.Context(), open(t, dsn), open(t, dsn)
	importFile(t, s, visit("v", "", 1, "/old"), entry("u", "pay", 1, site.Values{"to": "old"}))
	begin := func() *Replacement {
		r, file := must(s.Imports.Replace(ctx)), s.Imports.Begin(ImportOptions{})
		check(r.Add(ctx, file, []site.Event{visit("v", "", 1, "/new"), entry("u", "pay", 1, site.Values{"to": "new"})}))
		check(file.Flush(ctx))
		return r
	}
	left := func() string {
		check(next.Imports.FinishRemoval(ctx))
		return fmt.Sprint(pagesOf(everything(t, next)), valuesOf(t, next, "u", "pay"))
	}
	r := begin()
	equal(t, "while it runs", left(), "/old /new[map[to:old] map[to:new]]")
	r.remover.release()
	equal(t, "after a death while reading", left(), "/old[map[to:old]]")

	r = begin()
	check(s.db.write(ctx, func(c conn) error { return r.remover.plan(c, r.due()) }))
	r.remover.release()
	equal(t, "after a death while removing", left(), "/new[map[to:new]]")
}

func TestFootprintsAreSets(t *testing.T) {
	const most = 3 * claimPageBits
	draw := func(t *rapid.T) (c claims) {
		for range rapid.IntRange(0, 6).Draw(t, "runs") {
			first := site.Position(rapid.IntRange(1, most-200).Draw(t, "first"))
			for p := range site.Position(rapid.IntRange(1, 200).Draw(t, "length")) {
				c.add(first+p, 0)
			}
		}
		return c
	}
	property.Check(t, func(t *rapid.T) {
		a, b := draw(t), draw(t)
		f, g := a.footprint(), b.footprint()
		union, rest, common := f.Union(g), f.without(g), false
		for p := range site.Position(most) {
			if union.has(p) != (a.has(p) || b.has(p)) || rest.has(p) != (a.has(p) && !b.has(p)) {
				t.Fatalf("position %d of %v and %v: the union is %v, and the rest %v", p, f, g, union, rest)
			}
			common = common || a.has(p) && b.has(p)
		}
		equal(t, "they intersect", f.Intersects(g), common)
	})
}
