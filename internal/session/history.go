// Package session turns a site's events into people's sessions.
package session

import (
	"cmp"
	"errors"
	"iter"
	"slices"

	"example.com/usher/internal/site"
)

// A History is a site's traffic in the compact form that training reads. It has
// no robots, each view once however many sources reported it, and pages by number.
//
// People and Loose are what models are fitted to, and on a large site only a part
// of the whole. Whatever is counted for the owner must go by Everyone.
type History struct {
	Pages *site.PageIndex
	// People are in a random order that depends only on what they did. Those whose
	// whole past is here come first, and the others have only their latest events.
	People []Person
	Loose  []site.Step // views that named nobody, oldest first; From is the referrer
	// Since is when People and Loose begin to hold every event, or 0 if they always do.
	Since site.Time
	// Earlier sums up the moves that were made before Since.
	Earlier []Move

	// Viewers hold, by page, who viewed it.
	Viewers []site.Viewers
	// Clocks say how the sources' latest views lined up.
	Clocks Clocks
	// Sources say what each source reported.
	Sources Sources
	// Start and End are the times of the first and the last event.
	Start, End          site.Time
	FirstView, LastView site.Time
	// Robots counts the clients that their behaviour gave away, and RobotViews their views.
	Robots, RobotViews int

	// Manifest is what Update goes on from. It is nil where the history holds every event.
	Manifest *Manifest

	partial int // how many of the last People lack their earlier events
	// rest passes on everyone but the People who are here whole. It is nil for a history that no Builder made.
	rest func(each func(*Person) bool) error
}

// Everyone yields each person once, with all that they did, and then what named nobody.
// It may have to read them from the store, so a person is valid only until the next.
func (h *History) Everyone() iter.Seq2[*Person, error] {
	return func(yield func(*Person, error) bool) {
		for i := range len(h.People) - h.partial {
			if !yield(&h.People[i], nil) {
				return
			}
		}
		if h.rest == nil {
			yield(&Person{Nobody: true, Trail: h.Loose}, nil)
		} else if err := h.rest(func(p *Person) bool { return yield(p, nil) }); err != nil {
			yield(nil, err)
		}
	}
}

// Close frees what only Everyone and Manifest need, which can't be used afterwards.
func (h *History) Close() {
	h.Manifest = nil
	h.rest = func(func(*Person) bool) error { return errors.New("the history is closed") }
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

func (r *Reports) merge(other Reports) {
	r.Events, r.Views, r.Anonymous, r.OverCap = r.Events+other.Events, r.Views+other.Views, r.Anonymous+other.Anonymous, r.OverCap+other.OverCap
	r.First, r.Last = cmp.Or(r.First, other.First), max(r.Last, other.Last)
}

// A Person is one user, one visitor who is no known user, or the unknown buyer of one order.
type Person struct {
	Key      site.PersonKey
	FromLog  bool
	Nobody   bool               // these are some of the events that named nobody, and Trail is as History.Loose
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

// Steps yields every step of People and Loose.
func (h *History) Steps(yield func(site.Step) bool) {
	for i := range h.People {
		for _, step := range h.People[i].Trail {
			if !yield(step) {
				return
			}
		}
	}
	slices.Values(h.Loose)(yield)
}
