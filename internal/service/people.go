package service

import (
	"context"
	"errors"
	"maps"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// A Member is a user's registration with their segment.
type Member struct {
	site.User
	Segment *engine.Segment `json:"segment,omitzero"`
}

// Member returns a registered user.
func (c Caller) Member(ctx context.Context, id string) (Member, error) {
	id, err := c.user(id)
	if err != nil {
		return Member{}, err
	}
	user, err := c.Site.store.User(ctx, id)
	if err != nil {
		return Member{}, err
	}
	profile := c.Site.profile(ctx, site.Person{User: id})
	profile.User = user
	return Member{user, c.Site.Engine().SegmentOf(&profile)}, nil
}

// PutUser adds or replaces a registration, which is classified at once.
func (s *Site) PutUser(ctx context.Context, user site.User) error {
	if err := user.Check(); err != nil {
		return err
	}
	scrubUser(&user)
	if _, err := s.store.PutUsers(ctx, []site.User{user}, false); err != nil {
		return err
	}
	return s.refresh(ctx)
}

// scrubUser drops the secrets that a registration form may have held.
func scrubUser(user *site.User) { maps.DeleteFunc(user.Attributes, isSecret) }

// UpdateUser changes part of a registration, making it if there is none.
func (c Caller) UpdateUser(ctx context.Context, id string, change func(*site.User)) error {
	id, err := c.user(id)
	if err != nil {
		return err
	}
	user, err := c.Site.store.User(ctx, id)
	if err != nil && !errors.Is(err, site.ErrNotFound) {
		return err
	}
	user.ID = id
	change(&user)
	return c.Site.PutUser(ctx, user)
}

// Erase removes a person and their linked visitors from the store and the
// caches. The stored model goes too, and a server trains the next by itself.
func (s *Site) Erase(ctx context.Context, p site.Person) error {
	if p.Nobody() {
		return site.Errorf(site.ErrInvalid, "name the user or the visitor to erase")
	}
	if err := p.Check(); err != nil {
		return err
	}
	if err := s.store.Erase(ctx, p); err != nil {
		return err
	}
	return s.refresh(ctx)
}
