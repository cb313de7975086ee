package traffic

import (
	"cmp"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Totals are those of the whole history.
type Totals struct {
	People     int // with at least one view
	Users      int // those of them who signed in
	Sessions   int
	Views      int       // with repeats, and with views that named nobody
	OnePage    float64   // the share of sessions that saw a single page
	Start, End site.Time // of the first and the last view
}

// Traffic is that of one day or hour. A session counts where it starts.
type Traffic struct {
	Start                   site.Time
	People, Sessions, Views int
}

// A PageCount is a page with its views or entries, and the people who made them.
type PageCount struct {
	Page          site.PageID
	Count, People int
}

const (
	hourlySpan = 7 * site.Day
	// maxPeriods is a century of days: it bounds memory whatever the times are.
	maxPeriods = 36_525
)

type trafficTally struct {
	Totals      Totals // whose Start and End stay as they are when someone is taken out
	OnePage     int
	Days, Hours series
}

func (t *trafficTally) add(who person, p *session.Person) {
	if len(p.Trail) == 0 {
		return
	}
	all := &t.Totals
	for i, step := range p.Trail {
		all.Views += who.sign * (1 + int(step.Repeats))
		all.Start, all.End = min(cmp.Or(all.Start, step.Time), step.Time), max(all.End, step.End())
		if who.number != nobody && (i == 0 || step.From == site.NoPage) {
			if all.Sessions += who.sign; i+1 == len(p.Trail) || p.Trail[i+1].From == site.NoPage {
				t.OnePage += who.sign
			}
		}
	}
	if who.number != nobody {
		if all.People += who.sign; p.Key.IsUser() {
			all.Users += who.sign
		}
	}
	if t.Days.add(who, p); t.isHourly() {
		t.Hours.add(who, p)
	}
}

func (t *trafficTally) isHourly() bool { return t.Totals.End-t.Totals.Start <= hourlySpan }

func (t *trafficTally) report(m *Model, h *session.History) {
	if t.Totals.Views == 0 {
		return
	}
	m.Totals = t.Totals
	m.Totals.OnePage = share(t.OnePage, t.Totals.Sessions)
	m.Totals.Start, m.Totals.End = max(t.Totals.Start, h.FirstView), min(t.Totals.End, cmp.Or(h.LastView, t.Totals.End))
	if m.Days = t.Days.list(m.Totals); t.isHourly() {
		m.Hours = t.Hours.list(m.Totals)
	}
}

// A series counts the traffic of each day or hour.
type series struct {
	Period site.Time
	Counts map[site.Time]*periodCount // by start
	last   *periodCount
}

type periodCount struct {
	Start    site.Time
	Views    tally
	Sessions int
}

func newSeries(period site.Time) series {
	return series{Period: period, Counts: map[site.Time]*periodCount{}}
}

func (s *series) view(who person, at site.Time) *periodCount {
	if s.last == nil || at < s.last.Start || at >= s.last.Start+s.Period {
		start := at - at%s.Period
		if s.last = s.Counts[start]; s.last == nil {
			s.last = &periodCount{Start: start}
			s.Counts[start] = s.last
		}
	}
	s.last.Views.add(who, 1)
	return s.last
}

func (s *series) add(who person, p *session.Person) {
	for _, step := range p.Trail {
		if c := s.view(who, step.Time); who.number != nobody && step.From == site.NoPage {
			c.Sessions += who.sign
		}
	}
	for _, at := range p.Reloads {
		s.view(who, at)
	}
}

func (s *series) list(t Totals) (list []Traffic) {
	for i := max(t.Start/s.Period, t.End/s.Period-maxPeriods); i <= t.End/s.Period; i++ {
		c := cmp.Or(s.Counts[i*s.Period], &periodCount{})
		list = append(list, Traffic{i * s.Period, c.Views.People, c.Sessions, c.Views.Count})
	}
	return list
}

// A pageTally counts each page's views, and the sessions that start there.
type pageTally []struct{ Views, Entries tally }

func (t *pageTally) add(who person, p *session.Person) {
	for _, step := range p.Trail {
		*t = site.Pad(*t, int(step.Page)+1)
		page := &(*t)[step.Page]
		if page.Views.add(who, 1+int(step.Repeats)); who.number != nobody && step.From == site.NoPage {
			page.Entries.add(who, 1)
		}
	}
}

func (t pageTally) report(m *Model) {
	m.Pages = topPages(len(t), listLength, func(page int) tally { return t[page].Views })
	m.Entries = topPages(len(t), listLength, func(page int) tally { return t[page].Entries })
}

// topPages returns the n pages with the highest counts.
func topPages(pages, n int, countOf func(page int) tally) []PageCount {
	var list []PageCount
	for page := range pages {
		if c := countOf(page); c.Count > 0 {
			list = append(list, PageCount{site.PageID(page), c.Count, c.People})
		}
	}
	return largest(list, n, func(p PageCount) int { return p.Count })
}
