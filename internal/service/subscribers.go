package service

import (
	"context"
	"io"
)

// ExportSubscribers writes the users on a mailing list as CSV. The site must be loaded.
func (s *Site) ExportSubscribers(ctx context.Context, w io.Writer, listID string) error {
	users, err := s.Subscribers(ctx, listID)
	if err != nil {
		return err
	}
	out := newSheet(w, "user", "email")
	for _, u := range users {
		out.row(u.ID, u.Email)
	}
	return out.finish()
}
