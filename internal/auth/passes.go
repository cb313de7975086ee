package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// How long the dashboard's one-time codes and its sessions last.
const (
	SignInCodeLife = time.Hour
	SessionLife    = 7 * 24 * time.Hour
)

const (
	passesNote  = "dashboard passes"
	addressNote = "dashboard address"
	maxPasses   = 500 // a site's; the oldest make room
	passesWait  = 5 * time.Second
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

// ErrNoPass refuses a code or a session that is not, or no longer, good.
var ErrNoPass = site.Errorf(ErrUnauthorized, "the link has been used or has expired; `usher dashboard` prints a new one")

// Passes are the codes and sessions that one site keeps.
type Passes struct {
	notes *store.Notes
	locks *store.Locks
}

// NewPasses returns a site's passes.
func NewPasses(notes *store.Notes, locks *store.Locks) *Passes { return &Passes{notes, locks} }

// Address is where the site's last server had a listener for the dashboard alone, or "" if it had none.
func (ps *Passes) Address(ctx context.Context) (string, error) {
	return store.ReadNote[string](ctx, ps.notes, addressNote)
}

// SetAddress tells later commands where their links should lead.
func (ps *Passes) SetAddress(ctx context.Context, address string) error {
	return store.WriteNote(ctx, ps.notes, addressNote, address)
}

// Begin starts a session, for the hash of a secret key or else for "", and returns its token.
func (ps *Passes) Begin(ctx context.Context, key string) (string, error) {
	return ps.grant(ctx, pass{Key: key, Expires: time.Now().Add(SessionLife)})
}

// Code makes a code that signs in to the dashboard once, for every site.
func (ps *Passes) Code(ctx context.Context) (string, error) {
	return ps.grant(ctx, pass{Once: true, Expires: time.Now().Add(SignInCodeLife)})
}

// grant stores a pass, and returns its text: the site that keeps it, a dot, and 128 random bits.
func (ps *Passes) grant(ctx context.Context, p pass) (string, error) {
	text := base64.RawURLEncoding.EncodeToString([]byte(ps.notes.Name())) + "." + rand.Text()
	p.Hash = site.HashKey(text)
	return text, ps.change(ctx, func(passes []pass) ([]pass, error) {
		return append(passes[max(0, len(passes)-maxPasses+1):], p), nil
	})
}

// SiteOfPass names the site that would keep a code or a session's token.
func SiteOfPass(text string) string {
	encoded, _, _ := strings.Cut(text, ".")
	name, _ := base64.RawURLEncoding.DecodeString(encoded)
	return string(name)
}

// Find looks for a code, if once, or else a session, and returns the hash of the key that began it.
func (ps *Passes) Find(ctx context.Context, text string, once bool) (key string, err error) {
	passes, err := store.ReadNote[[]pass](ctx, ps.notes, passesNote)
	if i := indexOfPass(passes, text); i >= 0 && passes[i].Once == once && !passes[i].expired() {
		return passes[i].Key, nil
	}
	return "", cmp.Or(err, ErrNoPass)
}

// Withdraw deletes a pass. Of many callers, one succeeds.
func (ps *Passes) Withdraw(ctx context.Context, text string) error {
	return ps.change(ctx, func(passes []pass) ([]pass, error) {
		i := indexOfPass(passes, text)
		if i < 0 {
			return nil, ErrNoPass
		}
		return slices.Delete(passes, i, i+1), nil
	})
}

func indexOfPass(passes []pass, text string) int {
	hash := site.HashKey(text)
	return slices.IndexFunc(passes, func(p pass) bool { return p.Hash == hash })
}

// change lets one process at a time change the passes that are still good.
func (ps *Passes) change(ctx context.Context, change func([]pass) ([]pass, error)) error {
	return ps.locks.InTurn(ctx, "passes", passesWait, func(ctx context.Context) error {
		passes, err := store.ReadNote[[]pass](ctx, ps.notes, passesNote)
		if err != nil {
			return err
		}
		if passes, err = change(slices.DeleteFunc(passes, pass.expired)); err != nil {
			return err
		}
		return store.WriteNote(ctx, ps.notes, passesNote, passes)
	})
}
