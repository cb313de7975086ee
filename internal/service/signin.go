package service

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// How long the dashboard's one-time codes and its sessions last.
const (
	SignInCodeLife = time.Hour
	SessionLife    = 7 * 24 * time.Hour
)

const (
	passesNote = "dashboard passes"
	maxPasses  = 500 // a site's; the oldest make room
	passesWait = 5 * time.Second
)

// A pass is a one-time code or a session. Passes are kept in the store, by
// their hashes, so that every node honours them and a backup opens nothing.
type pass struct {
	Hash    string    `json:"hash"`
	Once    bool      `json:"once,omitzero"`
	Key     string    `json:"key,omitzero"` // the hash of the secret key that signed in, if one did
	Expires time.Time `json:"expires"`
}

func (p pass) expired() bool { return time.Now().After(p.Expires) }

var errNoPass = site.Errorf(ErrUnauthorized, "the link has been used or has expired; `usher dashboard` prints a new one")

// SignInCode makes a code that signs in to the dashboard once, for every site.
func (s *Site) SignInCode(ctx context.Context) (string, error) {
	return s.grant(ctx, pass{Once: true, Expires: time.Now().Add(SignInCodeLife)})
}

// SignIn trades a one-time code or a secret key for a session's token.
func (s *Service) SignIn(ctx context.Context, credential string) (token string, err error) {
	session := pass{Expires: time.Now().Add(SessionLife)}
	if !strings.Contains(credential, ".") {
		caller, err := s.Authenticate(ctx, credential, "")
		if errors.Is(err, site.ErrBusy) {
			return "", err
		} else if err != nil || caller.Access != engine.Owner {
			return "", site.Errorf(ErrUnauthorized, "that is neither a sign-in link nor a secret key in use")
		}
		session.Key = site.HashKey(credential)
		return caller.Site.grant(ctx, session)
	}
	home, _, err := s.findPass(ctx, credential, true)
	if err != nil {
		return "", err
	}
	if err := home.withdraw(ctx, credential); err != nil {
		return "", err
	}
	return home.grant(ctx, session)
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
	home, found, err := s.findPass(ctx, token, false)
	if err != nil {
		return Session{}, err
	}
	if found.Key == "" {
		return Session{Sites: s.Sites(), Home: home, token: token}, nil
	}
	key, ok := s.keys.Load().byHash[found.Key]
	if !ok {
		return Session{}, errNoPass
	}
	return Session{Sites: []*Site{home}, Home: home, KeyID: key.ID, token: token}, nil
}

// SignOut ends the session on every node.
func (s Session) SignOut(ctx context.Context) error { return s.Home.withdraw(ctx, s.token) }

// grant stores a pass, and returns its text: the site that keeps it, a dot, and 128 random bits.
func (s *Site) grant(ctx context.Context, p pass) (string, error) {
	text := s.passPrefix() + rand.Text()
	p.Hash = site.HashKey(text)
	return text, s.changePasses(ctx, func(passes []pass) ([]pass, error) {
		return append(passes[max(0, len(passes)-maxPasses+1):], p), nil
	})
}

func (s *Site) passPrefix() string {
	return base64.RawURLEncoding.EncodeToString([]byte(s.Name())) + "."
}

func (s *Service) findPass(ctx context.Context, text string, once bool) (*Site, pass, error) {
	if !s.loaded.Load() {
		return nil, pass{}, s.Ready()
	}
	for _, home := range s.Sites() {
		if !strings.HasPrefix(text, home.passPrefix()) {
			continue
		}
		passes, err := note[[]pass](ctx, home, passesNote)
		if err != nil {
			return nil, pass{}, err
		}
		if i := indexOfPass(passes, text); i >= 0 && passes[i].Once == once && !passes[i].expired() {
			return home, passes[i], nil
		}
	}
	return nil, pass{}, errNoPass
}

// withdraw deletes a pass. Of many callers, one succeeds.
func (s *Site) withdraw(ctx context.Context, text string) error {
	return s.changePasses(ctx, func(passes []pass) ([]pass, error) {
		i := indexOfPass(passes, text)
		if i < 0 {
			return nil, errNoPass
		}
		return slices.Delete(passes, i, i+1), nil
	})
}

func indexOfPass(passes []pass, text string) int {
	hash := site.HashKey(text)
	return slices.IndexFunc(passes, func(p pass) bool { return p.Hash == hash })
}

// changePasses lets one process at a time change the passes that are still good.
func (s *Site) changePasses(ctx context.Context, change func([]pass) ([]pass, error)) error {
	for deadline := time.Now().Add(passesWait); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		ran, err := s.exclusively(ctx, "passes", func(ctx context.Context) error {
			passes, err := note[[]pass](ctx, s, passesNote)
			if err != nil {
				return err
			}
			if passes, err = change(slices.DeleteFunc(passes, pass.expired)); err != nil {
				return err
			}
			return putNote(ctx, s, passesNote, passes)
		})
		if ran || err != nil {
			return err
		}
	}
	return site.Errorf(site.ErrBusy, "too many are signing in or out at once; try again")
}
