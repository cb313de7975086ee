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

type job struct {
	name   string
	every  time.Duration
	wanted bool // on a node of this role
	run    func(context.Context) error
}

func (s *Service) jobs(role Role) []job {
	trains := role != ServeOnly
	position := func(state *store.State) int64 { return int64(state.Position) }
	settings := func(state *store.State) int64 { return state.Settings }
	return []job{
		{"check the database", pollEvery, true, s.checkDatabase},
		{"watch the store", pollEvery, true, s.watch},
		// That may take seconds, so watch does not.
		{"load models", pollEvery, true, s.forLoaded(func(ctx context.Context, at *Site, state store.State) error { return at.LoadModel(ctx, state) })},
		{"evict idle sites", pollEvery, true, s.evict},
		{"seal events", 2 * time.Second, true, s.whenDue(position, func(ctx context.Context, at *Site) (time.Time, error) {
			if !at.Loaded() {
				return never, nil // the node that took the events has it loaded
			}
			return never, at.store.Events.Seal(ctx)
		})},
		{"finish interrupted removals", time.Second, true, s.finishRemovals},
		{"apply address patterns", time.Second, true, s.whenDue(settings, func(ctx context.Context, at *Site) (time.Time, error) {
			return never, at.Settings.FinishInterrupted(ctx)
		})},
		{"pool late events", time.Second, true, s.forLoaded(func(ctx context.Context, at *Site, _ store.State) error { return at.Settings.Upkeep(ctx) })},
		{"count experiments", 500 * time.Millisecond, true, s.forLoaded(func(ctx context.Context, at *Site, _ store.State) error { return at.Experiments.Upkeep(ctx) })},
		{"read adaptive splits", pollEvery, true, s.forLoaded(func(ctx context.Context, at *Site, _ store.State) error { return at.Experiments.ReadSplits(ctx) })},
		{"empty SQLite's log", 10 * time.Second, true, s.store.EmptyLog},
		{"train", pollEvery, trains, s.trainNext},
		{"read page sources", 10 * time.Second, trains, s.whenDue(settings, func(ctx context.Context, at *Site) (time.Time, error) { return at.Ingest.RefreshPages(ctx) })},
		{"apply retention", time.Second, trains, s.whenDue(settings, func(ctx context.Context, at *Site) (time.Time, error) { return at.Settings.Expire(ctx) })},
	}
}

// Run keeps a loaded service up to date, and does its periodic jobs, until ctx
// ends. It returns an error only if the process must be started again.
func (s *Service) Run(ctx context.Context, role Role) error {
	running, ctx := errgroup.WithContext(ctx)
	for _, j := range s.jobs(role) {
		if j.wanted {
			running.Go(func() error { return s.repeat(ctx, j) })
		}
	}
	return running.Wait()
}

// repeat logs a job's failure when it begins, changes and ends, not every time.
func (s *Service) repeat(ctx context.Context, j job) error {
	ticker := time.NewTicker(j.every)
	defer ticker.Stop()
	for failure := ""; ; {
		err := j.run(ctx)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil && err.Error() != failure:
			failure = err.Error()
			s.log.Error("a job failed", "job", j.name, "error", err)
		case err == nil && failure != "":
			failure = ""
			s.log.Info("a job is no longer failing", "job", j.name)
		}
		if errors.Is(err, store.ErrRolledBack) {
			s.away.Store(true)
			return store.ErrRolledBack
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return nil
		}
	}
}
