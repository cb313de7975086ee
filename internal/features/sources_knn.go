package features

import "example.com/usher/internal/site"

// A neighbour is an earlier step, by anyone, onto one of the trail's latest pages.
type neighbour struct {
	serial int64
	// The weights of its vote. Each is 0 where it has no say.
	recent, move, similar float32
	current               bool // the step was onto the current page

	at          int64                    // how far its trail has been read, or 0 past the end
	page        site.PageID              // there
	before      [stepsBefore]site.PageID // NoPage past the end
	sameSession bool
}

// How many neighbours are heard, and how far their trails are read.
const (
	pageNeighbours  = 48
	pathNeighbours  = 48
	trailNeighbours = 16 // for each of neighbourPages earlier pages
	neighbourPages  = 3
	stepsBefore     = 5
	stepsAfter      = 5
)

// gatherNeighbours lets the people who were lately on the same pages vote for where
// they went. It is session-based nearest neighbours (Garg and others, 2019),
// with the threads through the recent steps as the index.
//
// Each step of a thread waits for memory. So all neighbours' trails are read side
// by side, one step at a time, which lets the processor fetch many at once.
func (s *Set) gatherNeighbours() {
	if s.neighbours = s.neighbours[:0]; len(s.Trail) > 0 {
		s.findNeighbours()
		s.weighNeighbours()
		s.countVotes()
	}
}

func (s *Set) findNeighbours() {
	j := &s.Counts.Recent
	from := s.Trail[len(s.Trail)-1].From
	oldest := j.Total + 1 // of the neighbours on the current page

	for i, page := range s.recent[:min(len(s.recent), 1+neighbourPages)] {
		limit := trailNeighbours
		if i == 0 {
			limit = pageNeighbours
		}
		serial := s.Counts.page(page.Page).Last
		for n := 0; n < limit && j.holds(serial); n++ {
			e := j.at(serial)
			if e.After > 0 && !e.Muted {
				p := neighbour{serial: serial, at: serial, page: e.Page, current: i == 0, similar: page.Score}
				if p.current {
					p.recent, p.move, oldest = 4/float32(n+4), flag(e.From == from), serial
				}
				s.neighbours = append(s.neighbours, p)
			}
			serial = back(serial, e.SamePage)
		}
	}

	serial := s.Counts.index.lastMove(from, s.current)
	for n := 0; n < pathNeighbours && j.holds(serial); n++ {
		e := j.at(serial)
		if serial < oldest && e.After > 0 && !e.Muted && e.Page == s.current && e.From == from {
			s.neighbours = append(s.neighbours, neighbour{serial: serial, at: serial, page: e.Page, current: true, move: 1, similar: 1})
		}
		serial = back(serial, e.SameMove)
	}
}

// weighNeighbours rates how like this trail the steps before each neighbour's are.
func (s *Set) weighNeighbours() {
	j := &s.Counts.Recent
	for n := range stepsBefore {
		for i := range s.neighbours {
			p := &s.neighbours[i]
			if p.before[n] = site.NoPage; j.holds(p.at) {
				if p.at = back(p.at, j.at(p.at).Before); j.holds(p.at) {
					p.before[n] = j.at(p.at).Page
				}
			}
		}
	}
	for i := range s.neighbours {
		p, shared := &s.neighbours[i], float32(0.3)
		for n, page := range p.before {
			if page != p.page {
				shared += 4 / float32(n+4) * s.value(colRarity, page)
			}
		}
		p.similar *= shared * shared
		s.support.moves, s.support.similar, s.support.closest = s.support.moves+p.move, s.support.similar+p.similar, max(s.support.closest, p.similar)
	}
}

func (s *Set) countVotes() {
	t, j := s.columns, &s.Counts.Recent
	var recent, similarHere float32
	for i := range s.neighbours {
		p := &s.neighbours[i]
		recent, similarHere = recent+p.recent, similarHere+flag(p.current)*p.similar
		p.at, p.sameSession = p.serial, true
	}
	perRecent, perMove, perSimilar := 1/(recent+1), 1/(s.support.moves+2), 1/(s.support.similar+1)
	for n := range stepsAfter {
		for i := range s.neighbours {
			if p := &s.neighbours[i]; p.at > 0 {
				p.at, p.page = j.follow(p.at, &p.sameSession)
			}
		}
		for i := range s.neighbours {
			p := &s.neighbours[i]
			if p.page == site.NoPage {
				continue
			}
			recent, move, similar, weight := p.recent*perRecent, p.move*perMove, p.similar*perSimilar, float32(1.0/stepsAfter)
			if !p.sameSession {
				weight /= 3
			}
			at := s.slots[p.page]
			if weight*(recent+move+similar) > slight/4 && at == dump {
				at = s.admit(p.page)
			}
			t[colRecentAfter][at] += weight * recent
			t[colPathAfter][at] += weight * move
			t[colKNNAfter][at] += weight * similar
			if n == 0 && p.sameSession && p.current {
				t[colRecentNext][at] += recent
				t[colPathNext][at] += move
				t[colKNNNext][at] += p.similar / (similarHere + 1)
			}
		}
	}
	for i := range s.neighbours {
		p := &s.neighbours[i]
		for _, page := range p.before {
			if page != site.NoPage {
				s.add(colKNNBefore, page, p.similar*perSimilar/stepsBefore)
			}
		}
	}
}
