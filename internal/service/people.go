package service

import (
	"context"
	"errors"
	"maps"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/forms"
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
	id, err := c.user(id)
	if err != nil {
		return Member{}, err
	}
	user, err := c.Site.store.User(ctx, id)
	if errors.Is(err, site.ErrNotFound) && c.User == id {
		user = site.User{ID: id}
	} else if err != nil {
		return Member{}, err
	}
	profile := c.Site.profile(ctx, site.Person{User: id})
	profile.User = user
	return Member{user, c.Site.Engine().SegmentOf(&profile)}, nil
}

// PutUser adds or replaces a registration, which is classified at once.
func (s *Site) PutUser(ctx context.Context, user site.User) error {
	return s.updateUser(ctx, store.UserChange{ID: user.ID, Apply: func(u *site.User) { *u = user }})
}

// UpdateUser changes part of a registration, making it if there is none. No
// other change comes between its reading and its writing.
func (c Caller) UpdateUser(ctx context.Context, id string, change func(*site.User)) error {
	id, err := c.user(id)
	if err != nil {
		return err
	}
	return c.Site.updateUser(ctx, store.UserChange{ID: id, Apply: change})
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
	id, err := c.user(id)
	if err != nil {
		return err
	}
	return c.Site.updateUser(ctx, store.UserChange{ID: id, Apply: func(u *site.User) { u.Lists = lists }, OptIn: true})
}

func (s *Site) updateUser(ctx context.Context, change store.UserChange) error {
	scrubbed := change
	scrubbed.Apply = func(u *site.User) {
		if change.Apply(u); len(u.Attributes) <= site.MaxAttributes { // more are refused
			u.Attributes = scrubAttributes(u.Attributes)
		}
	}
	if _, err := s.store.UpdateUsers(ctx, []store.UserChange{scrubbed}, false); err != nil {
		return err
	}
	return s.refresh(ctx)
}

// scrubAttributes drops the secrets and client addresses that a registration form may have held.
func scrubAttributes(attributes site.Attributes) site.Attributes {
	return site.Attributes(site.DropClientAddresses(forms.Scrub(site.Values(attributes), site.FormRule{})))
}
