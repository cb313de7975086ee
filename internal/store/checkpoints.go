package store

import (
	"context"
	"errors"
	"slices"
)

// checkpointBytes are written in one transaction, so that other writers hardly wait.
const checkpointBytes = 2 << 20

// Get returns one part of each checkpoint, or nil where there is none. A damaged one is none.
func (s *Checkpoints) Get(ctx context.Context, part int, ids []int64) ([][]byte, error) {
	parts := make([][]byte, len(ids))
	for i, id := range ids {
		err := s.db.reader(ctx).query(`SELECT * FROM checkpoints WHERE site = $1 AND id = $2 AND part = $3`, s.id, id, part).
			eachSound("checkpoints", func() error { return nil }, new(int64), new(int64), new(int64), &parts[i])
		if errors.Is(err, ErrDamaged) {
			parts[i] = nil
		} else if err != nil {
			return nil, err
		}
	}
	return parts, nil
}

// Put replaces a checkpoint with the parts that are not empty. It takes several
// transactions, and stores the first part last: where that is, all are.
func (s *Checkpoints) Put(ctx context.Context, id int64, parts [][]byte) error {
	err := s.remove(ctx, id)
	for next := len(parts) - 1; next >= 0 && err == nil; {
		var rows []any
		for size := 0; next >= 0 && size < checkpointBytes; next-- {
			if size += len(parts[next]); len(parts[next]) > 0 {
				rows = append(rows, s.id, id, next, parts[next])
			}
		}
		err = s.step(ctx, func(c conn, _ *siteRow) error {
			_, err := c.put(`INSERT INTO checkpoints VALUES %s`, 4, rows...)
			return err
		})
	}
	return err
}

// KeepOnly removes all other checkpoints.
func (s *Checkpoints) KeepOnly(ctx context.Context, ids []int64) error {
	stored, err := list[int64](s.db.reader(ctx).query(`SELECT DISTINCT id FROM checkpoints WHERE site = $1`, s.id))
	stored = slices.DeleteFunc(stored, func(id int64) bool { return slices.Contains(ids, id) })
	for i := 0; i < len(stored) && err == nil; i++ {
		err = s.remove(ctx, stored[i])
	}
	if err != nil || len(stored) == 0 {
		return err
	}
	return s.db.scrub(ctx) // they may have held what has been erased or has expired
}

// remove takes a checkpoint away a few parts at a time, the first part first.
func (s *Checkpoints) remove(ctx context.Context, id int64) error {
	const partsAtOnce = 32
	parts, err := list[int64](s.db.reader(ctx).query(`SELECT part FROM checkpoints WHERE site = $1 AND id = $2 ORDER BY part`, s.id, id))
	if err != nil {
		return err
	}
	for some := range slices.Chunk(parts, partsAtOnce) {
		err := s.step(ctx, func(c conn, _ *siteRow) error {
			return c.exec(`DELETE FROM checkpoints WHERE site = $1 AND id = $2 AND part <= $3`, s.id, id, some[len(some)-1])
		})
		if err != nil {
			return err
		}
	}
	return nil
}
