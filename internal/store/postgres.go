package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"example.com/usher/internal/site"
)

const (
	postgresWriters = 4
	// lockCheck is how often a lock's holder makes sure that it still is.
	lockCheck = time.Second
	// postgresTimeout is how long a silent server is believed to be there. It is
	// shorter than the time after which the server frees a holder's locks.
	postgresTimeout = 10 * time.Second
	// pingTimeout is the same for a server that a node watches, whose requests pile up meanwhile.
	pingTimeout = 3 * time.Second

	keepalives = `SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; `
	// Every query has its index. A plan to scan, made while a table was small, would outlive that.
	// There is no SELECT among these, since it would fix a reader's snapshot too early.
	readerSettings = `SET search_path = usher; SET lock_timeout = '30s'; SET enable_seqscan = off; SET jit = off`
	// A node that hangs still answers keepalives. The timeouts take its locks away all the same.
	writerSettings = readerSettings + `; SET idle_in_transaction_session_timeout = '1min';
		SELECT set_config('synchronous_commit', 'on', %local%) WHERE current_setting('synchronous_commit') = 'off'`
	// Between its statements this transaction has no snapshot, so it does not hold back the vacuum.
	beginHolding = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '30s';
		SELECT set_config('transaction_timeout', '0', true) WHERE current_setting('transaction_timeout', true) IS NOT NULL`
)

type postgresDialect struct {
	holder  *pgx.ConnConfig // for connections that hold a lock
	sockets *sockets
}

func openPostgres(dsn string) (*database, error) {
	config, err := pgx.ParseConfig(dsn)
	if err != nil {
		return nil, site.Errorf(site.ErrInvalid, "the database's address: %v", err)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = postgresTimeout
	}
	open := &sockets{}
	config.DialFunc = open.watch(config.DialFunc)
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe // which names no statement by itself
	elsewhere := func(f *pgconn.FallbackConfig) bool { return f.Host != config.Host || f.Port != config.Port }
	if config.ValidateConnect == nil && slices.ContainsFunc(config.Fallbacks, elsewhere) {
		config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite // a standby is of no use
	}
	connect := func(settings string) *sql.DB {
		return sql.OpenDB(connector{stdlib.GetConnector(*config, stdlib.OptionShouldPing(open.inDoubt)), settings})
	}
	return &database{
		name:    fmt.Sprintf("database %s on %s", config.Database, config.Host),
		dialect: postgresDialect{config, open},
		reads:   newPool(connect(readerSettings), maxReaders, sql.LevelRepeatableRead),
		writes:  newPool(connect(writerSettings), postgresWriters, sql.LevelReadCommitted),
		probes:  newPool(connect(readerSettings), 1, sql.LevelDefault),
	}, nil
}

func (postgresDialect) pingWait() time.Duration { return pingTimeout }

func (d postgresDialect) hangUp() { d.sockets.closeAll() }

func (postgresDialect) translate(statement string) string { return statement }

func (postgresDialect) trouble(err error) string {
	const away = "the database cannot be reached"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		isAny := func(codes ...string) bool {
			return slices.ContainsFunc(codes, func(code string) bool { return strings.HasPrefix(refusal.Code, code) })
		}
		switch {
		case isAny("53", "58"):
			return "the database is out of disk, memory or connections"
		case isAny("40", "55P03"):
			return "the database is locked by another process"
		case isAny("08", "57", "25006", "25P03"): // lost, shutting down or starting, now a standby, or tired of waiting
			return away
		}
		return ""
	}
	_, network := errors.AsType[net.Error](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	if network || connecting || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return away
	}
	return ""
}

// tryLock takes an advisory lock in a transaction of its own, with which it ends.
// A session's lock would stay behind in a pooler.
func (d postgresDialect) tryLock(ctx context.Context, key int64, lost func()) (func(), error) {
	c, err := pgx.ConnectConfig(ctx, d.holder)
	if err != nil {
		return nil, err
	}
	run := func(statement string) error {
		ctx, cancel := context.WithTimeout(context.Background(), postgresTimeout)
		defer cancel()
		_, err := c.Exec(ctx, statement)
		return err
	}
	end := func() {
		run(`ROLLBACK`) // closing frees the lock too, but some time after it returns
		c.Close(context.Background())
	}
	var ok bool
	if _, err = c.Exec(ctx, beginHolding); err == nil {
		err = c.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1)`, key).Scan(&ok)
	}
	if !ok {
		end()
		return nil, err
	}
	wanted, release := context.WithCancel(context.Background())
	released := make(chan struct{})
	go func() {
		defer close(released)
		defer end()
		for pause(wanted, lockCheck) == nil {
			if run(`SELECT 1`) != nil {
				lost()
				return
			}
		}
	}()
	return func() { release(); <-released }, nil
}

func (postgresDialect) tables(c conn) ([]string, error) {
	return list[string](c.query(`SELECT tablename FROM pg_tables WHERE schemaname = 'usher'`))
}

// setUp looks first, so that a role may use a schema that it could not create.
func (postgresDialect) setUp(c conn) error {
	err := c.query(`SELECT 1 FROM pg_namespace WHERE nspname = 'usher'`).one(new(int64))
	if errors.Is(err, site.ErrNotFound) {
		return c.exec(`CREATE SCHEMA usher`)
	}
	return err
}

// The server's files are its own: it reclaims dead rows and old log segments, and has its own tools to check them.

func (postgresDialect) emptyLog(context.Context, *database, time.Duration) (bool, error) {
	return true, nil
}

func (postgresDialect) compact(context.Context, *database) error { return nil }

func (postgresDialect) faults(conn) ([]string, error) { return nil, nil }

func (postgresDialect) rebuild(context.Context, *database) error { return nil }

func (postgresDialect) isDamage(error) bool { return false }
