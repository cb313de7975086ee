// Package service puts together the parts of each site of a database, runs their
// periodic jobs, and answers each caller with what that caller may have.
package service

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/trainer"
)

// A Service is one process's hold on a database and the sites in it.
type Service struct {
	store   *store.Store
	log     *slog.Logger
	metrics *metrics
	train   trainer.Delegate

	mu    sync.Mutex
	sites map[string]*Site

	keys       auth.Keyring
	keyLookups *rate.Limiter // bounds the database work that unknown keys cause
	loaded     atomic.Bool   // Load has finished
	away       atomic.Bool   // the database failed its last check
}

// Options configure a Service.
type Options struct {
	FormKey   string // encrypts form values in the database
	Log       *slog.Logger
	MustExist bool             // make no database
	ToCheck   bool             // open even a database whose form key is damaged
	Train     trainer.Delegate // runs the trainings that come due; without it, this process does
}

// Open opens a SQLite file or a PostgreSQL database, and loads nothing yet.
func Open(ctx context.Context, database string, o Options) (*Service, error) {
	db, err := store.Open(ctx, database, store.Options{FormKey: o.FormKey, MustExist: o.MustExist, ToCheck: o.ToCheck})
	if err != nil {
		return nil, err
	}
	s := &Service{store: db, log: o.Log, train: o.Train, metrics: newMetrics(), sites: map[string]*Site{}, keyLookups: rate.NewLimiter(20, 20)}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	s.metrics.registry.MustRegister(prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "usher_ready", Help: "1 while /readyz says so, and otherwise 0."}, s.readiness))
	return s, nil
}

// Close finishes the writes under way, and closes the database.
func (s *Service) Close() error { return s.store.Close() }

// Store is the database, for what concerns all its sites: checks and backups.
func (s *Service) Store() *store.Store { return s.store }

// Log is where the service and its handlers report trouble. Nothing personal goes there.
func (s *Service) Log() *slog.Logger { return s.log }

// Site returns the named site, making it on first use.
func (s *Service) Site(ctx context.Context, name string) (*Site, error) {
	s.mu.Lock()
	known := s.sites[name]
	s.mu.Unlock()
	if known != nil {
		return known, nil
	}
	stored, err := s.store.Site(ctx, name)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sites[name] == nil {
		s.sites[name] = s.newSite(stored)
	}
	return s.sites[name], nil
}

// SiteNames lists every site of the database.
func (s *Service) SiteNames(ctx context.Context) (names []string, err error) {
	states, err := s.store.States(ctx)
	for _, state := range states {
		names = append(names, state.Site)
	}
	return names, err
}

// Sites lists the sites that are loaded, by name.
func (s *Service) Sites() []*Site {
	s.mu.Lock()
	defer s.mu.Unlock()
	var sites []*Site
	for _, name := range slices.Sorted(maps.Keys(s.sites)) {
		if s.sites[name].Loaded() {
			sites = append(sites, s.sites[name])
		}
	}
	return sites
}

// Load reads every site into memory, so that it can answer.
func (s *Service) Load(ctx context.Context) error {
	if err := s.loadModels(ctx); err != nil {
		return err
	}
	s.loaded.Store(true)
	return nil
}

// Ready says why the service should not be sent requests, or returns nil.
func (s *Service) Ready() error {
	switch {
	case !s.loaded.Load():
		return site.Errorf(site.ErrBusy, "the models are still loading")
	case s.away.Load():
		return site.Errorf(site.ErrBusy, "the database is away: answers come from memory, and writes are refused")
	case slices.ContainsFunc(s.Sites(), (*Site).AwaitsModel):
		return site.Errorf(site.ErrBusy, "a site's model could not be loaded, and the next is not trained yet")
	}
	return nil
}

func (s *Service) readiness() float64 {
	if s.Ready() != nil {
		return 0
	}
	return 1
}

// checkDatabase is a job of its own, since all the others may be waiting for the database.
func (s *Service) checkDatabase(ctx context.Context) error {
	err := s.store.Ping(ctx)
	if ctx.Err() == nil {
		s.away.Store(err != nil)
	}
	return err
}
