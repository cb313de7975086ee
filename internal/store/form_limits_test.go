package store

import (
	"fmt"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

// bigEntry counts for a little under a fiftieth of site.MaxUserFormBytes.
func bigEntry(user, form string, second int) site.Event {
	values := site.Values{}
	for field := range 10 {
		values[fmt.Sprint(field)] = strings.Repeat("x", site.MaxValueBytes)
	}
	return entry(user, form, second, values)
}

func postedFormsAreBounded(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	refuses := func(words string, events ...site.Event) {
		t.Helper()
		before := state(t, s).Position
		_, err := s.Events.Append(ctx, append(events, visit("v", "", 0, "/")))
		isError(t, "past the limit", err, site.ErrInvalid)
		equal(t, err.Error()+" names the limit", strings.Contains(err.Error(), words), true)
		equal(t, "the position", state(t, s).Position, before)
	}
	var entries []site.Event
	for n := range site.MaxUserForms + 1 {
		entries = append(entries, withID(fmt.Sprint(n), entry("ann", fmt.Sprint("form", n), n, site.Values{"a": "b"})))
	}
	refuses("100 forms", entries...)
	post(t, s, entries[1:]...)
	refuses("100 forms", entries[0])
	post(t, s, entry("ann", "form1", 0, site.Values{"a": "c"}), entry("bob", "form0", 0, site.Values{"a": "b"}))
	check(s.Forms.Forget(ctx, "ann", "form2", "", ""))
	post(t, s, entries[0])
	equal(t, "a forgotten entry that is sent again", post(t, s, entries[2]).Duplicates, 1)

	entries = nil
	for n := range 50 {
		entries = append(entries, bigEntry("cy", "letter", n))
	}
	post(t, s, entries...)
	refuses("2 MiB", bigEntry("cy", "letter", 50))
	// Entries that are due to be trimmed do not stand in the way.
	check(s.Settings.Update(ctx, func(s *site.Settings) error { s.Forms.History = 10; return nil }))
	post(t, s, bigEntry("cy", "letter", 50))
	equal(t, "entries", len(valuesOf(t, s, "cy", "letter")), 11)
}

func formReadsAreBounded(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	var file []site.Event
	for n := range 60 {
		file = append(file, bigEntry("ann", "letter", n))
	}
	importFile(t, s, file...)
	span := func(entries []site.Event) [2]site.Time {
		return [2]site.Time{entries[0].Time, entries[len(entries)-1].Time}
	}
	equal(t, "entries for a prefill", span(must(s.Forms.Entries(ctx, "ann", "letter", 200))), span(file[10:]))
	var scanned []site.Event
	check(s.Forms.Scan(ctx, func(entries []site.Event) error { scanned = entries; return nil }))
	equal(t, "entries for training", span(scanned), span(file[10:]))
	equal(t, "entries held", len(must(s.People.PersonalData(ctx, site.Person{User: "ann"})).Forms), 60)
}
