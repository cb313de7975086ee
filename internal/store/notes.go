package store

import (
	"cmp"
	"context"
	"errors"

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
	return s.db.write(ctx, func(c conn) error { return s.putNote(c, name, value) })
}

func (s *Site) putNote(c conn, name string, value []byte) error {
	_, err := c.put(`INSERT INTO notes VALUES %s ON CONFLICT (site, name) DO UPDATE SET value = excluded.value, checksum = excluded.checksum`, 3, s.id, name, value)
	return err
}

// Note returns the record of that name.
func (s *Site) Note(ctx context.Context, name string) (value []byte, err error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return s.readNote(s.db.reader(ctx), name)
}

func (s *Site) readNote(c conn, name string) (value []byte, err error) {
	err = c.query(`SELECT * FROM notes WHERE site = $1 AND name = $2`, s.id, name).oneSound("notes", new(int64), new(string), &value)
	return value, named(err, "note", name)
}

// TakeNote returns a record and deletes it. Of many callers, one gets it.
func (s *Site) TakeNote(ctx context.Context, name string) (value []byte, err error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	err = s.db.write(ctx, func(c conn) error {
		return c.query(`DELETE FROM notes WHERE site = $1 AND name = $2 RETURNING *`, s.id, name).oneSound("notes", new(int64), new(string), &value)
	})
	if err != nil {
		return nil, named(err, "note", name)
	}
	return value, nil
}

// ClaimMail records that a mailing is about to go to the users of one mailbox, and
// reports whether it is the first to. It is false too if one was erased during the mailing.
func (s *Site) ClaimMail(ctx context.Context, mailing string, users ...string) (first bool, err error) {
	err = s.update(ctx, func(c conn, _ *siteRow) error {
		for _, user := range users {
			if err := cmp.Or(checkName(mailing), site.Person{User: user}.Check()); err != nil {
				return err
			}
			added, err := c.count(`INSERT INTO mailed SELECT CAST($1 AS BIGINT), CAST($2 AS TEXT), CAST($3 AS TEXT), CAST($5 AS BIGINT)
				WHERE EXISTS (SELECT 1 FROM users WHERE site = $1 AND id = $2)
				OR NOT EXISTS (SELECT 1 FROM tombstones WHERE site = $1 AND digest = $4)
				ON CONFLICT DO NOTHING`, s.id, user, mailing, s.tombstone(site.Person{User: user}), checksum([]any{s.id, user, mailing}))
			if err != nil || added == 0 {
				return cmp.Or(err, errClaimed)
			}
		}
		return nil
	})
	if errors.Is(err, errClaimed) {
		return false, nil
	}
	return err == nil, err
}

var errClaimed = errors.New("claimed already")

// ReleaseMail undoes ClaimMail, for a message that is known not to have been sent.
func (s *Site) ReleaseMail(ctx context.Context, mailing string, users ...string) error {
	return s.db.write(ctx, func(c conn) (err error) {
		for _, user := range users {
			err = cmp.Or(err, c.exec(`DELETE FROM mailed WHERE site = $1 AND user_id = $2 AND mailing = $3`, s.id, user, mailing))
		}
		return err
	})
}
