package service

import (
	"context"
	"errors"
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
	Sites []*Site // that they may open
	Home  *Site   // whose link or key they came by
	KeyID string  // of that key; empty after a link

	token string
}

// Session finds the session of a token. One that a key began ends with the key.
func (s *Service) Session(ctx context.Context, token string) (Session, error) {
	home, key, err := s.findPass(ctx, token, false)
	if err != nil {
		return Session{}, err
	}
	if key == "" {
		return Session{Sites: s.Sites(), Home: home, token: token}, nil
	}
	id := s.keys.ID(key)
	if id == "" {
		return Session{}, auth.ErrNoPass
	}
	return Session{Sites: []*Site{home}, Home: home, KeyID: id, token: token}, nil
}

// SignOut ends the session on every node.
func (s Session) SignOut(ctx context.Context) error { return s.Home.Passes.Withdraw(ctx, s.token) }

func (s *Service) findPass(ctx context.Context, text string, once bool) (home *Site, key string, err error) {
	if !s.loaded.Load() {
		return nil, "", s.Ready()
	}
	for _, home := range s.Sites() {
		if key, err := home.Passes.Find(ctx, text, once); !errors.Is(err, auth.ErrNoPass) {
			return home, key, err
		}
	}
	return nil, "", auth.ErrNoPass
}
