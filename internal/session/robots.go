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

// isRobot judges a log's client by its records, which are in time order.
// referrers says whether the log has a referrer field.
func isRobot(records []record, referrers bool) bool {
	var times []site.Time
	for _, r := range records {
		if r.source != site.FromLog {
			return false
		}
		if r.kind == site.Mark {
			return true
		}
		if r.kind == site.View && len(records) >= blindPages {
			times = append(times, r.time)
		}
	}
	return within(times, burstViews, site.Minute) || within(times, dailyViews, site.Day) ||
		clockwork(times) || referrers && blind(records)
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
	if len(records) < blindPages {
		return false
	}
	pages := map[site.PageID]bool{}
	for _, r := range records {
		if r.referrer != site.NoPage && r.referrer != r.page {
			return false
		}
		pages[r.page] = true
	}
	return len(pages) >= blindPages
}
