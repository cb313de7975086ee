package session

import "example.com/usher/internal/site"

// Sources counts views by day and by who reported them. A view in a log can't
// be matched with the same view from the tag, so a day uses only one of the two.
type Sources map[int32]DayViews

// DayViews are one day's views.
type DayViews struct{ Log, Tag, BackEnd int }

func day(t site.Time) int32 { return int32(t / site.Day) }

// Add counts a view.
func (s Sources) Add(at site.Time, source site.Source) {
	switch source {
	case site.FromLog:
		s.add(day(at), DayViews{Log: 1})
	case site.FromBrowser:
		s.add(day(at), DayViews{Tag: 1})
	case site.FromBackEnd:
		s.add(day(at), DayViews{BackEnd: 1})
	}
}

func (s Sources) add(day int32, more DayViews) { s[day] = s[day].plus(more) }

func (v DayViews) plus(w DayViews) DayViews {
	return DayViews{v.Log + w.Log, v.Tag + w.Tag, v.BackEnd + w.BackEnd}
}

// uses prefers the tag, which never sees prefetches or robots, unless blockers
// or a partial roll-out hid more than half of the views from it.
func (v DayViews) uses(source site.Source) bool {
	if source != site.FromLog && source != site.FromBrowser {
		return true
	}
	return (source == site.FromBrowser) == (2*v.Tag >= v.Log)
}

// UsesNow reports whether a view that has just been added should be learned
// from. The day is not over, so the day before has a say too.
func (s Sources) UsesNow(at site.Time, source site.Source) bool {
	return s[day(at)].plus(s[day(at)-1]).uses(source)
}

// Overlaps counts the days on which a back end posted enough views to be
// repeating the log. They may as well be an app's, so both are used.
func (s Sources) Overlaps() (days int) {
	for _, v := range s {
		if v.Log > 0 && 2*v.BackEnd >= v.Log && v.uses(site.FromLog) {
			days++
		}
	}
	return days
}
