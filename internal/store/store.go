// Package store keeps everything that Usher knows, in SQLite or PostgreSQL.
// Any number of processes may share a database. docs/storage.md has the design.
//
// A missing thing is site.ErrNotFound. A full write queue, or a database that is
// away or full, is site.ErrBusy.
package store

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/block"
)

// Options say how to open a database.
type Options struct {
	// FormKey encrypts form values, those already stored too. From then on the
	// database opens only with this key. Empty leaves them unencrypted.
	FormKey string
	// MustExist refuses a database that Usher has not made yet, and leaves it so.
	MustExist bool
	// ToCheck opens a database even if what it keeps of the form key is damaged.
	ToCheck bool
}

// A Store is an open database. It is safe for concurrent use, as are its sites.
type Store struct {
	db      *database
	codec   *block.Codec
	formKey string
	cipher  atomic.Pointer[formCipher] // nil without a key

	mu    sync.Mutex
	sites map[string]*Site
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
	s := &Store{db: db, codec: codec, formKey: o.FormKey, sites: map[string]*Site{}}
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
	for _, st := range s.sites {
		st.Events.queue.Close()
	}
	return s.db.close()
}

// EmptyLog overwrites what deleted rows have left in SQLite's log, unless a reader
// still needs it. The last process to close the database does so too.
func (s *Store) EmptyLog(ctx context.Context) error {
	_, err := s.db.dialect.emptyLog(ctx, s.db, 0)
	return err
}

// Site returns the site of that name, which is made on first use.
func (s *Store) Site(ctx context.Context, name string) (*Site, error) {
	s.mu.Lock()
	st := s.sites[name]
	s.mu.Unlock()
	if st != nil {
		return st, nil
	}
	if name == "" {
		return nil, site.Errorf(site.ErrInvalid, "a site needs a name")
	}
	if err := site.CheckText("the site's name", name, site.MaxIDBytes); err != nil {
		return nil, err
	}
	st = newSite(s, name)
	if err := st.findOrMake(ctx); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sites[name] == nil {
		s.sites[name] = st
	}
	return s.sites[name], nil
}

func (s *scope) findOrMake(ctx context.Context) error {
	// The insert does nothing when another node takes the name, or the id, first.
	for range maxAttempts {
		var row siteRow
		err := s.db.reader(ctx).query(`SELECT * FROM sites WHERE name = $1`, s.name).oneSound("sites", row.fields(&s.id, &s.secret)...)
		if !errors.Is(err, site.ErrNotFound) {
			return err
		}
		err = s.db.write(ctx, func(c conn) error {
			if err := c.query(`SELECT coalesce(max(id), 0) + 1 FROM sites`).one(&s.id); err != nil {
				return err
			}
			row.Site = s.name
			values := row.values(s.id, randomBytes(32))
			_, err := c.put(`INSERT INTO sites VALUES %s ON CONFLICT DO NOTHING`, len(values), values...)
			return err
		})
		if err != nil {
			return err
		}
	}
	return errOvertaken
}

// States returns the state of every site, by name, in one cheap query. It
// verifies none, so that one site's damage does not hide the others.
func (s *Store) States(ctx context.Context) ([]State, error) {
	var states []State
	var row siteRow
	err := s.db.reader(ctx).query(`SELECT * FROM sites ORDER BY name`).each(func() error {
		states = append(states, row.State)
		return nil
	}, append(row.fields(new(int64), new([]byte)), new(int64))...)
	return states, err
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}
