package store

import (
	"cmp"
	"context"

	"example.com/usher/internal/site"
)

// checkName refuses a name that one of the databases could not index.
func checkName(name string) error { return site.CheckText("the name", name, site.MaxAddressBytes) }

// PutNote keeps a small record under a name. Erase does not look into notes, so
// they must hold nothing personal.
func (s *Site) PutNote(ctx context.Context, name string, value []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	return s.db.write(ctx, func(c conn) error {
		return c.exec(`INSERT INTO notes VALUES ($1, $2, $3) ON CONFLICT (site, name) DO UPDATE SET value = excluded.value`, s.id, name, value)
	})
}

// Note returns the record of that name.
func (s *Site) Note(ctx context.Context, name string) (value []byte, err error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	err = s.db.reader(ctx).query(`SELECT value FROM notes WHERE site = $1 AND name = $2`, s.id, name).one(&value)
	return value, named(err, "note", name)
}

// TakeNote returns a record and deletes it. Of many callers, one gets it.
func (s *Site) TakeNote(ctx context.Context, name string) (value []byte, err error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	err = s.db.write(ctx, func(c conn) error {
		return c.query(`DELETE FROM notes WHERE site = $1 AND name = $2 RETURNING value`, s.id, name).one(&value)
	})
	if err != nil {
		return nil, named(err, "note", name)
	}
	return value, nil
}

// ClaimMail records that a mailing is about to go to a user, and reports whether
// it is the first to. It is false too for a user who was erased during the mailing.
func (s *Site) ClaimMail(ctx context.Context, mailing, user string) (first bool, err error) {
	if err := cmp.Or(checkName(mailing), site.Person{User: user}.Check()); err != nil {
		return false, err
	}
	var added int64
	err = s.update(ctx, func(c conn, _ *siteRow) (err error) {
		added, err = c.count(`INSERT INTO mailed SELECT CAST($1 AS BIGINT), CAST($2 AS TEXT), CAST($3 AS TEXT)
			WHERE EXISTS (SELECT 1 FROM users WHERE site = $1 AND id = $2)
			OR NOT EXISTS (SELECT 1 FROM tombstones WHERE site = $1 AND digest = $4)
			ON CONFLICT DO NOTHING`, s.id, user, mailing, s.tombstone(site.Person{User: user}))
		return err
	})
	return err == nil && added > 0, err
}

// ReleaseMail undoes ClaimMail, for a message that is known not to have been sent.
func (s *Site) ReleaseMail(ctx context.Context, mailing, user string) error {
	return s.db.write(ctx, func(c conn) error {
		return c.exec(`DELETE FROM mailed WHERE site = $1 AND user_id = $2 AND mailing = $3`, s.id, user, mailing)
	})
}
