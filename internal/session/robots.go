package session

import (
	"slices"

	"example.com/usher/internal/site"
)

// What no reader does.
const (
	burstViews     = 40  // within a minute
	dailyViews     = 600 // within a day
	clockworkGaps  = 20  // this many pauses, most of the same length
	clockworkShare = 0.7
	blindPages     = 20 // this many pages, and never a link followed
)

// flagRobots judges each client that only a log knows of.
func (b *Builder) flagRobots() {
	for _, bucket := range b.buckets {
		for records := range byPerson(bucket) {
			var verdict flags
			switch {
			case slices.ContainsFunc(records, func(r record) bool { return r.source != site.FromLog }):
			case slices.ContainsFunc(records, func(r record) bool { return r.kind == site.Mark }):
				verdict = marked
			case b.behavesLikeRobot(records):
				verdict = suspect
			}
			for i := range records {
				records[i].flags |= verdict
			}
		}
	}
}

// isRobot judges anew a visitor to whom another source gave a suspect's views,
// since a log's client may be a whole office that the other source tells apart.
func (b *Builder) isRobot(records []record) bool {
	if first := &records[0]; first.source == site.FromLog && first.is(marked|suspect) {
		return true
	}
	vouchedFor := func(r record) bool { return r.kind == site.View && !r.is(suspect) }
	return !records[0].key.IsUser() && !slices.ContainsFunc(records, vouchedFor) && b.behavesLikeRobot(records)
}

func (s *summary) countRobot(records []record) {
	before := s.RobotViews
	for _, r := range records {
		if r.kind == site.View && !r.is(discarded|margin) {
			s.RobotViews++
		}
	}
	if s.RobotViews > before {
		s.Robots++
	}
}

// behavesLikeRobot takes one client's records in time order.
func (b *Builder) behavesLikeRobot(records []record) bool {
	if len(records) < blindPages {
		return false
	}
	var times []site.Time
	for _, r := range records {
		if r.kind == site.View {
			times = append(times, r.time)
		}
	}
	hasReferrers := b.logReferrers*20 > b.logViews
	return within(times, burstViews, site.Minute) || within(times, dailyViews, site.Day) || clockwork(times) || hasReferrers && blind(records)
}

// within reports whether any n of the times fall inside one span.
func within(times []site.Time, n int, span site.Time) bool {
	for i := n - 1; i < len(times); i++ {
		if times[i]-times[i-n+1] <= span {
			return true
		}
	}
	return false
}

// clockwork reports whether most pauses are within 5% of the median one.
func clockwork(times []site.Time) bool {
	if len(times) <= clockworkGaps {
		return false
	}
	gaps := make([]site.Time, len(times)-1)
	for i := range gaps {
		gaps[i] = times[i+1] - times[i]
	}
	slices.Sort(gaps)
	median := gaps[len(gaps)/2]
	first, _ := slices.BinarySearch(gaps, median-median/20)
	end, _ := slices.BinarySearch(gaps, median+median/20+1)
	return float64(end-first) >= clockworkShare*float64(len(gaps))
}

// blind reports whether a client viewed many pages without once coming from another.
func blind(records []record) bool {
	pages := map[site.PageID]bool{}
	for _, r := range records {
		if r.referrer != site.NoPage && r.referrer != r.page {
			return false
		}
		pages[r.page] = true
	}
	return len(pages) >= blindPages
}
