package features

import "example.com/usher/internal/site"

// A Set works out one request in stages: Gather pools the pages that have
// any evidence, Estimate rates them by a simple method, Choose keeps the best,
// and Describe writes the inputs that a learned ranker reads. The zero value is
// ready for use, and its memory is reused from one request to the next.
type Set struct {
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
	session int               // steps in the trail's last session
	recent  []site.ScoredPage // the trail's latest different pages, the current first, weighted by nearness
	parent  site.PageID       // from where the current page was first reached in this session
	support support

	pool
	estimates
	neighbours []neighbour
	compared   []site.PageID
	likeness   [2][]float32 // of the rows' texts, to the current page's and to those before it
}

// A Row is a page with its estimates.
type Row struct {
	Page site.PageID
	Next float32 // the chance that it is the next page
	Soon float32 // its share of the coming new pages
	// Rush is near 1 for an unseen page that nearly all the current page's latest
	// viewers went to, and falls away quickly below that.
	Rush float32
	Seen bool

	slot slot
}

// support is how much the sources had to go by.
type support struct {
	departures, singles     float32 // moves from the current page, and pages that just one led to
	ownMoves, returns       float32 // the person's moves from it, and their latest steps that were returns
	moves, similar, closest float32 // neighbours who came the same way, all neighbours' resemblance, and the greatest
	links                   float32
}

// Gather starts a request. The trail ends with the current page. Neither it nor
// the counts may change until the set has been described.
func (s *Set) Gather(counts *Counts, content Content, trail site.Trail) {
	s.counts, s.content, s.trail = counts, content, trail[max(0, len(trail)-site.MaxTrailSteps):]
	s.current, s.parent, s.support = site.NoPage, site.NoPage, support{}
	if len(trail) > 0 {
		s.current = trail[len(trail)-1].Page
	}
	s.dropBlanks()
	s.reset(len(counts.Pages))

	// The sources that admit pages most freely go first, so that the others can speak of those too.
	s.gatherOwn()
	s.gatherHabits()
	s.gatherDepths()
	s.gatherCurrent()
	s.gatherContent()
	s.gatherSite()
	s.gatherNeighbours()
	s.gatherLocation()
	s.gatherTrail()
	s.gatherTwoSteps()
}

// SetClusters says how many times likelier than for everyone the move to each
// page is for this person. It replaces what was said of those pages before.
func (s *Set) SetClusters(pages []int32, lifts []float32) {
	for i, page := range pages {
		if at := s.find(site.PageID(page)); s.columns[colNext][at] > 0 {
			s.columns[colCluster][at] = lifts[i] - 1
		}
	}
}

// Seen reports whether a page is in the trail.
func (s *Set) Seen(page site.PageID) bool { return s.value(colStepsAgo, page) > 0 }
