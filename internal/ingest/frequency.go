package ingest

import (
	"fmt"
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

	"example.com/usher/internal/auth"
	"example.com/usher/internal/cache"
	"example.com/usher/internal/site"
)

// What one sender's events may weigh in a day: as much as a few visitors' would.
const (
	cappedVisitors = 5
	cappedViews    = 200
	cappedEvents   = 1000
)

// Events over the cap are still stored, up to the sender's share of the day's quota.
const quotaShares, leastShare = 50, 5000

// A FrequencyCap bounds what one sender weighs, since anyone has the public key.
// It writes its verdict into each event, so no address need be stored.
type FrequencyCap struct {
	mu      sync.Mutex
	day     site.Time
	seed    maphash.Seed
	senders cache.Cache[auth.Sender, *usage] // nil until the day's first event
	// Anonymous events of the day. Those over the cap have a quota apart, so they use up nobody else's.
	counted, overCap int
}

// A usage is what one sender has sent today.
type usage struct {
	sent, counted, views int
	visitors             []string
	subjects             map[uint64]struct{}
}

// Expire forgets the senders of a day that is over.
func (c *FrequencyCap) Expire(now site.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if now/site.Day > c.day {
		c.senders = nil
	}
}

// apply gives each event its Frequency, or refuses them all.
func (c *FrequencyCap) apply(from auth.Sender, events []site.Event, perDay int, now site.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if day := now / site.Day; day != c.day || c.senders == nil {
		c.day, c.seed, c.counted, c.overCap = day, maphash.MakeSeed(), 0, 0
		c.senders = otter.Must(&otter.Options[auth.Sender, *usage]{MaximumSize: auth.MaxSenders})
	}
	t, known := c.senders.GetIfPresent(from)
	if !known {
		t = &usage{subjects: map[uint64]struct{}{}}
	}
	wait := time.Duration(site.Day-now%site.Day) * time.Millisecond
	if share := max(perDay/quotaShares, min(perDay/4, leastShare)); !from.MayBeEveryone() && t.sent+len(events) > max(share, 1) {
		return &auth.LimitError{Message: fmt.Sprintf("the limit is %d events a day from one network or user", share), Wait: wait}
	}
	used := c.counted
	if t.counted < t.sent {
		used = c.overCap
	}
	if from.User == "" && used+len(events) > perDay {
		return &auth.LimitError{Message: fmt.Sprintf("the limit is %d events a day from browsers", perDay), Wait: wait}
	}
	counted := t.counted
	for i := range events {
		events[i].Frequency = t.add(&events[i], c.seed)
	}
	if counted = t.counted - counted; from.User == "" {
		c.counted, c.overCap = c.counted+counted, c.overCap+len(events)-counted
	}
	if !known {
		c.senders.Set(from, t)
	}
	return nil
}

func (t *usage) add(e *site.Event, seed maphash.Seed) site.Frequency {
	t.sent++
	newVisitor := e.User == "" && e.Visitor != "" && !slices.Contains(t.visitors, e.Visitor)
	if t.counted == cappedEvents || e.Type == site.View && t.views == cappedViews || newVisitor && len(t.visitors) == cappedVisitors {
		return site.OverCap
	}
	t.counted++
	if newVisitor {
		t.visitors = append(t.visitors, e.Visitor)
	}
	type subject struct {
		kind       site.EventType
		page, name string
	}
	about := subject{e.Type, e.Page, e.Name}
	switch e.Type {
	case site.View:
		t.views++
	case site.Query:
		about.page = ""
	}
	hash := maphash.Comparable(seed, about)
	if _, repeated := t.subjects[hash]; repeated {
		return site.Repeated
	}
	t.subjects[hash] = struct{}{}
	return site.First
}
