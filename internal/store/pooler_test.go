package store

import (
	"database/sql"
	"testing"

	"example.com/usher/internal/store/storetest"
)

func TestPoolersSessionsAreLeftAsTheyWere(t *testing.T) {
	t.Parallel()
	dsn := storetest.StartPostgres(t).StartPgBouncer(t).NewDatabase(t)
	s := open(t, dsn)
	post(t, s, visit("v", "", 0, "/"))
	equal(t, "events", len(everything(t, s)), 1)
	_, release, _, err := s.Locks.Try(t.Context(), "train")
	check(err)
	release()

	other := must(sql.Open("pgx", dsn+"&default_query_exec_mode=exec"))
	defer other.Close()
	// The pooler hands its sessions out in turn.
	for range 10 {
		var left int
		check(other.QueryRow(`SELECT (SELECT count(*) FROM pg_settings WHERE name IN ('search_path', 'jit', 'lock_timeout') AND source = 'session') +
			(SELECT count(*) FROM pg_prepared_statements) + (SELECT count(*) FROM pg_locks WHERE locktype = 'advisory')`).Scan(&left))
		equal(t, "settings, statements and locks that are left", left, 0)
	}
}
