// Package store keeps everything that Usher knows, in SQLite or PostgreSQL.
// Any number of processes may share a database. docs/storage.md has the design.
//
// A missing thing is site.ErrNotFound. A full write queue, or a database that is
// away or full, is site.ErrBusy.
package store

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/usher/internal/store/block"
)

// Options say how to open a database.
type Options struct {
	// FormKey encrypts form values, those already stored too. From then on the
	// database opens only with this key. Empty leaves them unencrypted.
	FormKey string
	// NewFormKey is the key that RotateFormKey changes to. A store that has both works before and after.
	NewFormKey string
	// MustExist refuses a database that Usher has not made yet, and leaves it so.
	MustExist bool
	// ToCheck opens a database even if what it keeps of the form key is damaged.
	ToCheck bool
}

// A Store is an open database. It is safe for concurrent use, as are its sites.
type Store struct {
	db                  *database
	codec               *block.Codec
	formKey, newFormKey string
	cipher              atomic.Pointer[formCipher] // nil without a key

	mu    sync.Mutex
	sites map[string]*knownSite

	polling sync.Mutex
	polled  map[int64]*polledRow
}

// Open opens the database at a file's path or a postgres:// address, and makes
// or migrates it where needed.
func Open(ctx context.Context, dsn string, o Options) (*Store, error) {
	codec, err := block.NewCodec()
	if err != nil {
		return nil, err
	}
	db, err := openDatabase(dsn, o.MustExist)
	if err != nil {
		return nil, err
	}
	s := &Store{db: db, codec: codec, formKey: o.FormKey, newFormKey: o.NewFormKey, sites: map[string]*knownSite{}}
	if err = db.migrate(ctx, o.MustExist); err == nil {
		if err = s.unlockForms(ctx); o.ToCheck && errors.Is(err, ErrDamaged) {
			err = nil
		}
	}
	if err != nil {
		db.close()
		if o.ToCheck {
			err = pastMending(err)
		}
		return nil, db.cannotOpen(err)
	}
	return s, nil
}

func openDatabase(dsn string, mustExist bool) (*database, error) {
	if strings.HasPrefix(dsn, "postgres://") || strings.HasPrefix(dsn, "postgresql://") {
		return openPostgres(dsn)
	}
	return openSQLite(dsn, mustExist)
}

// Close commits the events that are queued, and closes the database.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, known := range s.sites {
		if st := known.open.Value(); st != nil {
			st.Events.queue.Close()
		}
	}
	return s.db.close()
}

// EmptyLog overwrites what deleted rows have left in SQLite's log, unless a reader
// still needs it. The last process to close the database does so too.
func (s *Store) EmptyLog(ctx context.Context) error {
	_, err := s.db.dialect.emptyLog(ctx, s.db, 0)
	return err
}
