package trainer

import (
	"context"
	"errors"
	"time"

	"example.com/usher/internal/model"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
)

// When a server trains again by itself.
const (
	growth       = 0.2 // of events, pages or users, that is enough to be worth it
	leastGrowth  = 20
	staleAfter   = site.Hour        // from then on, any change is enough
	leastRest    = 20 * site.Second // between trainings for growth
	restFactor   = 10               // so that those take a tenth of the time at most
	settleTime   = 2 * time.Second  // without imports, before an import counts as finished
	failureDelay = time.Minute
	erasureRest  = 30 * site.Second // the longest between trainings while an erasure waits for one
)

// Status is what this process knows of its own trainings of a site.
type Status struct {
	Running bool
	Ended   time.Time
	Err     error // of the last one
}

func (t *Trainer) begin() (finish func(error)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status.Running, t.requested = true, false
	began := time.Now()
	return func(err error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.status = Status{Ended: time.Now(), Err: err}
		switch {
		case err == nil:
			t.retryAt = time.Time{}
		case errors.Is(err, site.ErrBusy) || errors.Is(err, context.Canceled): // these pass
			t.retryAt = time.Now().Add(min(failureDelay, settleTime+restFactor*time.Since(began)))
		default:
			t.retryAt = time.Now().Add(failureDelay)
		}
	}
}

// Status reports on this process's trainings of the site.
func (t *Trainer) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	status := t.status
	status.Running = status.Running || t.requested
	return status
}

// Request has a running service train the site soon, whatever has changed.
func (t *Trainer) Request() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.requested = true
}

// TrainIfDue trains the site if that is due, and no other node is at it.
func (t *Trainer) TrainIfDue(ctx context.Context) error {
	if due, err := t.due(); !due {
		return err
	}
	return t.store.Locks.IfFree(ctx, trainJob, func(ctx context.Context) error {
		// Another node may have just published the model that was due.
		if err := t.replica.Load(ctx); err != nil {
			return err
		}
		if due, err := t.due(); !due {
			return err
		}
		return t.train(ctx, func() error {
			if t.delegate != nil {
				return t.delegate(ctx, t.store.Name())
			}
			return t.Publish(ctx, Options{})
		})
	})
}

// due returns the last training's error while that is why none is due.
func (t *Trainer) due() (bool, error) {
	s := t.replica.Current()
	t.mu.Lock()
	defer t.mu.Unlock()
	now := site.Now()
	erased := erasureDue(s, now)
	switch {
	case t.requested:
		return true, nil
	case !erased && !outgrown(s, now):
		return false, nil
	case time.Now().Before(t.retryAt):
		return false, t.status.Err
	}
	return erased || time.Since(s.Imported) >= settleTime, nil
}

// erasureDue reports whether the model still holds someone who is erased, and has
// had its rest. Erasures that come meanwhile share the next training.
func erasureDue(s *replica.Snapshot, now site.Time) bool {
	m := s.Engine.Model
	return m.Version > 0 && s.State.Erasures > m.Basis.Erasures && now-m.Trained-m.Took >= min(erasureRest, restFactor*m.Took)
}

// outgrown reports whether the store has changed enough since the snapshot's model was trained.
func outgrown(s *replica.Snapshot, now site.Time) bool {
	m, state := s.Engine.Model, s.State
	if m.Version == 0 {
		return state.HasData()
	}
	if state.Imports > m.Basis.Imports || model.Recipe(s.Engine.Settings) != m.Recipe {
		return true
	}
	age := now - m.Trained - m.Took
	if age < max(leastRest, restFactor*m.Took) {
		return false
	}
	enough := func(added, before int64) bool {
		return added > 0 && (age > staleAfter || float64(added) >= max(leastGrowth, growth*float64(before)))
	}
	return enough(int64(state.Position-m.Basis.Position), int64(m.Basis.Position)) ||
		enough(int64(s.NewPages), int64(m.Live.CatalogueSize())) ||
		enough(int64(s.NewUsers), int64(m.Users)) ||
		enough(state.Forms-m.Basis.Forms, int64(m.FormEntries))
}
