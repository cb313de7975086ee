// Package trainer decides when a site is trained, trains it and publishes the model.
package trainer

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"runtime/debug"
	"strconv"
	"sync"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/eval"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const (
	trainJob    = "train"
	lineageNote = "lineage"
)

// A Trainer trains one site.
type Trainer struct {
	*Schedule
	store    *store.Site
	replica  *replica.Replica
	log      *slog.Logger
	delegate Delegate
	ended    func(error)
}

// A Delegate has another process call Publish for a site, and returns its error.
type Delegate func(ctx context.Context, site string) error

// New returns a trainer that calls ended after each training. The delegate may be nil.
func New(s *Schedule, stored *store.Site, r *replica.Replica, log *slog.Logger, delegate Delegate, ended func(error)) *Trainer {
	return &Trainer{Schedule: s, store: stored, replica: r, log: log, delegate: delegate, ended: ended}
}

// Options are the choices of one training.
type Options struct {
	Full     bool // fit everything again, even where an update would do
	RoundNow bool // re-classify users without waiting for the period's end
	IfErased bool // only load the stored model, unless it predates an erasure
	IfLost   bool // likewise, unless it cannot be read
}

// Train trains and publishes a model, and loads it. If another process is
// training the site, it waits for that one first.
func (t *Trainer) Train(ctx context.Context, o Options) error {
	return t.store.Locks.InTurn(ctx, trainJob, 0, func(ctx context.Context) error {
		if predates, _, err := t.ModelPredatesErasure(ctx); err == nil && o.IfErased && !predates {
			return t.replica.Load(ctx)
		}
		if o.IfLost {
			if err := t.replica.Load(ctx); err != nil || !t.replica.AwaitsModel() {
				return err
			}
		}
		return t.train(func() error {
			if err := t.Publish(ctx, o); err != nil {
				return err
			}
			debug.FreeOSMemory()
			return t.replica.Load(ctx)
		})
	})
}

func (t *Trainer) train(work func() error) error {
	finish := t.begin()
	err := work()
	finish(err)
	t.ended(err)
	return err
}

// Publish trains a model and stores it, while this process or its parent holds
// the site's lock. It needs only the store, and leaves the replica alone.
func (t *Trainer) Publish(ctx context.Context, o Options) error {
	return parallel.Safely(func() error { return t.publishModel(ctx, o) })
}

func (t *Trainer) publishModel(ctx context.Context, o Options) error {
	began := site.Now()
	t.log.Info("training", "site", t.store.Name())
	if !o.Full && !o.RoundNow {
		err := parallel.Safely(func() error { return t.update(ctx, began) })
		if err == nil || ctx.Err() != nil {
			return err
		} else if !errors.Is(err, session.ErrOutdated) {
			t.log.Warn("an update failed, so the site is trained in full", "site", t.store.Name(), "error", err)
		}
	}
	in, state, err := t.input(ctx)
	if err != nil {
		return err
	}
	in.RoundNow, in.Keep = o.RoundNow, t.keeper(origin{began, state.Position, eventsOf(in.History)})
	debug.FreeOSMemory() // each stage's large arrays would not fit in the gaps that the last has left
	m, _, err := eval.Train(ctx, in)
	if err != nil {
		return err
	}
	m.Fitted, m.Basis.Pages, m.Basis.Users = began, state.Pages, state.Users
	lineage := m.Lineage()
	r, err := t.put(ctx, m, 0, m.Encode, began, state)
	if err != nil {
		return err
	}
	if err := store.WriteNote(ctx, t.store.Notes, lineageNote, lineage); err != nil {
		return err
	}
	return t.finish(ctx, r)
}

// put stores a model whose events and form entries are those of a state. The first kept bytes of the
// stored model stay in place, and encode returns what comes after them.
func (t *Trainer) put(ctx context.Context, m *model.Model, kept int, encode func() ([]byte, error), began site.Time, state store.State) (record, error) {
	m.Trained, m.Took = began, site.Now()-began
	m.Basis.Position, m.Basis.Forms, m.Basis.Imports, m.Basis.Erasures = state.Position, state.Forms, state.Imports, state.Erasures
	r := recordOf(m, state)
	debug.FreeOSMemory()
	data, err := encode()
	if err != nil {
		return r, err
	}
	debug.FreeOSMemory()
	r.Version, err = t.store.Models.PutFrom(ctx, kept, data, state)
	return r, err
}

// finish comes last, since a training that has left no record is made again.
func (t *Trainer) finish(ctx context.Context, r record) error {
	if err := store.WriteNote(ctx, t.store.Notes, RecordNote, r); err != nil {
		return err
	}
	t.log.Info("trained", "site", t.store.Name(), "model", r.Version, "full", !r.IsUpdate(), "sessions", r.Sessions, "seconds", float64(r.Took)/1000)
	return nil
}

// EventBound is about how many events a training holds.
func EventBound() (int, error) {
	const name, usual, least = "USHER_TRAINING_EVENTS", "2000000", 1000
	text := cmp.Or(os.Getenv(name), usual)
	bound, err := strconv.Atoi(text)
	if err != nil || bound < least {
		return 0, site.Errorf(site.ErrInvalid, "%s is %q; it must be a whole number of at least %d", name, text, least)
	}
	return bound, nil
}

// input reads all of the site's data, and says what state of the store
// it covers. Where the store changed meanwhile the state errs on the old side,
// so that the change is taken in again rather than missed.
func (t *Trainer) input(ctx context.Context) (in model.Input, state store.State, err error) {
	events, err := t.store.Events.BeginScan(ctx)
	if err != nil {
		return in, state, err
	}
	state = events.State
	if in.Settings, err = t.store.Settings.Read(ctx); err != nil {
		return in, state, err
	}
	audiences, err := audience.New(&in.Settings)
	if err != nil {
		return in, state, err
	}
	in.Targeted = audiences.Segments()
	var reading sync.WaitGroup
	var last content.Reading
	if state.Pages > 0 {
		reading.Go(func() { last = t.lastReading(ctx) })
	}
	in.Pages, _, err = t.store.Catalogue.List(ctx, 0)
	if reading.Wait(); err != nil {
		return in, state, err
	}
	in.Reading = last.For(in.Pages) // at once, so that one of other pages takes no memory
	if in.Users, err = t.store.People.AllUsers(ctx); err != nil {
		return in, state, err
	}
	if in.Lineage, err = store.ReadNote[model.Lineage](ctx, t.store.Notes, lineageNote); err != nil {
		return in, state, err
	}
	sessions, err := t.sessionInput(ctx, events, in.Pages)
	if err != nil {
		return in, state, err
	}
	in.ScanForms = t.formScanner(ctx)
	in.History, err = session.Read(ctx, sessions)
	return in, state, err
}

func (t *Trainer) sessionInput(ctx context.Context, events *store.Scan, pages []site.Page) (in session.Input, err error) {
	in = session.Input{Events: events, Checkpoints: t.store.Checkpoints, Pages: pages}
	if in.Bound, err = EventBound(); err == nil {
		in.Links, err = t.store.Events.Links(ctx)
	}
	return in, err
}

func (t *Trainer) formScanner(ctx context.Context) func(each func([]site.Event) error) error {
	return func(each func([]site.Event) error) error { return t.store.Forms.Scan(ctx, each) }
}

// lastReading is empty where the stored model is missing or unreadable, which only costs time.
func (t *Trainer) lastReading(ctx context.Context) (r content.Reading) {
	_ = parallel.Safely(func() error {
		_, data, err := t.store.Models.Latest(ctx)
		if err == nil {
			r, err = model.DecodeReading(data)
		}
		return err
	})
	return r
}

// Evaluate replays the site's latest traffic, and scores Usher beside simpler methods.
func (t *Trainer) Evaluate(ctx context.Context) (evaluation eval.Evaluation, err error) {
	// It takes the trainings' lock, since it shares their checkpoints.
	err = t.store.Locks.InTurn(ctx, trainJob, 0, func(ctx context.Context) error {
		in, _, err := t.input(ctx)
		if err != nil {
			return err
		}
		_, evaluation, err = eval.Train(ctx, in)
		return err
	})
	return evaluation, err
}

// ModelPredatesErasure reports whether any person or address has been erased since
// the stored model's training began, and whether there is a stored model at all.
func (t *Trainer) ModelPredatesErasure(ctx context.Context) (predates, exists bool, err error) {
	state, err := t.store.State(ctx)
	return state.Erasures > state.ErasuresInModel, state.Model > 0, err
}
