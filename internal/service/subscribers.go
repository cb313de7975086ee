package service

import (
	"context"
	"io"
	"slices"

	"example.com/usher/internal/site"
)

// SubscriberCounts says how many users can be mailed on each list.
func (s *Site) SubscriberCounts(ctx context.Context) (map[string]int, error) {
	counts := map[string]int{}
	_, err := s.store.Users(ctx, 0, func(u site.User) error {
		if u.Email != "" {
			for _, list := range u.Lists {
				counts[list]++
			}
		}
		return nil
	})
	return counts, err
}

// ExportSubscribers writes the users who can be mailed on a list as CSV.
func (s *Site) ExportSubscribers(ctx context.Context, w io.Writer, list string) error {
	out := newSheet(w, "user", "email")
	if _, err := s.store.Users(ctx, 0, func(u site.User) error {
		if u.Email != "" && slices.Contains(u.Lists, list) {
			out.row(u.ID, u.Email)
		}
		return nil
	}); err != nil {
		return err
	}
	return out.finish()
}
