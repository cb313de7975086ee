package service

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
	"example.com/usher/internal/trainer"
)

// An entry is the little that a node keeps of every site, loaded or not: enough
// to route its requests and time its jobs.
type entry struct {
	name   string
	secret []byte
	state  atomic.Pointer[store.State] // at the last poll

	// These must outlast the site's stay in memory.
	cap      ingest.FrequencyCap
	schedule trainer.Schedule

	residence

	// The directory's lock guards the rest.
	keys, settings int64 // the revisions that the directory has, or -1
	origins        []string
	recipe         string
}

// A directory has an entry for each site of the database, and finds them by key and by origin.
type directory struct {
	keys auth.Keyring

	mu      sync.RWMutex
	entries []*entry // by name; replaced, never changed
	byName  map[string]*entry
	origins map[string]int // how many sites list each
}

func (d *directory) all() []*entry {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.entries
}

// find returns nil for a site that has not been seen.
func (d *directory) find(name string) *entry {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.byName[name]
}

// enter finds or adds a site's entry.
func (d *directory) enter(stored *store.Site) *entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	name := stored.Name()
	i, found := slices.BinarySearchFunc(d.entries, name, func(e *entry, name string) int { return strings.Compare(e.name, name) })
	if !found {
		e := &entry{name: name, secret: stored.Secret(), keys: -1, settings: -1}
		e.state.Store(&store.State{Site: name})
		d.entries, d.byName[name] = slices.Concat(d.entries[:i], []*entry{e}, d.entries[i:]), e
	}
	return d.entries[i]
}

// setKeys takes a site's keys as of a revision, unless it has later ones. So does setSettings.
func (d *directory) setKeys(e *entry, revision int64, keys []site.Key) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if revision > e.keys {
		e.keys = revision
		d.keys.Set(e.name, keys)
	}
}

func (d *directory) setSettings(e *entry, revision int64, settings *site.Settings) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if revision <= e.settings {
		return
	}
	for _, origin := range e.origins {
		if d.origins[origin]--; d.origins[origin] == 0 {
			delete(d.origins, origin)
		}
	}
	e.settings, e.origins, e.recipe = revision, settings.Site.Origins, model.Recipe(settings)
	for _, origin := range e.origins {
		d.origins[origin]++
	}
}

func (d *directory) lacks(e *entry, state store.State) (keys, settings bool) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return state.Keys > e.keys, state.Settings > e.settings
}

func (d *directory) recipe(e *entry) string {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return e.recipe
}

// KnowsOrigin reports whether any site lists an origin. A preflight carries no key to say which.
func (s *Service) KnowsOrigin(origin string) bool {
	s.sites.mu.RLock()
	defer s.sites.mu.RUnlock()
	return s.sites.origins[origin] > 0
}

// poll brings the directory up to date. A site that has not changed costs no query of its own.
func (s *Service) poll(ctx context.Context) error {
	s.polling.Lock()
	defer s.polling.Unlock()
	states, failures := s.store.States(ctx)
	for _, state := range states {
		failures = errors.Join(failures, isolated(state.Site, func() error { return s.note(ctx, state) }))
	}
	return failures
}

func (s *Service) note(ctx context.Context, state store.State) error {
	e := s.sites.find(state.Site)
	if e != nil && *e.state.Load() == state {
		if keys, settings := s.sites.lacks(e, state); !keys && !settings {
			return nil
		}
	}
	stored, err := s.store.Site(ctx, state.Site)
	if err != nil {
		return err
	}
	e = s.sites.enter(stored)
	defer e.state.Store(new(state)) // last, so that no job sees it before the settings
	lacksKeys, lacksSettings := s.sites.lacks(e, state)
	if lacksKeys {
		keys, err := stored.Keys.List(ctx)
		if err != nil {
			return err
		}
		s.sites.setKeys(e, state.Keys, keys)
	}
	if lacksSettings {
		settings, err := stored.Settings.Read(ctx)
		if err != nil {
			return err
		}
		s.sites.setSettings(e, state.Settings, &settings)
	}
	return nil
}

// isolated keeps one site's error, or panic, from the other sites.
func isolated(name string, run func() error) error {
	if err := parallel.Safely(run); err != nil {
		return fmt.Errorf("site %s: %w", name, err)
	}
	return nil
}
