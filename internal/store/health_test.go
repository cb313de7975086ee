package store

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/usher/internal/store/storetest"
)

// A node that hangs, as a paused machine does, must not keep its locks for ever.
func TestPostgresEndsTheSessionsOfAHungNode(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), storetest.StartPostgres(t)
	const timeout = `SHOW idle_in_transaction_session_timeout`
	for _, dsn := range []string{server.NewDatabase(t), server.StartPgBouncer(t).NewDatabase(t)} {
		db := open(t, dsn).db
		var writer, holder string
		check(db.write(ctx, func(c conn) error { return c.query(timeout).one(&writer) }))
		c := must(pgx.ConnectConfig(ctx, db.dialect.(postgresDialect).holder))
		must(c.Exec(ctx, beginHolding))
		check(errors.Join(c.QueryRow(ctx, timeout).Scan(&holder), c.Close(ctx)))
		equal(t, "the timeouts", writer+" "+holder, "1min 30s")
	}
}

// A plan that is made while a site has no pages stays in use while they are imported.
func TestPostgresLooksUpANewSitesPagesByAddress(t *testing.T) {
	t.Parallel()
	s := open(t, storetest.StartPostgres(t).NewDatabase(t))
	for q := range among(s.db.reader(t.Context()), `EXPLAIN `+pagesByAddress, s.id, strings.Fields(strings.Repeat("/page ", 64))) {
		if plan := strings.Join(must(list[string](q)), "\n"); !regexp.MustCompile(`Index Cond: .*url`).MatchString(plan) {
			t.Errorf("the plan is\n%s", plan)
		}
	}
}

// PostgreSQL takes a statement's locks when it prepares it. On any connection but the
// transaction's own, that would queue behind whoever is waiting for the transaction.
func TestPostgresWriterGoesOnWhileAnotherWaitsForIt(t *testing.T) {
	t.Parallel()
	dsn := storetest.StartPostgres(t).NewDatabase(t)
	writer, waiter := open(t, dsn), open(t, dsn)
	waited := make(chan error)
	check(writer.db.write(t.Context(), func(c conn) error {
		check(c.exec(`UPDATE sites SET name = name`))
		go func() { waited <- waiter.db.write(t.Context(), func(c conn) error { return c.exec(lockSites) }) }()
		for len(must(list[int](writer.db.reader(t.Context()).query(`SELECT pid FROM pg_locks WHERE NOT granted`)))) == 0 {
			time.Sleep(time.Millisecond)
		}
		return c.exec(`DELETE FROM sites WHERE name = 'a statement that is new to this process'`)
	}))
	check(<-waited)
}
