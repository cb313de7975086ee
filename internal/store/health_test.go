package store

import (
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/usher/internal/store/storetest"
)

// A node that hangs, as a paused machine does, must not keep its locks for ever.
func TestPostgresEndsTheSessionsOfAHungNode(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	s := open(t, storetest.StartPostgres(t).NewDatabase(t))
	var writer, holder string
	check(s.db.write(ctx, func(c conn) error { return c.query(`SHOW idle_in_transaction_session_timeout`).one(&writer) }))
	c := must(pgx.ConnectConfig(ctx, s.db.dialect.(postgresDialect).holder))
	defer c.Close(ctx)
	check(c.QueryRow(ctx, `SHOW idle_session_timeout`).Scan(&holder))
	equal(t, "the timeouts", writer+" "+holder, "1min 30s")
}
