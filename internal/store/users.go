package store

import (
	"context"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/site"
)

// usersPerCommit keeps the transactions of a large import short.
const usersPerCommit = 4 << 10

type registration struct {
	site.User
	Unsubscribed bool `json:"unsubscribed,omitempty"`
}

// A UserChange alters one registration, which is empty if there is none yet.
// Apply runs while the site is locked, and must not use the store.
type UserChange struct {
	ID    string
	Apply func(*site.User)
	// OptIn says that the user has just chosen their lists. Nothing else undoes an unsubscribe.
	OptIn bool
	// Stored, if not nil, is set to the registration as it is written.
	Stored *site.User
}

// UpdateUsers reads, changes and writes each user in one transaction, and counts
// those that changed. Of several changes to one user, the last is made. An import
// must not undo what people did themselves: it leaves out whoever was erased,
// and keeps the stored interests of a user for whom it has none.
func (s *People) UpdateUsers(ctx context.Context, changes []UserChange, imported bool) (changed int, err error) {
	changes = lastOfEach(changes, func(c *UserChange) string { return c.ID })
	for _, change := range changes {
		if err := (&site.User{ID: change.ID}).Check(); err != nil {
			return 0, err
		}
	}
	write := s.update
	if imported {
		write = s.step
	}
	for changes := range slices.Chunk(changes, usersPerCommit) {
		var written int64
		err := write(ctx, func(c conn, row *siteRow) error {
			merged, err := s.mergeUsers(c, row, changes, imported)
			if err == nil {
				written, err = s.writeUsers(c, row, merged)
			}
			return err
		})
		if err != nil {
			return changed, err
		}
		changed += int(written)
	}
	return changed, nil
}

// mergeUsers returns what is to be stored after the changes.
func (s *People) mergeUsers(c conn, row *siteRow, changes []UserChange, imported bool) (merged []registration, err error) {
	var tombstones tombstones
	if imported && row.tombstones > 0 {
		if tombstones, err = s.readTombstones(c, row.tombstones); err != nil {
			return nil, err
		}
	}
	ids := make([]string, len(changes))
	for i := range changes {
		ids[i] = changes[i].ID
	}
	stored, err := s.registrations(c, ids)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if tombstones.hasUser(change.ID) {
			continue
		}
		old := stored[change.ID]
		u := old.User
		u.ID = change.ID
		change.Apply(&u)
		if !strings.EqualFold(u.Email, old.Email) && tombstones.hasUser(u.Email) { // the same person, under another tool's id
			continue
		}
		if err := u.Check(); err != nil {
			return nil, err
		}
		if old.Unsubscribed && !change.OptIn {
			u.Lists = nil
		}
		if change.OptIn && len(u.Lists) > 0 {
			if err := s.all.Mail.optIn(c, &u); err != nil {
				return nil, err
			}
		}
		if imported && len(u.Interests) == 0 {
			u.Interests = old.Interests
		}
		if change.Stored != nil {
			*change.Stored = u
		}
		merged = append(merged, registration{u, old.Unsubscribed && len(u.Lists) == 0})
	}
	return merged, nil
}

func (s *People) writeUsers(c conn, row *siteRow, users []registration) (changed int64, err error) {
	var args []any
	for i := range users {
		data, err := json.Marshal(&users[i])
		if err != nil {
			return 0, err
		}
		args = append(args, s.id, users[i].ID, row.Users+1, data)
	}
	return upsert(c, "users", "id", args, &row.Users)
}

func (s *People) registrations(c conn, ids []string) (map[string]registration, error) {
	found := map[string]registration{}
	for q := range among(c, `SELECT * FROM users WHERE site + 0 = $1 AND id IN %s`, s.id, ids) {
		if err := eachJSON(q, "users", func(r registration) error { found[r.ID] = r; return nil }); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (s *People) registration(c conn, id string) (registration, error) {
	if err := (site.Person{User: id}).Check(); err != nil {
		return registration{}, err
	}
	found, err := s.registrations(c, []string{id})
	if err == nil && len(found) == 0 {
		err = named(site.ErrNotFound, "user", id)
	}
	return found[id], err
}

// User returns one user's registration.
func (s *People) User(ctx context.Context, id string) (site.User, error) {
	r, err := s.registration(s.db.reader(ctx), id)
	return r.User, err
}

// Users passes to each, by id, the users that changed after a revision. It
// returns the revision to ask from next time. State.Erasures tells when some have gone.
func (s *People) Users(ctx context.Context, afterRevision int64, each func(site.User) error) (revision int64, err error) {
	err = s.snapshot(ctx, func(c conn, row siteRow) error {
		revision = row.Users
		return eachJSON(changedAfter(c, "users", "id", s.id, afterRevision), "users", each)
	})
	return revision, err
}

// Unsubscribe takes a user off all lists, until they opt in again.
func (s *People) Unsubscribe(ctx context.Context, user string) error {
	return s.update(ctx, func(c conn, row *siteRow) error {
		r, err := s.registration(c, user)
		if err == nil {
			r.Lists, r.Unsubscribed = nil, true
			_, err = s.writeUsers(c, row, []registration{r})
		}
		return err
	})
}

// AllUsers lists every registration, by id.
func (s *People) AllUsers(ctx context.Context) (users []site.User, err error) {
	_, err = s.Users(ctx, 0, func(u site.User) error {
		users = append(users, u)
		return nil
	})
	return users, err
}
