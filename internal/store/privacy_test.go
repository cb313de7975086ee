package store

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

func erasureIsWholeAndLasts(t *testing.T, dsn string) {
	ctx := t.Context()
	s, other := open(t, dsn), open(t, dsn)
	ahead := visit("", "ann", 0, "/ahead")
	ahead.Time = site.Now() + site.Hour
	file := []site.Event{
		visit("v", "", 0, "/before"), visit("v", "ann", 1, "/ann"), visit("v", "bob", 2, "/bob"), visit("v", "", 3, "/after"),
		visit("ann", "", 4, "/namesake"), ahead, entry("ann", "pay", 5, site.Values{"to": "Acme"}),
	}
	users := []site.User{{ID: "ann", Email: "ann@example.com"}, {ID: "bob"}}
	importFile(t, s, file...)
	sealAll(t, s)
	post(t, s, visit("w", "", 6, "/phone"), visit("w", "ann", 7, "/fresh"), visit("x", "", 8, "/stranger"))
	must(putUsers(ctx, s, users, true))
	must(s.Mail.Claim(ctx, "news", "ann"))
	d := must(other.People.PersonalData(ctx, site.Person{User: "ann"}))
	equal(t, "the dossier", fmt.Sprintln(pagesOf(d.Events), d.User.Email, len(d.Links), d.Forms[0].Values, d.Mailings),
		"/before /ann /phone /fresh /ahead ann@example.com 2 map[to:Acme] [news]\n")
	_, _, err := other.Events.Since(ctx, 0, 1) // leaves the rest read ahead
	check(err)
	running := other.Imports.Begin(ImportOptions{})
	check(running.Add(ctx, file))

	equal(t, "what was erased", must(s.People.Erase(ctx, site.Person{User: "ann"})),
		Erasure{Held: true, Events: 6, FormEntries: 1, Registrations: 1, Links: 2, Mailings: 1})
	events, _, err := other.Events.Since(ctx, 8, 1)
	check(err)
	equal(t, "the events since", pagesOf(events), "/stranger")
	check(running.Flush(ctx))
	equal(t, "the counts of the import that was running", fmt.Sprint(running.Counts()), "0 2 5")
	equal(t, "users changed by the old file", must(putUsers(ctx, other, users, true)), 0)
	equal(t, "the dossier", must(other.People.PersonalData(ctx, site.Person{Visitor: "v", User: "ann"})), PersonalData{Links: site.Links{}})
	left := everything(t, other)
	equal(t, "what is left", pagesOf(left), "/bob /namesake /stranger")
	equal(t, "bob's event", left[0].Person, site.Person{User: "bob"})

	post(t, other, visit("", "ann", 0, "/posted"))
	ahead.Time++
	importFile(t, other, ahead)
	equal(t, "new activity", trail(t, s, "", "ann"), "/posted /ahead")
	equal(t, "a new registration", must(putUsers(ctx, other, users, false)), 1)

	must(s.People.Erase(ctx, site.Person{Visitor: "x"}))
	equal(t, "an erased visitor", trail(t, other, "x", ""), "")
	_, err = s.People.Erase(ctx, site.Person{})
	isError(t, "erasing nobody", err, site.ErrInvalid)
}

func erasingAStrangerChangesNothingElse(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	post(t, s, visit("v", "", 0, "/a"))
	must(s.Models.Put(ctx, []byte("model"), state(t, s)))
	before := state(t, s)
	equal(t, "what was erased", must(s.People.Erase(ctx, site.Person{User: "ann"})), Erasure{})
	equal(t, "the state", state(t, s), before)
	equal(t, "their old file", importFile(t, s, visit("", "ann", 0, "/a")), [3]int{0, 0, 1})
}

func formsStayTrimmedAndForgotten(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	file := []site.Event{
		entry("u", "pay", 3, site.Values{"to": "Gas", "sum": "3"}), entry("u", "pay", 1, site.Values{"to": "Old"}),
		entry("u", "pay", 2, site.Values{"to": "Gas"}), entry("u", "ship", 0, site.Values{"to": "Gas"}), entry("w", "pay", 0, site.Values{"to": "Gas"}),
	}
	importFile(t, s, file...)
	post(t, s, entry("u", "pay", 4, site.Values{"to": "Rent"}), entry("u", "pay", 0, site.Values{"to": "Older"}))
	latest := must(s.Forms.Entries(ctx, "u", "pay", 2))
	equal(t, "the latest two", []string{latest[0].Values["to"], latest[1].Values["to"]}, []string{"Gas", "Rent"})

	before := state(t, s).Forms
	check(s.Forms.Trim(ctx, func(string) int { return 3 }))
	check(s.Forms.Forget(ctx, "u", "pay", "to", "Gas"))
	equal(t, "the revision grew", state(t, s).Forms >= before+2, true)
	equal(t, "the old file", importFile(t, s, file...), [3]int{0, 5, 0})
	equal(t, "what is left", valuesOf(t, s, "u", "pay"), []site.Values{{"sum": "3"}, {"to": "Rent"}})
	var groups []string
	check(s.Forms.Scan(ctx, func(entries []site.Event) error {
		groups = append(groups, fmt.Sprint(entries[0].User, entries[0].Name, len(entries)))
		return nil
	}))
	equal(t, "all groups", groups, []string{"upay2", "uship1", "wpay1"})
	check(s.Forms.Forget(ctx, "u", "", "", ""))
	equal(t, "the user's forms", must(s.People.PersonalData(ctx, site.Person{User: "u"})).Forms, nil)
}

func formKeyEncryptsAll(t *testing.T, dsn string) {
	ctx := t.Context()
	unaware := open(t, dsn)
	file := []site.Event{entry("u", "pay", 0, site.Values{"to": "Trimmed"}), entry("u", "pay", 1, site.Values{"to": "Acme Ltd"})}
	importFile(t, unaware, file...)
	check(unaware.Forms.Trim(ctx, func(string) int { return 1 }))

	s := openWith(t, dsn, Options{FormKey: "right"})
	post(t, s, entry("u", "pay", 2, site.Values{"to": "Acme plc"}))
	equal(t, "the old file", importFile(t, s, file...), [3]int{0, 2, 0})
	equal(t, "values", valuesOf(t, openWith(t, dsn, Options{FormKey: "right"}), "u", "pay"), []site.Values{{"to": "Acme Ltd"}, {"to": "Acme plc"}})
	stored := bytes.Join(must(list[[]byte](s.db.reader(ctx).query(`SELECT data FROM forms`))), nil)
	equal(t, "a value is readable", bytes.Contains(stored, []byte("Acme")) || !strings.Contains(dsn, "://") && onDisk(dsn, "Acme"), false)

	_, err := Open(ctx, dsn, Options{FormKey: "wrong"})
	isError(t, "a wrong key", err, errWrongFormKey)
	_, err = Open(ctx, dsn, Options{})
	isError(t, "no key", err, errNoFormKey)
	_, err = unaware.Events.Append(ctx, file)
	isError(t, "writing from a process that has no key", err, errKeyChanged)
	_, err = unaware.Forms.Entries(ctx, "u", "pay", 1)
	isError(t, "reading from it", err, errKeyChanged)

	run(t, s, `UPDATE forms SET user_id = 'w'`)
	renewChecksums(t, s, "forms")
	_, err = s.Forms.Entries(ctx, "w", "pay", 1)
	isError(t, "values moved to another user", err, errDamagedForm)
}
