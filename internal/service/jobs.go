package service

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/site"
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
		{"seal events", 2 * time.Second, true, s.forSites((*Site).seal)},
		{"finish interrupted work", time.Second, true, s.forSites((*Site).finishWork)},
		{"empty SQLite's log", 10 * time.Second, true, s.store.EmptyLog},
		{"train", pollEvery, trains, s.forSites((*Site).retrain)},
		{"read page sources", 10 * time.Second, trains, s.forSites((*Site).refreshPages)},
		{"apply retention", time.Second, trains, s.forSites((*Site).expire)},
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
func (s *Service) forSites(run func(*Site, context.Context) error) func(context.Context) error {
	return func(ctx context.Context) (failures error) {
		for _, loaded := range s.Sites() {
			if err := parallel.Safely(func() error { return run(loaded, ctx) }); err != nil {
				failures = errors.Join(failures, fmt.Errorf("site %s: %w", loaded.Name(), err))
			}
		}
		return failures
	}
}

// exclusively runs a job unless some process is running it for this site.
func (s *Site) exclusively(ctx context.Context, job string, run func(context.Context) error) (ran bool, err error) {
	held, release, ok, err := s.store.Lock(ctx, job)
	if !ok || err != nil {
		return false, err
	}
	defer release()
	return true, whileHeld(ctx, held, run)
}

// inTurn runs a job once no other process is running it for this site.
func (s *Site) inTurn(ctx context.Context, job string, run func(context.Context) error) error {
	held, release, err := s.store.AwaitLock(ctx, job)
	if err != nil {
		return err
	}
	defer release()
	return whileHeld(ctx, held, run)
}

func whileHeld(ctx, held context.Context, run func(context.Context) error) error {
	err := run(held)
	if err != nil && held.Err() != nil && ctx.Err() == nil {
		return store.ErrLockLost
	}
	return err
}

func (s *Site) seal(ctx context.Context) error { return s.store.Seal(ctx) }

// An expiry is the hour and the revision of the settings for which retention was applied.
type expiry struct {
	hour     site.Time
	settings int64
}

// expire deletes what the owner does not want kept: hourly, and when the settings
// change. All nodes cut at the same hour, so only the first causes a training.
func (s *Site) expire(ctx context.Context) error {
	due := expiry{site.Now() / site.Hour * site.Hour, s.view.Load().state.Settings}
	if due == s.expired {
		return nil
	}
	_, err := s.exclusively(ctx, "expire", func(ctx context.Context) error {
		settings, err := s.Settings(ctx) // the view's may be behind, and deleting is for good
		if err != nil {
			return err
		}
		if days := site.Time(settings.Site.RetentionDays); days > 0 {
			if err := s.store.Expire(ctx, due.hour-days*site.Day); err != nil {
				return err
			}
		}
		if err := s.store.TrimForms(ctx, settings.Forms.HistoryOf); err != nil {
			return err
		}
		s.expired = due
		return nil
	})
	return err
}
