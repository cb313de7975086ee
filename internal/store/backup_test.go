package store

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

// fill puts something in every table.
func fill(t *testing.T, s *Site) {
	ctx := t.Context()
	file := []site.Event{entry("u", "pay", 0, site.Values{"to": "Old"})}
	for i := range 300 {
		file = append(file, visit(simulatedVisitor(i%101), "", i, fmt.Sprint("/", i%7)))
	}
	importFile(t, s, file...)
	post(t, s, withID("1", visit("v", "u", 0, "/a")), entry("u", "pay", 1, site.Values{"to": "Acme"}))
	sealAll(t, s)
	post(t, s, visit("v", "", 1, "/b"))
	check(s.Forms.Trim(ctx, func(string) int { return 1 }))
	must(s.People.Erase(ctx, site.Person{User: "erased"}))
	must(putUsers(ctx, s, []site.User{{ID: "u"}, {ID: "2020-01-02T03:04:05Z"}}, false))
	must(putPages(ctx, s, []site.Page{{URL: "/a", Title: "A"}}))
	check(s.Settings.Update(ctx, func(s *site.Settings) error { s.Site.Title = "Shop"; return nil }))
	check(s.Keys.Add(ctx, site.Key{ID: "12345678", Kind: site.SecretKey}))
	must(s.Models.Put(ctx, []byte("model"), state(t, s)))
	check(s.Notes.Put(ctx, "note", []byte("n")))
	must(s.Mail.Claim(ctx, "2020-01-02", "u"))
}

// contents describes all that fill stored.
func contents(t *testing.T, s *Site) string {
	ctx := t.Context()
	var pages, users []string
	must(s.Catalogue.Since(ctx, 0, func(p site.Page) error { pages = append(pages, p.Title); return nil }))
	must(s.People.Users(ctx, 0, func(u site.User) error { users = append(users, u.ID); return nil }))
	version, model, err := s.Models.Latest(ctx)
	d := must(s.People.PersonalData(ctx, site.Person{User: "u"}))
	var sites []string
	for _, state := range must(s.store.States(ctx)) {
		sites = append(sites, fmt.Sprint(state.Site, state.Position))
	}
	return fmt.Sprintln(sites, pages, users, version, model, err, *d.User, d.Links, d.Events, d.Forms, d.Mailings,
		must(s.Settings.Read(ctx)).Site.Title, must(s.Keys.List(ctx)), must(s.Notes.Get(ctx, "note")), trail(t, s, simulatedVisitor(100), ""),
		post(t, s, withID("1", visit("v", "", 0, "/"))).Duplicates,
		importFile(t, s, visit("", "erased", 0, "/"), entry("u", "pay", 0, site.Values{"to": "Old"})), everything(t, s))
}

func backup(t *testing.T, s *Store) []byte {
	var b bytes.Buffer
	check(s.Backup(t.Context(), &b))
	return b.Bytes()
}

func restore(t *testing.T, dsn, key string, data []byte) (*Store, error) {
	s := must(Open(t.Context(), dsn, Options{FormKey: key}))
	t.Cleanup(func() { s.Close() })
	return s, s.Restore(t.Context(), bytes.NewReader(data))
}

// A site moves from SQLite to this database, gaining a form key, and back.
func backupsMoveBetweenKinds(t *testing.T, dsn string) {
	ctx := t.Context()
	s := open(t, storetest.SQLite(t))
	fill(t, s)
	post(t, must(s.store.Site(ctx, "second")), visit("v", "", 0, "/"))
	want, data := contents(t, s), backup(t, s.store)

	flipped := slices.Clone(data)
	flipped[len(flipped)/2] ^= 1
	for _, bad := range [][]byte{nil, []byte("not a backup at all"), data[:len(data)/2], data[:len(data)-1], flipped} {
		_, err := restore(t, dsn, "", bad)
		isError(t, "restoring a damaged backup", err, site.ErrInvalid)
	}
	there := must(restore(t, dsn, "key", data))
	equal(t, "the copy", contents(t, must(there.Site(ctx, "default"))), want)
	isError(t, "restoring over it", there.Restore(ctx, bytes.NewReader(data)), site.ErrInvalid)
	var names []string
	for _, t := range tables() {
		names = append(names, t.name)
	}
	present := slices.DeleteFunc(must(there.db.dialect.tables(there.db.reader(ctx))), func(name string) bool { return name == versionTable || name == "sqlite_sequence" })
	equal(t, "the tables in a backup", slices.Sorted(slices.Values(names)), slices.Sorted(slices.Values(present)))

	data, path := backup(t, there), storetest.SQLite(t)
	_, err := restore(t, path, "", data)
	isError(t, "restoring without the key", err, errNoFormKey)
	_, err = restore(t, path, "wrong", data)
	isError(t, "restoring with a wrong key", err, errWrongFormKey)
	back := must(restore(t, path, "key", data))
	equal(t, "the copy's copy", contents(t, must(back.Site(ctx, "default"))), want)
}

var writeFixtures = flag.Bool("fixtures", false, "write the present schema's database and backup to testdata")

// A database and a backup of each schema are kept, and must open whole for ever.
func TestEarlierVersionsOpenWhole(t *testing.T) {
	t.Parallel()
	const key = "fixture"
	path := storetest.SQLite(t)
	s := openWith(t, path, Options{FormKey: key})
	fill(t, s)
	want := contents(t, s)
	if *writeFixtures {
		check(os.WriteFile(fmt.Sprintf("testdata/schema%d.backup", schemaVersion), backup(t, s.store), 0o644))
		check(s.store.Close())
		var packed bytes.Buffer
		packer := gzip.NewWriter(&packed)
		must(packer.Write(must(os.ReadFile(path))))
		check(packer.Close())
		check(os.WriteFile(fmt.Sprintf("testdata/schema%d.db.gz", schemaVersion), packed.Bytes(), 0o644))
	}
	for version := 1; version <= schemaVersion; version++ {
		name, path := fmt.Sprint("testdata/schema", version), storetest.SQLite(t)
		unpacker := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(name + ".db.gz")))))
		check(os.WriteFile(path, must(io.ReadAll(unpacker)), 0o600))
		opened := openWith(t, path, Options{FormKey: key})
		equal(t, name+".db.gz", contents(t, opened), want)
		equal(t, "damage in it", damageIn(t, opened.store), "")
		restored := must(restore(t, storetest.SQLite(t), key, must(os.ReadFile(name+".backup"))))
		equal(t, name+".backup", contents(t, must(restored.Site(t.Context(), "default"))), want)
		equal(t, "damage in it", damageIn(t, restored), "")
	}
}

// The fixtures are SQLite's, so this makes a database of either kind from the rows of a backup.
func firstSchemaIsMigrated(t *testing.T, dsn string) {
	ctx, db := t.Context(), must(openDatabase(dsn, false))
	defer db.close()
	check(db.dialect.setUp(conn{ctx: ctx, db: db, pool: db.writes}))
	must(must(db.migrator()).UpTo(ctx, 1))
	packed := must(zstd.NewReader(bytes.NewReader(must(os.ReadFile("testdata/schema1.backup")))))
	defer packed.Close()
	must(io.CopyN(io.Discard, packed, int64(len(backupMagic))))
	in := gob.NewDecoder(packed)
	check(in.Decode(new(int64)))
	check(db.write(ctx, func(c conn) error {
		for {
			var p piece
			if check(in.Decode(&p)); p.Table == "" {
				break
			}
			must(c.insert(`INSERT INTO `+p.Table+` VALUES %s`, p.Width, p.Values))
		}
		for n := range 300 { // more than are given checksums at once
			check(c.exec(`INSERT INTO mailed VALUES (1, $1, 'news')`, fmt.Sprint("reader", n)))
		}
		return nil
	}))

	s, fresh := openWith(t, dsn, Options{FormKey: "fixture"}), open(t, storetest.SQLite(t))
	fill(t, fresh)
	equal(t, "the contents", contents(t, s), contents(t, fresh))
	equal(t, "damage", damageIn(t, s.store), "")
	err := db.write(ctx, func(c conn) error { return c.exec(`INSERT INTO notes VALUES (1, 'name', $1)`, []byte("value")) })
	equal(t, "the first release can still write", err == nil, false)
}

func backupLeavesOutAModelThatHoldsTheErased(t *testing.T, dsn string) {
	ctx, s := t.Context(), open(t, dsn)
	other := must(s.store.Site(ctx, "other"))
	post(t, s, visit("", "ann", 0, "/letters/to-ann"))
	must(s.Models.Put(ctx, []byte("/letters/to-ann"), state(t, s)))
	must(other.Models.Put(ctx, []byte("another model"), state(t, other)))
	check(s.Checkpoints.Put(ctx, 1, [][]byte{[]byte("/letters/to-ann")}))
	must(s.People.Erase(ctx, site.Person{User: "ann"}))

	data := backup(t, s.store)
	unpacked := must(must(zstd.NewReader(nil)).DecodeAll(data, nil))
	equal(t, "it has her address", bytes.Contains(unpacked, []byte("to-ann")), false)
	equal(t, "it has the other site's model", bytes.Contains(unpacked, []byte("another model")), true)
	_, _, err := must(must(restore(t, storetest.SQLite(t), "", data)).Site(ctx, "default")).Models.Latest(ctx)
	isError(t, "the restored model", err, site.ErrNotFound)
}
