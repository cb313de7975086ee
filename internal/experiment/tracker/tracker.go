// Package tracker keeps a site's experiments current. It reads each event once, on
// whichever node has the lock, and stores the sums together with its place.
package tracker

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/experiment"
	"example.com/usher/internal/replica"
	"example.com/usher/internal/site"
	"example.com/usher/internal/store"
)

const (
	countJob = "count experiments"
	// eventsPerCommit keeps the site's other writers from waiting.
	eventsPerCommit = 2000
)

// A Tracker has one site's experiments. The site must be loaded.
type Tracker struct {
	store   *store.Site
	replica *replica.Replica
	splits  atomic.Pointer[[]experiment.Split]
	counted occasion    // only Upkeep touches it
	idle    atomic.Bool // the last count found no open experiment
}

// An occasion holds all that can make a count due.
type occasion struct {
	position site.Position
	settings int64
	minute   site.Time
}

// New returns a site's tracker.
func New(stored *store.Site, r *replica.Replica) *Tracker { return &Tracker{store: stored, replica: r} }

// Upkeep counts what is new, unless another process is at it.
func (t *Tracker) Upkeep(ctx context.Context) error {
	now := t.replica.Current()
	due := occasion{now.State.Position, now.State.Settings, site.Now() / site.Minute}
	if t.idle.Load() { // then new events are no reason to look, and the clock only if a campaign may begin
		if t.counted.position = due.position; len(now.Engine.Settings.Campaigns) == 0 {
			t.counted.minute = due.minute
		}
	}
	if due == t.counted {
		return nil
	}
	return t.store.Locks.IfFree(ctx, countJob, func(ctx context.Context) error {
		err := t.count(ctx, due.position)
		if err == nil {
			t.counted = due
		}
		return err
	})
}

// ReadSplits takes up the adaptive splits that any process has stored.
func (t *Tracker) ReadSplits(ctx context.Context) error {
	if !t.replica.Current().Campaigns.Adapts() {
		return nil
	}
	progress, err := t.store.Experiments.Progress(ctx)
	if err == nil {
		t.splits.Store(new(slices.Collect(maps.Values(progress.Splits))))
	}
	return err
}

// Splits are those that ReadSplits last read.
func (t *Tracker) Splits() []experiment.Split {
	return *cmp.Or(t.splits.Load(), new([]experiment.Split))
}

// Results counts what has been stored until now, and reads every experiment, latest first.
func (t *Tracker) Results(ctx context.Context) ([]experiment.Result, error) {
	if err := t.catchUp(ctx); err != nil {
		return nil, err
	}
	return t.read(ctx, false)
}

// Glance is Results for a page, which must not wait until a large import is counted.
func (t *Tracker) Glance(ctx context.Context) ([]experiment.Result, error) {
	patience, stop := context.WithTimeout(ctx, 5*time.Second)
	defer stop()
	err := t.catchUp(patience)
	if err != nil && patience.Err() == nil {
		return nil, err
	}
	return t.read(ctx, err != nil)
}

func (t *Tracker) catchUp(ctx context.Context) error {
	state, err := t.store.State(ctx)
	if err != nil {
		return err
	}
	return t.store.Locks.InTurn(ctx, countJob, 0, func(ctx context.Context) error { return t.count(ctx, state.Position) })
}

func (t *Tracker) read(ctx context.Context, behind bool) ([]experiment.Result, error) {
	records, err := t.store.Experiments.All(ctx)
	names := map[string]string{}
	for _, segment := range t.replica.Engine().Segments() {
		names[segment.ID] = segment.Name
	}
	results := make([]experiment.Result, len(records))
	for i, r := range records {
		results[i] = r.Result(func(id string) string { return names[id] })
		results[i].Behind = behind && !r.Closed
	}
	return results, err
}

// count brings every open experiment at least up to a position.
func (t *Tracker) count(ctx context.Context, target site.Position) error {
	for {
		done, err := t.turn(ctx, target)
		if done || err != nil && !errors.Is(err, store.ErrStaleLedger) {
			return err
		}
	}
}

// turn reads one stretch of events for the experiments that are furthest behind.
func (t *Tracker) turn(ctx context.Context, target site.Position) (done bool, err error) {
	stored := t.store.Experiments
	ledger, settings, err := stored.Ledger(ctx)
	if err != nil {
		return false, err
	}
	if begun, over := experiment.Changes(ledger.Open, &settings, site.Now()); len(begun)+len(over) > 0 {
		return false, stored.Follow(ctx)
	}
	if t.idle.Store(len(ledger.Open) == 0); len(ledger.Open) == 0 {
		return true, stored.Expire(ctx, math.MaxInt64)
	}
	behind, after, level := ledger.Behind()
	ending := slices.ContainsFunc(behind, func(r *experiment.Record) bool { return r.Ended != 0 })
	if after >= target && !ending {
		return true, nil
	}
	events, upTo, err := stored.Events(ctx, after, behind)
	if err != nil {
		return false, err
	}
	if level != 0 && level < upTo {
		upTo, events = level, slices.DeleteFunc(events, func(e site.Event) bool { return e.Position > level })
	}
	for len(events) > eventsPerCommit && err == nil {
		err = t.take(ctx, &ledger, behind, events[:eventsPerCommit], events[eventsPerCommit-1].Position)
		events, behind = events[eventsPerCommit:], slices.DeleteFunc(behind, func(r *experiment.Record) bool { return r.Closed })
	}
	if err == nil {
		err = t.take(ctx, &ledger, behind, events, upTo)
	}
	if err == nil && ending && len(ledger.Open) > 0 {
		err = stored.Expire(ctx, experiment.Earliest(ledger.Open))
	}
	return false, err
}

func (t *Tracker) take(ctx context.Context, ledger *experiment.Ledger, reading []*experiment.Record, events []site.Event, upTo site.Position) (err error) {
	if len(reading) == 0 {
		return nil
	}
	count := experiment.NewCount(ledger.Open, reading, events)
	if err := t.store.Experiments.Prepare(ctx, count); err != nil {
		return err
	}
	count.SegmentOf = func(kind site.ExperimentKind, person site.Person, at site.Time) string {
		segment, failure := t.segmentOf(ctx, kind, person, at)
		err = cmp.Or(err, failure)
		return cmp.Or(segment, &engine.Segment{}).ID
	}
	changed, people := count.Run()
	if err != nil {
		return err
	}
	return t.store.Experiments.Save(ctx, ledger, ledger.Advance(reading, upTo, changed), people)
}

// segmentOf goes by what a person had viewed when they were exposed, since the variant may have changed what they viewed next.
// A hold-out takes in everyone at their first view, so there only the registration is read.
func (t *Tracker) segmentOf(ctx context.Context, kind site.ExperimentKind, person site.Person, at site.Time) (*engine.Segment, error) {
	e := t.replica.Engine()
	if len(e.Model.Segments.Segments) == 0 || kind == site.OfHoldout && person.User == "" {
		return nil, nil
	}
	if kind == site.OfHoldout {
		user, err := t.replica.User(ctx, person.User)
		return e.Segment(e.Model.Segments.OfUser(user), engine.Owner), err
	}
	profile, err := t.replica.Profile(ctx, person, false)
	if later := slices.IndexFunc(profile.Views, func(v engine.View) bool { return v.Time > at }); later >= 0 {
		profile.Views = profile.Views[:later]
	}
	return e.SegmentOf(&profile), err
}
