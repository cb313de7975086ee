package store

import (
	"errors"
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
