package auth

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// Keys makes and ends one site's keys.
type Keys struct {
	store   *store.Keys
	notes   *store.Notes
	replica *replica.Replica
}

// NewKeys returns a site's keys.
func NewKeys(stored *store.Keys, notes *store.Notes, r *replica.Replica) *Keys {
	return &Keys{stored, notes, r}
}

// A Label helps the owner to tell a key from the others.
type Label struct {
	Name   string `json:"name,omitzero"`
	Ending string `json:"ending,omitzero"` // of its text
}

const endingBytes = 4

func labelNote(id string) string { return "label of key " + id }

// Create makes a key, and returns its text. A secret key's is not kept.
func (k *Keys) Create(ctx context.Context, kind site.KeyKind) (string, error) {
	return k.CreateNamed(ctx, kind, "")
}

// CreateNamed is Create for a key with a name, such as that of the program that will use it.
func (k *Keys) CreateNamed(ctx context.Context, kind site.KeyKind, name string) (string, error) {
	text, key, err := site.NewKey(kind)
	if err = cmp.Or(err, site.CheckText("the key's name", name, site.MaxIDBytes)); err != nil {
		return "", err
	}
	if err := store.WriteNote(ctx, k.notes, labelNote(key.ID), Label{name, text[len(text)-endingBytes:]}); err != nil {
		return "", err
	}
	if err := k.store.Add(ctx, key); err != nil {
		return "", err
	}
	return text, k.replica.Refresh(ctx)
}

// A ListedKey has its text only if it is a public one.
type ListedKey struct {
	site.Key
	Label
}

// List lists the site's keys, oldest first.
func (k *Keys) List(ctx context.Context) (listed []ListedKey, err error) {
	keys, err := k.store.List(ctx)
	for _, key := range keys {
		if key.Kind != site.PublicKey {
			key.Text = ""
		}
		label, unread := store.ReadNote[Label](ctx, k.notes, labelNote(key.ID))
		listed, err = append(listed, ListedKey{key, label}), cmp.Or(err, unread)
	}
	return listed, err
}

func revocationNote(kind site.KeyKind) string { return "last revocation of a " + string(kind) + " key" }

// LastRevoked is the site's position when a key of some kind was last revoked.
// Only a later event shows that its sender's key is still good.
func (k *Keys) LastRevoked(ctx context.Context, kind site.KeyKind) (site.Position, error) {
	return store.ReadNote[site.Position](ctx, k.notes, revocationNote(kind))
}

// Revoke ends a key, given by its id or its text.
func (k *Keys) Revoke(ctx context.Context, key string) error {
	keys, err := k.store.List(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(keys, func(held site.Key) bool { return held.ID == key || held.Hash == site.HashKey(key) })
	if i < 0 {
		return site.Errorf(site.ErrNotFound, "the site %s has no such key; `usher key list` shows their ids", k.store.Name())
	}
	if err := k.store.Revoke(ctx, keys[i].ID); err != nil {
		return err
	}
	if err := k.replica.Refresh(ctx); err != nil {
		return err
	}
	if _, err := k.notes.Take(ctx, labelNote(keys[i].ID)); err != nil && !errors.Is(err, site.ErrNotFound) {
		return err
	}
	state, err := k.store.State(ctx)
	if err != nil {
		return err
	}
	return store.WriteNote(ctx, k.notes, revocationNote(keys[i].Kind), state.Position)
}

// Public returns the key for the site's tag, making one if there is none.
func (k *Keys) Public(ctx context.Context) (string, error) {
	keys, err := k.store.List(ctx)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(keys, func(held site.Key) bool { return held.Kind == site.PublicKey }); i >= 0 {
		return keys[i].Text, nil
	}
	return k.Create(ctx, site.PublicKey)
}

// Tag is the oldest public key in use, from memory, or "" for none. The site must be loaded.
func (k *Keys) Tag() string {
	for _, key := range k.replica.Current().Keys {
		if key.Kind == site.PublicKey {
			return key.Text
		}
	}
	return ""
}
