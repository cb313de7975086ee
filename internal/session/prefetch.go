package session

import (
	"cmp"
	"slices"

	"example.com/usher/internal/site"
)

const (
	// The tag prefetches within prefetchDelay of a view, and a browser keeps the page for prefetchLife.
	prefetchDelay = 5 * site.Second
	prefetchLife  = 5 * site.Minute
)

// dropPrefetches discards the lines of a log that the tag should
// have reported and did not. Views that were over the frequency
// cap bear out a line, but can't speak against one.
func (m *matcher) dropPrefetches(overCap views, offset site.Time) {
	clients := m.clientsOfTheTag()
	if len(clients) == 0 {
		return
	}
	for i := range overCap {
		overCap[i].time -= offset
	}
	slices.SortFunc(overCap, bySubjectAndTime)
	(&matcher{known: m.known, reports: overCap}).matchAll()
	m.matchUsedPrefetches(clients)

	hasTag := map[site.PageID]bool{}
	for _, r := range m.reports {
		hasTag[r.subject] = true
	}
	for _, lines := range clients {
		slices.SortFunc(lines, func(a, b *view) int {
			return cmp.Or(cmp.Compare(a.seen(), b.seen()), cmp.Compare(a.first.order, b.first.order))
		})
		var before *view
		for i, v := range lines {
			if v.tagged != 0 {
				before = v
			}
			if v.matched || before == nil || v.subject < 0 {
				continue
			}
			// A page that has no tag is not reported either, so there only the timing tells.
			if v.time-before.tagged <= prefetchDelay || hasTag[v.subject] && taggedWithin(lines[i:], before.tagged+site.SessionGap) {
				v.kept.flags |= discarded
			}
		}
	}
}

// seen is when the page came into view, if it did, but for the moment that it took to load.
func (v *view) seen() site.Time {
	if v.tagged-v.time > tolerance {
		return v.tagged - tolerance
	}
	return v.time
}

func taggedWithin(lines []*view, end site.Time) bool {
	for _, v := range lines[:min(len(lines), maxCandidates)] {
		if v.tagged != 0 {
			return v.tagged <= end
		}
	}
	return false
}

// clientsOfTheTag lists the lines of each of a log's clients for which the tag reported any.
func (m *matcher) clientsOfTheTag() (clients [][]*view) {
	places := map[site.PersonKey]int{}
	for _, v := range m.known {
		if _, ok := places[v.first.key]; !ok && v.tagged != 0 && v.first.key != 0 && v.first.source == site.FromLog {
			places[v.first.key], clients = len(clients), append(clients, nil)
		}
	}
	for i := range m.known {
		if place, ok := places[m.known[i].first.key]; ok && m.known[i].first.source == site.FromLog {
			clients[place] = append(clients[place], &m.known[i])
		}
	}
	return clients
}

// matchUsedPrefetches finds the lines of pages that were fetched ahead and
// viewed later, and moves them to the time of the view.
func (m *matcher) matchUsedPrefetches(clients [][]*view) {
	waiting := map[*view]bool{}
	for _, lines := range clients {
		for _, v := range lines {
			if !v.matched {
				waiting[v] = true
			}
		}
	}
	m.match(prefetchLife, func(r *view) bool { return !r.alone }, func(r, v *view) (float64, bool) {
		sameWay := v.kept.referrer == r.first.referrer || v.kept.referrer == site.NoPage
		return float64(r.time - v.time), waiting[v] && (r.first.key == 0 && sameWay || m.samePerson(r, v) > 0)
	})
	for v := range waiting {
		if v.matched && v.kept.source != site.FromBrowser {
			v.kept.time += max(0, v.tagged-v.time)
		}
	}
}
