package store

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

func fileAndLog(path string) []byte {
	return append(must(os.ReadFile(path)), must(os.ReadFile(path+"-wal"))...)
}

// onDisk reports whether the text is anywhere in a SQLite file or its log.
func onDisk(path, text string) bool { return bytes.Contains(fileAndLog(path), []byte(text)) }

// crowd stores people whose every text has their number in brackets. They come out of order
// and in many sizes, so that SQLite moves their rows from page to page.
func crowd(t *testing.T, s *Site, from, to int) {
	random := rand.New(rand.NewPCG(1, uint64(from)))
	var events []site.Event
	var users []site.User
	for i, n := range random.Perm(to - from) {
		mark, filler := fmt.Sprintf("[%04d]", from+n), strings.Repeat(".", random.IntN(300))
		user := "user" + mark + filler[:len(filler)/3]
		events = append(events, visit("device"+mark, user, from+n, "/page"+mark), entry(user, "pay", from+n, site.Values{"to": mark + filler, "iban": mark}))
		users = append(users, site.User{ID: user, Attributes: site.Attributes{"name": mark + filler}})
		if i%50 == 49 {
			post(t, s, events...)
			must(putUsers(t.Context(), s, users, false))
			events, users = nil, nil
		}
	}
}

var marks = regexp.MustCompile(`\[\d{4}\]`)

func marksOnDisk(path string) map[string]bool {
	found := map[string]bool{}
	for _, mark := range marks.FindAll(fileAndLog(path), -1) {
		found[string(mark)] = true
	}
	return found
}

func TestErasureLeavesNoByte(t *testing.T) {
	t.Parallel()
	const people = 100
	ctx, path := t.Context(), storetest.SQLite(t)
	server, command := open(t, path), open(t, path)
	crowd(t, server, 0, people/2)
	sealAll(t, server)
	crowd(t, server, people/2, people)
	equal(t, "people on disk at first", len(marksOnDisk(path)), people)

	var users []string
	must(server.People.Users(ctx, 0, func(u site.User) error { users = append(users, u.ID); return nil }))
	for i, n := range rand.New(rand.NewPCG(2, 2)).Perm(people)[:people*3/4] {
		eraser := server
		if i%50 == 0 {
			eraser = command
		}
		must(eraser.People.Erase(ctx, site.Person{User: users[n]}))
		if i%10 == 0 {
			equal(t, "people on disk", len(marksOnDisk(path)), people-i-1)
		}
	}
	equal(t, "the others' events", len(everything(t, server)), people/4)
	equal(t, "damage", damageIn(t, server.store), "")
}

// Some versions of SQLite, such as 3.40, leave a copy of a row in the unallocated
// part of a page when they move it. This fails if the embedded one ever does.
func TestMovedRowsLeaveNoCopies(t *testing.T) {
	t.Parallel()
	const rows = 6000
	ctx, path := t.Context(), storetest.SQLite(t)
	s, random := open(t, path), rand.New(rand.NewPCG(3, 3))
	each := func(change func(c conn, n int, mark string) error) {
		check(s.db.write(ctx, func(c conn) error {
			for _, n := range random.Perm(rows) {
				check(change(c, n, fmt.Sprintf("[%04d]", n)))
			}
			return nil
		}))
	}
	for range 2 {
		each(func(c conn, _ int, mark string) error {
			return s.Notes.putNote(c, mark, bytes.Repeat([]byte(mark), random.IntN(100)))
		})
	}
	each(func(c conn, n int, mark string) error {
		return c.exec(`DELETE FROM notes WHERE site = $1 AND name = $2 AND $3`, s.id, mark, n%4 == 0)
	})
	check(s.db.scrub(ctx))
	equal(t, "rows on disk", len(marksOnDisk(path)), rows*3/4)
}

func TestMigrationTakesOutWhatTheFirstReleaseLeft(t *testing.T) {
	t.Parallel()
	path := storetest.SQLite(t)
	unpacker := must(gzip.NewReader(bytes.NewReader(must(os.ReadFile("testdata/schema1.db.gz")))))
	check(os.WriteFile(path, must(io.ReadAll(unpacker)), 0o600))
	old := must(sqlite3.Open(path))
	check(old.Exec(`PRAGMA secure_delete = off; INSERT INTO notes VALUES (1, 'n', replace(hex(zeroblob(50000)), '00', 'Left'));
		DELETE FROM notes WHERE name = 'n'`))
	check(old.Close())
	equal(t, "it is there at first", bytes.Contains(must(os.ReadFile(path)), []byte("LeftLeft")), true)
	check(openWith(t, path, Options{FormKey: "fixture"}).store.EmptyLog(t.Context()))
	equal(t, "it is still there", onDisk(path, "LeftLeft"), false)
}

func TestErasureWritesLittle(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), storetest.SQLite(t)
	s := open(t, path)
	post(t, s, visit("v", "", 0, "/"))
	must(s.Models.Put(ctx, randomBytes(4<<20), state(t, s)))
	check(s.store.EmptyLog(ctx))
	// A reader keeps all that the erasure writes in the log.
	check(s.snapshot(ctx, func(conn, siteRow) error {
		erased := make(chan Erasure)
		go func() { erased <- must(s.People.Erase(ctx, site.Person{Visitor: "v"})) }()
		for state(t, s).Erasures == 0 {
			check(pause(ctx, time.Millisecond))
		}
		equal(t, "the log is under 100 KB", must(os.Stat(path+"-wal")).Size() < 100_000, true)
		t.Cleanup(func() { <-erased })
		return nil
	}))
}

func TestForgettingAndRetentionLeaveNoByte(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), storetest.SQLite(t)
	s := open(t, path)
	crowd(t, s, 0, 400)
	post(t, s, entry("ann", "pay", 999, site.Values{"to": "Forgotten Ltd", "sum": "Kept"}))
	check(s.Forms.Forget(ctx, "ann", "", "to", ""))
	equal(t, "the forgotten and the kept value are on disk", [2]bool{onDisk(path, "Forgotten"), onDisk(path, "Kept")}, [2]bool{false, true})

	run(t, s, `DELETE FROM users`) // which retention keeps
	sealAll(t, s)
	check(s.Events.Expire(ctx, noon+400*site.Second))
	equal(t, "people on disk", marksOnDisk(path), map[string]bool{})
}

func TestLogIsEmptiedOnceALongReadEnds(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), storetest.SQLite(t)
	s := open(t, path)
	post(t, s, entry("ann", "pay", 0, site.Values{"to": "Acme"}))
	check(s.snapshot(ctx, func(conn, siteRow) error {
		run(t, s, `DELETE FROM forms`)
		check(s.store.EmptyLog(ctx))
		equal(t, "the value is on disk during the read", onDisk(path, "Acme"), true)
		return nil
	}))
	check(s.store.EmptyLog(ctx))
	equal(t, "the value is on disk after it", onDisk(path, "Acme"), false)
}
