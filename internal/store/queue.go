package store

import (
	"context"
	"runtime"
	"sync"

	"example.com/usher/internal/site"
)

const (
	// queueEvents may wait for a commit. More are refused.
	queueEvents = 128 << 10
	// groupEvents fill a commit, though a batch is never split.
	groupEvents = 16 << 10
)

var (
	errQueueFull = site.Errorf(site.ErrBusy, "too many events are waiting to be stored")
	errClosed    = site.Errorf(site.ErrBusy, "the database is being closed")
)

// A batch is one call of Append.
type batch struct {
	ctx     context.Context
	events  []site.Event
	receipt Receipt
	refusal error // of this batch alone
	done    chan error
}

// A queue gathers the batches that arrive during one commit into the next.
type queue struct {
	mu      sync.Mutex
	waiting []*batch
	events  int
	closed  bool
	running bool
	worker  sync.WaitGroup
}

// add queues a batch, and starts a goroutine to call commit unless one is at it.
func (q *queue) add(b *batch, commit func([]*batch)) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed {
		return errClosed
	}
	if q.events > 0 && q.events+len(b.events) > queueEvents {
		return errQueueFull
	}
	q.waiting = append(q.waiting, b)
	q.events += len(b.events)
	if !q.running {
		q.running = true
		q.worker.Go(func() {
			for group := q.take(); group != nil; group = q.take() {
				commit(group)
				// Let those who were just answered join the next group.
				runtime.Gosched()
			}
		})
	}
	return nil
}

// take returns the next group, less the batches whose callers have left.
func (q *queue) take() (group []*batch) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for size := 0; len(q.waiting) > 0 && size < groupEvents; {
		b := q.waiting[0]
		q.waiting[0], q.waiting = nil, q.waiting[1:]
		q.events -= len(b.events)
		if b.ctx.Err() == nil {
			group = append(group, b)
			size += len(b.events)
		}
	}
	q.running = group != nil
	return group
}

// close refuses further batches, and waits for those that are queued.
func (q *queue) close() {
	q.mu.Lock()
	q.closed = true
	q.mu.Unlock()
	q.worker.Wait()
}
