// Package paths finds the routes that sessions take and the pages that they view
// together, as SpeedTracer does (Wu, Yu and Ballman, 1998). Pages are numbers from 0.
package paths

import (
	"cmp"
	"slices"
)

// A Pattern is a path or a group of pages, with the number of sessions that hold it.
type Pattern struct {
	Pages    []int32
	Sessions int
}

// Limits say which patterns are wanted.
type Limits struct {
	MinSessions int // the fewest sessions that must hold a pattern
	MaxPages    int // patterns have from 2 to this many pages
	PerLength   int // how many to return of each length
}

// A Move is a view of Page, reached from From. A negative From is no page.
type Move struct{ From, Page int32 }

// Forward collects sessions as their maximal forward references: the routes that
// are left when going back is taken for mere travel (Chen, Park and Yu, "Efficient
// data mining for path traversal patterns", 1998, algorithm MF).
type Forward struct {
	pages    []int32 // every route, each followed by gap
	sessions []int32 // the session of each element of pages
	count    int32
	route    []int32
}

const (
	gap = -1
	// maxRoute cuts a route that never turns back, which keeps Add linear.
	maxRoute = 256
)

// Add takes one session.
func (f *Forward) Add(session []Move) {
	route, advancing := f.route[:0], false
	turnBack := func(keep int) {
		if advancing && len(route) > 1 {
			f.pages = append(append(f.pages, route...), gap)
			for len(f.sessions) < len(f.pages) {
				f.sessions = append(f.sessions, f.count)
			}
		}
		route, advancing = route[:keep], false
	}
	for _, move := range session {
		if len(route) == 0 || len(route) == maxRoute || route[len(route)-1] != move.From {
			turnBack(slices.Index(route[:max(len(route)-1, 0)], move.From) + 1)
			if len(route) == 0 && move.From >= 0 {
				route = append(route, move.From)
			}
		}
		if at := slices.Index(route, move.Page); at >= 0 {
			turnBack(at + 1)
		} else {
			route, advancing = append(route, move.Page), true
		}
	}
	turnBack(0)
	f.route = route
	f.count++
}

// Frequent returns the runs of consecutive pages that the most sessions' routes
// hold, most frequent first. It grows them a page at a time, in one pass over the
// routes for each length, and only from frequent ones, as the paper's full scan does.
func (f *Forward) Frequent(limits Limits) []Pattern {
	var found []Pattern
	numbers := slices.Clone(f.pages)
	for length := 2; length <= limits.MaxPages; length++ {
		tallies := f.extend(numbers, length)
		for at, number := range numbers {
			if number != gap && int(tallies[number].sessions) < limits.MinSessions {
				numbers[at] = gap
			}
		}
		tallies = slices.DeleteFunc(tallies, func(t tally) bool { return int(t.sessions) < limits.MinSessions })
		slices.SortFunc(tallies, func(a, b tally) int { return cmp.Or(int(b.sessions-a.sessions), int(a.first-b.first)) })
		for _, t := range tallies[:min(len(tallies), limits.PerLength)] {
			found = append(found, Pattern{slices.Clone(f.pages[t.first:][:length]), int(t.sessions)})
		}
	}
	slices.SortFunc(found, mostFrequent)
	return found
}

// A tally counts the sessions of the path that first occurs at the given position.
type tally struct{ first, sessions, lastSession int32 }

// extend counts the paths of a length. For each position, numbers holds the number of
// the frequent path one page shorter that starts there, or gap; afterwards it holds
// the longer path's place among the tallies.
func (f *Forward) extend(numbers []int32, length int) (tallies []tally) {
	places := map[uint64]int32{}
	for at, shorter := range numbers {
		if shorter == gap || numbers[at+1] == gap {
			numbers[at] = gap
			continue
		}
		key := uint64(shorter)<<32 | uint64(f.pages[at+length-1])
		place, ok := places[key]
		if !ok {
			place = int32(len(tallies))
			places[key], tallies = place, append(tallies, tally{first: int32(at), lastSession: -1})
		}
		if t := &tallies[place]; t.lastSession != f.sessions[at] {
			t.sessions, t.lastSession = t.sessions+1, f.sessions[at]
		}
		numbers[at] = place
	}
	return tallies
}

func mostFrequent(a, b Pattern) int {
	if a.Sessions != b.Sessions {
		return cmp.Compare(b.Sessions, a.Sessions)
	}
	return slices.Compare(a.Pages, b.Pages)
}
