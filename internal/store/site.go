package store

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/block"
)

// A Site is one site's part of a store.
type Site struct {
	store  *Store
	db     *database
	codec  *block.Codec
	id     int64
	name   string
	secret []byte

	queue     queue
	mirror    mirror
	readAhead atomic.Pointer[stretch]
	sealing   sync.Mutex
	seen      watermark
}

// A State tells whether anything has changed: each revision grows with every
// change of its kind.
type State struct {
	Site     string
	Position site.Position // of the last committed event or form entry

	Settings, Keys, Pages, Users int64
	Imports                      int64 // imports that are not Live, Rewrite and Expire
	Forms, Erasures              int64
	Model                        int64 // the model's version, or 0 for none
}

// A siteRow is the part of a row of sites that changes.
type siteRow struct {
	State
	lastModel int64 // outlives the model, so that no version is used twice
	layout
}

const siteColumns = `name, position, settings, keys, pages, users, imports, forms, erasures, model, last_model, last_block, removals`

func (r *siteRow) fields() []any {
	return []any{&r.Site, (*int64)(&r.Position), &r.Settings, &r.Keys, &r.Pages, &r.Users, &r.Imports, &r.Forms,
		&r.Erasures, &r.Model, &r.lastModel, &r.lastBlock, &r.removals}
}

// Name is the site's name.
func (s *Site) Name() string { return s.name }

// Secret is 32 random bytes that were made with the site, for keyed hashes.
func (s *Site) Secret() []byte { return slices.Clone(s.secret) }

// State returns the site's present state.
func (s *Site) State(ctx context.Context) (State, error) {
	row, err := s.row(s.db.reader(ctx))
	return row.State, err
}

func (s *Site) row(c conn) (siteRow, error) { return s.readRow(c, "") }

// readRow must be its transaction's first query, or an older snapshot would pass for a rollback.
func (s *Site) readRow(c conn, locking string) (row siteRow, err error) {
	known := s.seen.Load()
	err = c.query(`SELECT `+siteColumns+` FROM sites WHERE id = $1`+locking, s.id).one(row.fields()...)
	if errors.Is(err, site.ErrNotFound) || err == nil && row.age() < known {
		s.seen.raise(math.MaxInt64) // for good, since other nodes may take the row past its old age
		return siteRow{}, &busyError{"the database has gone back in time", ErrRolledBack}
	}
	if err == nil {
		s.seen.raise(row.age())
	}
	return row, err
}

// snapshot runs read in a transaction that sees one moment of the site.
func (s *Site) snapshot(ctx context.Context, read func(conn, siteRow) error) error {
	return s.db.snapshot(ctx, func(c conn) error {
		row, err := s.row(c)
		if err != nil {
			return err
		}
		return read(c, row)
	})
}

// update runs change in a transaction, as the site's only writer, and stores
// what it did to the site's row.
func (s *Site) update(ctx context.Context, change func(conn, *siteRow) error) error {
	var r siteRow
	err := s.db.write(ctx, func(c conn) (err error) {
		if r, err = s.readRow(c, " FOR UPDATE"); err != nil {
			return err
		}
		before := r
		if err := change(c, &r); err != nil || r == before {
			return err
		}
		return c.exec(`UPDATE sites SET position = $2, settings = $3, keys = $4, pages = $5, users = $6, imports = $7,
			forms = $8, erasures = $9, model = $10, last_model = $11, last_block = $12, removals = $13 WHERE id = $1`,
			s.id, int64(r.Position), r.Settings, r.Keys, r.Pages, r.Users, r.Imports,
			r.Forms, r.Erasures, r.Model, r.lastModel, r.lastBlock, r.removals)
	})
	if err == nil {
		s.seen.raise(r.age())
	}
	return err
}

// step is update for one of many transactions in a row. It leaves a gap after
// itself, because other processes poll for SQLite's lock and would never get it.
func (s *Site) step(ctx context.Context, change func(conn, *siteRow) error) error {
	var began time.Time
	err := s.update(ctx, func(c conn, row *siteRow) error {
		began = time.Now()
		return change(c, row)
	})
	if took := time.Since(began); err == nil && took > 2*time.Millisecond {
		time.Sleep(min(took/4, 5*time.Millisecond))
	}
	return err
}

// Lock tries once to become the only one, among all processes, to run a job of
// this site. The lock is freed by release, or when its holder dies. The context
// held ends with ctx, on release, and if the lock is lost.
func (s *Site) Lock(ctx context.Context, job string) (held context.Context, release func(), ok bool, err error) {
	held, end := context.WithCancel(ctx)
	unlock, err := s.db.dialect.tryLock(ctx, digest(s.secret, "lock", job), end)
	if unlock == nil {
		end()
		return held, func() {}, false, s.db.explain(ctx, err)
	}
	return held, sync.OnceFunc(func() { end(); unlock() }), true, nil
}

// digest is a keyed hash of a list of texts. It is never 0.
func digest(key []byte, texts ...string) int64 {
	mac := hmac.New(sha256.New, key)
	for _, text := range texts {
		fmt.Fprintf(mac, "%d:%s", len(text), text)
	}
	return int64(binary.BigEndian.Uint64(mac.Sum(nil)) | 1)
}
