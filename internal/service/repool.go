package service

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
func (s *Site) FinishInterrupted(ctx context.Context) error {
	return errors.Join(s.store.FinishRemoval(ctx), s.repool(ctx))
}

// repool applies new patterns to stored events, which takes the addresses that
// they match out of the store, and keeps a file imported again from counting twice.
// If another process is at it, repool waits for that one.
func (s *Site) repool(ctx context.Context) error {
	if _, due, err := s.repoolDue(ctx); !due {
		return err
	}
	return s.inTurn(ctx, "repool", func(ctx context.Context) error {
		settings, due, err := s.repoolDue(ctx)
		if !due {
			return err
		}
		if err := s.poolAfter(ctx, 0, &settings); err != nil {
			return err
		}
		return putNote(ctx, s, pooledNote, settings.Addresses.Patterns)
	})
}

func (s *Site) repoolDue(ctx context.Context) (settings site.Settings, due bool, err error) {
	if settings, err = s.Settings(ctx); err != nil {
		return settings, false, err
	}
	pooled, err := note[[]string](ctx, s, pooledNote)
	return settings, err == nil && !slices.Equal(pooled, settings.Addresses.Patterns), err
}

// poolAfter applies the patterns to the events after a position.
func (s *Site) poolAfter(ctx context.Context, position site.Position, settings *site.Settings) error {
	rules := settings.AddressRules()
	if err := s.store.Rewrite(ctx, position, func(e *site.Event) bool {
		page, referrer := e.Page, e.Referrer
		e.Page, e.Referrer = rules.Pool(page), rules.Pool(referrer)
		return e.Page != page || e.Referrer != referrer
	}); err != nil {
		return err
	}
	return s.refresh(ctx)
}

// A poolingMark is where a writer stood while it still had certain patterns. If
// they change, repool may pass before that writer's last events by the old ones are stored.
type poolingMark struct {
	patterns []string
	position site.Position
}

// catchUp pools what has been stored since the mark, if the patterns have changed.
func (m *poolingMark) catchUp(ctx context.Context, s *Site, settings *site.Settings) error {
	if m == nil || slices.Equal(m.patterns, settings.Addresses.Patterns) {
		return nil
	}
	return s.poolAfter(ctx, m.position, settings)
}

// importPooling covers an import, which reads each file by the patterns that it began with.
type importPooling struct{ mark *poolingMark }

func (p *importPooling) begin(ctx context.Context, stored *store.Site, settings *site.Settings) error {
	if p.mark != nil {
		return nil
	}
	state, err := stored.State(ctx)
	p.mark = &poolingMark{settings.Addresses.Patterns, state.Position}
	return err
}

func (p *importPooling) end(ctx context.Context, s *Site) error {
	settings, err := s.Settings(ctx)
	if err != nil {
		return err
	}
	return p.mark.catchUp(ctx, s, &settings)
}

// nodePooling covers a server, which learns of new patterns a moment late. It holds
// the marks of the job's last two turns, so that requests under way have had a turn to end.
type nodePooling struct{ older, newer *poolingMark }

// finishWork is a server's FinishInterrupted.
func (s *Site) finishWork(ctx context.Context) error {
	if err := s.FinishInterrupted(ctx); err != nil {
		return err
	}
	p, v := &s.pooling, s.view.Load()
	if p.older != nil && !slices.Equal(p.older.patterns, p.newer.patterns) {
		if err := p.older.catchUp(ctx, s, v.engine.Settings); err != nil {
			return err
		}
	}
	p.older, p.newer = p.newer, &poolingMark{v.engine.Settings.Addresses.Patterns, v.state.Position}
	return nil
}
