package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"

	"example.com/usher/internal/site"
)

type sqliteDialect struct {
	path string

	emptying sync.Mutex
	asked    atomic.Int64 // calls of emptyLog
	served   int64        // those of them that came before the log was last emptied
}

func openSQLite(name string, mustExist bool) (*database, error) {
	if name == "" || strings.Contains(name, "://") {
		return nil, site.Errorf(site.ErrInvalid, "a database is a file's path, or an address that starts with postgres://")
	}
	if _, err := os.Stat(name); mustExist && errors.Is(err, fs.ErrNotExist) {
		return nil, site.Errorf(site.ErrNotFound, "there is no database %s", name)
	}
	path, err := privateFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot open the database: %w", err)
	}
	// modeof gives the log the permissions of the file.
	escaped := strings.ReplaceAll(url.QueryEscape(path), "+", "%20")
	open := func(pragmas string) (*sql.DB, error) {
		return driver.Open("file:"+escaped+"?mode=rw&modeof="+escaped, func(c *sqlite3.Conn) error {
			// Without a stable plan, SQLite compiles some statements again for each new argument.
			_, err := c.Config(sqlite3.DBCONFIG_ENABLE_QPSG, true)
			return errors.Join(err, c.BusyTimeout(patience), c.Exec(pragmas))
		})
	}
	reads, err1 := open(`PRAGMA query_only = on`)
	probes, err2 := open(`PRAGMA query_only = on`)
	writes, err3 := open(`PRAGMA synchronous = full; PRAGMA fullfsync = on; PRAGMA secure_delete = on;
		PRAGMA cache_size = -16384; PRAGMA journal_size_limit = 67108864`)
	if err := errors.Join(err1, err2, err3); err != nil {
		return nil, err // nothing is connected yet
	}
	return &database{
		name: name, dialect: &sqliteDialect{path: path},
		reads:  newPool(reads, maxReaders, sql.LevelDefault),
		writes: newPool(writes, 1, sql.LevelDefault),
		probes: newPool(probes, 1, sql.LevelDefault),
	}, nil
}

// privateFile makes a file for its owner alone, unless there is one. It returns
// the path without links, on which all processes agree.
func privateFile(name string) (string, error) {
	info, err := os.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		var file *os.File
		if file, err = os.OpenFile(name, os.O_CREATE|os.O_RDWR, 0o600); err == nil {
			err = file.Close()
		}
	} else if err == nil && !info.Mode().IsRegular() {
		err = site.Errorf(site.ErrInvalid, "%s is not a file", name)
	}
	if err != nil {
		return "", err
	}
	if name, err = filepath.EvalSymlinks(name); err != nil {
		return "", err
	}
	return filepath.Abs(name)
}

func (*sqliteDialect) translate(statement string) string {
	return strings.NewReplacer(
		"$", "?",
		" FOR UPDATE", "", // a writer has the whole file
		lockSites, "SELECT 1",
		` COLLATE "C"`, "",
		"BYTEA", "BLOB",
		"/* WITHOUT ROWID */", "WITHOUT ROWID",
	).Replace(statement)
}

func (*sqliteDialect) trouble(err error) string {
	switch {
	case errors.Is(err, sqlite3.BUSY), errors.Is(err, sqlite3.LOCKED), errors.Is(err, sqlite3.PROTOCOL):
		return "the database is locked by another process"
	case errors.Is(err, sqlite3.FULL):
		return "the database's disk is full"
	case errors.Is(err, sqlite3.IOERR), errors.Is(err, sqlite3.CANTOPEN):
		return "the database's disk is full or failing"
	}
	return ""
}

func (*sqliteDialect) pingWait() time.Duration { return 2 * patience }

func (*sqliteDialect) hangUp() {}

// tryLock locks a file beside the database. It is never removed, since another
// process may have just opened it.
func (d *sqliteDialect) tryLock(_ context.Context, key int64, _ func()) (func(), error) {
	folder := d.path + "-locks"
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, err
	}
	// The folder keeps others out. A file that root made must stay open to the owner.
	file := flock.New(filepath.Join(folder, fmt.Sprintf("%016x", uint64(key))), flock.SetPermissions(0o644))
	if ok, err := file.TryLock(); !ok {
		return nil, err
	}
	return func() { file.Unlock() }, nil
}

func (*sqliteDialect) tables(c conn) ([]string, error) {
	names, err := list[string](c.query(`SELECT name FROM sqlite_schema WHERE type = 'table'`))
	if errors.Is(err, sqlite3.NOTADB) {
		return nil, errForeign
	}
	return names, err
}

func (*sqliteDialect) setUp(c conn) error {
	return c.query(`PRAGMA journal_mode = wal`).one(new(string))
}
