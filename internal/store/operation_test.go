package store

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/storetest"
)

func run(t *testing.T, s *Site, statement string) {
	check(s.db.write(t.Context(), func(c conn) error { return c.exec(statement) }))
}

func nodesStartTogether(t *testing.T, dsn string) {
	var nodes sync.WaitGroup
	for range 4 {
		nodes.Go(func() { post(t, openWith(t, dsn, Options{FormKey: "k"}), entry("u", "pay", 0, nil)) })
	}
	nodes.Wait()
	equal(t, "entries", len(valuesOf(t, openWith(t, dsn, Options{FormKey: "k"}), "u", "pay")), 4)
}

func missingDatabaseIsNotMade(t *testing.T, dsn string) {
	for range 2 {
		_, err := Open(t.Context(), dsn, Options{MustExist: true})
		isError(t, "opening it", err, site.ErrNotFound)
	}
	_, err := os.Stat(dsn)
	equal(t, "there is a file", err == nil, false)
}

func strangeSchemasAreRefused(t *testing.T, dsn string) {
	s := open(t, dsn)
	run(t, s, `UPDATE usher_migrations SET version_id = 999 WHERE version_id = 1`)
	refused(t, dsn, "newer Usher")
	run(t, s, `DROP TABLE usher_migrations`)
	refused(t, dsn, "not an Usher database")
}

// refused checks that Open fails with the given words, and leaves a file as it was.
func refused(t *testing.T, dsn, words string) {
	t.Helper()
	contents := func() []byte {
		file, _ := os.ReadFile(dsn)
		log, _ := os.ReadFile(dsn + "-wal")
		return append(file, log...)
	}
	before := contents()
	if _, err := Open(t.Context(), dsn, Options{FormKey: "k"}); err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got error %v, want one with %q", err, words)
	}
	equal(t, "the file is untouched", bytes.Equal(contents(), before), true)
}

func TestOtherFilesAreRefused(t *testing.T) {
	path := storetest.SQLite(t)
	check(os.WriteFile(path, bytes.Repeat([]byte("a line of a log\n"), 100), 0o644))
	refused(t, path, "not an Usher database")
	refused(t, filepath.Dir(path), "not a file")
	refused(t, filepath.Join(filepath.Dir(path), "missing", "usher.db"), "missing")
	refused(t, "mysql://localhost/usher", "postgres://")
}

func TestFileIsPrivateAtAnyPath(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has neither such names nor such permissions")
	}
	path := filepath.Join(t.TempDir(), "file:a b+c%41?mode=ro&x#é'.db")
	post(t, open(t, path), visit("v", "", 0, "/a"))
	for _, suffix := range []string{"", "-wal"} {
		equal(t, "the mode of the file"+suffix, must(os.Stat(path+suffix)).Mode().Perm(), 0o600)
	}
	equal(t, "the event is in that file", onDisk(path, "/a"), true)
}

func TestSchemaVersionCountsMigrations(t *testing.T) {
	equal(t, "migrations", len(must(migrations.ReadDir("migrations"))), schemaVersion)
}

func TestFullDiskIsNotAcknowledged(t *testing.T) {
	ctx, path := t.Context(), storetest.SQLite(t)
	s := open(t, path)
	s.db.writes.SetMaxIdleConns(1) // the limit is set on one connection
	post(t, s, withID("first", visit("v", "", 0, "/")))
	limit := func(pages int) {
		check(s.db.write(ctx, func(c conn) error {
			_, err := c.tx.Exec(fmt.Sprint("PRAGMA max_page_count = ", pages))
			return err
		}))
	}
	batch := traffic(1, 0, 1000)
	batch[0].ID = "refused"
	limit(1)
	_, err := s.Events.Append(ctx, batch)
	isError(t, "appending", err, site.ErrBusy)
	equal(t, "events", len(everything(t, s)), 1)
	limit(1 << 20)
	equal(t, "stored once there is room", len(post(t, s, batch...).Stored), 1000)
}

func TestPostgresRestart(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), storetest.StartPostgres(t)
	dsn := server.NewDatabase(t)
	s := open(t, dsn)
	held, release, _, err := s.Locks.Try(ctx, "train")
	check(err)
	defer release()

	// Each writer sends an event again until it is acknowledged.
	const writers, each = 4, 100
	var work sync.WaitGroup
	for w := range writers {
		work.Go(func() {
			for i := 0; i < each; {
				_, err := s.Events.Append(ctx, []site.Event{withID(fmt.Sprint(w, i), visit("v", "", i, "/"))})
				if err == nil {
					i++
				} else if !errors.Is(err, site.ErrBusy) {
					t.Errorf("appending: %v", err)
					return
				}
				time.Sleep(time.Millisecond)
			}
		})
	}
	for state(t, s).Position < 20 {
		time.Sleep(time.Millisecond)
	}
	server.Stop(t)
	_, err = s.Events.Append(ctx, []site.Event{visit("v", "", 0, "/")})
	isError(t, "appending", err, site.ErrBusy)
	equal(t, "the message names the host", strings.Contains(err.Error(), "127.0.0.1"), false)
	isError(t, "pinging", s.store.Ping(ctx), site.ErrBusy)
	_, err = Open(ctx, dsn, Options{})
	isError(t, "opening", err, site.ErrBusy)
	server.Start(t)
	work.Wait()
	equal(t, "events", len(everything(t, s)), writers*each)
	<-held.Done()
}

func lockDiesWithItsProcess(t *testing.T, dsn string) {
	s := open(t, dsn)
	holder := exec.Command(os.Args[0], "-test.run=^TestHoldLock$")
	holder.Env = append(os.Environ(), "USHER_TEST_HOLD="+dsn)
	must(holder.StdinPipe())
	said := bufio.NewReader(must(holder.StdoutPipe()))
	check(holder.Start())
	defer holder.Wait()
	defer holder.Process.Kill()
	equal(t, "the holder says", must(said.ReadString('\n')), "true <nil>\n")
	_, _, ok, err := s.Locks.Try(t.Context(), "train")
	equal(t, "taken from a living holder", ok || err != nil, false)
	check(holder.Process.Kill())
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	must(s.db.awaitLock(ctx, digest(s.secret, "lock", "train")))()
}

// TestHoldLock is the other process of lockDiesWithItsProcess.
func TestHoldLock(t *testing.T) {
	if dsn := os.Getenv("USHER_TEST_HOLD"); dsn != "" {
		_, release, ok, err := open(t, dsn).Locks.Try(t.Context(), "train")
		defer release()
		fmt.Println(ok, err)
		io.Copy(io.Discard, os.Stdin)
	}
}
