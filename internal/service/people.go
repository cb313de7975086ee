package service

import (
	"context"
	"errors"
	"maps"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/export"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// A Member is a user's registration with their segment.
type Member struct {
	site.User
	Segment *engine.Segment `json:"segment,omitzero"`
}

// Member returns a registered user. One who asks with their own token exists, so they may have an empty registration.
func (c Caller) Member(ctx context.Context, id string) (Member, error) {
	id, err := c.UserID(id)
	if err != nil {
		return Member{}, err
	}
	user, err := c.Site.store.People.User(ctx, id)
	if errors.Is(err, site.ErrNotFound) && c.User == id {
		user = site.User{ID: id}
	} else if err != nil {
		return Member{}, err
	}
	return c.MemberOf(ctx, user)
}

// MemberOf gives a registration its segment.
func (c Caller) MemberOf(ctx context.Context, user site.User) (Member, error) {
	profile, err := c.Site.History(ctx, user.ID)
	profile.User = user
	return Member{user, c.Site.Engine().SegmentOf(&profile)}, err
}

// UpdateUser changes part of a registration, making it if there is none. No
// other change comes between its reading and its writing.
func (c Caller) UpdateUser(ctx context.Context, id string, change func(*site.User)) error {
	id, err := c.UserID(id)
	if err != nil {
		return err
	}
	return c.Site.Ingest.ChangeUser(ctx, store.UserChange{ID: id, Apply: change})
}

// ChangeInterests sets some of a user's interests, removes those that are nil, and leaves the rest.
func (c Caller) ChangeInterests(ctx context.Context, id string, changes map[string]*float64) error {
	return c.UpdateUser(ctx, id, func(u *site.User) {
		interests := site.Interests{}
		maps.Copy(interests, u.Interests)
		for category, interest := range changes {
			if delete(interests, category); interest != nil {
				interests[category] = *interest
			}
		}
		u.Interests = interests
	})
}

// ChooseLists sets the mailing lists that a user has just opted into, even after an unsubscribe.
func (c Caller) ChooseLists(ctx context.Context, id string, lists []string) error {
	id, err := c.UserID(id)
	if err != nil {
		return err
	}
	return c.Site.Ingest.ChangeUser(ctx, store.UserChange{ID: id, Apply: func(u *site.User) { u.Lists = lists }, OptIn: true})
}

// PersonalData returns all that is held on a user or a visitor. A visitor's needs the secret key.
func (c Caller) PersonalData(ctx context.Context, p site.Person) (_ export.PersonalData, err error) {
	if p.User != "" || c.Access != engine.Owner {
		p.Visitor = ""
		if p.User, err = c.UserID(p.User); err != nil {
			return export.PersonalData{}, err
		}
	}
	if c.Access != engine.Owner {
		// Only imports, and an earlier version, can have stored so much.
		if bytes, err := c.Site.store.Forms.Bytes(ctx, p.User); err != nil {
			return export.PersonalData{}, err
		} else if bytes > 2*site.MaxUserFormBytes {
			return export.PersonalData{}, site.Errorf(site.ErrForbidden, "the user has over %d MiB of form entries, which is the limit without the secret key", 2*site.MaxUserFormBytes>>20)
		}
	}
	return c.Site.Export.Person(ctx, p)
}

// Erase removes a person and their linked visitors from the store and the caches.
// Every node hides their addresses until a model without them is trained, which a
// server does by itself.
func (s *Site) Erase(ctx context.Context, p site.Person) (store.Erasure, error) {
	removed, err := s.store.People.Erase(ctx, p)
	if err != nil {
		return store.Erasure{}, err
	}
	return removed, s.Refresh(ctx)
}
