package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/usher/internal/site"
)

// An opt-out is a note named by a keyed hash of a mailbox. It lists, by keyed
// hashes too, the users who have chosen lists since. So it outlasts an erasure.
const optOutPrefix = "opt-out "

func (s *Mail) optOutName(mailbox string) string {
	return fmt.Sprintf("%s%016x", optOutPrefix, uint64(digest(s.secret, "mailbox", mailbox)))
}

func (s *Mail) optInMark(user string) string {
	return fmt.Sprintf("%016x ", uint64(digest(s.secret, "opt-in", user)))
}

// OptOut stops mail to a mailbox, whichever users have it now or later.
func (s *Mail) OptOut(ctx context.Context, mailbox string) error {
	return s.all.Notes.Put(ctx, s.optOutName(mailbox), []byte(" "))
}

// optIn exempts one user from their mailbox's opt-out, if it has one.
func (s *Mail) optIn(c conn, u *site.User) error {
	name, mark := s.optOutName(u.Mailbox()), s.optInMark(u.ID)
	value, err := s.all.Notes.readNote(c, name)
	if errors.Is(err, site.ErrNotFound) {
		return nil
	} else if err != nil || strings.Contains(string(value), mark) {
		return err
	}
	return s.all.Notes.putNote(c, name, append(value, mark...))
}

// OptedOut returns a test of whether a user's mailbox has opted out since they
// last chose their lists. It knows of the one mailbox given, or of all if that is empty.
func (s *Mail) OptedOut(ctx context.Context, mailbox string) (func(*site.User) bool, error) {
	prefix := optOutPrefix
	if mailbox != "" {
		prefix = s.optOutName(mailbox)
	}
	optIns := map[string]string{}
	var name string
	var value []byte
	err := s.db.reader(ctx).query(`SELECT * FROM notes WHERE site = $1 AND name >= $2 AND name < $3`, s.id, prefix, prefix+"~").
		eachSound("notes", func() error { optIns[name] = string(value); return nil }, new(int64), &name, &value)
	return func(u *site.User) bool {
		since, optedOut := optIns[s.optOutName(u.Mailbox())]
		return optedOut && !strings.Contains(since, s.optInMark(u.ID))
	}, err
}

// Claim records that a mailing is about to go to the users of one mailbox, and
// reports whether it is the first to. It is false too if one was erased during the mailing.
func (s *Mail) Claim(ctx context.Context, mailing string, users ...string) (first bool, err error) {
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

// Release undoes Claim, for a message that is known not to have been sent.
func (s *Mail) Release(ctx context.Context, mailing string, users ...string) error {
	return s.db.write(ctx, func(c conn) (err error) {
		for _, user := range users {
			err = cmp.Or(err, c.exec(`DELETE FROM mailed WHERE site = $1 AND user_id = $2 AND mailing = $3`, s.id, user, mailing))
		}
		return err
	})
}
