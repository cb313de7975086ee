package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model"
	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source/accesslog"
	"example.com/usher/internal/store"
)

// replayBatch events are read back from the store at a time.
const replayBatch = 20_000

// watch brings the loaded sites up to date with what other processes stored.
func (s *Service) watch(ctx context.Context) error {
	return s.eachSite(ctx, func(found *Site, state store.State) error {
		if found.view.Load() == nil {
			return nil
		}
		return found.sync(ctx, state)
	})
}

// loadSites loads the sites that are new to this process.
func (s *Service) loadSites(ctx context.Context) error {
	return s.eachSite(ctx, func(found *Site, state store.State) error {
		if found.view.Load() != nil {
			return nil
		}
		return found.loadModel(ctx, state)
	})
}

// loadModels loads new sites and new models. That may take seconds, so watch does not.
func (s *Service) loadModels(ctx context.Context) error {
	return s.eachSite(ctx, func(found *Site, state store.State) error { return found.loadModel(ctx, state) })
}

// eachSite polls the store for the state of every site. One site's trouble does not hold up the others.
func (s *Service) eachSite(ctx context.Context, do func(*Site, store.State) error) error {
	states, err := s.store.States(ctx)
	for _, state := range states {
		found, siteErr := s.Site(ctx, state.Site)
		if siteErr == nil {
			siteErr = parallel.Safely(func() error { return do(found, state) })
		}
		if siteErr != nil {
			err = errors.Join(err, fmt.Errorf("site %s: %w", state.Site, siteErr))
		}
	}
	return err
}

// loadModel swaps in the stored model if it is new. The old one answers until
// the new one has caught up with the events, so no request sees a gap.
func (s *Site) loadModel(ctx context.Context, state store.State) error {
	s.loading.Lock()
	defer s.loading.Unlock()
	old := s.view.Load()
	if old != nil && state.Model <= old.state.Model {
		return nil
	}
	m, err := s.readModel(ctx)
	if err != nil {
		return err
	}
	if m.Version == 0 && old != nil {
		s.passOver(state.Model)
		return nil
	}
	defaults := site.DefaultSettings()
	next := &view{engine: engine.New(m, &defaults), state: store.State{
		Model: max(state.Model, m.Version), Settings: -1, Keys: -1, Pages: m.Basis.Pages, Users: m.Basis.Users, Imports: state.Imports,
	}}
	next.modelLost = m.Version == 0 && state.LastModel > 0
	if old != nil {
		next.state.Imports, next.state.Erasures, next.imported = old.state.Imports, old.state.Erasures, old.imported
	}
	// Pages first: a step from one that the model does not know would not count.
	if next, err = s.advance(ctx, *next, state); err != nil {
		return err
	}
	position, err := s.replay(ctx, m.Basis.Position, state.Position, m.Live.Observe)
	if err != nil {
		return err
	}

	s.syncing.Lock()
	defer s.syncing.Unlock()
	if state, err = s.store.State(ctx); err != nil {
		return err
	}
	if next, err = s.advance(ctx, *next, state); err != nil {
		return err
	}
	s.feed.Lock()
	defer s.feed.Unlock()
	if position, err = s.replay(ctx, position, max(s.observed, state.Position), m.Live.Observe); err != nil {
		return err
	}
	if old != nil {
		if s.view.Load().state.Users < m.Basis.Users {
			s.profiles.forgetUsers() // the model has changes that this process never saw
		}
		// The trails catch up too. They skip what they have, so going further does no harm.
		if _, err := s.replay(ctx, s.observed, position, s.profiles.observe); err != nil {
			return err
		}
	}
	if err := s.hideFrom(ctx, next.engine, m.Basis.Erasures, state.Erasures); err != nil {
		return err
	}
	s.observed, s.hidden = position, state.Erasures
	s.publish(next)
	return nil
}

// passOver keeps the loaded model in place of a version that can't be read. In a
// rolling upgrade, nodes would otherwise train over each other's models without end.
func (s *Site) passOver(version int64) {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	next := *s.view.Load()
	next.state.Model = version
	s.publish(&next)
}

// awaitsModel reports whether the site answers without the model that it should have.
func (s *Site) awaitsModel() bool {
	v := s.view.Load()
	return v.modelLost && hasData(v.state)
}

// readModel stands an untrained model in for one that is missing or unreadable.
func (s *Site) readModel(ctx context.Context) (*model.Model, error) {
	version, data, err := s.store.Model(ctx)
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
		s.service.log.Warn("the stored model cannot be used", "site", s.Name(), "error", err)
		return model.Untrained(ctx)
	}
	return m, nil
}

// sync takes in every change up to state, but for a new model.
func (s *Site) sync(ctx context.Context, state store.State) error {
	viewErr, err := s.syncView(ctx, state), s.observeUpTo(ctx, state.Position)
	if err == nil {
		err = s.hideErased(ctx, state.Erasures)
	}
	return errors.Join(viewErr, err)
}

func (s *Site) syncView(ctx context.Context, state store.State) error {
	s.syncing.Lock()
	defer s.syncing.Unlock()
	next, err := s.advance(ctx, *s.view.Load(), state)
	if err == nil {
		s.publish(next)
	}
	return err
}

func (s *Site) publish(next *view) {
	if old := s.view.Swap(next); old == nil || old.state.Keys != next.state.Keys {
		s.service.gatherKeys()
	}
}

// advance returns v with the settings, keys, pages and users that changed up to state.
func (s *Site) advance(ctx context.Context, v view, state store.State) (_ *view, err error) {
	if state.Settings > v.state.Settings {
		settings, err := s.store.Settings(ctx)
		if err != nil {
			return nil, err
		}
		if v.renderer, err = render.New(&settings); err != nil {
			return nil, err
		}
		if v.proxies, err = accesslog.NewProxies(settings.Logs.TrustedProxies); err != nil {
			return nil, err
		}
		v.engine, v.state.Settings = v.engine.WithSettings(&settings), state.Settings
	}
	if state.Keys > v.state.Keys {
		if v.keys, err = s.store.Keys(ctx); err != nil {
			return nil, err
		}
		v.state.Keys = state.Keys
	}
	if state.Pages > v.state.Pages {
		var pages []site.Page
		if pages, v.state.Pages, err = s.pagesSince(ctx, v.state.Pages); err != nil {
			return nil, err
		}
		v.engine.Model.Live.Put(pages)
		v.newPages += len(pages)
	}
	if state.Users > v.state.Users {
		v.state.Users, err = s.store.Users(ctx, v.state.Users, func(u site.User) error {
			v.newUsers++
			s.profiles.forgetUser(u.ID)
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if state.Imports > v.state.Imports {
		v.imported = time.Now()
	}
	if state.Imports > v.state.Imports || state.Erasures > v.state.Erasures {
		s.profiles.forgetAll()
		v.state.Imports, v.state.Erasures = max(v.state.Imports, state.Imports), max(v.state.Erasures, state.Erasures)
	}
	v.state.Forms, v.state.Position = max(v.state.Forms, state.Forms), max(v.state.Position, state.Position)
	return &v, nil
}

func (s *Site) pagesSince(ctx context.Context, after int64) (pages []site.Page, revision int64, err error) {
	revision, err = s.store.Pages(ctx, after, func(p site.Page) error {
		pages = append(pages, p)
		return nil
	})
	return pages, revision, err
}

// observeUpTo makes the live counts and the trails know every event up to a
// position, in commit order.
func (s *Site) observeUpTo(ctx context.Context, position site.Position) (err error) {
	s.feed.Lock()
	defer s.feed.Unlock()
	live := s.Engine().Model.Live
	observe := func(events []site.Event) {
		live.Observe(events)
		s.profiles.observe(events)
	}
	s.observed, err = s.replay(ctx, s.observed, position, observe)
	return err
}

// replay passes on the live events after one position, at least up to another, and says how far it got.
func (s *Site) replay(ctx context.Context, after, upTo site.Position, observe func([]site.Event)) (site.Position, error) {
	for after < upTo {
		if events := s.store.JustAfter(after); len(events) > 0 {
			observe(events)
			after = events[len(events)-1].Position
			continue
		}
		events, reached, err := s.store.Since(ctx, after, replayBatch)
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
