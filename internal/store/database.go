package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"example.com/usher/internal/site"
)

const (
	// patience bounds the wait for a lock that another process holds.
	patience = 30 * time.Second
	// logPatience bounds the wait for a reader that keeps deleted rows in SQLite's log.
	logPatience = 10 * time.Second
	// maxAttempts bounds the retries of work that another writer overtook.
	maxAttempts = 20
	maxReaders  = 16
)

var errOvertaken = site.Errorf(site.ErrBusy, "the database is changing too fast; try again")

// A dialect is all that differs between SQLite and PostgreSQL.
type dialect interface {
	// translate adapts a statement that was written for PostgreSQL.
	translate(statement string) string
	// trouble names the cause of an error that may pass, and is empty for any other.
	trouble(err error) string
	// tryLock returns nil if the lock is taken. It calls lost if the lock slips away.
	tryLock(ctx context.Context, key int64, lost func()) (unlock func(), err error)
	// tables lists the tables where Usher's would be.
	tables(c conn) ([]string, error)
	// setUp prepares a database that has been found to be empty, or Usher's.
	setUp(c conn) error
	// emptyLog overwrites what deleted rows have left behind, where that can be
	// done. It reports false if a reader has kept it from that for the given time.
	emptyLog(ctx context.Context, db *database, wait time.Duration) (done bool, err error)
	// compact writes the database anew, where that takes out what older versions left behind.
	compact(ctx context.Context, db *database) error
	// faults lists what is wrong with the database's own structure, and rebuild mends what it can of that.
	faults(c conn) ([]string, error)
	rebuild(ctx context.Context, db *database) error
	// isDamage reports whether an error comes of a fault in that structure.
	isDamage(err error) bool
	// pingWait is the silence after which a database counts as gone.
	pingWait() time.Duration
	// hangUp fails the calls that are waiting for a database that is gone.
	hangUp()
}

// A database has separate pools, so that no flood of reads can hold up a commit.
type database struct {
	name          string // for messages; holds no password
	dialect       dialect
	reads, writes *pool
	probes        *pool                     // for Ping
	refusal       atomic.Pointer[busyError] // of every other call, while Ping says so
}

// A pool limits its users by slots, which are fair, rather than by connections:
// preparing a statement during a transaction takes a second connection.
type pool struct {
	*sql.DB
	isolation  sql.IsolationLevel
	slots      chan struct{}
	statements sync.Map // *sql.Stmt by text
}

func newPool(db *sql.DB, size int, isolation sql.IsolationLevel) *pool {
	db.SetMaxIdleConns(size + 1)
	db.SetConnMaxIdleTime(5 * time.Minute)
	return &pool{DB: db, isolation: isolation, slots: make(chan struct{}, size)}
}

func (p *pool) closeIdle() {
	p.SetMaxIdleConns(0)
	p.SetMaxIdleConns(cap(p.slots) + 1)
}

func (p *pool) leave() { <-p.slots }

func (db *database) close() error {
	return errors.Join(db.probes.Close(), db.reads.Close(), db.writes.Close())
}

// reader runs each query by itself, outside any transaction.
func (db *database) reader(ctx context.Context) conn { return conn{ctx: ctx, db: db, pool: db.reads} }

// snapshot runs read in a transaction that sees one moment of the database.
func (db *database) snapshot(ctx context.Context, read func(conn) error) error {
	return db.transact(ctx, db.reads, read)
}

// write runs change in a transaction, and returns nil once that is on disk.
func (db *database) write(ctx context.Context, change func(conn) error) error {
	return db.transact(ctx, db.writes, change)
}

func (db *database) transact(ctx context.Context, p *pool, work func(conn) error) error {
	if err := db.enter(ctx, p); err != nil {
		return err
	}
	defer p.leave()
	tx, err := p.BeginTx(ctx, &sql.TxOptions{Isolation: p.isolation, ReadOnly: p == db.reads})
	if err != nil {
		return db.explain(ctx, err)
	}
	defer tx.Rollback()
	if err := work(conn{ctx, db, p, tx}); err != nil {
		return err
	}
	return db.explain(ctx, tx.Commit())
}

// explain turns a driver's error into one of the store's.
func (db *database) explain(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if trouble := db.dialect.trouble(err); trouble != "" {
		return &busyError{trouble, err}
	}
	if db.dialect.isDamage(err) {
		return damaged("the database's file")
	}
	return err
}

// scrub follows a deletion of something personal. What a long reader keeps in the log goes with a later Store.EmptyLog.
func (db *database) scrub(ctx context.Context) error {
	_, err := db.dialect.emptyLog(ctx, db, logPatience)
	return err
}

// A busyError keeps its cause, which may name hosts and paths, out of a message
// that is sent over the network.
type busyError struct {
	trouble string
	cause   error
}

func (e *busyError) Error() string   { return e.trouble }
func (e *busyError) Unwrap() []error { return []error{site.ErrBusy, e.cause} }

// LogValue gives the operator the cause too.
func (e *busyError) LogValue() slog.Value {
	return slog.StringValue(e.trouble + ": " + e.cause.Error())
}

// cannotOpen words an error for the operator, who does want the cause.
func (db *database) cannotOpen(err error) error {
	if busy, ok := errors.AsType[*busyError](err); ok {
		return fmt.Errorf("cannot open %s: %w: %v", db.name, err, busy.cause)
	}
	return fmt.Errorf("cannot open %s: %w", db.name, err)
}

// pause waits for the given time, or until ctx ends.
func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
