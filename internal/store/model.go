package store

import (
	"context"
	"database/sql"
	"slices"

	"example.com/usher/internal/site"
)

// modelPartBytes keeps a model of any size within what a driver holds at once.
const modelPartBytes = 1 << 20

var errStale = site.Errorf(site.ErrBusy, "a later model was stored during the training")

// Put replaces the site's model, and returns its version, which no other has
// had. Erasures since the training began are still to be hidden, as Erased tells.
func (s *Models) Put(ctx context.Context, data []byte, trainedFrom State) (version int64, err error) {
	return s.PutFrom(ctx, 0, data, trainedFrom)
}

// PutFrom is Put for a model that begins as the one of trainedFrom does. It leaves so many bytes of that in place.
func (s *Models) PutFrom(ctx context.Context, offset int, data []byte, trainedFrom State) (version int64, err error) {
	reflectsErasure, first := false, offset/modelPartBytes
	err = s.update(ctx, func(c conn, row *siteRow) error {
		if trainedFrom.Erasures < row.ErasuresInModel || offset > 0 && trainedFrom.Model != row.Model {
			return errStale
		}
		reflectsErasure, row.ErasuresInModel = trainedFrom.Erasures > row.ErasuresInModel, trainedFrom.Erasures
		if err := c.exec(`DELETE FROM erasures WHERE site = $1 AND revision <= $2`, s.id, row.ErasuresInModel); err != nil {
			return err
		}
		var kept []byte
		if offset%modelPartBytes > 0 {
			err := c.query(`SELECT * FROM models WHERE site = $1 AND part = $2`, s.id, first).eachSound("models", func() error { return nil }, new(int64), new(int64), &kept)
			if err != nil {
				return err
			}
		}
		if err := c.exec(`DELETE FROM models WHERE site = $1 AND part >= $2`, s.id, first); err != nil {
			return err
		}
		fits := min(len(data), modelPartBytes-offset%modelPartBytes)
		parts := slices.AppendSeq([][]byte{append(kept[:offset%modelPartBytes], data[:fits]...)}, slices.Chunk(data[fits:], modelPartBytes))
		for i, part := range parts {
			if _, err := c.put(`INSERT INTO models VALUES %s`, 3, s.id, first+i, part); err != nil {
				return err
			}
		}
		row.LastModel++
		row.Model, version = row.LastModel, row.LastModel
		return nil
	})
	if err == nil && reflectsErasure {
		err = s.db.scrub(ctx) // of the last model
	}
	if err != nil {
		return 0, err
	}
	return version, nil
}

// Latest returns the site's model.
func (s *Models) Latest(ctx context.Context) (version int64, data []byte, err error) {
	err = s.snapshot(ctx, func(c conn, row siteRow) error {
		var size int
		if err := c.query(`SELECT coalesce(sum(length(data)), 0) FROM models WHERE site = $1`, s.id).one(&size); err != nil {
			return err
		}
		if row.Model == 0 || size == 0 { // a backup may have left it out
			return site.Errorf(site.ErrNotFound, "site %q has no model", s.name)
		}
		version, data = row.Model, make([]byte, 0, size)
		var part sql.RawBytes
		return c.query(`SELECT * FROM models WHERE site = $1 ORDER BY part`, s.id).eachSound("models", func() error {
			data = append(data, part...)
			return nil
		}, new(int64), new(int64), &part)
	})
	if err != nil {
		return 0, nil, err
	}
	return version, data, nil
}
