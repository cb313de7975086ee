package service

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"example.com/usher/internal/store"
	"example.com/usher/internal/trainer"
)

// retryAfter is the pause after a site's job has failed.
const retryAfter = 5 * time.Second

// never is the time of a job that only a change makes due.
var never time.Time

// forLoaded makes a job for the sites that are in memory. It runs often, so it
// should ask the database nothing where there is nothing to do.
func (s *Service) forLoaded(run func(context.Context, *Site, store.State) error) func(context.Context) error {
	return func(ctx context.Context) (failures error) {
		for _, e := range s.sites.all() {
			if loaded := e.loaded(); loaded != nil {
				failures = errors.Join(failures, isolated(e.name, func() error { return run(ctx, loaded, *e.state.Load()) }))
			}
		}
		return failures
	}
}

// whenDue makes a job for every site, in memory or not. A site has a turn at the
// start, when the revision changes, and at the time that its last turn named.
func (w *worker) whenDue(revision func(*store.State) int64, run func(context.Context, *Site) (again time.Time, err error)) func(context.Context) error {
	type turn struct {
		revision int64
		again    time.Time
		err      error
	}
	turns := map[*entry]turn{}
	return func(ctx context.Context) (failures error) {
		for _, e := range w.node.sites.all() {
			last, ok := turns[e]
			if now := revision(e.state.Load()); !ok || now != last.revision || !last.again.IsZero() && time.Now().After(last.again) {
				last = turn{revision: now}
				last.err = w.with(ctx, e, func(at *Site) (err error) { last.again, err = run(ctx, at); return err })
				if last.err != nil && last.again.IsZero() {
					last.again = time.Now().Add(retryAfter)
				}
				turns[e] = last
			}
			failures = errors.Join(failures, last.err)
		}
		return failures
	}
}

// with does some work on a site, without loading it.
func (w *worker) with(ctx context.Context, e *entry, run func(*Site) error) error {
	return isolated(e.name, func() error {
		opened, err := w.node.open(ctx, e)
		if err != nil {
			return err
		}
		return run(opened)
	})
}

// watch brings the directory and the loaded sites up to date with what other processes stored.
func (s *Service) watch(ctx context.Context) error {
	return errors.Join(s.poll(ctx), s.forLoaded(func(ctx context.Context, at *Site, state store.State) error { return at.Sync(ctx, state) })(ctx))
}

func (w *worker) finishRemovals(ctx context.Context) error {
	names, failures := w.node.store.SitesAmidRemoval(ctx)
	for _, name := range names {
		if e := w.node.sites.find(name); e != nil {
			failures = errors.Join(failures, w.with(ctx, e, func(at *Site) error { return at.store.Imports.FinishRemoval(ctx) }))
		}
	}
	return failures
}

// trainNext trains the first site in the queue whose lock is free. Every node
// works out the same queue from the store, so none needs to tell the others.
func (w *worker) trainNext(ctx context.Context) error {
	queue, failures := w.trainingQueue(ctx)
	w.node.metrics.waiting.Set(float64(len(queue)))
	for _, next := range queue {
		var tried bool
		failures = errors.Join(failures, w.with(ctx, next.entry, func(at *Site) (err error) {
			tried, err = at.Trainer.TakeTurn(ctx, next.Turn)
			return err
		}))
		if tried {
			break
		}
	}
	return failures
}

type queued struct {
	*entry
	trainer.Turn
}

// trainingQueue lists the sites that are due, in the order of their turns.
func (w *worker) trainingQueue(ctx context.Context) (queue []queued, failures error) {
	for _, e := range w.node.sites.all() {
		at := trainer.Situation{State: *e.state.Load(), Recipe: w.node.sites.recipe(e)}
		if loaded := e.loaded(); loaded != nil {
			at.Loaded = loaded.Current()
		}
		failures = errors.Join(failures, isolated(e.name, func() error {
			if !e.schedule.Knows(at.State) {
				stored, err := w.node.store.Site(ctx, e.name)
				if err == nil {
					err = e.schedule.Learn(ctx, stored.Notes, at.State)
				}
				if err != nil {
					return err
				}
			}
			turn, due, err := e.schedule.Due(at)
			if due {
				queue = append(queue, queued{e, turn})
			}
			return err
		}))
	}
	slices.SortStableFunc(queue, func(a, b queued) int { return cmp.Compare(a.Since, b.Since) })
	return queue, failures
}
