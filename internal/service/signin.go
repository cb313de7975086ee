package service

import (
	"context"
	"errors"
	"slices"
	"strings"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// SignIn trades a one-time code or a secret key for a session's token.
func (s *Service) SignIn(ctx context.Context, credential string) (token string, err error) {
	if !strings.Contains(credential, ".") {
		caller, err := s.Authenticate(ctx, credential, "")
		if errors.Is(err, site.ErrBusy) {
			return "", err
		} else if err != nil || caller.Access != engine.Owner {
			return "", site.Errorf(auth.ErrUnauthorized, "that is neither a sign-in link nor a secret key in use")
		}
		return caller.Site.Passes.Begin(ctx, site.HashKey(credential))
	}
	home, _, err := s.findPass(ctx, credential, true)
	if err != nil {
		return "", err
	}
	if err := home.Passes.Withdraw(ctx, credential); err != nil {
		return "", err
	}
	return home.Passes.Begin(ctx, "")
}

// A Session is an owner who is signed in to the dashboard.
type Session struct {
	Sites []Listing // that they may open
	Home  *Site     // whose link or key they came by; it may not be loaded
	KeyID string    // of that key; empty after a link

	token string
}

// A Listing is what is known of a site without loading it.
type Listing struct {
	Name    string
	Blank   bool // it has only its name: no data, key or setting
	Trained bool
}

// Session finds the session of a token. One that a key began ends with the key.
func (s *Service) Session(ctx context.Context, token string) (Session, error) {
	home, key, err := s.findPass(ctx, token, false)
	if err != nil {
		return Session{}, err
	}
	_ = s.poll(ctx) // for a site that was just made; Run reports what fails
	session := Session{Home: home, KeyID: s.sites.keys.ID(key), token: token}
	if key != "" && session.KeyID == "" {
		return Session{}, auth.ErrNoPass
	}
	for _, e := range s.sites.all() {
		if state := e.state.Load(); key == "" || e.name == home.Name() {
			session.Sites = append(session.Sites, Listing{e.name, !state.HasData() && state.Keys+state.Settings == 0, state.Model > 0})
		}
	}
	return session, nil
}

// Open loads one of the session's sites. Any other is like one that does not exist.
func (s Session) Open(ctx context.Context, name string) (*Site, error) {
	if !slices.ContainsFunc(s.Sites, func(l Listing) bool { return l.Name == name }) {
		return nil, site.ErrNotFound
	}
	node := s.Home.service
	return node.use(ctx, node.sites.find(name))
}

// SignOut ends the session on every node.
func (s Session) SignOut(ctx context.Context) error { return s.Home.Passes.Withdraw(ctx, s.token) }

func (s *Service) findPass(ctx context.Context, text string, once bool) (home *Site, key string, err error) {
	if !s.loaded.Load() {
		return nil, "", s.Ready()
	}
	e := s.sites.find(auth.SiteOfPass(text))
	if e == nil {
		return nil, "", auth.ErrNoPass
	}
	if home, err = s.open(ctx, e); err == nil {
		key, err = home.Passes.Find(ctx, text, once)
	}
	return home, key, err
}
