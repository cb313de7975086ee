package signals

import "math"

func (s *Sheet) gatherCurrent() {
	t, r := s.tallies, &s.counts.page(s.current).Row
	scale := r.scale()
	s.support.departures = r.Sum.Next
	for _, c := range r.Cells {
		at := s.of(c.Page)
		t[tNext][at], t[tLater][at], t[tEarlier][at] = c.Next*scale.Next, c.Later*scale.Later, c.Earlier*scale.Earlier
		s.support.singles += flag(c.Next == 1)
	}
}

// gatherTrail reads the rows of the recent pages before the current one.
func (s *Sheet) gatherTrail() {
	t := s.tallies
	for i := 1; i < len(s.recent); i++ {
		r := &s.counts.page(s.recent[i].Page).Row
		scale, weight := r.scale(), s.recent[i].Score/2
		for _, c := range r.Cells {
			after, before := c.Later*scale.Later, c.Earlier*scale.Earlier
			at := s.slots[c.Page]
			if weight*after > slight && at == dump {
				at = s.admit(c.Page)
			}
			t[tTrailLater][at] += weight * after
			t[tTrailEarlier][at] += weight * before
			t[tAgreement][at] += weight * float32(math.Sqrt(float64(after+before)))
			if i == 1 {
				t[tPrevNext][at], t[tPrevLater][at] = c.Next*scale.Next, after
			}
		}
	}
}

func (s *Sheet) gatherTwoSteps() {
	const branches = 4
	r := &s.counts.page(s.current).Row
	scale := r.scale().Next
	var likeliest sieve
	for _, c := range r.Cells {
		likeliest.add(c.Next * scale)
	}
	likeliest.keep(branches)
	for _, first := range r.Cells {
		if !likeliest.passes(first.Next*scale) || first.Next == 0 {
			continue
		}
		onward := &s.counts.page(first.Page).Row
		weight := first.Next * scale * onward.scale().Later
		for _, c := range onward.Cells {
			s.add(tTwoSteps, c.Page, weight*c.Later)
		}
	}
}

func (s *Sheet) gatherContent() {
	const linkingPages, likePages, maxLinks = 4, 2, 400
	t := s.tallies
	for _, from := range s.recent[:min(len(s.recent), likePages)] {
		for _, near := range s.content.Neighbours(from.Page) {
			t[tNeighbour][s.of(near.Page)] += from.Score * max(near.Score, 0) / 8
		}
	}
	for i, from := range s.recent[:min(len(s.recent), linkingPages)] {
		links := s.content.Links(from.Page)
		links = links[:min(len(links), maxLinks)]
		share := 1 / float32(len(links)+1)
		for place, link := range links {
			switch {
			case i == 0:
				at := s.of(link)
				t[tLink][at], t[tLinkPlace][at] = share, 1/float32(place+1)
				s.support.links++
			case i == 1 && share/4 > slight:
				t[tPrevLink][s.of(link)] = share
			case i == 1:
				t[tPrevLink][s.find(link)] = share
			default:
				t[tTrailLink][s.find(link)] += from.Score * share
			}
		}
	}
}

// gatherSite adds what is the same for everyone.
func (s *Sheet) gatherSite() {
	const leaders, latest = 48, 64
	t, c := s.tallies, s.counts
	for _, leader := range c.Leaders[:min(len(c.Leaders), leaders)] {
		t[tPopular][s.of(leader.Page)] = leader.Score
	}
	for age := range min(c.Journal.Total, latest) {
		if e := c.Journal.at(c.Journal.Total - age); !e.Muted {
			t[tTrending][s.of(e.Page)] += 0.5 / float32(age+16)
		}
	}
	for _, page := range c.Newest[:min(c.Viewed, len(c.Newest))] {
		// On a settled site a new page is only a rarely viewed one, so its views must bear it out.
		counts := &c.Pages[page]
		s.add(tNew, page, float32(counts.Votes)/float32(c.Journal.Total-counts.First+50))
	}
}

// gatherPlace adds what the current page's address suggests.
func (s *Sheet) gatherPlace() {
	c := s.counts
	here := c.page(s.current).Place
	if int(here.Section) < len(c.Sections) {
		r := &c.Sections[here.Section]
		scale := r.scale().Next
		for _, cell := range r.Cells {
			s.add(tSection, cell.Page, cell.Next*scale/2)
		}
	}
	for i, moves := range c.Offsets.Moves {
		if at := int(here.Order) - 1 + i - maxOffset; here.Order > 0 && at >= 0 && at < len(c.Offsets.Pages) {
			// The order holds pages that are yet to be viewed, which a replay must not learn of.
			if page := c.Offsets.Pages[at]; c.Pages[page].Views > 0 || s.find(page) != dump {
				s.add(tOffset, page, float32(moves)/float32(c.Offsets.Total+rowPrior))
			}
		}
	}
}
