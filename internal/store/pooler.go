package store

import (
	"cmp"
	"context"
	"database/sql/driver"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// A connector gives connections their settings. Behind a pooler such as PgBouncer
// each transaction may get another session, which other programs share. So there
// nothing may outlast a transaction: no setting, and no prepared statement.
type connector struct {
	driver.Connector
	settings string // in which %local% stands for whether they end with the transaction
}

func (c connector) Connect(ctx context.Context) (driver.Conn, error) {
	opened, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := opened.(*stdlib.Conn)
	// A pooler makes up the process id that it gives its client.
	var pid int32
	err = conn.Conn().QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeExec).Scan(&pid)
	if err == nil && uint32(pid) != conn.Conn().PgConn().PID() {
		return pooledConn{conn, strings.NewReplacer("SET ", "SET LOCAL ", "%local%", "true").Replace(c.settings)}, nil
	}
	if err == nil {
		_, err = conn.ExecContext(ctx, keepalives+strings.ReplaceAll(c.settings, "%local%", "false"), nil)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return directConn{conn}, nil
}

// A pooledConn runs every statement unnamed, in a transaction that begins with the settings.
type pooledConn struct {
	*stdlib.Conn
	settings string
}

func (c pooledConn) BeginTx(ctx context.Context, o driver.TxOptions) (driver.Tx, error) {
	tx, err := c.Conn.BeginTx(ctx, o)
	if err == nil {
		err = c.run(ctx, c.settings)
	}
	return tx, err
}

func (c pooledConn) run(ctx context.Context, statements string) error {
	_, err := c.Conn.ExecContext(ctx, statements, nil)
	return err
}

// IsValid keeps a connection that failed amid a transaction from holding one of the pooler's.
func (c pooledConn) IsValid() bool { return c.Conn.Conn().PgConn().TxStatus() == 'I' }

// enclose begins a transaction for one statement, unless there is one.
func (c pooledConn) enclose(ctx context.Context) (end func() error, err error) {
	if !c.IsValid() {
		return func() error { return nil }, nil
	}
	return func() error { return c.run(ctx, `COMMIT`) }, c.run(ctx, `BEGIN; `+c.settings)
}

func (c pooledConn) ExecContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Result, error) {
	end, err := c.enclose(ctx)
	if err != nil {
		return nil, err
	}
	result, err := c.Conn.ExecContext(ctx, text, args)
	return result, cmp.Or(err, end())
}

func (c pooledConn) QueryContext(ctx context.Context, text string, args []driver.NamedValue) (driver.Rows, error) {
	end, err := c.enclose(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := c.Conn.QueryContext(ctx, text, args)
	if err != nil {
		return nil, cmp.Or(err, end())
	}
	return enclosedRows{rows, end}, nil
}

type enclosedRows struct {
	driver.Rows
	end func() error
}

func (r enclosedRows) Close() error { return cmp.Or(r.Rows.Close(), r.end()) }

func (c pooledConn) PrepareContext(_ context.Context, text string) (driver.Stmt, error) {
	return &lazyStatement{conn: c, text: text}, nil
}
