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
	nobody     = -1
)

// eachStep visits every step, person by person, and then those of nobody.
func eachStep(h *session.History, visit func(person int, step site.Step)) {
	for i := range h.People {
		for _, step := range h.People[i].Trail {
			visit(i, step)
		}
	}
	for _, step := range h.Loose {
		visit(nobody, step)
	}
}

func (m *Model) countTraffic(in Input) {
	t, onePage := &m.Totals, 0
	eachStep(in.History, func(_ int, step site.Step) {
		t.Views += 1 + int(step.Repeats)
		t.Start, t.End = min(cmp.Or(t.Start, step.Time), step.Time), max(t.End, step.End())
	})
	for _, person := range in.History.People {
		if len(person.Trail) == 0 {
			continue
		}
		t.People++
		if person.Key.IsUser() {
			t.Users++
		}
		for steps := range person.Trail.Sessions() {
			t.Sessions++
			if len(steps) == 1 {
				onePage++
			}
		}
	}
	t.OnePage = share(onePage, t.Sessions)
	if t.Views == 0 {
		return
	}
	m.Days = trafficBy(site.Day, in.History, *t)
	if t.End-t.Start <= hourlySpan {
		m.Hours = trafficBy(site.Hour, in.History, *t)
	}
}

func trafficBy(period site.Time, h *session.History, t Totals) []Traffic {
	first := max(t.Start/period, t.End/period-maxPeriods)
	series := make([]Traffic, t.End/period-first+1)
	heads := make([]headcount, len(series))
	view := func(person int, at site.Time) *Traffic {
		i := max(at/period-first, 0)
		series[i].Views++
		heads[i].add(person)
		return &series[i]
	}
	for i := range h.People {
		for _, step := range h.People[i].Trail {
			if t := view(i, step.Time); step.From == site.NoPage {
				t.Sessions++
			}
		}
		for _, at := range h.People[i].Reloads {
			view(i, at)
		}
	}
	for _, step := range h.Loose {
		view(nobody, step.Time)
	}
	for i := range series {
		series[i].Start, series[i].People = (first+site.Time(i))*period, heads[i].people
	}
	return series
}

func (m *Model) countPages(in Input) {
	m.Pages = topPages(in.History, listLength, func(_ int, step site.Step) int { return 1 + int(step.Repeats) })
	m.Entries = topPages(in.History, listLength, func(person int, step site.Step) int {
		if person != nobody && step.From == site.NoPage {
			return 1
		}
		return 0
	})
}

// topPages returns the n pages whose steps weigh the most.
func topPages(h *session.History, n int, weight func(person int, step site.Step) int) []PageCount {
	counts, heads := make([]int, h.Pages.Len()), make([]headcount, h.Pages.Len())
	eachStep(h, func(person int, step site.Step) {
		if w := weight(person, step); w > 0 && step.Page != site.NoPage {
			counts[step.Page] += w
			heads[step.Page].add(person)
		}
	})
	var pages []PageCount
	for page, count := range counts {
		if count > 0 {
			pages = append(pages, PageCount{site.PageID(page), count, heads[page].people})
		}
	}
	return largest(pages, n, func(p PageCount) int { return p.Count })
}
