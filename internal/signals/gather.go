package signals

import (
	"math"
	"slices"

	"example.com/usher/internal/site"
)

// A Sheet works out one request in stages: Gather pools the pages that have
// any evidence, Estimate rates them by a simple method, Choose keeps the best,
// and Describe writes the inputs that a learned ranker reads. The zero value is
// ready for use, and its memory is reused from one request to the next.
type Sheet struct {
	// Rows are the chosen pages. Row 0 stands for all the others.
	Rows []Row
	// Core is how many rows would have been chosen whatever else the request had asked for.
	Core int
	// Inputs holds InputWidth numbers for each row, and Context those that are common to all.
	Inputs  []float32
	Context [ContextWidth]float32

	counts  *Counts
	content Content
	trail   site.Trail
	current site.PageID
	session int               // steps of the trail's last session
	recent  []site.ScoredPage // the trail's latest different pages, the current first, weighted by nearness
	parent  site.PageID       // from where the current page was first reached in this session
	support support

	pool
	estimates
	peers      []peer
	pageMemory []site.PageID
	likeness   [2][]float32
}

// support is how much the sources had to go by.
type support struct {
	singles, ownMoves, returns, links float32
	moves, similar, closest           float32
	departures, clusterRest           float32
}

const (
	recentPages = 8
	// rowPrior is the weight that a row keeps back for pages it has not seen.
	rowPrior = 3
)

// Gather starts a request. The trail ends with the current page. Neither it nor
// the counts may change until the sheet has been described.
func (s *Sheet) Gather(counts *Counts, content Content, trail site.Trail) {
	s.counts, s.content, s.trail = counts, content, trail[max(0, len(trail)-site.MaxTrailSteps):]
	s.current, s.parent, s.support = site.NoPage, site.NoPage, support{clusterRest: 1}
	if len(trail) > 0 {
		s.current = trail[len(trail)-1].Page
	}
	s.reset()
	s.gatherOwn()
	s.gatherCurrent()
	s.gatherContent()
	s.gatherSite()
	s.gatherPeers()
	s.gatherTrail()
	s.gatherTwoSteps()
}

// SetClusters adds what a mixture of chains expects: own[i] for pages[i], and
// the rest as the site's counts have it. It replaces what was set before.
func (s *Sheet) SetClusters(pages []int32, own []float32, rest float32) {
	for i, page := range pages {
		s.ifWorth(site.PageID(page), own[i])[tCluster] = own[i]
	}
	s.support.clusterRest = rest
}

func (s *Sheet) gatherOwn() {
	s.session, s.recent = len(s.trail.Session()), s.recent[:0]
	last := len(s.trail) - 1
	for _, step := range s.trail {
		if step.From == s.current {
			s.support.ownMoves++
		}
	}
	for i, step := range slices.Backward(s.trail) {
		ago := last - i
		t := s.of(step.Page)
		if t[tStepsAgo] == 0 {
			t[tStepsAgo] = float32(ago + 1)
			if len(s.recent) < recentPages {
				weight := 2 / float32(len(s.recent)+2)
				if ago >= s.session {
					weight /= 2
				}
				s.recent = append(s.recent, site.ScoredPage{Page: step.Page, Score: weight})
			}
		} else if ago < 20 {
			s.support.returns++
		}
		t[tOwnViews]++
		t[tOwnRecent] += 2 / float32((ago+2)*(ago+3))
		if ago > 0 {
			t[tOwnRepeats] += float32(step.Repeats)
		}
		switch step.From {
		case site.NoPage:
			t[tOwnStarts]++
		case s.current:
			t[tOwnNext] += 1 / (s.support.ownMoves + 2)
		}
		if step.Page == s.current && ago < s.session {
			s.parent = step.From
		}
	}
}

func (s *Sheet) gatherCurrent() {
	r := &s.counts.page(s.current).Row
	scale := r.scale()
	s.support.departures = r.Sum.Next
	for _, c := range r.Cells {
		t := s.of(c.Page)
		t[tNext], t[tLater], t[tEarlier] = c.Next*scale.Next, c.Later*scale.Later, c.Earlier*scale.Earlier
		if c.Next == 1 {
			s.support.singles++
		}
	}
}

// scale holds the factors that turn the row's weights into shares.
func (r *row) scale() cell {
	return cell{Next: 1 / (r.Sum.Next + rowPrior), Later: 1 / (r.Sum.Later + 2*rowPrior), Earlier: 1 / (r.Sum.Earlier + 2*rowPrior)}
}

func (s *Sheet) gatherTrail() {
	for i, earlier := range s.recent {
		if i == 0 {
			continue
		}
		r := &s.counts.page(earlier.Page).Row
		scale, weight := r.scale(), earlier.Score/2
		for _, c := range r.Cells {
			after, before := c.Later*scale.Later, c.Earlier*scale.Earlier
			t := s.ifWorth(c.Page, weight*after)
			t[tTrailLater] += weight * after
			t[tTrailEarlier] += weight * before
			t[tAgreement] += weight * float32(math.Sqrt(float64(after+before)))
			if i == 1 {
				t[tPrevNext], t[tPrevLater] = c.Next*scale.Next, after
			}
		}
	}
}

func (s *Sheet) gatherTwoSteps() {
	const branches = 5
	r := &s.counts.page(s.current).Row
	scale := r.scale().Next
	var likeliest sieve
	for _, c := range r.Cells {
		likeliest.add(c.Next * scale)
	}
	likeliest.keep(branches)
	for _, first := range r.Cells {
		if first.Next == 0 || !likeliest.passes(first.Next*scale) {
			continue
		}
		onward := &s.counts.page(first.Page).Row
		weight := first.Next * scale * onward.scale().Later
		for _, c := range onward.Cells {
			s.ifWorth(c.Page, weight*c.Later)[tTwoSteps] += weight * c.Later
		}
	}
}

func (s *Sheet) gatherContent() {
	const linkedPages, maxLinks = 4, 400
	for i, from := range s.recent[:min(len(s.recent), linkedPages)] {
		links := s.content.Links(from.Page)
		links = links[:min(len(links), maxLinks)]
		share := 1 / float32(len(links)+1)
		for place, link := range links {
			switch i {
			case 0:
				t := s.of(link)
				t[tLink], t[tLinkPlace] = share, 1/float32(place+1)
				s.support.links++
			case 1:
				s.ifWorth(link, share/4)[tPrevLink] = share
			default:
				s.ifWorth(link, 0)[tTrailLink] += from.Score * share
			}
		}
		if i < 2 {
			for _, near := range s.content.Neighbours(from.Page) {
				s.of(near.Page)[tNeighbour] += from.Score * max(near.Score, 0) / 8
			}
		}
	}
}

// gatherSite adds what holds for the whole site, or a whole section.
func (s *Sheet) gatherSite() {
	const leaders, latest = 48, 64
	c := s.counts
	for _, leader := range c.Leaders[:min(len(c.Leaders), leaders)] {
		s.of(leader.Page)[tPopular] = leader.Score
	}
	for age := range min(c.Journal.Total, latest) {
		s.of(c.Journal.at(c.Journal.Total - age).Page)[tTrending] += 0.5 / float32(age+16)
	}

	here := c.page(s.current).Place
	if int(here.Section) < len(c.Sections) {
		r := &c.Sections[here.Section]
		scale := r.scale().Next
		for _, cell := range r.Cells {
			s.ifWorth(cell.Page, cell.Next*scale/2)[tSection] = cell.Next * scale
		}
	}
	for i, moves := range c.Offsets.Moves {
		if at := int(here.Order) - 1 + i - maxOffset; here.Order > 0 && at >= 0 && at < len(c.Offsets.Pages) {
			// The order knows pages that are yet to be viewed, which a replay must not.
			if page := c.Offsets.Pages[at]; c.page(page).Views > 0 || s.find(page) > 0 {
				share := float32(moves) / float32(c.Offsets.Total+rowPrior)
				s.ifWorth(page, share)[tOffset] = share
			}
		}
	}
}

// Seen reports whether a page is in the trail.
func (s *Sheet) Seen(page site.PageID) bool {
	slot := s.find(page)
	return slot > 0 && s.tally(slot)[tStepsAgo] > 0
}
