package store

import (
	"context"

	"example.com/usher/internal/site"
)

// Add stores a key.
func (s *Keys) Add(ctx context.Context, k site.Key) error {
	return s.update(ctx, func(c conn, row *siteRow) error {
		row.Keys++
		added, err := c.put(`INSERT INTO keys VALUES %s ON CONFLICT DO NOTHING`, 6,
			s.id, k.ID, string(k.Kind), k.Hash, k.Text, int64(k.Created))
		if err == nil && added == 0 {
			return site.Errorf(site.ErrInvalid, "there is a key %q already", k.ID)
		}
		return err
	})
}

// List lists the site's keys, oldest first.
func (s *Keys) List(ctx context.Context) (keys []site.Key, err error) {
	var k site.Key
	err = s.db.reader(ctx).query(`SELECT * FROM keys WHERE site = $1 ORDER BY created, id`, s.id).eachSound("keys", func() error {
		keys = append(keys, k)
		return nil
	}, new(int64), &k.ID, (*string)(&k.Kind), &k.Hash, &k.Text, (*int64)(&k.Created))
	return keys, err
}

// Revoke deletes a key.
func (s *Keys) Revoke(ctx context.Context, id string) error {
	if err := checkName(id); err != nil {
		return err
	}
	return s.update(ctx, func(c conn, row *siteRow) error {
		row.Keys++
		return named(c.query(`DELETE FROM keys WHERE site = $1 AND id = $2 RETURNING id`, s.id, id).one(new(string)), "key", id)
	})
}
