package signals

import "example.com/usher/internal/site"

// A peer is an earlier step, by anyone, onto one of the trail's latest pages.
type peer struct {
	serial int64
	// The weights of its vote. Each is 0 where it has no say.
	recent, move, similar float32
	current               bool // the step was onto the current page
}

// How many peers are heard, and how far their trails are read.
const (
	pagePeers  = 48
	movePeers  = 48
	trailPeers = 16 // for each of peerPages earlier pages
	peerPages  = 3
	peerBefore = 5
	peerAfter  = 5
)

// gatherPeers lets the people who were lately on the same pages vote for where
// they went. It is session-based nearest neighbours (Garg and others, 2019),
// with the journal's threads as the index.
func (s *Sheet) gatherPeers() {
	s.peers = s.peers[:0]
	if len(s.trail) == 0 {
		return
	}
	j := &s.counts.Journal
	from := s.trail[len(s.trail)-1].From
	oldest := j.Total + 1 // of the peers on the current page

	for i, page := range s.recent[:min(len(s.recent), 1+peerPages)] {
		limit := trailPeers
		if i == 0 {
			limit = pagePeers
		}
		serial := s.counts.page(page.Page).Last
		for n := 0; n < limit && j.holds(serial); n++ {
			e := j.at(serial)
			if e.After > 0 && !e.Muted {
				p := peer{serial: serial, current: i == 0, similar: page.Score * s.resemblance(serial)}
				if p.current {
					p.recent, oldest = 4/float32(n+4), serial
					if e.From == from {
						p.move = 1
					}
				}
				s.peers = append(s.peers, p)
			}
			serial = back(serial, e.SamePage)
		}
	}

	serial := s.counts.index.lastMove(from, s.current)
	for n := 0; n < movePeers && j.holds(serial); n++ {
		e := j.at(serial)
		if serial < oldest && e.After > 0 && !e.Muted && e.Page == s.current && e.From == from {
			s.peers = append(s.peers, peer{serial: serial, current: true, move: 1, similar: s.resemblance(serial)})
		}
		serial = back(serial, e.SameMove)
	}
	s.countVotes()
}

// resemblance rates how like this trail the steps before a peer's are.
func (s *Sheet) resemblance(serial int64) float32 {
	j := &s.counts.Journal
	anchor := j.at(serial).Page
	var shared float32
	for n := range peerBefore {
		if serial = back(serial, j.at(serial).Before); !j.holds(serial) {
			break
		}
		page := j.at(serial).Page
		if page != anchor {
			shared += 4 / float32(n+4) * s.tally(tKinship, page)
		}
	}
	return (0.3 + shared) * (0.3 + shared)
}

func (s *Sheet) countVotes() {
	t, j := s.tallies, &s.counts.Journal
	var recent, similarHere float32
	for _, p := range s.peers {
		recent += p.recent
		s.support.moves += p.move
		s.support.similar += p.similar
		s.support.closest = max(s.support.closest, p.similar)
		if p.current {
			similarHere += p.similar
		}
	}
	for _, p := range s.peers {
		recent, move, similar := p.recent/(recent+1), p.move/(s.support.moves+2), p.similar/(s.support.similar+1)
		serial, sameSession := p.serial, true
		for n := 0; n < peerAfter && j.at(serial).After > 0; n++ {
			serial += int64(j.at(serial).After)
			e := j.at(serial)
			sameSession = sameSession && e.From != site.NoPage
			if e.Muted {
				continue
			}
			weight := float32(1.0 / peerAfter)
			if !sameSession {
				weight /= 3
			}
			at := s.slots[e.Page]
			if weight*(recent+move+similar) > slight/4 && at == dump {
				at = s.admit(e.Page)
			}
			t[tRecentLater][at] += weight * recent
			t[tMoveLater][at] += weight * move
			t[tSimilarLater][at] += weight * similar
			if n == 0 && sameSession && p.current {
				t[tRecentNext][at] += recent
				t[tMoveNext][at] += move
				t[tSimilarNext][at] += p.similar / (similarHere + 1)
			}
		}
		serial = p.serial
		for range peerBefore {
			if serial = back(serial, j.at(serial).Before); !j.holds(serial) {
				break
			}
			s.add(tSimilarEarlier, j.at(serial).Page, similar/peerBefore)
		}
	}
}
