package features

import "example.com/usher/internal/site"

// A neighbour is an earlier step, by anyone, onto one of the trail's latest pages.
type neighbour struct {
	serial int64
	// The weights of its vote. Each is 0 where it has no say.
	recent, move, similar float32
	current               bool // the step was onto the current page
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
// with the recent steps's threads as the index.
func (s *Set) gatherNeighbours() {
	s.neighbours = s.neighbours[:0]
	if len(s.Trail) == 0 {
		return
	}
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
				p := neighbour{serial: serial, current: i == 0, similar: page.Score * s.resemblance(serial)}
				if p.current {
					p.recent, oldest = 4/float32(n+4), serial
					if e.From == from {
						p.move = 1
					}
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
			s.neighbours = append(s.neighbours, neighbour{serial: serial, current: true, move: 1, similar: s.resemblance(serial)})
		}
		serial = back(serial, e.SameMove)
	}
	s.countVotes()
}

// resemblance rates how like this trail the steps before a neighbour's are.
func (s *Set) resemblance(serial int64) float32 {
	j := &s.Counts.Recent
	anchor := j.at(serial).Page
	var shared float32
	for n := range stepsBefore {
		if serial = back(serial, j.at(serial).Before); !j.holds(serial) {
			break
		}
		page := j.at(serial).Page
		if page != anchor {
			shared += 4 / float32(n+4) * s.value(colRarity, page)
		}
	}
	return (0.3 + shared) * (0.3 + shared)
}

func (s *Set) countVotes() {
	t, j := s.columns, &s.Counts.Recent
	var recent, similarHere float32
	for _, p := range s.neighbours {
		recent += p.recent
		s.support.moves += p.move
		s.support.similar += p.similar
		s.support.closest = max(s.support.closest, p.similar)
		if p.current {
			similarHere += p.similar
		}
	}
	for _, p := range s.neighbours {
		recent, move, similar := p.recent/(recent+1), p.move/(s.support.moves+2), p.similar/(s.support.similar+1)
		serial, sameSession := p.serial, true
		for n := 0; n < stepsAfter && j.at(serial).After > 0; n++ {
			serial += int64(j.at(serial).After)
			e := j.at(serial)
			sameSession = sameSession && e.From != site.NoPage
			if e.Muted {
				continue
			}
			weight := float32(1.0 / stepsAfter)
			if !sameSession {
				weight /= 3
			}
			at := s.slots[e.Page]
			if weight*(recent+move+similar) > slight/4 && at == dump {
				at = s.admit(e.Page)
			}
			t[colRecentAfter][at] += weight * recent
			t[colPathAfter][at] += weight * move
			t[colKNNAfter][at] += weight * similar
			if n == 0 && sameSession && p.current {
				t[colRecentNext][at] += recent
				t[colPathNext][at] += move
				t[colKNNNext][at] += p.similar / (similarHere + 1)
			}
		}
		serial = p.serial
		for range stepsBefore {
			if serial = back(serial, j.at(serial).Before); !j.holds(serial) {
				break
			}
			s.add(colKNNBefore, j.at(serial).Page, similar/stepsBefore)
		}
	}
}
