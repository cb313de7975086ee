package auth

import (
	"context"
	"slices"

	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// Keys makes and ends one site's keys.
type Keys struct {
	store   *store.Keys
	replica *replica.Replica
}

// NewKeys returns a site's keys.
func NewKeys(stored *store.Keys, r *replica.Replica) *Keys { return &Keys{stored, r} }

// Create makes a key, and returns its text. A secret key's is not kept.
func (k *Keys) Create(ctx context.Context, kind site.KeyKind) (string, error) {
	text, key, err := site.NewKey(kind)
	if err != nil {
		return "", err
	}
	if err := k.store.Add(ctx, key); err != nil {
		return "", err
	}
	return text, k.replica.Refresh(ctx)
}

// List lists the site's keys, with the text of the public ones alone.
func (k *Keys) List(ctx context.Context) ([]site.Key, error) {
	keys, err := k.store.List(ctx)
	for i := range keys {
		if keys[i].Kind != site.PublicKey {
			keys[i].Text = ""
		}
	}
	return keys, err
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
	return k.replica.Refresh(ctx)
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
