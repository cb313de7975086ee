package store

import (
	"context"
	"errors"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/driver"
)

// emptyLog copies the log's pages into the file, and cuts the log to nothing.
// With secure_delete, no deleted byte is then left in either. That costs what was
// lately written, whatever the file's size. Callers who wait together share the work.
func (d *sqliteDialect) emptyLog(ctx context.Context, db *database, wait time.Duration) (done bool, err error) {
	ticket, deadline := d.asked.Add(1), time.Now().Add(wait)
	d.emptying.Lock()
	defer d.emptying.Unlock()
	// Waiting for a reader blocks writers, so the waits are short and have gaps between them.
	const turn, gap = 50 * time.Millisecond, 200 * time.Millisecond
	for d.served < ticket {
		asked := d.asked.Load()
		err = withRawWriter(ctx, db, func(c *sqlite3.Conn) error {
			defer c.BusyTimeout(patience)
			c.BusyTimeout(turn)
			_, _, err := c.WALCheckpoint("main", sqlite3.CHECKPOINT_TRUNCATE)
			return err
		})
		switch {
		case err == nil:
			d.served = asked
		case !errors.Is(err, sqlite3.BUSY):
			return false, err
		case time.Now().After(deadline):
			return false, nil
		default:
			if err := pause(ctx, gap); err != nil {
				return false, err
			}
		}
	}
	return true, nil
}

func (*sqliteDialect) compact(ctx context.Context, db *database) error {
	return withRawWriter(ctx, db, func(c *sqlite3.Conn) error { return c.Exec(`VACUUM`) })
}

func withRawWriter(ctx context.Context, db *database, use func(*sqlite3.Conn) error) error {
	if err := db.enter(ctx, db.writes); err != nil {
		return err
	}
	defer db.writes.leave()
	c, err := db.writes.Conn(ctx)
	if err != nil {
		return db.explain(ctx, err)
	}
	defer c.Close()
	return db.explain(ctx, c.Raw(func(inner any) error {
		raw := inner.(driver.Conn).Raw()
		defer raw.SetInterrupt(raw.SetInterrupt(ctx))
		return use(raw)
	}))
}
