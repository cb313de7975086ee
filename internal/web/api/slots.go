package api

import (
	"slices"
	"sync"

	"example.com/usher/internal/site"
)

// slots bound some work. Past their number it is refused rather than queued.
// Work that waits for a client must not hold one, or slow clients could hold them all.
type slots chan struct{}

func (s slots) hold(work func() error) error {
	select {
	case s <- struct{}{}:
		defer func() { <-s }()
		return work()
	default:
		return site.Errorf(site.ErrBusy, "this node has %d such requests under way", cap(s))
	}
}

// uploads bound the large bodies that are being read. One more interrupts the
// oldest, so clients that stall can't shut out one that doesn't.
type uploads struct {
	mu      sync.Mutex
	limit   int
	running []*func()
}

func (u *uploads) hold(interrupt func(), work func() error) error {
	u.mu.Lock()
	if len(u.running) == u.limit {
		(*u.running[0])()
		u.running = slices.Delete(u.running, 0, 1)
	}
	u.running = append(u.running, &interrupt)
	u.mu.Unlock()
	defer func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.running = slices.DeleteFunc(u.running, func(other *func()) bool { return other == &interrupt })
	}()
	return work()
}
