// Package ingest is the one door for a site's events, form entries, pages and users,
// whether they come in a file, a followed log, a crawl or a request. What is done
// to each record on its way is in the package normalize.
package ingest

import (
	"context"
	"log/slog"

	"github.com/maypok86/otter/v2"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/config"
	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// A Door takes in one site's input. Requests need the site to be loaded, and imports do not.
type Door struct {
	store   *store.Site
	replica *replica.Replica
	config  *config.Editor
	log     *slog.Logger
	cap     frequencyCap
}

// New returns a site's door.
func New(stored *store.Site, r *replica.Replica, settings *config.Editor, log *slog.Logger) *Door {
	return &Door{stored, r, settings, log, frequencyCap{senders: otter.Must(&otter.Options[auth.Sender, *usage]{MaximumSize: auth.MaxSenders})}}
}

// PutUser adds or replaces a registration, which is classified at once.
func (d *Door) PutUser(ctx context.Context, user site.User) error {
	return d.ChangeUser(ctx, store.UserChange{ID: user.ID, Apply: func(u *site.User) { *u = user }})
}

// ChangeUser changes part of a registration, making it if there is none.
func (d *Door) ChangeUser(ctx context.Context, change store.UserChange) error {
	if site.IsClientAddress(change.ID) {
		return site.ErrAddressID
	}
	scrubbed := change
	scrubbed.Apply = func(u *site.User) {
		if change.Apply(u); len(u.Attributes) <= site.MaxAttributes { // more are refused
			u.Attributes = normalize.Attributes(u.Attributes)
		}
	}
	if _, err := d.store.People.UpdateUsers(ctx, []store.UserChange{scrubbed}, false); err != nil {
		return err
	}
	return d.replica.Refresh(ctx)
}
