// Package auth decides who a caller is and what they may do: keys, users' tokens,
// the dashboard's sign-in, and the origins and rate of browsers.
package auth

import (
	"errors"
	"strings"
	"sync"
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

// A Grant is what a caller has proved.
type Grant struct {
	SiteName string
	Access   engine.Access // Owner with the secret key, otherwise Browser
	User     string        // proved by a token

	// A Limiter sets these for a browser.
	Sender Sender
	Origin string
	Charge func(steps int) // counts a costly filter against the network's rate
}

// A Keyring holds the keys of all sites.
type Keyring struct {
	mu     sync.RWMutex
	byHash map[string]siteKey
	bySite map[string][]site.Key
}

type siteKey struct {
	site string
	site.Key
}

// Set replaces one site's keys.
func (k *Keyring) Set(name string, keys []site.Key) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.byHash == nil {
		k.byHash, k.bySite = map[string]siteKey{}, map[string][]site.Key{}
	}
	for _, key := range k.bySite[name] {
		delete(k.byHash, key.Hash)
	}
	k.bySite[name] = keys
	for _, key := range keys {
		k.byHash[key.Hash] = siteKey{name, key}
	}
}

// ID returns the id of the key with this hash, or "" if it is not in use.
func (k *Keyring) ID(hash string) string {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.byHash[hash].ID
}

// Authenticate finds what a key, a user's token, or both prove.
func (k *Keyring) Authenticate(key, token string) (Grant, error) {
	if key == "" && token == "" {
		return Grant{}, site.Errorf(ErrUnauthorized, "send a key as `Authorization: Bearer KEY`; `usher key create secret` makes one")
	}
	k.mu.RLock()
	defer k.mu.RUnlock()
	var grant Grant
	if key != "" {
		found, ok := k.byHash[site.HashKey(key)]
		if !ok {
			return Grant{}, site.Errorf(ErrUnauthorized, "the key is unknown or revoked")
		}
		if found.Kind == site.IdentityKey {
			return Grant{}, site.Errorf(ErrUnauthorized, "an identity key only signs tokens; send a token that it signed")
		}
		if grant.SiteName = found.site; found.Kind == site.SecretKey {
			grant.Access = engine.Owner
		}
	}
	if token == "" {
		return grant, nil
	}
	return k.verify(token, grant.SiteName)
}

// verify finds the site whose identity key signed a token, among all or only one.
func (k *Keyring) verify(token, only string) (Grant, error) {
	parser := jwt.NewParser(jwt.WithValidMethods([]string{"HS256"}), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew))
	sites := k.bySite
	if only != "" {
		sites = map[string][]site.Key{only: sites[only]}
	}
	var claims jwt.RegisteredClaims
	var signer string
	_, err := parser.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) {
		// A token does not say which key signed it.
		signed := token[:strings.LastIndexByte(token, '.')]
		for name, keys := range sites {
			for _, key := range keys {
				if key.Kind == site.IdentityKey && t.Method.Verify(signed, t.Signature, []byte(key.Text)) == nil {
					signer = name
					return []byte(key.Text), nil
				}
			}
		}
		return nil, jwt.ErrTokenSignatureInvalid
	})
	switch {
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return Grant{}, site.Errorf(ErrUnauthorized, "the token is not signed by HS256 with an identity key of this site")
	case err != nil:
		return Grant{}, site.Errorf(ErrUnauthorized, "%v", err)
	case time.Until(claims.ExpiresAt.Time) <= 0: // the leeway is for nbf alone
		return Grant{}, site.Errorf(ErrUnauthorized, "%v", jwt.ErrTokenExpired)
	case claims.Subject == "":
		return Grant{}, site.Errorf(ErrUnauthorized, "the token has no sub, which is the user's id")
	case time.Until(claims.ExpiresAt.Time) > maxTokenLife+clockSkew:
		return Grant{}, site.Errorf(ErrUnauthorized, "the token's exp is more than a day ahead")
	}
	return Grant{SiteName: signer, Access: engine.Browser, User: claims.Subject}, nil
}

// Person is whom a request that names p is about, if the caller may speak for them.
func (g Grant) Person(p site.Person) (site.Person, error) {
	if g.Access == engine.Owner {
		return p, p.Check()
	}
	if p.Visitor != "" && !site.IsTagVisitor(p.Visitor) {
		return p, site.Errorf(site.ErrForbidden, "without the secret key, a visitor id is %q and 32 random hexadecimal digits", site.TagVisitorPrefix)
	}
	if p.User != "" && p.User != g.User {
		return p, site.Errorf(site.ErrForbidden, "a user's data needs the secret key, or a token of that user")
	}
	p.User = g.User
	return p, p.Check()
}

// UserID is like Person, for what only users have.
func (g Grant) UserID(id string) (string, error) {
	p, err := g.Person(site.Person{User: id})
	switch {
	case err != nil || p.User != "":
		return p.User, err
	case g.Access == engine.Owner:
		return "", site.Errorf(site.ErrInvalid, "the request needs a user")
	}
	return "", site.Errorf(site.ErrForbidden, "a user's data needs the secret key, or a token of that user")
}

// Time is when a request is to count as made. Only the owner may say.
func (g Grant) Time(given, now site.Time) (site.Time, error) {
	if given == 0 {
		return now, nil
	}
	if g.Access != engine.Owner {
		return 0, site.Errorf(site.ErrForbidden, "only the secret key may set a time")
	}
	return given, nil
}
