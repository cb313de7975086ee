package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/usher/internal/mining/parallel"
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
	return []job{
		{"check the database", pollEvery, true, s.checkDatabase},
		{"watch the store", pollEvery, true, s.watch},
		{"load models", pollEvery, true, s.loadModels},
		{"seal events", 2 * time.Second, true, s.forSites(func(ctx context.Context, at *Site) error { return at.store.Events.Seal(ctx) })},
		{"finish interrupted work", time.Second, true, s.forSites(func(ctx context.Context, at *Site) error { return at.Settings.Upkeep(ctx) })},
		{"count experiments", 500 * time.Millisecond, true, s.forSites(func(ctx context.Context, at *Site) error { return at.Experiments.Upkeep(ctx) })},
		{"read adaptive splits", pollEvery, true, s.forSites(func(ctx context.Context, at *Site) error { return at.Experiments.ReadSplits(ctx) })},
		{"empty SQLite's log", 10 * time.Second, true, s.store.EmptyLog},
		{"train", pollEvery, trains, s.forSites(func(ctx context.Context, at *Site) error { return at.Trainer.TrainIfDue(ctx) })},
		{"read page sources", 10 * time.Second, trains, s.forSites(func(ctx context.Context, at *Site) error { return at.Ingest.RefreshPages(ctx) })},
		{"apply retention", time.Second, trains, s.forSites(func(ctx context.Context, at *Site) error { return at.Settings.Expire(ctx) })},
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

// forSites keeps one site's error, or panic, from the other sites.
func (s *Service) forSites(run func(context.Context, *Site) error) func(context.Context) error {
	return func(ctx context.Context) (failures error) {
		for _, loaded := range s.Sites() {
			if err := parallel.Safely(func() error { return run(ctx, loaded) }); err != nil {
				failures = errors.Join(failures, fmt.Errorf("site %s: %w", loaded.Name(), err))
			}
		}
		return failures
	}
}

// watch brings the loaded sites up to date with what other processes stored.
func (s *Service) watch(ctx context.Context) error {
	return s.eachSite(ctx, func(found *Site, state store.State) error {
		if !found.Loaded() {
			return nil
		}
		return found.Sync(ctx, state)
	})
}

// loadSites loads the sites that are new to this process.
func (s *Service) loadSites(ctx context.Context) error {
	return s.eachSite(ctx, func(found *Site, state store.State) error {
		if found.Loaded() {
			return nil
		}
		return found.LoadModel(ctx, state)
	})
}

// loadModels loads new sites and new models. That may take seconds, so watch does not.
func (s *Service) loadModels(ctx context.Context) error {
	return s.eachSite(ctx, func(found *Site, state store.State) error { return found.LoadModel(ctx, state) })
}

// eachSite polls the store for the state of every site. One site's trouble does not hold up the others.
func (s *Service) eachSite(ctx context.Context, do func(*Site, store.State) error) error {
	states, err := s.store.States(ctx)
	for _, state := range states {
		found, siteErr := s.Site(ctx, state.Site)
		if siteErr == nil {
			siteErr = parallel.Safely(func() error { return do(found, state) })
		}
		if siteErr != nil {
			err = errors.Join(err, fmt.Errorf("site %s: %w", state.Site, siteErr))
		}
	}
	return err
}
