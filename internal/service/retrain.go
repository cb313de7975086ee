package service

import (
	"context"
	"errors"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"example.com/usher/internal/model"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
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

// leastThreads run Go code while a server trains.
const leastThreads = 4

// TrainingStatus is what this process knows of its own trainings of a site.
type TrainingStatus struct {
	Running bool
	Ended   time.Time
	Err     error // of the last one
}

type training struct {
	mu        sync.Mutex
	status    TrainingStatus
	requested bool
	retryAt   time.Time // after a failure
}

func (t *training) begin() (finish func(error)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.status.Running, t.requested = true, false
	began := time.Now()
	return func(err error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.status = TrainingStatus{Ended: time.Now(), Err: err}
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

// Training reports on this process's trainings of the site.
func (s *Site) Training() TrainingStatus {
	s.training.mu.Lock()
	defer s.training.mu.Unlock()
	status := s.training.status
	status.Running = status.Running || s.training.requested
	return status
}

// RequestTraining has a running service train the site soon, whatever has changed.
func (s *Site) RequestTraining() {
	s.training.mu.Lock()
	defer s.training.mu.Unlock()
	s.training.requested = true
}

// retrain trains the site if that is due, and no other node is at it.
func (s *Site) retrain(ctx context.Context) error {
	if due, err := s.trainingDue(); !due {
		return err
	}
	_, err := s.exclusively(ctx, trainJob, func(ctx context.Context) error {
		// Another node may have just published the model that was due.
		if err := s.Load(ctx); err != nil {
			return err
		}
		if due, err := s.trainingDue(); !due {
			return err
		}
		// Training keeps up to three goroutines busy. Without a thread to spare,
		// requests would wait for Go's turns of 10 ms rather than the system's.
		if runtime.GOMAXPROCS(0) < leastThreads {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(leastThreads))
		}
		defer debug.FreeOSMemory() // training takes several times what serving does
		return s.train(ctx, TrainOptions{})
	})
	return err
}

// trainingDue returns the last training's error while that is why none is due.
func (s *Site) trainingDue() (bool, error) {
	t, v := &s.training, s.view.Load()
	t.mu.Lock()
	defer t.mu.Unlock()
	now := site.Now()
	erased := v.erasureDue(now)
	switch {
	case t.requested:
		return true, nil
	case !erased && !v.outgrown(now):
		return false, nil
	case time.Now().Before(t.retryAt):
		return false, t.status.Err
	}
	return erased || time.Since(v.imported) >= settleTime, nil
}

// erasureDue reports whether the model still holds someone who is erased, and has
// had its rest. Erasures that come meanwhile share the next training.
func (v *view) erasureDue(now site.Time) bool {
	m := v.engine.Model
	return m.Version > 0 && v.state.Erasures > m.Basis.Erasures && now-m.Trained-m.Took >= min(erasureRest, restFactor*m.Took)
}

// outgrown reports whether the store has changed enough since the view's model was trained.
func (v *view) outgrown(now site.Time) bool {
	m, state := v.engine.Model, v.state
	if m.Version == 0 {
		return hasData(state)
	}
	if state.Imports > m.Basis.Imports || model.Recipe(v.engine.Settings) != m.Recipe {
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
		enough(int64(v.newPages), int64(m.Live.CatalogueSize())) ||
		enough(int64(v.newUsers), int64(m.Users)) ||
		enough(state.Forms-m.Basis.Forms, int64(m.FormEntries))
}

func hasData(state store.State) bool {
	return state.Position > 0 || state.Pages > 0 || state.Users > 0 || state.Forms > 0
}
