package service

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"example.com/usher/internal/site"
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
	name  string
	every time.Duration
	heavy bool
	run   func(context.Context) error
}

func (s *Service) jobs() []job {
	return []job{
		{"watch the store", pollEvery, false, s.watch},
		{"load models", pollEvery, false, s.loadModels},
		{"seal events", 2 * time.Second, false, s.forSites((*Site).seal)},
		{"train", 500 * time.Millisecond, true, s.forSites((*Site).retrain)},
		{"read page sources", 10 * time.Second, true, s.forSites((*Site).refreshPages)},
		{"apply retention", time.Hour, true, s.forSites((*Site).expire)},
	}
}

// Run keeps a loaded service up to date, and does its periodic jobs, until ctx ends.
func (s *Service) Run(ctx context.Context, role Role) {
	var running sync.WaitGroup
	for _, j := range s.jobs() {
		if !j.heavy || role != ServeOnly {
			running.Go(func() { s.repeat(ctx, j) })
		}
	}
	running.Wait()
}

// repeat logs a job's failure when it begins and when it ends, not every time.
func (s *Service) repeat(ctx context.Context, j job) {
	ticker := time.NewTicker(j.every)
	defer ticker.Stop()
	for failing := false; ; {
		err := j.run(ctx)
		switch {
		case ctx.Err() != nil:
			return
		case err != nil && !failing:
			s.log.Error("a job failed", "job", j.name, "error", err)
		case err == nil && failing:
			s.log.Info("a job is no longer failing", "job", j.name)
		}
		failing = err != nil
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

func (s *Service) forSites(run func(*Site, context.Context) error) func(context.Context) error {
	return func(ctx context.Context) (failures error) {
		for _, loaded := range s.Sites() {
			if err := run(loaded, ctx); err != nil {
				failures = errors.Join(failures, fmt.Errorf("site %s: %w", loaded.Name(), err))
			}
		}
		return failures
	}
}

func (s *Site) seal(ctx context.Context) error { return s.store.Seal(ctx) }

// expire deletes what the owner does not want kept.
func (s *Site) expire(ctx context.Context) error {
	_, err := s.exclusively(ctx, "expire", func(ctx context.Context) error {
		settings, err := s.Settings(ctx)
		if err != nil {
			return err
		}
		if days := site.Time(settings.Site.RetentionDays); days > 0 {
			if err := s.store.Expire(ctx, site.Now()-days*site.Day); err != nil {
				return err
			}
		}
		return s.store.TrimForms(ctx, settings.Forms.HistoryOf)
	})
	return err
}
