package store

import (
	"bytes"
	"fmt"
	"testing"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

func formKeyIsRotated(t *testing.T, dsn string) {
	ctx := t.Context()
	unaware, prepared := openWith(t, dsn, Options{FormKey: "old"}), openWith(t, dsn, Options{FormKey: "old", NewFormKey: "new"})
	file := []site.Event{entry("u", "pay", 0, site.Values{"to": "Trimmed"}), entry("u", "pay", 1, site.Values{"to": "Acme", "for": "Rent"})}
	importFile(t, unaware, file...)
	check(unaware.Forms.Trim(ctx, func(string) int { return 1 }))
	var many []site.Event // more than are read at once
	for i := range 600 {
		many = append(many, entry(fmt.Sprint("w", i), "pay", i, site.Values{"to": "Other"}))
	}
	importFile(t, must(unaware.store.Site(ctx, "other")), many...)
	_, _, err := unaware.store.RotateFormKey(ctx)
	isError(t, "rotating without a new key", err, site.ErrInvalid)

	rotating := openWith(t, dsn, Options{FormKey: "old", NewFormKey: "new"}).store
	for _, want := range []string{"601 true <nil>", "0 false <nil>"} {
		equal(t, "the rotation", fmt.Sprintln(rotating.RotateFormKey(ctx)), want+"\n")
	}

	// A process that was given both keys goes on, and what it writes needs only the new one.
	post(t, prepared, entry("u", "pay", 2, site.Values{"to": "Later"}))
	check(prepared.Forms.Forget(ctx, "u", "pay", "for", ""))
	want := []site.Values{{"to": "Acme"}, {"to": "Later"}}
	equal(t, "its values", valuesOf(t, prepared, "u", "pay"), want)
	_, err = unaware.Events.Append(ctx, file)
	isError(t, "writing with the old key", err, errKeyChanged)
	_, err = unaware.Forms.Entries(ctx, "u", "pay", 1)
	isError(t, "reading with it", err, errKeyChanged)
	_, err = Open(ctx, dsn, Options{FormKey: "old"})
	isError(t, "opening with it", err, errWrongFormKey)

	_, _, err = openWith(t, dsn, Options{FormKey: "new", NewFormKey: "third"}).store.RotateFormKey(ctx)
	check(err)
	var backup bytes.Buffer
	check(openWith(t, dsn, Options{FormKey: "new", NewFormKey: "third"}).store.Backup(ctx, &backup))
	restored := must(Open(ctx, storetest.SQLite(t), Options{FormKey: "third"}))
	defer restored.Close()
	check(restored.Restore(ctx, &backup))
	s := must(restored.Site(ctx, "default"))
	equal(t, "values after two rotations and a restore", valuesOf(t, s, "u", "pay"), want)
	equal(t, "the old file", importFile(t, s, file...), [3]int{0, 2, 0})
}
