package client

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// SignToken makes the token that lets a browser or an app act as one user for up
// to a day. Serve it with Cache-Control: no-store, never in a page's HTML.
func SignToken(identityKey, user string, lifetime time.Duration) (string, error) {
	identityKey = strings.TrimSpace(identityKey)
	switch {
	case !strings.HasPrefix(identityKey, "usher_identity_"):
		return "", errors.New("usher: tokens are signed with an identity key; `usher key create identity` makes one")
	case user == "":
		return "", errors.New("usher: a token needs a user")
	case lifetime < time.Second || lifetime > 24*time.Hour:
		return "", fmt.Errorf("usher: a token lasts from a second to a day, not %v", lifetime)
	}
	claims := jwt.RegisteredClaims{Subject: user, ExpiresAt: jwt.NewNumericDate(time.Now().Add(lifetime))}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(identityKey))
}
