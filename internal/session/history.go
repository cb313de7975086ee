// Package session turns a site's events into people's sessions.
package session

import (
	"cmp"

	"example.com/usher/internal/site"
)

// A History is a site's traffic in the compact form that training reads. It has
// no robots, each view once however many sources reported it, and pages by number.
type History struct {
	Pages  *site.PageIndex
	People []Person    // in a random order that depends only on what they did
	Loose  []site.Step // views that named nobody, oldest first; From is the referrer
	// LooseActions named nobody either, as the tag's do without consent.
	LooseActions []Action

	// Viewers hold, by page, who viewed it.
	Viewers []site.Viewers
	// Clocks say how the sources' latest views lined up.
	Clocks Clocks
	// Sources say what each source reported.
	Sources Sources
	// Start and End are the times of the first and the last event.
	Start, End site.Time
	// Robots counts the clients that their behaviour gave away, and RobotViews their views.
	Robots, RobotViews int
}

// Sources are indexed by site.Source.
type Sources [sources]Reports

// Reports count what one source has stored, robots and repeats included.
type Reports struct {
	Events, Views int
	Anonymous     int // views that named nobody
	OverCap       int // views that the frequency cap left out
	First, Last   site.Time
}

func (r *Reports) add(e *site.Event) {
	if e.Type == site.Mark {
		return
	}
	r.Events, r.First, r.Last = r.Events+1, min(cmp.Or(r.First, e.Time), e.Time), max(r.Last, e.Time)
	if e.Type != site.View {
		return
	}
	if r.Views++; e.Nobody() {
		r.Anonymous++
	}
	if e.Frequency == site.OverCap {
		r.OverCap++
	}
}

// A Person is one user, one visitor who is no known user, or the unknown buyer of one order.
type Person struct {
	Key      site.PersonKey
	FromLog  bool
	Trail    site.Trail         // may be empty
	Reloads  []site.Time        // of the trail's repeats
	Actions  []Action           // oldest first
	Feedback []site.Interaction // oldest first
}

// An Action is an event other than a view or feedback: a query, goal, impression or click.
type Action struct {
	Time  site.Time
	Type  site.EventType
	Page  site.PageID // may be NoPage
	Name  string      // cut short, if it is very long
	Value float32     // of a goal
	// Repeated says that the same network had sent the like that day.
	Repeated bool
}

// Size counts the history's sessions and steps.
func (h *History) Size() (sessions, steps int) {
	for _, person := range h.People {
		steps += len(person.Trail)
		for range person.Trail.Sessions() {
			sessions++
		}
	}
	return sessions, steps
}
