// Package replica keeps a site in memory, and up to date with what any process
// stores: its model and live counts, settings, keys, pages and people's latest views.
package replica

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"example.com/usher/internal/batch"
	"example.com/usher/internal/campaign"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/store"
)

// A Replica is one process's copy of a site. It is empty until Load.
type Replica struct {
	store   *store.Site
	log     *slog.Logger
	changed func(*Snapshot)

	current atomic.Pointer[Snapshot] // nil until loaded
	loading sync.Mutex               // held while a model is read in
	syncing sync.Mutex               // held to replace current
	refresh batch.Queue[struct{}]

	feed     sync.Mutex    // held while events are observed
	observed site.Position // up to here, by the current model and the trails
	hidden   int64         // the erasures up to here are hidden by the current model
	profiles *profiles
}

// A Snapshot is a site as of some state of the store. It is replaced, never changed.
type Snapshot struct {
	State     store.State
	Engine    *engine.Engine
	Renderer  *render.Renderer
	Campaigns *campaign.Set
	Proxies   accesslog.Proxies
	Keys      []site.Key

	NewPages, NewUsers int  // changed since the model was trained
	modelLost          bool // the site had a model when it was loaded, but none that could be read
}

// New makes an empty replica, which calls changed whenever the site's keys or settings change.
func New(stored *store.Site, log *slog.Logger, changed func(*Snapshot)) *Replica {
	return &Replica{store: stored, log: log, changed: changed, profiles: newProfiles(stored)}
}

// Current is nil until the site is loaded.
func (r *Replica) Current() *Snapshot { return r.current.Load() }

// Name is the site's name in the database.
func (r *Replica) Name() string { return r.store.Name() }

// Loaded reports whether the site can answer yet.
func (r *Replica) Loaded() bool { return r.current.Load() != nil }

// Engine is what answers for the site at this moment. The site must be loaded.
func (r *Replica) Engine() *engine.Engine { return r.current.Load().Engine }

// Renderer writes the site's answers for each channel. The site must be loaded.
func (r *Replica) Renderer() *render.Renderer { return r.current.Load().Renderer }

// Load reads the site's latest model into memory, with all that happened since.
func (r *Replica) Load(ctx context.Context) error {
	state, err := r.store.State(ctx)
	if err != nil {
		return err
	}
	return r.LoadModel(ctx, state)
}

// Refresh makes a change that this process has just stored count for its next answer.
// Callers who arrive together share the work, which none of them may cancel.
func (r *Replica) Refresh(ctx context.Context) error {
	if r.current.Load() == nil {
		return nil
	}
	return r.refresh.Do(context.WithoutCancel(ctx), struct{}{}, 1, func([]*batch.Job[struct{}]) error {
		state, err := r.store.State(context.Background())
		if err != nil {
			return err
		}
		return r.Sync(context.Background(), state)
	})
}

// LatestEvents returns the last few thousand events that any node has taken live, oldest first.
func (r *Replica) LatestEvents(ctx context.Context) ([]site.Event, error) {
	const window = 2000
	events, _, err := r.store.Events.Since(ctx, max(0, r.current.Load().State.Position-window), 2*window)
	return events, err
}
