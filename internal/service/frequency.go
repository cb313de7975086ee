package service

import (
	"fmt"
	"hash/maphash"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/maypok86/otter/v2"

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

// A sender is a signed-in user, or else the network of an anonymous browser.
type sender struct {
	user    string
	network netip.Prefix
}

// mayBeEveryone is true of a proxy that does not pass its clients' addresses on.
func (s sender) mayBeEveryone() bool {
	return s.user == "" && (s.network.Addr().IsLoopback() || s.network.Addr().IsPrivate())
}

// A frequencyCap bounds what one sender weighs, since anyone has the public key.
// It writes its verdict into each event, so no address need be stored.
type frequencyCap struct {
	mu      sync.Mutex
	day     site.Time
	seed    maphash.Seed
	senders *otter.Cache[sender, *tally]
	// Anonymous events of the day. Those over the cap have a quota apart, so they use up nobody else's.
	counted, overCap int
}

// A tally is what one sender has sent today.
type tally struct {
	sent, counted, views int
	visitors             []string
	subjects             map[uint64]struct{}
}

// apply gives each event its Frequency, or refuses them all.
func (c *frequencyCap) apply(from sender, events []site.Event, perDay int, now site.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if day := now / site.Day; day != c.day {
		c.day, c.seed, c.counted, c.overCap = day, maphash.MakeSeed(), 0, 0
		c.senders.InvalidateAll()
	}
	t, known := c.senders.GetIfPresent(from)
	if !known {
		t = &tally{subjects: map[uint64]struct{}{}}
	}
	wait := time.Duration(site.Day-now%site.Day) * time.Millisecond
	if share := max(perDay/quotaShares, min(perDay/4, leastShare)); !from.mayBeEveryone() && t.sent+len(events) > max(share, 1) {
		return &LimitError{fmt.Sprintf("the limit is %d events a day from one network or user", share), wait}
	}
	used := c.counted
	if t.counted < t.sent {
		used = c.overCap
	}
	if from.user == "" && used+len(events) > perDay {
		return &LimitError{fmt.Sprintf("the limit is %d events a day from browsers", perDay), wait}
	}
	counted := t.counted
	for i := range events {
		events[i].Frequency = t.add(&events[i], c.seed)
	}
	if counted = t.counted - counted; from.user == "" {
		c.counted, c.overCap = c.counted+counted, c.overCap+len(events)-counted
	}
	if !known {
		c.senders.Set(from, t)
	}
	return nil
}

func (t *tally) add(e *site.Event, seed maphash.Seed) site.Frequency {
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
