package service

import (
	"context"
	"encoding/json"
	"errors"

	"example.com/usher/internal/site"
)

// note reads one of the small records that the service keeps as JSON. A missing one is the zero value.
func note[T any](ctx context.Context, s *Site, name string) (value T, err error) {
	data, err := s.store.Note(ctx, name)
	if errors.Is(err, site.ErrNotFound) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	return value, json.Unmarshal(data, &value)
}

func putNote[T any](ctx context.Context, s *Site, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.store.PutNote(ctx, name, data)
}
