package store

import (
	"errors"
	"regexp"
	"strings"
	"testing"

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
