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
	Totals
	onePage     int
	days, hours series
}

func newTrafficTally() *trafficTally {
	return &trafficTally{days: series{period: site.Day}, hours: series{period: site.Hour}}
}

func (t *trafficTally) add(person int, p *session.Person) {
	if len(p.Trail) == 0 {
		return
	}
	for i, step := range p.Trail {
		t.Views += 1 + int(step.Repeats)
		t.Start, t.End = min(cmp.Or(t.Start, step.Time), step.Time), max(t.End, step.End())
		if person != nobody && (i == 0 || step.From == site.NoPage) {
			if t.Sessions++; i+1 == len(p.Trail) || p.Trail[i+1].From == site.NoPage {
				t.onePage++
			}
		}
	}
	if person != nobody {
		if t.People++; p.Key.IsUser() {
			t.Users++
		}
	}
	if t.days.add(person, p); t.End-t.Start <= hourlySpan {
		t.hours.add(person, p)
	}
}

func (t *trafficTally) report(m *Model) {
	t.OnePage = share(t.onePage, t.Sessions)
	if m.Totals = t.Totals; t.Views == 0 {
		return
	}
	if m.Days = t.days.list(t.Totals); t.End-t.Start <= hourlySpan {
		m.Hours = t.hours.list(t.Totals)
	}
}

// A series counts the traffic of each day or hour.
type series struct {
	period site.Time
	counts map[site.Time]*periodCount // by start
	last   *periodCount
}

type periodCount struct {
	Traffic
	headcount
}

func (s *series) view(person int, at site.Time) *periodCount {
	if s.last == nil || at < s.last.Start || at >= s.last.Start+s.period {
		start := at - at%s.period
		if s.last = s.counts[start]; s.last == nil {
			if s.counts == nil {
				s.counts = map[site.Time]*periodCount{}
			}
			s.last = &periodCount{Traffic: Traffic{Start: start}}
			s.counts[start] = s.last
		}
	}
	s.last.Views++
	s.last.add(person)
	return s.last
}

func (s *series) add(person int, p *session.Person) {
	for _, step := range p.Trail {
		if c := s.view(person, step.Time); person != nobody && step.From == site.NoPage {
			c.Sessions++
		}
	}
	for _, at := range p.Reloads {
		s.view(person, at)
	}
}

func (s *series) list(t Totals) (list []Traffic) {
	for i := max(t.Start/s.period, t.End/s.period-maxPeriods); i <= t.End/s.period; i++ {
		c := cmp.Or(s.counts[i*s.period], &periodCount{})
		list = append(list, Traffic{i * s.period, c.people, c.Sessions, c.Views})
	}
	return list
}

// A pageTally counts each page's views, and the sessions that start there.
type pageTally []struct{ views, entries pageCount }

type pageCount struct {
	count int
	headcount
}

func (t pageTally) add(person int, p *session.Person) {
	for _, step := range p.Trail {
		page := &t[step.Page]
		page.views.count += 1 + int(step.Repeats)
		page.views.add(person)
		if person != nobody && step.From == site.NoPage {
			page.entries.count++
			page.entries.add(person)
		}
	}
}

func (t pageTally) report(m *Model) {
	m.Pages = topPages(len(t), listLength, func(page int) pageCount { return t[page].views })
	m.Entries = topPages(len(t), listLength, func(page int) pageCount { return t[page].entries })
}

// topPages returns the n pages with the highest counts.
func topPages(pages, n int, countOf func(page int) pageCount) []PageCount {
	var list []PageCount
	for page := range pages {
		if c := countOf(page); c.count > 0 {
			list = append(list, PageCount{site.PageID(page), c.count, c.people})
		}
	}
	return largest(list, n, func(p PageCount) int { return p.Count })
}
