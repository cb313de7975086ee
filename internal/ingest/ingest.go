// Package ingest is the one door for a site's events, form entries, pages and users,
// whether they come in a file, a followed log, a crawl or a request. What is done
// to each record on its way is in the package normalize.
package ingest

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"example.com/usher/internal/batch"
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
	cap     *FrequencyCap

	pagePuts    batch.Queue[*pagePut]
	userChanges batch.Queue[store.UserChange]
}

// groupWait bounds the work that several requests share, which none of them may cancel.
const groupWait = 2 * time.Minute

// New returns a site's door.
func New(stored *store.Site, r *replica.Replica, settings *config.Editor, limit *FrequencyCap, log *slog.Logger) *Door {
	return &Door{store: stored, replica: r, config: settings, log: log, cap: limit}
}

// PutUser adds or replaces a registration, which is classified at once. It changes user to what was stored.
func (d *Door) PutUser(ctx context.Context, user *site.User) error {
	given, stored := *user, new(site.User) // the commit may outlast this call
	err := d.ChangeUser(ctx, store.UserChange{ID: given.ID, Apply: func(u *site.User) { *u = given }, Stored: stored})
	if err == nil {
		*user = *stored
	}
	return err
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
	defer d.replica.ForgetUser(change.ID)
	return d.userChanges.Do(ctx, scrubbed, 1, d.changeUsers)
}

// changeUsers makes the changes in one commit. If one is refused, or two are to the same user, it makes them one by one.
func (d *Door) changeUsers(group []*batch.Job[store.UserChange]) (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), groupWait)
	defer cancel()
	var changes []store.UserChange
	users := map[string]bool{}
	for _, job := range group {
		changes, users[job.Value.ID] = append(changes, job.Value), true
	}
	if len(users) == len(changes) {
		_, err = d.store.People.UpdateUsers(ctx, changes, false)
	}
	if len(users) == len(changes) && !errors.Is(err, site.ErrInvalid) {
		return err
	}
	for i, job := range group {
		_, job.Refusal = d.store.People.UpdateUsers(ctx, changes[i:i+1], false)
	}
	return nil
}
