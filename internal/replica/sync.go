package replica

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"example.com/usher/internal/campaign"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model"
	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/store"
)

const (
	// replayBatch events are read back from the store at a time.
	replayBatch = 20_000
	// A model that takes this long to load is worth a collection of its own.
	largeModelLoad = 500 * time.Millisecond
)

// LoadModel swaps in the stored model if it is new. The old one answers until
// the new one has caught up with the events, so no request sees a gap.
func (r *Replica) LoadModel(ctx context.Context, state store.State) error {
	r.loading.Lock()
	defer r.loading.Unlock()
	old := r.current.Load()
	if old != nil && state.Model <= old.State.Model {
		return nil
	}
	began := time.Now()
	m, err := r.readModel(ctx)
	if err != nil {
		return err
	}
	if m.Version == 0 && old != nil {
		r.passOver(state.Model)
		return nil
	}
	defaults := site.DefaultSettings()
	next := &Snapshot{Engine: engine.New(m, &defaults), State: store.State{
		Model: max(state.Model, m.Version), Settings: -1, Keys: -1, Pages: m.Basis.Pages, Users: m.Basis.Users, Imports: state.Imports,
	}}
	next.modelLost = m.Version == 0 && state.LastModel > 0
	if old != nil {
		next.State.Imports, next.State.Erasures = old.State.Imports, old.State.Erasures
	}
	// Pages first: a step from one that the model does not know would not count.
	if next, err = r.advance(ctx, *next, state); err != nil {
		return err
	}
	position, err := r.replay(ctx, m.Basis.Position, state.Position, m.Live.Observe)
	if err != nil {
		return err
	}

	r.syncing.Lock()
	defer r.syncing.Unlock()
	if state, err = r.store.State(ctx); err != nil {
		return err
	}
	if next, err = r.advance(ctx, *next, state); err != nil {
		return err
	}
	r.feed.Lock()
	defer r.feed.Unlock()
	if position, err = r.replay(ctx, position, max(r.observed, state.Position), m.Live.Observe); err != nil {
		return err
	}
	if old != nil {
		if r.current.Load().State.Users < m.Basis.Users {
			r.profiles.forgetUsers() // the model has changes that this process never saw
		}
		// The trails catch up too. They skip what they have, so going further does no harm.
		if _, err := r.replay(ctx, r.observed, position, r.profiles.observe); err != nil {
			return err
		}
	}
	if err := r.hideFrom(ctx, next.Engine, m.Basis.Erasures, state.Erasures); err != nil {
		return err
	}
	r.observed, r.hidden = position, state.Erasures
	r.publish(next)
	// A large model's memory would stay taken for minutes. The wait is for the requests that still use it.
	if old != nil && time.Since(began) > largeModelLoad {
		time.AfterFunc(time.Second, debug.FreeOSMemory)
	}
	return nil
}

// passOver keeps the loaded model in place of a version that can't be read. In a
// rolling upgrade, nodes would otherwise train over each other's models without end.
func (r *Replica) passOver(version int64) {
	r.syncing.Lock()
	defer r.syncing.Unlock()
	next := *r.current.Load()
	next.State.Model = version
	r.publish(&next)
}

// AwaitsModel reports whether the site answers without the model that it should have.
func (r *Replica) AwaitsModel() bool { return r.current.Load().AwaitsModel() }

// AwaitsModel is as for a replica.
func (s *Snapshot) AwaitsModel() bool { return s.modelLost && s.State.HasData() }

// readModel stands an untrained model in for one that is missing or unreadable.
func (r *Replica) readModel(ctx context.Context) (*model.Model, error) {
	version, data, err := r.store.Models.Latest(ctx)
	if errors.Is(err, site.ErrNotFound) {
		return model.Untrained(ctx)
	} else if err != nil && !errors.Is(err, store.ErrDamaged) {
		return nil, err
	}
	var m *model.Model
	if err == nil {
		err = parallel.Safely(func() (err error) { m, err = model.Decode(version, data); return err })
	}
	if err != nil {
		r.log.Warn("the stored model cannot be used", "site", r.Name(), "error", err)
		return model.Untrained(ctx)
	}
	return m, nil
}

// Sync takes in every change up to state, but for a new model.
func (r *Replica) Sync(ctx context.Context, state store.State) error {
	snapshotErr, err := r.syncSnapshot(ctx, state), r.ObserveUpTo(ctx, state.Position)
	if err == nil {
		err = r.hideErased(ctx, state.Erasures)
	}
	return errors.Join(snapshotErr, err)
}

func (r *Replica) syncSnapshot(ctx context.Context, state store.State) error {
	r.syncing.Lock()
	defer r.syncing.Unlock()
	next, err := r.advance(ctx, *r.current.Load(), state)
	if err == nil {
		r.publish(next)
	}
	return err
}

func (r *Replica) publish(next *Snapshot) {
	if old := r.current.Swap(next); old == nil || old.State.Keys != next.State.Keys || old.State.Settings != next.State.Settings {
		r.changed(next)
	}
}

// advance returns s with the settings, keys, pages and users that changed up to state.
func (r *Replica) advance(ctx context.Context, s Snapshot, state store.State) (_ *Snapshot, err error) {
	if state.Settings > s.State.Settings {
		settings, err := r.store.Settings.Read(ctx)
		if err != nil {
			return nil, err
		}
		if s.Renderer, err = render.New(&settings); err != nil {
			return nil, err
		}
		if s.Campaigns, err = campaign.New(&settings); err != nil {
			return nil, err
		}
		if s.Proxies, err = accesslog.NewProxies(settings.Logs.TrustedProxies); err != nil {
			return nil, err
		}
		s.Engine, s.State.Settings = s.Engine.WithSettings(&settings), state.Settings
	}
	if state.Keys > s.State.Keys {
		if s.Keys, err = r.store.Keys.List(ctx); err != nil {
			return nil, err
		}
		s.State.Keys = state.Keys
	}
	if state.Pages > s.State.Pages {
		var pages []site.Page
		if pages, s.State.Pages, err = r.store.Catalogue.List(ctx, s.State.Pages); err != nil {
			return nil, err
		}
		s.NewPages += s.Engine.Model.Live.Put(pages)
	}
	if state.Users > s.State.Users {
		s.State.Users, err = r.store.People.Users(ctx, s.State.Users, func(u site.User) error {
			s.NewUsers++
			r.ForgetUser(u.ID)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if state.Imports > s.State.Imports || state.Erasures > s.State.Erasures {
		r.profiles.forgetAll()
		s.State.Imports, s.State.Erasures = max(s.State.Imports, state.Imports), max(s.State.Erasures, state.Erasures)
	}
	s.State.Forms, s.State.Position = max(s.State.Forms, state.Forms), max(s.State.Position, state.Position)
	return &s, nil
}

// ObserveUpTo makes the live counts and the trails know every event up to a
// position, in commit order.
func (r *Replica) ObserveUpTo(ctx context.Context, position site.Position) (err error) {
	r.feed.Lock()
	defer r.feed.Unlock()
	live := r.Engine().Model.Live
	observe := func(events []site.Event) {
		live.Observe(events)
		r.profiles.observe(events)
	}
	r.observed, err = r.replay(ctx, r.observed, position, observe)
	return err
}

// replay passes on the live events after one position, at least up to another, and says how far it got.
func (r *Replica) replay(ctx context.Context, after, upTo site.Position, observe func([]site.Event)) (site.Position, error) {
	for after < upTo {
		if events := r.store.Events.JustAfter(after); len(events) > 0 {
			observe(events)
			after = events[len(events)-1].Position
			continue
		}
		events, reached, err := r.store.Events.Since(ctx, after, replayBatch)
		if err != nil {
			return after, err
		}
		if reached <= after {
			return after, fmt.Errorf("the store ends at position %d, short of %d", reached, upTo)
		}
		observe(events)
		after = reached
	}
	return after, nil
}

// hideErased keeps the loaded model from knowing the addresses of the erasures up
// to a revision. It must have observed those people's last events, or it could learn them again.
func (r *Replica) hideErased(ctx context.Context, upTo int64) error {
	r.feed.Lock()
	defer r.feed.Unlock()
	err := r.hideFrom(ctx, r.Engine(), r.hidden, upTo)
	if err == nil {
		r.hidden = max(r.hidden, upTo)
	}
	return err
}

func (r *Replica) hideFrom(ctx context.Context, e *engine.Engine, after, upTo int64) error {
	if upTo <= after {
		return nil
	}
	erased, err := r.store.People.Erased(ctx, after, upTo)
	if err == nil {
		e.Model.Live.Forget(erased)
	}
	return err
}
