package config

import (
	"context"
	"errors"
	"slices"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// pooledNote holds the patterns that all stored events are known to follow.
const pooledNote = "pooled patterns"

// FinishInterrupted completes what a process that died left half done: the
// removal of replaced events, or the applying of patterns. It costs three queries otherwise.
func (ed *Editor) FinishInterrupted(ctx context.Context) error {
	return errors.Join(ed.store.Imports.FinishRemoval(ctx), ed.repool(ctx))
}

// repool applies new patterns to stored events, which takes the addresses that
// they match out of the store, and keeps a file imported again from counting twice.
// If another process is at it, repool waits for that one.
func (ed *Editor) repool(ctx context.Context) error {
	if _, due, err := ed.repoolDue(ctx); !due {
		return err
	}
	return ed.store.Locks.InTurn(ctx, "repool", 0, func(ctx context.Context) error {
		settings, due, err := ed.repoolDue(ctx)
		if !due {
			return err
		}
		if err := ed.poolAfter(ctx, 0, &settings); err != nil {
			return err
		}
		return store.WriteNote(ctx, ed.store.Notes, pooledNote, settings.Addresses.Patterns)
	})
}

func (ed *Editor) repoolDue(ctx context.Context) (settings site.Settings, due bool, err error) {
	if settings, err = ed.Read(ctx); err != nil {
		return settings, false, err
	}
	pooled, err := store.ReadNote[[]string](ctx, ed.store.Notes, pooledNote)
	return settings, err == nil && !slices.Equal(pooled, settings.Addresses.Patterns), err
}

// poolAfter applies the patterns to the events after a position.
func (ed *Editor) poolAfter(ctx context.Context, position site.Position, settings *site.Settings) error {
	rules := settings.AddressRules()
	if err := ed.store.Events.Rewrite(ctx, position, func(e *site.Event) bool {
		page, referrer := e.Page, e.Referrer
		e.Page, e.Referrer = rules.Pool(page), rules.Pool(referrer)
		return e.Page != page || e.Referrer != referrer
	}); err != nil {
		return err
	}
	return ed.replica.Refresh(ctx)
}

// A PoolingMark is where a writer stood while it still had certain patterns. If
// they change, repool may pass before that writer's last events by the old ones are stored.
type PoolingMark struct {
	patterns []string
	position site.Position
}

// Mark notes where a writer stands who goes by these settings.
func (ed *Editor) Mark(ctx context.Context, settings *site.Settings) (*PoolingMark, error) {
	state, err := ed.store.State(ctx)
	return &PoolingMark{settings.Addresses.Patterns, state.Position}, err
}

// CatchUp pools what has been stored since a mark, if there is one and the patterns have changed.
func (ed *Editor) CatchUp(ctx context.Context, m *PoolingMark) error {
	settings, err := ed.Read(ctx)
	if err != nil || m == nil || slices.Equal(m.patterns, settings.Addresses.Patterns) {
		return err
	}
	return ed.poolAfter(ctx, m.position, &settings)
}

// Upkeep is CatchUp for a server, which learns of new patterns a moment late. It
// is called when the site is loaded and then every second, and mostly does nothing.
func (ed *Editor) Upkeep(ctx context.Context) error {
	ed.upkeep.Lock()
	defer ed.upkeep.Unlock()
	current := ed.replica.Current()
	if ed.older != nil && !slices.Equal(ed.older.patterns, ed.newer.patterns) {
		if err := ed.CatchUp(ctx, ed.older); err != nil {
			return err
		}
	}
	ed.older, ed.newer = ed.newer, &PoolingMark{current.Engine.Settings.Addresses.Patterns, current.State.Position}
	return nil
}

// Settled reports whether Upkeep has nothing left to do.
func (ed *Editor) Settled() bool {
	if !ed.upkeep.TryLock() {
		return false
	}
	defer ed.upkeep.Unlock()
	patterns := ed.replica.Engine().Settings.Addresses.Patterns
	return !slices.ContainsFunc([]*PoolingMark{ed.older, ed.newer}, func(m *PoolingMark) bool { return m != nil && !slices.Equal(m.patterns, patterns) })
}
