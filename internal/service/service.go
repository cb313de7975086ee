// Package service puts together the parts of each site of a database, runs their
// periodic jobs, and answers each caller with what that caller may have.
package service

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/trainer"
)

// A Service is one process's hold on a database and the sites in it.
type Service struct {
	store   *store.Store
	log     *slog.Logger
	metrics *metrics

	formHistories formHistories
	train         trainer.Delegate

	sites   directory
	polling sync.Mutex
	loads   singleflight.Group // by site

	memory uint64

	keyLookups *rate.Limiter // bounds the database work that unknown keys cause
	loaded     atomic.Bool   // Load has finished
	complete   atomic.Bool   // since then, every loaded site has had its model at once
	away       atomic.Bool   // the database failed its last check
}

// Options configure a Service.
type Options struct {
	FormKey    string // encrypts form values in the database
	NewFormKey string // the one that a rotation changes to
	Log        *slog.Logger
	MustExist  bool             // make no database
	ToCheck    bool             // open even a database whose form key is damaged
	Train      trainer.Delegate // runs the trainings that come due; without it, this process does
	Memory     uint64           // the bytes of heap above which idle sites are dropped; 0 keeps them all
}

// Open opens a SQLite file or a PostgreSQL database, and loads nothing yet.
func Open(ctx context.Context, database string, o Options) (*Service, error) {
	db, err := store.Open(ctx, database, store.Options{FormKey: o.FormKey, NewFormKey: o.NewFormKey, MustExist: o.MustExist, ToCheck: o.ToCheck})
	if err != nil {
		return nil, err
	}
	s := &Service{store: db, log: o.Log, train: o.Train, metrics: newMetrics(), memory: o.Memory, keyLookups: rate.NewLimiter(20, 20)}
	s.formHistories = newFormHistories()
	s.sites.byName, s.sites.origins = map[string]*entry{}, map[string]int{}
	if s.log == nil {
		s.log = slog.New(slog.DiscardHandler)
	}
	s.metrics.registry.MustRegister(prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "usher_ready", Help: "1 while /readyz says so, and otherwise 0."}, s.readiness), prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "usher_sites_loaded", Help: "Sites in this node's memory."}, func() float64 { return float64(len(s.loadedSites())) }))
	return s, nil
}

// Close finishes the writes under way, and closes the database.
func (s *Service) Close() error {
	s.formHistories.stop()
	return s.store.Close()
}

// Store is the database, for what concerns all its sites: checks and backups.
func (s *Service) Store() *store.Store { return s.store }

// Log is where the service and its handlers report trouble. Nothing personal goes there.
func (s *Service) Log() *slog.Logger { return s.log }

// Site returns the named site, making it on first use. The caller may keep it:
// once it is loaded, it stays in memory and up to date.
func (s *Service) Site(ctx context.Context, name string) (*Site, error) {
	stored, err := s.store.Site(ctx, name)
	if err != nil {
		return nil, err
	}
	e := s.sites.enter(stored)
	e.pinned.Store(true)
	return s.hold(ctx, e)
}

// SiteNames lists every site of the database.
func (s *Service) SiteNames(ctx context.Context) (names []string, err error) {
	states, err := s.store.States(ctx)
	for _, state := range states {
		names = append(names, state.Site)
	}
	return names, err
}

func (s *Service) loadedSites() (sites []*Site) {
	for _, e := range s.sites.all() {
		if loaded := e.loaded(); loaded != nil {
			sites = append(sites, loaded)
		}
	}
	return sites
}

// Load reads the keys of every site, and as many sites as fit into memory. The
// others are loaded when they are asked for.
func (s *Service) Load(ctx context.Context) error {
	// One site's damage is for Run to report.
	if err := s.poll(ctx); errors.Is(err, site.ErrBusy) {
		return err
	}
	if err := s.preload(ctx); err != nil {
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
	case !s.complete.Load() && slices.ContainsFunc(s.loadedSites(), (*Site).AwaitsModel):
		return site.Errorf(site.ErrBusy, "a site's model could not be loaded, and the next is not trained yet")
	}
	s.complete.Store(true) // or one cold site could take the node from all the others
	return nil
}

func (s *Service) readiness() float64 {
	if s.Ready() != nil {
		return 0
	}
	return 1
}
