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
	type tally struct {
		Pattern
		lastSession int32
	}
	var found []Pattern
	// prefix numbers the path that starts at each position, or is gap if that is not frequent.
	prefix := slices.Clone(f.pages)
	for length := 2; length <= limits.MaxPages; length++ {
		var tallies []tally
		numbers := map[[2]int32]int32{}
		for at, shorter := range prefix {
			if shorter == gap || prefix[at+1] == gap {
				prefix[at] = gap
				continue
			}
			key := [2]int32{shorter, f.pages[at+length-1]}
			number, ok := numbers[key]
			if !ok {
				number = int32(len(tallies))
				numbers[key] = number
				tallies = append(tallies, tally{Pattern{Pages: f.pages[at : at+length]}, -1})
			}
			if t := &tallies[number]; t.lastSession != f.sessions[at] {
				t.Sessions, t.lastSession = t.Sessions+1, f.sessions[at]
			}
			prefix[at] = number
		}
		var level []Pattern
		for _, t := range tallies {
			if t.Sessions >= limits.MinSessions {
				level = append(level, t.Pattern)
			}
		}
		slices.SortFunc(level, mostFrequent)
		for _, p := range level[:min(len(level), limits.PerLength)] {
			found = append(found, Pattern{slices.Clone(p.Pages), p.Sessions})
		}
		for at, number := range prefix {
			if number != gap && tallies[number].Sessions < limits.MinSessions {
				prefix[at] = gap
			}
		}
	}
	slices.SortFunc(found, mostFrequent)
	return found
}

func mostFrequent(a, b Pattern) int {
	if a.Sessions != b.Sessions {
		return cmp.Compare(b.Sessions, a.Sessions)
	}
	return slices.Compare(a.Pages, b.Pages)
}
