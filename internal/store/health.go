package store

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
)

// ErrRolledBack means that the database has lost commits which this process had
// seen. What the process remembers of it is then wrong, so it must start again.
var ErrRolledBack = errors.New("the database has gone back in time, by a restore or a failover; start Usher again")

var (
	errSilent   = &busyError{"the database does not answer", errors.New("a ping timed out")}
	errUpgraded = &busyError{"the database has been migrated by a newer Usher", errors.New("upgrade this node")}
)

// Ping reports whether the database can be used. It has a connection of its own,
// so no load on the others delays it. If the database is silent, or a newer Usher
// has migrated it, all other calls fail at once as busy until a Ping succeeds.
func (s *Store) Ping(ctx context.Context) error {
	db := s.db
	wait := db.dialect.pingWait()
	if db.refusal.Load() != nil {
		wait = max(wait, patience) // reaching a standby may take a timeout for each host before it
	}
	probe, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	version, err := appliedVersion(conn{ctx: probe, db: db, pool: db.probes})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil && probe.Err() != nil:
		db.refusal.Store(errSilent)
		db.dialect.hangUp()
		return errSilent
	case err == nil && version > schemaVersion:
		db.refusal.Store(errUpgraded)
		return errUpgraded
	case err == nil:
		db.refusal.Store(nil)
	}
	return err
}

// enter takes one of a pool's slots, unless Ping has found the database unusable.
func (db *database) enter(ctx context.Context, p *pool) error {
	select {
	case p.slots <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if refusal := db.refusal.Load(); refusal != nil && p != db.probes {
		p.leave()
		return refusal
	}
	return nil
}

// age grows with every commit that changes the row.
func (r *siteRow) age() int64 {
	return int64(r.Position) + r.Settings + r.Keys + r.Pages + r.Users + r.Imports + r.Forms + r.Erasures +
		r.tombstones + r.LastModel + r.lastBlock + r.removals
}

// A watermark is the greatest age at which a site's row is known to have been committed.
type watermark struct{ atomic.Int64 }

func (w *watermark) raise(to int64) {
	for known := w.Load(); known < to && !w.CompareAndSwap(known, to); known = w.Load() {
	}
}

// rolledBack is for good, since other nodes may take the row past its old age.
func (w *watermark) rolledBack() error {
	w.raise(math.MaxInt64)
	return &busyError{"the database has gone back in time", ErrRolledBack}
}
