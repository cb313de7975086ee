package session

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/site"
)

// A sample picks the events that a history holds: all the latest ones, feedback
// from further back, and the whole past of as many people as there is room for,
// those last seen first. The order in which people come makes no difference.
type sample struct {
	census               *census
	since, feedbackSince site.Time
	earlier              []*period // than since
	room, taken          int       // for earlier events
	floor                rank      // nobody of this rank or under keeps those
	people               []sampled
}

type sampled struct {
	key     site.PersonKey
	rank    rank
	earlier int  // how many such events they have here
	partial bool // they have lost theirs
	data    []byte
}

// A rank is when someone was last seen. The draw goes by what they did first, since a log's keys differ between databases.
type rank struct {
	last site.Time
	draw uint64
}

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.last, other.last), cmp.Compare(r.draw, other.draw))
}

func (a *archive) newSample(bound int) *sample {
	s := &sample{census: a.census, since: math.MinInt64, feedbackSince: math.MinInt64, floor: rank{last: math.MinInt64}}
	if a.events() <= bound {
		return s
	}
	events, feedback := 0, 0
	for i, p := range slices.Backward(a.periods) {
		if events < bound/3 {
			events, s.since, s.earlier = events+p.Events, p.from, a.periods[:i]
		}
		if feedback < bound/3 {
			feedback, s.feedbackSince = feedback+p.Feedback, p.from
		}
	}
	s.room = max(bound-events, bound/3)
	return s
}

func (s *sample) isEarlier(e *event) bool {
	return e.time < s.since && (e.time < s.feedbackSince || !e.kind.IsFeedback())
}

// latest drops the earlier events, in place.
func (s *sample) latest(events []event) []event {
	kept := events[:0]
	for i := range events {
		if !s.isEarlier(&events[i]) {
			kept = append(kept, events[i])
		}
	}
	return kept
}

// judge tells how a person stands by now.
func (s *sample) judge(key site.PersonKey, events []event) sampled {
	p := sampled{key: key}
	for i := 0; i < len(events) && events[i].time < s.since; i++ {
		if s.isEarlier(&events[i]) {
			p.earlier++
		}
	}
	if p.earlier == 0 {
		return p
	}
	p.rank = rank{events[len(events)-1].time, uint64(events[0].time)}
	if page := events[0].page; page != site.NoPage && p.rank.last >= s.floor.last { // which spares most people a read of memory
		p.rank.draw += s.census.Pages[page].Digest
	}
	p.rank.draw = mix(p.rank.draw)
	p.partial = key == 0 || p.rank.compare(s.floor) <= 0
	return p
}

// add may change events.
func (s *sample) add(key site.PersonKey, events []event) {
	p := s.judge(key, events)
	if p.partial {
		p.earlier, events = 0, s.latest(events)
	}
	if len(events) == 0 {
		return
	}
	const eventBytes = 10 // roughly
	p.data = appendEvents(make([]byte, 0, eventBytes*len(events)), events)
	s.people = append(s.people, p)
	if s.taken += p.earlier; s.taken > 2*s.room {
		s.shrink()
	}
}

// shrink raises the floor until the earlier events fit in their room.
func (s *sample) shrink() {
	if s.taken <= s.room {
		return
	}
	type claim struct {
		rank
		events int
	}
	var claims []claim
	for _, p := range s.people {
		if p.earlier > 0 {
			claims = append(claims, claim{p.rank, p.earlier})
		}
	}
	slices.SortFunc(claims, func(a, b claim) int { return b.compare(a.rank) })
	for i, taken := 0, 0; taken <= s.room; i++ {
		taken, s.floor = taken+claims[i].events, claims[i].rank
	}
	var events []event
	for i := range s.people {
		if p := &s.people[i]; p.earlier > 0 && p.rank.compare(s.floor) <= 0 {
			events = s.latest(decodeEvents(events[:0], p.data))
			s.taken, p.earlier, p.partial, p.data = s.taken-p.earlier, 0, true, appendEvents(nil, events)
		}
	}
	s.people = slices.DeleteFunc(s.people, func(p sampled) bool { return len(p.data) == 0 })
}

// fill gives the history the sample's people and the earlier moves, and returns what nobody did.
func (s *sample) fill(h *History, pages *renumbering, moves []Move) (nobody *Person) {
	const sharedSteps = 1 << 16 // one allocation for many trails
	if s.shrink(); len(s.earlier) > 0 {
		h.Since, h.Earlier = s.since, pages.moves(moves, s.earlier, h.Pages.Len())
	}
	nobody, h.People = &Person{Nobody: true}, make([]Person, 0, len(s.people))
	var events []event
	var steps site.Trail
	for _, partial := range []bool{false, true} {
		first := len(h.People)
		for _, held := range s.people {
			if held.partial != partial {
				continue
			}
			if events = decodeEvents(events[:0], held.data); held.key == 0 {
				nobody.add(0, events, pages)
				continue
			}
			if cap(steps) < len(events) {
				steps = make(site.Trail, 0, max(len(events), min(sharedSteps, 8*len(s.people))))
			}
			p := Person{Trail: steps}
			if p.add(held.key, events, pages) {
				steps, p.Trail = p.Trail[len(p.Trail):], slices.Clip(p.Trail)
				h.People = append(h.People, p)
			}
		}
		shuffle(h.People[first:], h.Pages)
		h.partial = len(h.People) - first
	}
	slices.SortStableFunc(nobody.Trail, func(a, b site.Step) int { return cmp.Compare(a.Time, b.Time) })
	h.Loose, s.people = nobody.Trail, nil
	return nobody
}
