package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"example.com/usher/internal/site"
)

// A conn runs statements, each prepared once, for the length of one call to the store.
type conn struct {
	ctx  context.Context
	db   *database
	pool *pool   // nil in a transaction that makes tables, which no other connection can see yet
	tx   *sql.Tx // nil outside a transaction
}

// use calls run with the statement, ready for the given arguments.
func (c conn) use(text string, args []any, run func(*sql.Stmt) error) error {
	if c.tx == nil {
		if err := c.db.enter(c.ctx, c.pool); err != nil {
			return err
		}
		defer c.pool.leave()
	}
	for i, arg := range args {
		if bytes, ok := arg.([]byte); ok && bytes == nil {
			args[i] = []byte{} // not NULL
		}
	}
	if c.pool == nil {
		statement, err := c.tx.PrepareContext(c.ctx, c.db.dialect.translate(text))
		if err != nil {
			return c.db.explain(c.ctx, err)
		}
		defer statement.Close()
		return run(statement)
	}
	cached, ok := c.pool.statements.Load(text)
	if !ok {
		fresh, err := c.pool.PrepareContext(c.ctx, c.db.dialect.translate(text))
		if err != nil {
			return c.db.explain(c.ctx, err)
		}
		if cached, ok = c.pool.statements.LoadOrStore(text, fresh); ok {
			fresh.Close()
		}
	}
	statement := cached.(*sql.Stmt)
	if c.tx != nil {
		statement = c.tx.StmtContext(c.ctx, statement)
	}
	return run(statement)
}

// count runs a statement, and returns how many rows it changed.
func (c conn) count(text string, args ...any) (changed int64, err error) {
	err = c.use(text, args, func(statement *sql.Stmt) error {
		result, err := statement.ExecContext(c.ctx, args...)
		if err == nil {
			changed, err = result.RowsAffected()
		}
		return c.db.explain(c.ctx, err)
	})
	return changed, err
}

func (c conn) exec(text string, args ...any) error {
	_, err := c.count(text, args...)
	return err
}

// A query runs when one of its methods is called.
type query struct {
	conn
	text string
	args []any
}

func (c conn) query(text string, args ...any) query { return query{c, text, args} }

func (q query) rows(read func(*sql.Rows) error) error {
	return q.use(q.text, q.args, func(statement *sql.Stmt) error {
		rows, err := statement.QueryContext(q.ctx, q.args...)
		if err != nil {
			return q.db.explain(q.ctx, err)
		}
		defer rows.Close()
		if err := read(rows); err != nil {
			return err
		}
		return q.db.explain(q.ctx, rows.Err())
	})
}

// each scans every row into fields, and calls row, which must not use the same transaction.
func (q query) each(row func() error, fields ...any) error {
	return q.rows(func(rows *sql.Rows) error {
		for rows.Next() {
			if err := rows.Scan(fields...); err != nil {
				return q.db.explain(q.ctx, err)
			}
			if err := row(); err != nil {
				return err
			}
		}
		return nil
	})
}

// one scans the only row into fields, or returns site.ErrNotFound.
func (q query) one(fields ...any) error {
	found := false
	err := q.each(func() error { found = true; return nil }, fields...)
	if err == nil && !found {
		return site.ErrNotFound
	}
	return err
}

// list returns the only column of every row.
func list[T any](q query) (values []T, err error) {
	var value T
	err = q.each(func() error { values = append(values, value); return nil }, &value)
	return values, err
}

// named gives site.ErrNotFound a message that says what is missing.
func named(err error, what, name string) error {
	if errors.Is(err, site.ErrNotFound) {
		return site.Errorf(site.ErrNotFound, "there is no %s %q", what, name)
	}
	return err
}

// insert runs a statement whose %s stands for rows of values, of which args has
// width to a row. It returns how many rows were changed.
func (c conn) insert(text string, width int, args []any) (changed int64, err error) {
	for group := range groups(args, width) {
		rows := make([]string, len(group)/width)
		for i := range rows {
			rows[i] = placeholders(1+i*width, width)
		}
		n, err := c.count(fmt.Sprintf(text, strings.Join(rows, ",")), group...)
		if err != nil {
			return 0, err
		}
		changed += n
	}
	return changed, nil
}

// among yields queries that between them cover all the values. In text, $1
// stands for the site and %s for a list of values. Where an index starts with
// those values, "site + 0" keeps the planner off the indexes that start with the site.
func among[T any](c conn, text string, siteID int64, values []T) iter.Seq[query] {
	return func(yield func(query) bool) {
		for group := range groups(values, 1) {
			args := []any{siteID}
			for _, value := range group {
				args = append(args, value)
			}
			if !yield(c.query(fmt.Sprintf(text, placeholders(2, len(group))), args...)) {
				return
			}
		}
	}
}

// execAmong is like among, for a statement that changes rows. It returns how many.
func execAmong[T any](c conn, text string, siteID int64, values []T) (changed int64, err error) {
	for q := range among(c, text, siteID, values) {
		n, err := c.count(q.text, q.args...)
		if err != nil {
			return 0, err
		}
		changed += n
	}
	return changed, nil
}

// groups cuts rows of the given width into groups of 64, and the rest into groups of up to 16.
// That saves round trips, and few sizes make few statements to prepare.
func groups[T any](values []T, width int) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		for len(values) > 0 {
			size := 64 * width
			if size > len(values) {
				size = min(len(values), 16*width)
			}
			if !yield(values[:size]) {
				return
			}
			values = values[size:]
		}
	}
}

// placeholders returns n of them, as in ($3,$4).
func placeholders(from, n int) string {
	text := make([]byte, 0, 5*n+1)
	for i := range n {
		text = strconv.AppendInt(append(text, ",$"...), int64(from+i), 10)
	}
	return "(" + string(text[1:]) + ")"
}
