package features

import (
	"math"

	"example.com/usher/internal/mining/topk"
)

func (s *Set) gatherCurrent() {
	t, r := s.columns, &s.Counts.page(s.current).Row
	scale := r.scale()
	s.support.departures = r.Sum.Next
	for _, c := range r.Cells {
		at := s.of(c.Page)
		t[colNext][at], t[colAfter][at], t[colBefore][at] = c.Next*scale.Next, c.After*scale.After, c.Before*scale.Before
		s.support.singles += flag(c.Next == 1)
	}
}

// gatherTrail reads the rows of the recent pages before the current one.
func (s *Set) gatherTrail() {
	t := s.columns
	for i := 1; i < len(s.recent); i++ {
		r := &s.Counts.page(s.recent[i].Page).Row
		scale, weight := r.scale(), s.recent[i].Score/2
		for _, c := range r.Cells {
			after, before := c.After*scale.After, c.Before*scale.Before
			at := s.slots[c.Page]
			if weight*after > slight && at == dump {
				at = s.admit(c.Page)
			}
			t[colTrailAfter][at] += weight * after
			t[colTrailBefore][at] += weight * before
			t[colAgreement][at] += weight * float32(math.Sqrt(float64(after+before)))
			if i == 1 {
				t[colPrevNext][at], t[colPrevAfter][at] = c.Next*scale.Next, after
			}
		}
	}
}

func (s *Set) gatherTwoSteps() {
	const branches = 4
	r := &s.Counts.page(s.current).Row
	scale := r.scale().Next
	var likeliest topk.Histogram
	for _, c := range r.Cells {
		likeliest.Add(c.Next * scale)
	}
	likeliest.Keep(branches)
	for _, first := range r.Cells {
		if !likeliest.Passes(first.Next*scale) || first.Next == 0 {
			continue
		}
		onward := &s.Counts.page(first.Page).Row
		weight := first.Next * scale * onward.scale().After
		for _, c := range onward.Cells {
			s.add(colTwoSteps, c.Page, weight*c.After)
		}
	}
}

// textScale brings a cosine down to the size of a share.
const textScale = 1.0 / 8

func (s *Set) gatherContent() {
	const linkingPages, likePages, maxLinks = 4, 2, 400
	t := s.columns
	for i, from := range s.recent[:min(len(s.recent), likePages)] {
		if i > 0 && s.Texts.IsDirectory(from.Page) { // they have made their choice there
			break
		}
		for _, near := range s.Texts.Neighbours(from.Page) {
			t[colText][s.of(near.Page)] += from.Score * max(near.Score, 0) * textScale
		}
	}
	for i, from := range s.recent[:min(len(s.recent), linkingPages)] {
		links := s.Catalogue.Page(from.Page).Links
		links = links[:min(len(links), maxLinks)]
		share := 1 / float32(len(links)+1)
		for place, link := range links {
			switch {
			case i == 0:
				at := s.of(link)
				t[colLink][at], t[colLinkRank][at] = share, 1/float32(place+1)
				s.support.links++
			case i == 1 && share/4 > slight:
				t[colPrevLink][s.of(link)] = share
			case i == 1:
				t[colPrevLink][s.find(link)] = share
			default:
				t[colTrailLink][s.find(link)] += from.Score * share
			}
		}
	}
}

// gatherSite adds what is the same for everyone.
func (s *Set) gatherSite() {
	const leaders, latest = 48, 64
	t, c := s.columns, s.Counts
	for _, leader := range c.Top[:min(len(c.Top), leaders)] {
		t[colPopular][s.of(leader.Page)] = leader.Score
	}
	for age := range min(c.Recent.Total, latest) {
		if e := c.Recent.at(c.Recent.Total - age); e.Fresh {
			t[colTrending][s.of(e.Page)] += 0.5 / float32(age+16)
		}
	}
	for _, page := range c.Newest[:min(c.Viewed, len(c.Newest))] {
		// On a settled site a new page is only a rarely viewed one, so its views must bear it out.
		counts := &c.Pages[page]
		s.add(colNew, page, float32(counts.Votes)/float32(c.Recent.Total-counts.First+50))
	}
}

// gatherLocation adds what the current page's address suggests.
func (s *Set) gatherLocation() {
	c := s.Counts
	here := c.page(s.current).Location
	if int(here.Section) < len(c.Sections) {
		r := &c.Sections[here.Section]
		scale := r.scale().Next
		for _, cell := range r.Cells {
			s.add(colSection, cell.Page, cell.Next*scale/2)
		}
	}
	for i, moves := range c.Offsets.Moves {
		if at := int(here.Order) - 1 + i - maxOffset; here.Order > 0 && at >= 0 && at < len(c.Offsets.Pages) {
			// The order holds pages that are yet to be viewed, which a replay must not learn of.
			if page := c.Offsets.Pages[at]; c.Pages[page].Views > 0 || s.find(page) != dump {
				s.add(colOffset, page, float32(moves)/float32(c.Offsets.Total+rowPrior))
			}
		}
	}
}
