package service

import (
	"context"
	"strings"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/config"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/experiment/tracker"
	"example.com/usher/internal/export"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/mailing"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/trainer"
)

// A Site is one site's parts, each of which a caller can take by itself. What only
// touches the store works at once; answers need Load first.
type Site struct {
	*replica.Replica
	Settings *config.Editor
	Keys     *auth.Keys
	Passes   *auth.Passes
	Limiter  *auth.Limiter
	Ingest   *ingest.Door
	Trainer  *trainer.Trainer
	Mailer   *mailing.Mailer
	Export   *export.Exporter

	Experiments *tracker.Tracker

	service *Service
	store   *store.Site
	census  census
}

func (s *Service) newSite(e *entry, stored *store.Site) *Site {
	r := replica.New(stored, s.log, func(now *replica.Snapshot) {
		s.sites.setKeys(e, now.State.Keys, now.Keys)
		s.sites.setSettings(e, now.State.Settings, now.Engine.Settings)
	})
	experiments := tracker.New(stored, r)
	settings, mailer := config.New(stored, r), mailing.New(stored, r, experiments)
	return &Site{
		Replica: r, Settings: settings, Mailer: mailer, Experiments: experiments, service: s, store: stored,
		Keys: auth.NewKeys(stored.Keys, stored.Notes, r), Passes: auth.NewPasses(stored.Notes, stored.Locks), Limiter: auth.NewLimiter(r, s.log),
		Ingest: ingest.New(stored, r, settings, &e.cap, s.log), Trainer: trainer.New(&e.schedule, stored, r, s.log, s.train, s.metrics.trained),
		Export: export.New(stored.Events, stored.People, r, mailer),
	}
}

// A Caller is whoever makes a request to a site, and what they have proved.
type Caller struct {
	Site *Site
	auth.Grant
}

// AsOwner is the caller who may do anything on the site.
func (s *Site) AsOwner() Caller {
	return Caller{s, auth.Grant{SiteName: s.Name(), Access: engine.Owner}}
}

// Authenticate finds the caller behind a key, a user's token, or both.
func (s *Service) Authenticate(ctx context.Context, key, token string) (Caller, error) {
	if !s.loaded.Load() {
		return Caller{}, s.Ready()
	}
	if token == "" && strings.Count(key, ".") == 2 {
		key, token = "", key
	}
	grant, err := s.sites.keys.Authenticate(key, token)
	// The key, or even its site, may have been made a moment ago by another process.
	if err != nil && key+token != "" && s.lookAgain(ctx) {
		grant, err = s.sites.keys.Authenticate(key, token)
	}
	if err != nil {
		return Caller{}, err
	}
	found, err := s.use(ctx, s.sites.find(grant.SiteName))
	return Caller{found, grant}, err
}

// lookAgain polls ahead of time, if it may. Run reports what fails.
func (s *Service) lookAgain(ctx context.Context) bool {
	if s.away.Load() || !s.keyLookups.Allow() {
		return false
	}
	_ = s.watch(ctx)
	return true
}

// Subscription finds whom an unsubscribe link of any site was made for.
func (s *Service) Subscription(ctx context.Context, token string) (mailing.Subscription, error) {
	if !s.loaded.Load() {
		return mailing.Subscription{}, s.Ready()
	}
	for _, e := range s.sites.all() {
		if mailing.Made(e.secret, token) {
			maker, err := s.use(ctx, e)
			if err != nil {
				return mailing.Subscription{}, err
			}
			found, _ := maker.Mailer.Subscription(token)
			return found, nil
		}
	}
	return mailing.Subscription{}, site.Errorf(site.ErrNotFound, "this is no unsubscribe link")
}
