//go:build unix

package e2e

import (
	"database/sql"
	"os"
	"strings"
	"sync"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "github.com/ncruces/go-sqlite3/driver"

	"example.com/usher/internal/store"
	"example.com/usher/internal/store/storetest"
)

// onBoth runs a test on a new database of each kind.
func onBoth(t *testing.T, test func(*testing.T, usher)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		test(t, newUsher(t, storetest.SQLite(t)))
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, newUsher(t, newPostgres(t)))
	})
}

// shared is the server of all the tests that leave theirs running. TestMain stops it.
var shared sharedPostgres

type sharedPostgres struct {
	testing.TB // of the test that started it

	mu     sync.Mutex
	server *storetest.Postgres
	stop   func()
}

func (s *sharedPostgres) Cleanup(stop func()) { s.stop = stop }

func newPostgres(t testing.TB) string {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if shared.server == nil {
		shared.TB = t
		shared.server = storetest.StartPostgres(&shared)
	}
	return shared.server.NewDatabase(t)
}

func (u usher) onPostgres() bool { return strings.HasPrefix(u.db, "postgres://") }

// open lets a test look into the database, beside the processes that use it.
func (u usher) open() *store.Site {
	s := must(store.Open(u.t.Context(), u.db, store.Options{FormKey: u.formKey}))
	u.t.Cleanup(func() { s.Close() })
	return must(s.Site(u.t.Context(), "default"))
}

// sql goes behind Usher's back, to do damage or to see what is really there.
func (u usher) sql() *sql.DB {
	driver, address := "sqlite3", "file:"+u.db+"?_pragma=busy_timeout(60000)"
	if u.onPostgres() {
		driver, address = "pgx", u.db+"&search_path=usher"
	}
	db := must(sql.Open(driver, address))
	u.t.Cleanup(func() { db.Close() })
	return db
}

func count(db *sql.DB, query string) (n int) {
	check(db.QueryRow(query).Scan(&n))
	return n
}

// rawBytes returns a SQLite database's file and log, or every value in a PostgreSQL one.
func (u usher) rawBytes() (all []byte) {
	if !u.onPostgres() {
		log, _ := os.ReadFile(u.db + "-wal")
		return append(must(os.ReadFile(u.db)), log...)
	}
	db := u.sql()
	for _, table := range values(db, `SELECT tablename FROM pg_tables WHERE schemaname = 'usher' ORDER BY 1`) {
		all = append(all, strings.Join(values(db, `SELECT * FROM `+table), "\n")...)
	}
	return all
}

// values lists every column of every row.
func values(db *sql.DB, query string) (all []string) {
	rows := must(db.Query(query))
	defer rows.Close()
	fields := make([]any, len(must(rows.Columns())))
	for i := range fields {
		fields[i] = new(string)
	}
	for rows.Next() {
		check(rows.Scan(fields...))
		for _, field := range fields {
			all = append(all, *field.(*string))
		}
	}
	check(rows.Err())
	return all
}
