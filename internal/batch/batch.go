// Package batch lets callers who arrive together share one piece of costly work, as in a group commit.
package batch

import (
	"cmp"
	"context"
	"runtime"
	"sync"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/site"
)

const (
	// MaxWaiting records may wait in a queue. More are refused.
	MaxWaiting = 128 << 10
	// groupRecords fill a group, though a job is never split.
	groupRecords = 16 << 10
)

var (
	errFull   = site.Errorf(site.ErrBusy, "too much is waiting to be stored")
	errClosed = site.Errorf(site.ErrBusy, "the database is being closed")
)

// A Job is one call of Do.
type Job[T any] struct {
	Value   T
	Refusal error // of this job alone

	ctx     context.Context
	records int
	done    chan error
}

// A Queue gathers the jobs that arrive during one group's work into the next group. The zero value is ready for use.
type Queue[T any] struct {
	mu      sync.Mutex
	waiting []*Job[T]
	records int
	closed  bool
	running bool
	worker  sync.WaitGroup
}

// Do has work done for a value of so many records, and returns the error of its group, or else its own refusal.
// All callers must pass the same work. It may still be done after ctx has ended, so it takes no caller's context.
func (q *Queue[T]) Do(ctx context.Context, value T, records int, work func([]*Job[T]) error) error {
	job := &Job[T]{Value: value, ctx: ctx, records: records, done: make(chan error, 1)}
	if err := q.add(job, work); err != nil {
		return err
	}
	select {
	case err := <-job.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (q *Queue[T]) add(job *Job[T], work func([]*Job[T]) error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return errClosed
	}
	if q.records > 0 && q.records+job.records > MaxWaiting {
		return errFull
	}
	q.waiting, q.records = append(q.waiting, job), q.records+job.records
	if !q.running {
		q.running = true
		q.worker.Go(func() {
			for group := q.take(); group != nil; group = q.take() {
				err := parallel.Safely(func() error { return work(group) })
				for _, job := range group {
					job.done <- cmp.Or(err, job.Refusal)
				}
				// Let those who were just answered join the next group.
				runtime.Gosched()
			}
		})
	}
	return nil
}

// take returns the next group, less the jobs whose callers have left.
func (q *Queue[T]) take() (group []*Job[T]) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for size := 0; len(q.waiting) > 0 && size < groupRecords; {
		job := q.waiting[0]
		q.waiting[0], q.waiting, q.records = nil, q.waiting[1:], q.records-job.records
		if job.ctx.Err() == nil {
			group, size = append(group, job), size+job.records
		}
	}
	q.running = group != nil
	return group
}

// Waiting counts the jobs that have not been taken up yet, and reports whether others are being worked on.
func (q *Queue[T]) Waiting() (jobs int, working bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.waiting), q.running
}

// Close refuses further jobs, and waits for those that are queued.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.worker.Wait()
}
