package service

import (
	"context"
	"slices"

	"example.com/usher/internal/site"
)

// CreateKey makes a key, and returns its text. A secret key's is not kept.
func (s *Site) CreateKey(ctx context.Context, kind site.KeyKind) (string, error) {
	text, key, err := site.NewKey(kind)
	if err != nil {
		return "", err
	}
	if err := s.store.AddKey(ctx, key); err != nil {
		return "", err
	}
	return text, s.refresh(ctx)
}

// Keys lists the site's keys, with the text of the public ones alone.
func (s *Site) Keys(ctx context.Context) ([]site.Key, error) {
	keys, err := s.store.Keys(ctx)
	for i := range keys {
		if keys[i].Kind != site.PublicKey {
			keys[i].Text = ""
		}
	}
	return keys, err
}

// RevokeKey ends a key, given by its id or its text.
func (s *Site) RevokeKey(ctx context.Context, key string) error {
	keys, err := s.store.Keys(ctx)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(keys, func(k site.Key) bool { return k.ID == key || k.Hash == site.HashKey(key) })
	if i < 0 {
		return site.Errorf(site.ErrNotFound, "the site %s has no such key; `usher key list` shows their ids", s.Name())
	}
	if err := s.store.RevokeKey(ctx, keys[i].ID); err != nil {
		return err
	}
	return s.refresh(ctx)
}

// PublicKey returns the key for the site's tag, making one if there is none.
func (s *Site) PublicKey(ctx context.Context) (string, error) {
	keys, err := s.store.Keys(ctx)
	if err != nil {
		return "", err
	}
	if i := slices.IndexFunc(keys, func(k site.Key) bool { return k.Kind == site.PublicKey }); i >= 0 {
		return keys[i].Text, nil
	}
	return s.CreateKey(ctx, site.PublicKey)
}

// TagKey is the oldest public key in use, from memory, or "" for none. The site must be loaded.
func (s *Site) TagKey() string {
	for _, key := range s.view.Load().keys {
		if key.Kind == site.PublicKey {
			return key.Text
		}
	}
	return ""
}
