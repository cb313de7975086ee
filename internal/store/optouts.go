package store

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/usher/internal/site"
)

// An opt-out is a note named by a keyed hash of a mailbox. It lists, by keyed
// hashes too, the users who have chosen lists since. So it outlasts an erasure.
const optOutPrefix = "opt-out "

func (s *Site) optOutName(mailbox string) string {
	return fmt.Sprintf("%s%016x", optOutPrefix, uint64(digest(s.secret, "mailbox", mailbox)))
}

func (s *Site) optInMark(user string) string {
	return fmt.Sprintf("%016x ", uint64(digest(s.secret, "opt-in", user)))
}

// OptOut stops mail to a mailbox, whichever users have it now or later.
func (s *Site) OptOut(ctx context.Context, mailbox string) error {
	return s.PutNote(ctx, s.optOutName(mailbox), []byte(" "))
}

// optIn exempts one user from their mailbox's opt-out, if it has one.
func (s *Site) optIn(c conn, u *site.User) error {
	name, mark := s.optOutName(u.Mailbox()), s.optInMark(u.ID)
	value, err := s.readNote(c, name)
	if errors.Is(err, site.ErrNotFound) {
		return nil
	} else if err != nil || strings.Contains(string(value), mark) {
		return err
	}
	return s.putNote(c, name, append(value, mark...))
}

// OptedOut returns a test of whether a user's mailbox has opted out since they
// last chose their lists. It knows of the one mailbox given, or of all if that is empty.
func (s *Site) OptedOut(ctx context.Context, mailbox string) (func(*site.User) bool, error) {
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
