package store

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/experiment"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

// damageIn lists the damaged tables, and "file" for a fault in the structure.
func damageIn(t *testing.T, s *Store) string {
	f := must(s.Check(t.Context()))
	var names []string
	for _, d := range f.Damage {
		names = append(names, d.Table)
	}
	if len(f.Faults) > 0 {
		names = append(names, "file")
	}
	return strings.Join(names, " ")
}

func setAside(t *testing.T, s *Store) {
	f := must(s.Check(t.Context()))
	check(f.WriteRows(io.Discard))
	check(s.SetAside(t.Context(), &f))
	equal(t, "damage after setting it aside", damageIn(t, s), "")
}

func tableNamed(name string) *table {
	return &tables()[slices.IndexFunc(tables(), func(t table) bool { return t.name == name })]
}

func renewChecksums(t *testing.T, s *Site, name string) {
	check(s.db.write(t.Context(), func(c conn) error { return addChecksumsTo(c, tableNamed(name)) }))
}

// fillAll is fill with the tables that schema 1 lacks.
func fillAll(t *testing.T, dsn string) *Site {
	s := openWith(t, dsn, Options{FormKey: "k"})
	fill(t, s)
	im := s.Imports.Begin(ImportOptions{Describe: func() []byte { return []byte("a file") }})
	check(im.Add(t.Context(), []site.Event{visit("leaver", "", 0, "/")}))
	check(im.Flush(t.Context()))
	must(s.People.Erase(t.Context(), site.Person{Visitor: "leaver"}))
	check(s.Checkpoints.Put(t.Context(), 1, [][]byte{[]byte("a period")}))
	check(s.Experiments.Mailed(t.Context(), "news", "all", 1))
	check(s.Experiments.Save(t.Context(), &experiment.Ledger{Erasures: state(t, s).Erasures}, nil,
		map[site.PersonKey]*experiment.Participant{7: {Outcomes: make([]experiment.Outcome, 1)}}))
	return s
}

func lastRow(t *testing.T, s *Site, tb *table) (last rawRow) {
	check(s.db.reader(t.Context()).query(`SELECT * FROM ` + tb.name + ` ORDER BY ` + strings.Join(tb.key, ", ")).eachRaw(func(r rawRow) error {
		last = r
		return nil
	}))
	return last
}

// flip changes one bit of a row's column, in the row and in the database.
func flip(t *testing.T, s *Site, tb *table, r rawRow, name string) {
	key, value := r.pick(tb.key), &r.values[slices.Index(r.columns, name)]
	switch v := (*value).(type) {
	case int64:
		*value = v ^ 1<<20
	case string:
		if v != "" {
			*value = string(v[0]^1) + v[1:]
		}
	case []byte:
		if len(v) > 0 {
			v[len(v)/2] ^= 1
		}
	}
	check(s.db.write(t.Context(), func(c conn) error {
		return c.exec(fmt.Sprintf(`UPDATE %s SET %s = $1 WHERE (%s) = %s`, tb.name, name, strings.Join(tb.key, ", "), placeholders(2, len(key))), append([]any{*value}, key...)...)
	}))
}

func everyColumnIsVerified(t *testing.T, dsn string) {
	s := fillAll(t, dsn)
	equal(t, "damage at first", damageIn(t, s.store), "")
	for _, tb := range tables() {
		r := lastRow(t, s, &tb)
		equal(t, tb.name+" has a row", len(r.columns) > 0, true)
		for _, name := range r.columns {
			if text := fmt.Sprint(r.value(name)); text == "" || text == "[]" {
				continue
			}
			flip(t, s, &tb, r, name)
			equal(t, "damage after a flip in "+tb.name+"."+name, damageIn(t, s.store), tb.name)
			if backedUp[tb.name] == "" { // this model predates an erasure, so a backup leaves it out too
				isError(t, "a backup of it", s.store.Backup(t.Context(), io.Discard), ErrDamaged)
			}
			flip(t, s, &tb, r, name)
		}
	}
	check(s.store.Backup(t.Context(), io.Discard))
}

func damageCanBeSetAside(t *testing.T, dsn string) {
	ctx, s := t.Context(), fillAll(t, dsn)
	// Damage is neither used, nor given a new checksum by a write.
	uses := map[string]func(*Site) error{
		"blocks":   func(*Site) error { return openWith(t, dsn, Options{FormKey: "k"}).Events.seal(ctx, 1) },
		"forms":    func(s *Site) error { return s.Forms.Forget(ctx, "u", "", "", "") },
		"users":    func(s *Site) error { return s.People.Unsubscribe(ctx, "u") },
		"settings": func(s *Site) error { return s.Settings.Update(ctx, func(*site.Settings) error { return nil }) },
		"sites":    func(s *Site) error { return s.Keys.Add(ctx, site.Key{ID: "new"}) },
	}
	post(t, s, visit("v", "", 0, "/last"))
	for _, tb := range tables() {
		r := lastRow(t, s, &tb)
		flip(t, s, &tb, r, r.columns[len(r.columns)-2])
		if use := uses[tb.name]; use != nil {
			isError(t, "using damaged "+tb.name, use(s), ErrDamaged)
		}
		if tb.name == "form_key" {
			setAside(t, openWith(t, dsn, Options{FormKey: "k", ToCheck: true}).store)
			s = openWith(t, dsn, Options{FormKey: "k"})
			continue
		}
		setAside(t, s.store)
		if tb.name == "sites" { // the model goes with them
			must(s.Models.Put(ctx, []byte("model"), State{}))
		}
	}
	post(t, s, visit("v", "", 0, "/again"))
	equal(t, "events", len(everything(t, s)), 303)
}

func damageFromBeforeChecksumsIsFound(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	var file []site.Event
	for i := range 300 {
		file = append(file, visit(simulatedVisitor(i%101), "", i, "/"))
	}
	importFile(t, s, file...)
	sealAll(t, s)
	blocks := tableNamed("blocks")
	r := lastRow(t, s, blocks)
	flip(t, s, blocks, r, "data")
	renewChecksums(t, s, "blocks")
	_, err := s.Events.Scan(ctx, func([]site.Event) error { return nil })
	isError(t, "a scan", err, ErrDamaged)
	equal(t, "damage", damageIn(t, s.store), "blocks")

	setAside(t, open(t, dsn).store)
	lost := int(column[int64](r, "items"))
	equal(t, "the file, imported again by a process that was running", importFile(t, s, file...), [3]int{lost, 300 - lost, 0})
}

func TestBrokenPageCostsOnlyItsOwnRows(t *testing.T) {
	t.Parallel()
	const pageBytes = 4096
	path := storetest.SQLite(t)
	s := open(t, path)
	var users []site.User
	for n := range 500 {
		users = append(users, site.User{ID: fmt.Sprint(n), Email: fmt.Sprintf("u%d@example.com", n)})
	}
	must(putUsers(t.Context(), s, users, false))
	check(s.store.Close())
	file := must(os.ReadFile(path))
	page := file[bytes.Index(file, []byte("u250@"))/pageBytes*pageBytes:][:pageBytes]
	lost := bytes.Count(page, []byte("@example"))
	page[0] ^= 0x40 // its type
	check(os.WriteFile(path, file, 0o600))

	s, running := open(t, path), open(t, path)
	must(running.People.User(t.Context(), "0"))
	equal(t, "the table is named", slices.Contains(must(s.store.Check(t.Context())).Faults, `the table "users" cannot be read to its end`), true)
	isError(t, "a backup", s.store.Backup(t.Context(), io.Discard), ErrDamaged)
	setAside(t, s.store)
	equal(t, "users that a running process stores again", must(putUsers(t.Context(), running, users, false)), lost)
	equal(t, "damage after that", damageIn(t, s.store), "")
}

// On disk, a bit that flips in a key leaves a table and its index at odds.
func TestFlippedKeyInTheFileIsMended(t *testing.T) {
	t.Parallel()
	path := storetest.SQLite(t)
	s := open(t, path)
	must(putUsers(t.Context(), s, []site.User{{ID: "ann"}, {ID: "bob"}, {ID: "cy"}}, false))
	check(s.store.Close())
	sound := must(os.ReadFile(path))
	places := 0
	for at := range sound {
		if !bytes.HasPrefix(sound[at:], []byte("bob")) {
			continue
		}
		places++
		file, path := slices.Clone(sound), storetest.SQLite(t)
		file[at] ^= 0x10
		check(os.WriteFile(path, file, 0o600))
		s := open(t, path)
		equal(t, "damage is found", damageIn(t, s.store) != "", true)
		setAside(t, s.store)
		must(putUsers(t.Context(), s, []site.User{{ID: "bob"}}, false))
		equal(t, "users", must(list[string](s.db.reader(t.Context()).query(`SELECT id FROM users ORDER BY id`))), []string{"ann", "bob", "cy"})
	}
	equal(t, "places of the id: the index, the row and its data", places, 3)
}
