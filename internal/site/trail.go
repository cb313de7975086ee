package site

import (
	"iter"
	"math"
	"slices"
)

// SessionGap is the idle time after which a session has ended.
const SessionGap = 30 * Minute

// A Step is one move of a session: a view of a page, with any repeats of it.
type Step struct {
	Time    Time
	Page    PageID
	From    PageID // NoPage starts a session
	Lasted  int32  // milliseconds from the first view to the last repeat
	Repeats uint16 // further views of the page, straight after the first
	Muted   bool   // the view was Repeated, and is no evidence for other people
}

// End is the time of the step's last view.
func (s Step) End() Time { return s.Time + Time(s.Lasted) }

// A Trail is one person's steps, oldest first, over any number of sessions.
type Trail []Step

// backSteps bounds the search for a referrer among a session's earlier pages.
const backSteps = 50

// Extend adds a view that is no older than the trail's last one. Like append,
// it may write to t's memory. It is the one place where views become sessions.
func (t Trail) Extend(at Time, page, referrer PageID) Trail {
	step := Step{Time: at, Page: page, From: NoPage}
	if len(t) == 0 || at-t[len(t)-1].End() > SessionGap {
		return append(t, step)
	}
	last := &t[len(t)-1]
	if last.Page == page {
		last.Repeats++
		last.Lasted = int32(min(max(at, last.End())-last.Time, math.MaxInt32))
		return t
	}
	step.From = last.Page
	// Going back is not logged, but the next referrer gives it away.
	if referrer != NoPage && referrer != page && referrer != last.Page {
		for _, earlier := range slices.Backward(t[max(0, len(t)-backSteps):]) {
			if earlier.Page == referrer {
				step.From = referrer
			}
			if earlier.Page == referrer || earlier.From == NoPage {
				break
			}
		}
	}
	return append(t, step)
}

// Session returns the trail's latest session.
func (t Trail) Session() Trail {
	for i, step := range slices.Backward(t) {
		if step.From == NoPage {
			return t[i:]
		}
	}
	return t
}

// Sessions yields the trail's sessions, oldest first.
func (t Trail) Sessions() iter.Seq[Trail] {
	return func(yield func(Trail) bool) {
		start := 0
		for end := 1; end <= len(t); end++ {
			if end == len(t) || t[end].From == NoPage {
				if !yield(t[start:end:end]) {
					return
				}
				start = end
			}
		}
	}
}
