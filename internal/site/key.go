package site

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
)

// KeyKind says what a key may do.
type KeyKind string

const (
	SecretKey   KeyKind = "secret"   // everything, for the site's back end
	PublicKey   KeyKind = "public"   // what the tag needs, from the site's origins
	IdentityKey KeyKind = "identity" // signs users' tokens, and opens nothing itself
)

// Prefix starts the text of each key of this kind.
func (k KeyKind) Prefix() string { return "usher_" + string(k) + "_" }

// A Key is what the store keeps of one.
type Key struct {
	ID      string // the start of Hash, to list and revoke it by
	Kind    KeyKind
	Hash    string
	Text    string // empty for a secret key, which need only be checked
	Created Time
}

// NewKey draws a key, and returns its text with what is to be stored.
func NewKey(kind KeyKind) (text string, key Key, err error) {
	if kind != SecretKey && kind != PublicKey && kind != IdentityKey {
		return "", Key{}, Errorf(ErrInvalid, "a key is secret, public or identity, not %q", kind)
	}
	text = kind.Prefix() + rand.Text()
	key = Key{Kind: kind, Hash: HashKey(text), Created: Now()}
	key.ID = key.Hash[:8]
	if kind != SecretKey {
		key.Text = text
	}
	return text, key, nil
}

// HashKey hashes a key's text. Keys are random, so a fast hash is enough.
func HashKey(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
