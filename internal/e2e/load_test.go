//go:build unix

package e2e

import (
	"context"
	"sync"
	"time"

	"example.com/usher/client"
)

const (
	batchViews  = 8
	writers     = 4
	mostBatches = 50_000
)

// A ledger posts the endless history in numbered batches, and knows which were acknowledged.
type ledger struct {
	u     usher
	first int // the views before this one are stored already

	mu       sync.Mutex
	outcomes map[int]error // by batch; nil once acknowledged
	sent     int
	acked    int
}

func (u usher) newLedger(first int) *ledger {
	return &ledger{u: u, first: first, outcomes: map[int]error{}}
}

func (l *ledger) batch(b int) []client.Event {
	return views(l.first+b*batchViews, l.first+(b+1)*batchViews)
}

// load posts to a node from several writers, until stop is called.
func (l *ledger) load(n *node) (stop func()) {
	ctx, cancel := context.WithCancel(l.u.t.Context())
	var posting sync.WaitGroup
	for range writers {
		posting.Go(func() {
			for ctx.Err() == nil && l.postNext(n) < mostBatches {
				time.Sleep(2 * time.Millisecond)
			}
		})
	}
	return func() {
		cancel()
		posting.Wait()
	}
}

func (l *ledger) postNext(n *node) (b int) {
	l.mu.Lock()
	b, l.sent = l.sent, l.sent+1
	l.mu.Unlock()
	_, err := n.Record(l.u.t.Context(), l.batch(b)...)
	if err != nil {
		time.Sleep(20 * time.Millisecond) // refusals are quick, and each must be sent again
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outcomes[b] = err; err == nil {
		l.acked++
	}
	return b
}

func (l *ledger) counts() (acknowledged, failed int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.acked, len(l.outcomes) - l.acked
}

func (l *ledger) awaitAcknowledgements(more int) {
	l.u.t.Helper()
	before, _ := l.counts()
	eventually(l.u.t, "writes are acknowledged", func() bool { now, _ := l.counts(); return now >= before+more })
}

func (l *ledger) awaitFailures(more int) {
	l.u.t.Helper()
	_, before := l.counts()
	eventually(l.u.t, "writes fail", func() bool { _, now := l.counts(); return now >= before+more })
}

// failuresWereBusy checks that each batch that failed was told to come again.
func (l *ledger) failuresWereBusy() {
	l.u.t.Helper()
	for _, err := range l.outcomes {
		if err != nil && !isBusy(err) {
			l.u.t.Fatalf("a write failed with %v; want 503 and Retry-After", err)
		}
	}
}

// settle checks that each acknowledged batch is stored once, and each other one
// whole or not at all. Then it sends those others again, as a client would.
func (l *ledger) settle(n *node) {
	l.u.t.Helper()
	copies := l.u.copies()
	var again []client.Event
	for b, err := range l.outcomes {
		first := l.first + b*batchViews
		want := 1
		if err != nil {
			want, again = min(copies[first], 1), append(again, l.batch(b)...)
		}
		for view := first; view < first+batchViews; view++ {
			if copies[view] != want {
				l.u.t.Fatalf("view %d is stored %d times, not %d; its batch got the error %v", view, copies[view], want, err)
			}
		}
	}
	n.postAll(again)
	l.u.holdsExactly(l.first + l.sent*batchViews)
}

// acknowledged lists the batches that are, so far.
func (l *ledger) acknowledged() (batches []int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for b, err := range l.outcomes {
		if err == nil {
			batches = append(batches, b)
		}
	}
	return batches
}
