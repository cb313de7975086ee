package session

import "example.com/usher/internal/site"

// A Stream matches views as they arrive, for the live counts. It can't wait for
// the source that knows the visitor best, so the first report of a view counts.
// The next training does better.
type Stream struct {
	Clocks Clocks

	recent  []sighting // a ring
	total   int
	sources uint8 // a bit for each that has reported
	// gaps holds the people of whose views some were passed over.
	gaps   map[site.PersonKey]gap
	orders map[orderPart]site.Source // that reported each first
}

type sighting struct {
	time    site.Time // on the first source's clock
	person  site.PersonKey
	page    site.PageID
	source  site.Source
	sources uint8 // that have reported it
}

type gap struct {
	last   site.Step // the person's latest view
	tagged site.Time // when the tag last reported one of this log client's views
}

const (
	recentViews = 4096
	// A followed log may be this late.
	maxLag  = site.Minute
	maxGaps = 100_000
)

// A Verdict says what to make of a view.
type Verdict struct {
	// Skip says that another source has reported it, or that it is a prefetch.
	Skip bool
	// From, unless it is NoPage, is where the person came from. Their counted views would not show it.
	From site.PageID
}

// Add judges a view, given the numbers of its page and referrer. Nobody's key is 0.
func (s *Stream) Add(e *site.Event, person site.PersonKey, page, referrer site.PageID) Verdict {
	seen := sighting{e.Time - s.Clocks[e.Source].Offset, person, page, e.Source, 1 << e.Source}
	g, hasGaps := s.gaps[person]
	verdict := Verdict{From: site.NoPage}
	if twin := s.twinOf(seen); twin != nil {
		twin.sources |= seen.sources
		verdict.Skip = true
		if e.Source == site.FromBrowser && twin.source == site.FromLog {
			s.note(twin.person, gap{site.Step{Time: twin.time, Page: page}, seen.time})
		} else if e.Source == site.FromLog && twin.sources&(1<<site.FromBrowser) != 0 {
			g.tagged = max(seen.time, twin.time)
		}
	} else if e.Source == site.FromLog && hasGaps && seen.time-g.tagged <= prefetchDelay {
		return Verdict{Skip: true}
	} else {
		s.remember(seen)
	}
	if hasGaps && !verdict.Skip && seen.time-g.last.Time <= site.SessionGap {
		if verdict.From = referrer; referrer == site.NoPage || g.last.Page == page {
			verdict.From = g.last.Page
		}
	}
	if hasGaps || verdict.Skip {
		s.note(person, gap{site.Step{Time: seen.time, Page: page}, g.tagged})
	}
	return verdict
}

// FirstReport reports whether a line of feedback comes from the source that first told of its order.
func (s *Stream) FirstReport(e *site.Event) bool {
	if s.orders == nil || len(s.orders) >= maxGaps {
		s.orders = map[orderPart]site.Source{}
	}
	part := amount{order: e.OrderKey(), quantity: e.Quantity}.part(e.Type)
	if _, known := s.orders[part]; !known || part.order == 0 {
		s.orders[part] = e.Source
	}
	return s.orders[part] == e.Source
}

func (s *Stream) twinOf(seen sighting) *sighting {
	if s.sources |= seen.sources; s.sources == seen.sources {
		return nil
	}
	for age := 1; age <= len(s.recent); age++ {
		other := &s.recent[(s.total-age)%recentViews]
		if other.time < seen.time-maxLag {
			break
		}
		twoUsers := other.person.IsUser() && seen.person.IsUser() && other.person != seen.person
		if other.page == seen.page && other.sources&seen.sources == 0 && max(other.time-seen.time, seen.time-other.time) <= tolerance &&
			!twoUsers && !s.Clocks[max(other.source, seen.source)].Alone {
			return other
		}
	}
	return nil
}

func (s *Stream) remember(seen sighting) {
	if len(s.recent) < recentViews {
		s.recent = append(s.recent, seen)
	}
	s.recent[s.total%recentViews] = seen
	s.total++
}

func (s *Stream) note(person site.PersonKey, g gap) {
	if s.gaps == nil || len(s.gaps) >= maxGaps {
		s.gaps = map[site.PersonKey]gap{}
	}
	if person != 0 {
		s.gaps[person] = g
	}
}
