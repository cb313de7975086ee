package trainer

import (
	"context"
	"errors"
	"sync"
	"time"

	"example.com/usher/internal/model"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

// When a server trains again by itself.
const (
	growth       = 0.2 // of events, pages or users, that is enough to be worth it
	leastGrowth  = 20
	staleAfter   = site.Hour        // from then on, any change is enough
	fitAfter     = site.Day         // the longest that updates stand in for a full training
	leastRest    = 20 * site.Second // between trainings for growth
	restFactor   = 10               // so that those take a tenth of the time at most
	settleTime   = 2 * time.Second  // without imports, before an import counts as finished
	failureDelay = time.Minute
	erasureRest  = 30 * site.Second // the longest between trainings while an erasure waits for one
)

// A Schedule decides when one site is trained. It needs no model in memory, so a
// node keeps one for every site.
type Schedule struct {
	mu        sync.Mutex
	status    Status
	requested bool
	retryAt   time.Time // after a failure

	last     record // of the latest model that this version of Usher can read
	checked  int64  // the latest model whose record has been looked for
	imports  int64
	imported time.Time // when that revision was first seen
}

// Status is what this process knows of its own trainings of a site.
type Status struct {
	Running bool
	Ended   time.Time
	Err     error // of the last one
}

// A Situation is what a schedule goes by, beside the last training.
type Situation struct {
	State  store.State
	Recipe string            // of the site's settings
	Loaded *replica.Snapshot // nil if the site is not in memory
}

// A Turn is a site's place in the queue for training.
type Turn struct {
	// Since is when the site's last training on any node ended. The earliest goes
	// first, so no site can keep another waiting for more than one training.
	Since site.Time
	after int64 // the model that is to be replaced
}

// Knows reports whether the schedule has learned of the stored model. If not, call Learn.
func (s *Schedule) Knows(state store.State) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return state.Model <= s.checked
}

// Learn reads the record of the stored model. It passes over one of another
// format: in a rolling upgrade, nodes would otherwise train over each other's models without end.
func (s *Schedule) Learn(ctx context.Context, notes *store.Notes, state store.State) error {
	stored, err := store.ReadNote[record](ctx, notes, RecordNote)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checked = max(s.checked, state.Model); stored.Version >= s.checked && stored.Format == model.Format() {
		s.last = stored
	}
	return nil
}

// Due says whether the site waits for a training. It returns the last training's
// error while that is why it does not.
func (s *Schedule) Due(at Situation) (_ Turn, due bool, _ error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if at.State.Imports > s.imports {
		s.imports, s.imported = at.State.Imports, time.Now()
	}
	if s.requested {
		return Turn{after: s.last.Version}, true, nil
	}
	now := site.Now()
	erased := s.last.erasureDue(at.State, now)
	switch {
	case !erased && !s.last.outgrown(at, now):
		return Turn{}, false, nil
	case time.Now().Before(s.retryAt):
		return Turn{}, false, s.status.Err
	}
	turn := Turn{max(s.last.Trained+s.last.Took, site.Time(s.status.Ended.UnixMilli())), s.last.Version}
	return turn, erased || time.Since(s.imported) >= settleTime, nil
}

func (s *Schedule) begin() (finish func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.status.Running, s.requested = true, false
	began := time.Now()
	return func(err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.status = Status{Ended: time.Now(), Err: err}
		switch {
		case err == nil:
			s.retryAt = time.Time{}
		case errors.Is(err, site.ErrBusy) || errors.Is(err, context.Canceled): // these pass
			s.retryAt = time.Now().Add(min(failureDelay, settleTime+restFactor*time.Since(began)))
		default:
			s.retryAt = time.Now().Add(failureDelay)
		}
	}
}

// Status reports on this process's trainings of the site.
func (s *Schedule) Status() Status {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status
	status.Running = status.Running || s.requested
	return status
}

// Request has a running service train the site next, whatever has changed.
func (s *Schedule) Request() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requested = true
}

// TakeTurn trains the site, unless another node is at it or has been since the turn was given.
func (t *Trainer) TakeTurn(ctx context.Context, turn Turn) (tried bool, err error) {
	err = t.store.Locks.IfFree(ctx, trainJob, func(ctx context.Context) error {
		at, err := t.situation(ctx)
		if err != nil {
			return err
		}
		if now, due, err := t.Due(at); !due || now.after != turn.after {
			return err
		}
		tried = true
		return t.train(func() (err error) {
			if t.delegate != nil {
				err = t.delegate(ctx, t.store.Name())
			} else {
				err = t.Publish(ctx, Options{})
			}
			if err == nil {
				_, err = t.situation(ctx)
			}
			return err
		})
	})
	return tried, err
}

// situation brings the schedule, and the replica if it is loaded, up to date with the store.
func (t *Trainer) situation(ctx context.Context) (Situation, error) {
	state, err := t.store.State(ctx)
	if err != nil {
		return Situation{}, err
	}
	if t.replica.Loaded() {
		if err := t.replica.LoadModel(ctx, state); err != nil {
			return Situation{}, err
		}
	}
	settings, err := t.store.Settings.Read(ctx)
	if err != nil {
		return Situation{}, err
	}
	return Situation{state, model.Recipe(&settings), t.replica.Current()}, t.Learn(ctx, t.store.Notes, state)
}
