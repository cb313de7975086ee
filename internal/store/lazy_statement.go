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
	return &lazyStatement{conn: c.Conn, text: text}, nil
}

type lazyStatement struct {
	driver.Stmt // nil until it first runs
	conn        *stdlib.Conn
	text        string
}

func (s *lazyStatement) prepare(ctx context.Context) (err error) {
	if s.Stmt == nil {
		s.Stmt, err = s.conn.PrepareContext(ctx, s.text)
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
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	return s.conn.ExecContext(ctx, s.text, args)
}

func (s *lazyStatement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	return s.conn.QueryContext(ctx, s.text, args)
}
