package service

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// ErrUnauthorized is the kind of error for a missing or bad key or token.
var ErrUnauthorized = errors.New("unauthorized")

const (
	maxTokenLife = 24 * time.Hour
	clockSkew    = time.Minute // between Usher and the back end that signs
)

// A Caller is whoever makes a request, and what they have proved.
type Caller struct {
	Site   *Site
	Access engine.Access // Owner with the secret key, otherwise Browser
	User   string        // proved by a token

	sender sender // whose share a browser's events come out of
}

// AsOwner is the caller who may do anything on the site.
func (s *Site) AsOwner() Caller { return Caller{Site: s, Access: engine.Owner} }

// A keyring holds the keys of all loaded sites. It is replaced, never changed.
type keyring struct {
	byHash     map[string]siteKey
	identities []siteKey
}

type siteKey struct {
	site *Site
	site.Key
}

func (s *Service) gatherKeys() {
	s.mu.Lock()
	defer s.mu.Unlock()
	ring := &keyring{byHash: map[string]siteKey{}}
	for _, loaded := range s.sites {
		if v := loaded.view.Load(); v != nil {
			for _, key := range v.keys {
				ring.byHash[key.Hash] = siteKey{loaded, key}
				if key.Kind == site.IdentityKey {
					ring.identities = append(ring.identities, siteKey{loaded, key})
				}
			}
		}
	}
	s.keys.Store(ring)
}

// Authenticate finds the caller behind a key, a user's token, or both.
func (s *Service) Authenticate(ctx context.Context, key, token string) (Caller, error) {
	if !s.loaded.Load() {
		return Caller{}, s.Ready()
	}
	if token == "" && strings.Count(key, ".") == 2 {
		key, token = "", key
	}
	caller, err := s.keys.Load().authenticate(key, token)
	if err != nil && key+token != "" && !s.away.Load() && s.keyLookups.Allow() {
		// The key, or even its site, may have been made a moment ago by another process.
		if errors.Join(s.watch(ctx), s.loadSites(ctx)) == nil {
			return s.keys.Load().authenticate(key, token)
		}
	}
	return caller, err
}

func (k *keyring) authenticate(key, token string) (Caller, error) {
	if key == "" && token == "" {
		return Caller{}, site.Errorf(ErrUnauthorized, "send a key as `Authorization: Bearer KEY`; `usher key create secret` makes one")
	}
	var caller Caller
	if key != "" {
		found, ok := k.byHash[site.HashKey(key)]
		if !ok {
			return Caller{}, site.Errorf(ErrUnauthorized, "the key is unknown or revoked")
		}
		if found.Kind == site.IdentityKey {
			return Caller{}, site.Errorf(ErrUnauthorized, "an identity key only signs tokens; send a token that it signed")
		}
		if caller.Site = found.site; found.Kind == site.SecretKey {
			caller.Access = engine.Owner
		}
	}
	if token == "" {
		return caller, nil
	}
	return k.verify(token, caller.Site)
}

// verify finds the site whose identity key signed a token, among all or only one.
func (k *keyring) verify(token string, only *Site) (Caller, error) {
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew))
	for _, identity := range k.identities {
		if only != nil && identity.site != only {
			continue
		}
		var claims jwt.RegisteredClaims
		_, err := parser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return []byte(identity.Text), nil })
		switch {
		case errors.Is(err, jwt.ErrTokenSignatureInvalid):
			continue
		case err != nil:
			return Caller{}, site.Errorf(ErrUnauthorized, "%v", err)
		case time.Until(claims.ExpiresAt.Time) <= 0: // the leeway is for nbf alone
			return Caller{}, site.Errorf(ErrUnauthorized, "%v", jwt.ErrTokenExpired)
		case claims.Subject == "":
			return Caller{}, site.Errorf(ErrUnauthorized, "the token has no sub, which is the user's id")
		case time.Until(claims.ExpiresAt.Time) > maxTokenLife+clockSkew:
			return Caller{}, site.Errorf(ErrUnauthorized, "the token's exp is more than a day ahead")
		}
		return Caller{Site: identity.site, Access: engine.Browser, User: claims.Subject}, nil
	}
	return Caller{}, site.Errorf(ErrUnauthorized, "the token is not signed by HS256 with an identity key of this site")
}

// person is whom a request that names p is about, if the caller may speak for them.
func (c Caller) person(p site.Person) (site.Person, error) {
	if c.Access == engine.Owner {
		return p, p.Check()
	}
	if p.Visitor != "" && !site.IsTagVisitor(p.Visitor) {
		return p, site.Errorf(site.ErrForbidden, "without the secret key, a visitor id is %q and 32 random hexadecimal digits", site.TagVisitorPrefix)
	}
	if p.User != "" && p.User != c.User {
		return p, site.Errorf(site.ErrForbidden, "a user's data needs the secret key, or a token of that user")
	}
	p.User = c.User
	return p, p.Check()
}

// user is like person, for what only users have.
func (c Caller) user(id string) (string, error) {
	p, err := c.person(site.Person{User: id})
	switch {
	case err != nil || p.User != "":
		return p.User, err
	case c.Access == engine.Owner:
		return "", site.Errorf(site.ErrInvalid, "the request needs a user")
	}
	return "", site.Errorf(site.ErrForbidden, "a user's data needs the secret key, or a token of that user")
}

// time is when a request is to count as made. Only the owner may say.
func (c Caller) time(given, now site.Time) (site.Time, error) {
	if given == 0 {
		return now, nil
	}
	if c.Access != engine.Owner {
		return 0, site.Errorf(site.ErrForbidden, "only the secret key may set a time")
	}
	return given, nil
}
