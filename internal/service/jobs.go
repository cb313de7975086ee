package service

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/usher/internal/store"
)

const pollEvery = 200 * time.Millisecond

// Role says which work a node takes on.
type Role string

const (
	ServeAndTrain Role = "all"
	ServeOnly     Role = "serve" // leaves training and the other heavy jobs to other nodes
	TrainOnly     Role = "train" // takes no requests but health checks
)

// A worker does a node's periodic jobs.
type worker struct {
	node         *Service
	nextEviction time.Time
}

type job struct {
	name   string
	every  time.Duration
	wanted bool // on a node of this role
	run    func(context.Context) error
}

func (w *worker) jobs(role Role) []job {
	trains := role != ServeOnly
	position := func(state *store.State) int64 { return int64(state.Position) }
	settings := func(state *store.State) int64 { return state.Settings }
	return []job{
		{"check the database", pollEvery, true, w.checkDatabase},
		{"watch the store", pollEvery, true, w.node.watch},
		// That may take seconds, so watch does not.
		{"load models", pollEvery, true, w.node.forLoaded(func(ctx context.Context, at *Site, state store.State) error { return at.LoadModel(ctx, state) })},
		{"evict idle sites", pollEvery, true, w.evict},
		{"seal events", 2 * time.Second, true, w.whenDue(position, func(ctx context.Context, at *Site) (time.Time, error) {
			if !at.Loaded() {
				return never, nil // the node that took the events has it loaded
			}
			return never, at.store.Events.Seal(ctx)
		})},
		{"finish interrupted removals", time.Second, true, w.finishRemovals},
		{"apply address patterns", time.Second, true, w.whenDue(settings, func(ctx context.Context, at *Site) (time.Time, error) {
			return never, at.Settings.FinishInterrupted(ctx)
		})},
		{"pool late events", time.Second, true, w.node.forLoaded(func(ctx context.Context, at *Site, _ store.State) error { return at.Settings.Upkeep(ctx) })},
		{"count experiments", 500 * time.Millisecond, true, w.node.forLoaded(func(ctx context.Context, at *Site, _ store.State) error { return at.Experiments.Upkeep(ctx) })},
		{"read adaptive splits", pollEvery, true, w.node.forLoaded(func(ctx context.Context, at *Site, _ store.State) error { return at.Experiments.ReadSplits(ctx) })},
		{"empty SQLite's log", 10 * time.Second, true, w.node.store.EmptyLog},
		{"train", pollEvery, trains, w.trainNext},
		{"read page sources", 10 * time.Second, trains, w.whenDue(settings, func(ctx context.Context, at *Site) (time.Time, error) { return at.Ingest.RefreshPages(ctx) })},
		{"apply retention", time.Second, trains, w.whenDue(settings, func(ctx context.Context, at *Site) (time.Time, error) { return at.Settings.Expire(ctx) })},
	}
}

// Run keeps a loaded service up to date, and does its periodic jobs, until ctx
// ends. It returns an error only if the process must be started again.
func (s *Service) Run(ctx context.Context, role Role) error {
	running, ctx := errgroup.WithContext(ctx)
	w := &worker{node: s}
	for _, j := range w.jobs(role) {
		if j.wanted {
			running.Go(func() error { return w.repeat(ctx, j) })
		}
	}
	return running.Wait()
}

// repeat logs a job's failure when it begins, changes and ends, not every time.
func (w *worker) repeat(ctx context.Context, j job) error {
	ticker := time.NewTicker(j.every)
	defer ticker.Stop()
	for failure := ""; ; {
		err := j.run(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil && err.Error() != failure:
			failure = err.Error()
			w.node.log.Error("a job failed", "job", j.name, "error", err)
		case err == nil && failure != "":
			failure = ""
			w.node.log.Info("a job is no longer failing", "job", j.name)
		}
		if errors.Is(err, store.ErrRolledBack) {
			w.node.away.Store(true)
			return store.ErrRolledBack
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}

// checkDatabase is a job of its own, since all the others may be waiting for the database.
func (w *worker) checkDatabase(ctx context.Context) error {
	err := w.node.store.Ping(ctx)
	if ctx.Err() == nil {
		w.node.away.Store(err != nil)
	}
	return err
}
