package service

import (
	"context"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// An Erasure says what was removed.
type Erasure = store.Erasure

// Erase removes a person and their linked visitors from the store and the caches.
// Every node hides their addresses until a model without them is trained, which a
// server does by itself.
func (s *Site) Erase(ctx context.Context, p site.Person) (Erasure, error) {
	if p.Nobody() {
		return Erasure{}, site.Errorf(site.ErrInvalid, "name the user or the visitor to erase")
	}
	removed, err := s.store.Erase(ctx, p)
	if err != nil {
		return Erasure{}, err
	}
	return removed, s.refresh(ctx)
}

// ModelPredatesErasure reports whether any person or address has been erased since
// the stored model's training began, and whether there is a stored model at all.
func (s *Site) ModelPredatesErasure(ctx context.Context) (predates, exists bool, err error) {
	state, err := s.store.State(ctx)
	return state.Erasures > state.ErasuresInModel, state.Model > 0, err
}

// hideErased keeps the loaded model from knowing the addresses of the erasures up
// to a revision. It must have observed those people's last events, or it could learn them again.
func (s *Site) hideErased(ctx context.Context, upTo int64) error {
	s.feed.Lock()
	defer s.feed.Unlock()
	err := s.hideFrom(ctx, s.Engine(), s.hidden, upTo)
	if err == nil {
		s.hidden = max(s.hidden, upTo)
	}
	return err
}

func (s *Site) hideFrom(ctx context.Context, e *engine.Engine, after, upTo int64) error {
	if upTo <= after {
		return nil
	}
	erased, err := s.store.Erased(ctx, after, upTo)
	if err == nil {
		e.Model.Live.Forget(erased)
	}
	return err
}
