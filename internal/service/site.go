package service

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/store"
)

// A Site is one site of a Service. What only touches the store works at once;
// answers need Load first.
type Site struct {
	service *Service
	store   *store.Site

	view    atomic.Pointer[view] // nil until loaded
	loading sync.Mutex           // held while a model is read in
	syncing sync.Mutex           // held to replace view

	feed     sync.Mutex    // held while events are observed
	observed site.Position // up to here, by the view's model and the trails
	hidden   int64         // the erasures up to here are hidden by the view's model

	profiles *profiles
	limits   *limits
	training training
	expired  expiry      // only the retention job touches it
	pooling  nodePooling // only the job that finishes work touches it
}

// A view is a site as of some state of the store. It is replaced, never changed.
type view struct {
	state    store.State
	engine   *engine.Engine
	renderer *render.Renderer
	proxies  accesslog.Proxies
	keys     []site.Key

	newPages, newUsers int       // changed since the model was trained
	imported           time.Time // when this process last saw an import commit
	modelLost          bool      // the site had a model when it was loaded, but none that could be read
}

func newSite(s *Service, stored *store.Site) *Site {
	return &Site{service: s, store: stored, profiles: newProfiles(stored), limits: newLimits()}
}

// Name is the site's name in the database.
func (s *Site) Name() string { return s.store.Name() }

// Loaded reports whether the site can answer yet.
func (s *Site) Loaded() bool { return s.view.Load() != nil }

// Blank reports whether the site has only its name: no data, key or setting. The site must be loaded.
func (s *Site) Blank() bool {
	state := s.view.Load().state
	return state.Position == 0 && max(state.Pages, state.Users, state.Keys, state.Settings) == 0
}

// Engine is what answers for the site at this moment. The site must be loaded.
func (s *Site) Engine() *engine.Engine { return s.view.Load().engine }

// Renderer writes the site's answers for each channel. The site must be loaded.
func (s *Site) Renderer() *render.Renderer { return s.view.Load().renderer }

// Load reads the site's latest model into memory, with all that happened since.
func (s *Site) Load(ctx context.Context) error {
	state, err := s.store.State(ctx)
	if err != nil {
		return err
	}
	return s.loadModel(ctx, state)
}

// refresh makes a change that this process has just stored count for its next answer.
func (s *Site) refresh(ctx context.Context) error {
	if s.view.Load() == nil {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	state, err := s.store.State(ctx)
	if err != nil {
		return err
	}
	return s.sync(ctx, state)
}
