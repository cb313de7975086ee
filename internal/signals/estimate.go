package signals

import (
	"slices"

	"github.com/tphakala/simd/f32"

	"example.com/usher/internal/site"
)

// A Method rates pages with nothing learned but the counts.
type Method int

const (
	Blend      Method = iota // all the evidence, in fixed parts
	Popularity               // recent views
	Chain                    // moves from the current page, shrunk toward popularity
	Clusters                 // what was given to SetClusters, over Chain
)

// A Row is a page with its estimates.
type Row struct {
	Page site.PageID
	Next float32 // the chance that it is the next page
	Soon float32 // the chance that it is any one of the next few
	Seen bool

	slot int32
}

// estimates holds a method's ratings of the pool, by slot.
type estimates struct {
	method     Method
	next, soon []float32
	chosen     []bool
	// The blends' totals, with what they keep back for pages outside the pool.
	nextSum, soonSum float32
}

// blends returns the parts that the evidence has in Blend's two estimates. They
// need only be roughly right: they pick the rows, and a learned ranker corrects them.
func blends() (next, soon tally) {
	next = tally{
		tNext: 1, tLater: 0.3, tEarlier: 0.1, tPrevNext: 0.1, tTrailLater: 0.2, tTrailEarlier: 0.05, tSection: 0.08, tOffset: 0.2, tCluster: 0.2,
		tRecentNext: 0.3, tMoveNext: 0.6, tSimilarNext: 0.4, tSimilarLater: 0.2, tSimilarEarlier: 0.05, tTrending: 0.1, tPopular: 0.05,
		tLink: 0.4, tPrevLink: 0.03, tNeighbour: 0.05, tOwnNext: 0.4, tOwnRecent: 0.3,
	}
	soon = tally{
		tNext: 0.2, tLater: 0.8, tEarlier: 0.15, tTrailLater: 0.5, tTrailEarlier: 0.1, tTwoSteps: 0.4, tSection: 0.08, tOffset: 0.1,
		tRecentLater: 0.2, tMoveLater: 0.3, tSimilarLater: 0.6, tSimilarEarlier: 0.15, tTrending: 0.2, tPopular: 0.25,
		tLink: 0.15, tPrevLink: 0.03, tNeighbour: 0.1,
	}
	return next, soon
}

const (
	// outside is the weight that Blend keeps back for the pages outside the pool.
	outside = 0.15
	// leastChance is given to a page for which nothing speaks.
	leastChance = 1e-6
)

// Estimate rates every pooled page.
func (s *Sheet) Estimate(method Method) {
	n := len(s.pages)
	s.method, s.next, s.soon = method, extend(s.next[:0], n), extend(s.soon[:0], n)
	if method == Blend {
		next, soon := blends()
		f32.DotProductStrided(s.next, s.tallies, next[:], n, tallyWidth, tallyWidth)
		f32.DotProductStrided(s.soon, s.tallies, soon[:], n, tallyWidth, tallyWidth)
	} else {
		for slot, page := range s.pages {
			s.next[slot] = s.plainChance(page, s.tally(int32(slot)))
		}
		copy(s.soon, s.next)
	}
	here := s.find(s.current)
	s.nextSum, s.soonSum = 1, 1
	s.next[0], s.soon[0], s.next[here] = 0, 0, 0
	for _, step := range s.trail {
		s.soon[s.find(step.Page)] = 0
	}
	if method == Blend {
		s.nextSum, s.soonSum = f32.Sum(s.next)+outside, f32.Sum(s.soon)+outside
		f32.Scale(s.next, s.next, 1/s.nextSum)
		f32.Scale(s.soon, s.soon, 1/s.soonSum)
	}
}

func (s *Sheet) plainChance(page site.PageID, t *tally) float32 {
	chance := s.counts.popularity(page)
	if s.method == Popularity {
		return chance
	}
	// The more moves were made only once, the likelier the next is new (Good, 1953).
	moves, prior := s.support.departures, 1+s.support.singles
	chance = (t[tNext]*(moves+rowPrior) + prior*chance) / (moves + prior)
	if s.method == Clusters {
		chance = t[tCluster] + s.support.clusterRest*chance
	}
	return chance
}

// coreRows is how many pages are always chosen for each of the two lists.
const coreRows = 36

// Choose fills Rows with the pages that have the best estimates, enough for
// lists of the given depth to be filtered, and with those in also.
func (s *Sheet) Choose(depth int, also []site.PageID) {
	s.Rows, s.chosen = append(s.Rows[:0], Row{Page: site.NoPage}), extend(s.chosen[:0], len(s.pages))
	s.chosen[0], s.chosen[s.find(s.current)] = true, true
	s.chooseBest(s.next, coreRows)
	s.chooseBest(s.soon, coreRows)
	s.Core = len(s.Rows)
	others := float32(1)
	for _, row := range s.Rows {
		others -= row.Next
	}
	s.Rows[0].Next = max(others, leastChance)

	if 2*depth > coreRows {
		s.chooseBest(s.next, 2*depth)
		s.chooseBest(s.soon, 2*depth)
	}
	unseen := 0
	for _, row := range s.Rows[1:] {
		if !row.Seen {
			unseen++
		}
	}
	for _, leader := range s.counts.Leaders {
		if unseen >= 2*depth {
			break
		}
		if s.choosePage(leader.Page) && !s.Rows[len(s.Rows)-1].Seen {
			unseen++
		}
	}
	for _, page := range also {
		s.choosePage(page)
	}
}

func (s *Sheet) chooseBest(estimates []float32, n int) {
	var best sieve
	for _, estimate := range estimates {
		best.add(estimate)
	}
	best.keep(n)
	for slot, estimate := range estimates {
		if best.passes(estimate) && estimate > 0 && !s.chosen[slot] {
			s.choose(int32(slot))
		}
	}
}

// choosePage gives a page a row, pooled or not, and reports whether it had none.
func (s *Sheet) choosePage(page site.PageID) bool {
	if page < 0 {
		return false
	}
	t := s.of(page)
	slot := s.find(page)
	if int(slot) == len(s.chosen) {
		var chance float32
		if s.method != Blend {
			chance = s.plainChance(page, t)
		}
		s.chosen, s.next, s.soon = append(s.chosen, false), append(s.next, chance), append(s.soon, chance)
	}
	if s.chosen[slot] {
		return false
	}
	s.choose(slot)
	return true
}

func (s *Sheet) choose(slot int32) {
	s.chosen[slot] = true
	page := s.pages[slot]
	floor := float32(leastChance)
	if s.method == Blend {
		floor += outside / 4 / s.nextSum * s.counts.popularity(page)
	}
	s.Rows = append(s.Rows, Row{page, s.next[slot] + floor, s.soon[slot] + floor, s.tally(slot)[tStepsAgo] > 0, slot})
}

// Keep drops the rows, other than row 0, that keep refuses.
func (s *Sheet) Keep(keep func(Row) bool) {
	s.Rows = slices.DeleteFunc(s.Rows, func(r Row) bool { return r.slot > 0 && !keep(r) })
	s.Core = len(s.Rows)
}
