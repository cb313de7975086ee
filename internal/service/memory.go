package service

import (
	"cmp"
	"context"
	"errors"
	"math"
	"runtime/debug"
	runtimemetrics "runtime/metrics"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/site"
)

const (
	// alwaysKept sites stay in memory whatever their size, so that a node with a few large ones never loads one twice.
	alwaysKept = 4
	// A site is idle after idleFactor times as long as it took to load, and at least leastIdle.
	idleFactor = 100
	leastIdle  = time.Second
	// collectionRest keeps the collections that follow evictions to a tenth of the time.
	collectionRest = 10
)

// A residence is a site's stay in memory. Eviction only forgets the Site, so
// whoever is still using it finishes in peace.
type residence struct {
	mu       sync.Mutex           // held to change the next
	held     atomic.Pointer[Site] // nil while the site is not in memory
	pinned   atomic.Bool          // a caller keeps the Site for good
	asked    atomic.Bool          // since evict last looked
	loadTime atomic.Int64
	lastUsed time.Time // only evict touches it
}

// loaded returns the site if it is in memory, and otherwise nil.
func (r *residence) loaded() *Site {
	if held := r.held.Load(); held != nil && held.Loaded() {
		return held
	}
	return nil
}

// release forgets a loaded site, unless it is pinned or has work in hand.
func (r *residence) release() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pinned.Load() || !r.held.Load().Settings.Settled() {
		return false
	}
	r.held.Store(nil)
	return true
}

// open returns a site for work that needs only the store, and does not keep it in memory.
func (s *Service) open(ctx context.Context, e *entry) (*Site, error) {
	if held := e.held.Load(); held != nil {
		return held, nil
	}
	stored, err := s.store.Site(ctx, e.name)
	if err != nil {
		return nil, err
	}
	return s.newSite(e, stored), nil
}

// hold is open for a site that is to stay.
func (s *Service) hold(ctx context.Context, e *entry) (*Site, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	opened, err := s.open(ctx, e)
	e.held.Store(opened)
	return opened, err
}

// use returns a site that can answer, loading it if need be. The load goes on if
// the caller leaves, or a site whose callers are all impatient would never be loaded.
func (s *Service) use(ctx context.Context, e *entry) (*Site, error) {
	if !e.asked.Load() {
		e.asked.Store(true)
	}
	if loaded := e.loaded(); loaded != nil {
		return loaded, nil
	}
	select {
	case result := <-s.loads.DoChan(e.name, func() (any, error) { return s.load(context.WithoutCancel(ctx), e) }):
		return result.Val.(*Site), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Service) load(ctx context.Context, e *entry) (*Site, error) {
	began := time.Now()
	held, err := s.hold(ctx, e)
	if err != nil {
		return nil, err
	}
	if err := parallel.Safely(func() error { return held.Load(ctx) }); err != nil {
		return nil, err
	}
	e.loadTime.Store(int64(time.Since(began)))
	e.asked.Store(true)
	s.metrics.loads.Inc()
	return held, errors.Join(held.Settings.Upkeep(ctx), held.Experiments.ReadSplits(ctx))
}

// preload loads the pinned sites, and then as many as fit of the others: first
// the largest, for which a request would wait longest.
func (s *Service) preload(ctx context.Context) error {
	bySize := func(a, b *entry) int { return cmp.Compare(b.state.Load().Position, a.state.Load().Position) }
	for rank, e := range slices.SortedFunc(slices.Values(s.sites.all()), bySize) {
		if !e.pinned.Load() && rank >= alwaysKept && s.excess() > 0 {
			continue
		}
		if _, err := s.load(ctx, e); err != nil {
			if e.pinned.Load() || errors.Is(err, site.ErrBusy) || ctx.Err() != nil {
				return err
			}
			s.log.Error("a site cannot be loaded", "site", e.name, "error", err)
		}
	}
	return nil
}

// excess is the share of the live heap that is over the budget.
func (s *Service) excess() float64 {
	live := []runtimemetrics.Sample{{Name: "/gc/heap/live:bytes"}}
	if runtimemetrics.Read(live); s.memory == 0 || live[0].Value.Uint64() <= s.memory {
		return 0
	}
	return 1 - float64(s.memory)/float64(live[0].Value.Uint64())
}

// evict drops idle sites, the least recently used first, while the heap is over
// the budget. It drops none while the database could not give them back.
func (w *worker) evict(context.Context) error {
	now := time.Now()
	var resident []*entry
	for _, e := range w.node.sites.all() {
		if e.cap.Expire(site.Now()); e.asked.Swap(false) {
			e.lastUsed = now
		}
		if e.loaded() != nil {
			resident = append(resident, e)
		}
	}
	wanted := int(math.Ceil(w.node.excess() * float64(len(resident))))
	if wanted == 0 || w.node.away.Load() || now.Before(w.nextEviction) {
		return nil
	}
	slices.SortFunc(resident, func(a, b *entry) int {
		return cmp.Or(a.lastUsed.Compare(b.lastUsed), cmp.Compare(a.loadTime.Load(), b.loadTime.Load()))
	})
	evicted := 0
	for _, e := range resident[:max(0, len(resident)-alwaysKept)] {
		idle := now.Sub(e.lastUsed) >= max(leastIdle, idleFactor*time.Duration(e.loadTime.Load()))
		if evicted < wanted && idle && e.release() {
			evicted++
		}
	}
	if evicted > 0 {
		debug.FreeOSMemory() // which also measures the heap anew
		w.nextEviction = now.Add(collectionRest * time.Since(now))
	}
	return nil
}
