package store

import (
	"context"
	"database/sql/driver"

	"github.com/jackc/pgx/v5/stdlib"
)

// A directConn prepares a statement only when it is to run it. PostgreSQL takes a statement's
// locks to prepare it, and database/sql prepares on a spare connection. There, a transaction's
// next statement would queue behind whoever waits for that transaction: a deadlock that the server cannot see.
type directConn struct{ *stdlib.Conn }

func (c directConn) PrepareContext(_ context.Context, text string) (driver.Stmt, error) {
	return &lazyStatement{conn: c.Conn, text: text, prepare: c.Conn.PrepareContext}, nil
}

// A lazyStatement reaches the server only when it runs.
type lazyStatement struct {
	driver.Stmt // nil until it is prepared
	conn        interface {
		driver.ExecerContext
		driver.QueryerContext
	}
	text    string
	prepare func(context.Context, string) (driver.Stmt, error) // nil to send it whole each time
}

func (s *lazyStatement) ready(ctx context.Context) (err error) {
	if s.Stmt == nil && s.prepare != nil {
		s.Stmt, err = s.prepare(ctx, s.text)
	}
	return err
}

func (*lazyStatement) NumInput() int { return -1 }

func (s *lazyStatement) Close() error {
	if s.Stmt == nil {
		return nil
	}
	return s.Stmt.Close()
}

func (s *lazyStatement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	return s.conn.ExecContext(ctx, s.text, args)
}

func (s *lazyStatement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if err := s.ready(ctx); err != nil {
		return nil, err
	}
	return s.conn.QueryContext(ctx, s.text, args)
}
