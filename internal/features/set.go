// Package features holds a site's live counts, draws from them the pages that
// may come next, and describes each to a ranker by one table of features.
// Training and serving feed events to the same code, and nothing else changes the counts.
package features

import (
	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/itemvec"
	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

// Data is what features are computed from.
type Data struct {
	Counts    *Counts
	Baskets   *Baskets
	Catalogue *catalogue.Catalogue
	Texts     Texts
	Vectors   *itemvec.Model // may be nil
}

// Texts is what the pages say. Any page may be asked about, even NoPage.
type Texts interface {
	// Neighbours lists the few dozen pages whose text is most like a page's, best first.
	Neighbours(page site.PageID) []site.ScoredPage
	// IsDirectory reports whether a page's text is a list of other pages.
	IsDirectory(page site.PageID) bool
	// Compare adds to byPage and byInterest each page's cosine with the trail's last page and
	// with the person's preferences. It returns the part that the first has in the content score.
	Compare(trail site.Trail, interests site.Interests, pages []site.PageID, byPage, byInterest []float32) (pageWeight float32)
}

// A Query is one person at one moment. It has no time: recency goes by the
// counts' own clock, and by the trail's times.
type Query struct {
	Trail    site.Trail         // ends with the current page, which may be NoPage
	Feedback []site.Interaction // oldest first
	Person
}

// A Set is the candidate set of one query, which is worked out in stages. Gather
// pools the pages that have any evidence, Choose rates them by a simple method
// and keeps the best, Add keeps others, and Describe writes the features that a
// learned ranker reads. The zero value is ready for use, and reuses its memory.
type Set struct {
	// Candidates are the kept pages. The first stands for all the others.
	Candidates []Candidate
	// Inputs holds InputWidth features for each described candidate, and Context those of the query.
	Inputs, Context []float32

	Data
	Query
	current site.PageID
	session int               // steps in the trail's last session
	recent  []site.ScoredPage // the trail's latest different pages, the current first, weighted by nearness
	parent  site.PageID       // from where the current page was first reached in this session
	support support

	pool
	estimates
	description
	neighbours    []neighbour
	taste         []site.ScoredPage
	people, votes sparse.Sum
	entries       []sparse.Entry
	items         []int32
}

// A Candidate is a page with the estimates of a simple method.
type Candidate struct {
	Page site.PageID
	Next float32 // the chance that it is the next page
	Soon float32 // its share of the coming new pages
	// Surge is near 1 for an unseen page that nearly all the current page's latest
	// viewers went to, and falls away quickly below that.
	Surge float32
	Seen  bool

	slot slot
}

// support is how much the sources had to go by.
type support struct {
	departures, singles     float32 // moves from the current page, and pages that just one led to
	sessions                float32 // of the person
	ownMoves, returns       float32 // their moves from the current page, and their latest steps that were returns
	moves, similar, closest float32 // neighbours who came the same way, all neighbours' resemblance, and the greatest
	links, taste            float32
}

// sources fill the pool's columns. Those that admit pages most freely go first, so that the others can speak of those too.
var sources = []func(*Set){
	(*Set).gatherOwn, (*Set).gatherHabits, (*Set).gatherDepths, (*Set).weighTaste,
	(*Set).gatherCurrent, (*Set).gatherContent, (*Set).gatherSite, (*Set).gatherNeighbours,
	(*Set).gatherTaste, (*Set).gatherPeers, (*Set).gatherLocation, (*Set).gatherTrail, (*Set).gatherTwoSteps, (*Set).gatherVectors,
}

// Gather starts a query. Neither it nor the data may change while the set is in use.
func (s *Set) Gather(data Data, q Query) {
	q.Trail = q.Trail[max(0, len(q.Trail)-site.MaxTrailSteps):]
	s.Data, s.Query = data, q
	s.current, s.parent, s.support = site.NoPage, site.NoPage, support{}
	if len(q.Trail) > 0 {
		s.current = q.Trail[len(q.Trail)-1].Page
	}
	s.reset(len(data.Counts.Pages), columnCount)
	for _, gather := range sources {
		gather(s)
	}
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

// Current is the page that the person is on.
func (s *Set) Current() site.PageID { return s.current }

// Seen reports whether a page is in the trail.
func (s *Set) Seen(page site.PageID) bool { return s.value(colStepsAgo, page) > 0 }
