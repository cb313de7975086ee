package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"example.com/usher/internal/site"
)

// modelPartBytes keeps a model of any size within what a driver holds at once.
const modelPartBytes = 1 << 20

// ErrStale refuses a model that may have learned what is now erased.
var ErrStale = errors.New("a person or an address was erased while the model was being trained")

// PutModel replaces the site's model, and returns its version, which no other has had.
func (s *Site) PutModel(ctx context.Context, data []byte, trainedFrom State) (version int64, err error) {
	err = s.update(ctx, func(c conn, row *siteRow) error {
		if row.Erasures != trainedFrom.Erasures {
			return ErrStale
		}
		if err := c.exec(`DELETE FROM models WHERE site = $1`, s.id); err != nil {
			return err
		}
		for i, part := range slices.Collect(slices.Chunk(data, modelPartBytes)) {
			if err := c.exec(`INSERT INTO models VALUES ($1, $2, $3)`, s.id, i, part); err != nil {
				return err
			}
		}
		row.lastModel++
		row.Model, version = row.lastModel, row.lastModel
		return nil
	})
	if err != nil {
		return 0, err
	}
	return version, nil
}

// dropModel deletes a model that knows what must be forgotten, and makes those being trained stale.
func (s *Site) dropModel(c conn, row *siteRow) error {
	row.Model = 0
	row.Erasures++
	return c.exec(`DELETE FROM models WHERE site = $1`, s.id)
}

// Model returns the site's model.
func (s *Site) Model(ctx context.Context) (version int64, data []byte, err error) {
	err = s.snapshot(ctx, func(c conn, row siteRow) error {
		if version = row.Model; version == 0 {
			return site.Errorf(site.ErrNotFound, "site %q has no model", s.name)
		}
		var size int
		if err := c.query(`SELECT coalesce(sum(length(data)), 0) FROM models WHERE site = $1`, s.id).one(&size); err != nil {
			return err
		}
		data = make([]byte, 0, size)
		var part sql.RawBytes
		return c.query(`SELECT data FROM models WHERE site = $1 ORDER BY part`, s.id).each(func() error {
			data = append(data, part...)
			return nil
		}, &part)
	})
	if err != nil {
		return 0, nil, err
	}
	return version, data, nil
}
