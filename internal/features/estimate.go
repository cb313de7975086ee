package features

import (
	"slices"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/mining/vec"

	"example.com/usher/internal/site"
)

// A Method rates pages with nothing learned but the counts.
type Method int

const (
	Blend      Method = iota // all the evidence, in fixed parts
	Popularity               // recent views
	Chain                    // moves from the current page, shrunk toward popularity
	Clusters                 // Chain, with the lifts given to SetClusters
)

// estimates holds a method's ratings of the pool.
type estimates struct {
	method     Method
	next, soon []float32 // by slot
	// What the ratings were divided by to make them chances.
	nextSum, soonSum float32
	indexes          []int32 // by page, its place among the candidates
	// Core is how many candidates Choose kept.
	Core int
}

// blended are the features that have a part in Blend.
var blended = slices.DeleteFunc(slices.Clone(table), func(f feature) bool { return f.next+f.soon == 0 })

const (
	// outside is the weight that Blend keeps back for the pages outside the pool.
	outside = 0.15
	// leastChance is given to a page for which nothing speaks.
	leastChance = 1e-7
)

// estimate rates every pooled page.
func (s *Set) estimate(method Method) {
	n := len(s.pages)
	s.method, s.next, s.soon = method, site.Pad(s.next[:0], n), site.Pad(s.soon[:0], n)
	if method == Blend {
		s.estimateBlend()
	} else {
		s.estimatePlain()
	}
	vec.Scale(s.next, 1/s.nextSum)
	vec.Scale(s.soon, 1/s.soonSum)
}

func (s *Set) estimateBlend() {
	for i := range blended {
		f := &blended[i]
		shares := s.columns[f.share][:len(s.next)]
		if f.next > 0 {
			vec.AddScaled(s.next, f.next, shares)
		}
		if f.soon > 0 {
			vec.AddScaled(s.soon, f.soon, shares)
		}
	}
	s.ruleOut()
	s.nextSum, s.soonSum = vec.Sum(s.next)+outside, vec.Sum(s.soon)+outside
}

func (s *Set) estimatePlain() {
	total := 1 - s.plainChance(s.current, blank)
	for at := 1; at < len(s.pages); at++ {
		chance := s.plainChance(s.pages[at], slot(at))
		if s.method == Clusters {
			total += chance * s.columns[colCluster][at]
			chance += chance * s.columns[colCluster][at]
		}
		s.next[at], s.soon[at] = chance, chance
	}
	s.ruleOut()
	s.nextSum, s.soonSum = total, total
}

// ruleOut clears the estimates of the current page as the next, and of seen pages as new ones.
func (s *Set) ruleOut() {
	s.next[dump], s.soon[dump], s.next[s.find(s.current)] = 0, 0, 0
	for _, step := range s.Trail {
		s.soon[s.find(step.Page)] = 0
	}
}

func (s *Set) plainChance(page site.PageID, at slot) float32 {
	popularity := s.Counts.Popularity(page)
	if s.method == Popularity {
		return popularity
	}
	// The more moves were made only once, the likelier the next is new (Good, 1953).
	prior := 1 + s.support.singles
	return (s.moves(at) + prior*popularity) / (s.support.departures + prior)
}

// moves is the number of moves from the current page to a pooled one.
func (s *Set) moves(at slot) float32 {
	return s.columns[colNext][at] * (s.support.departures + rowPrior)
}

// coreCandidates is how many pages are always kept for each of the two estimates.
const coreCandidates = 36

// Choose starts the candidates anew, with the pages that a method rates highest.
func (s *Set) Choose(method Method) {
	s.estimate(method)
	s.Keep(func(*Candidate) bool { return false })
	s.Candidates = append(s.Candidates[:0], Candidate{Page: site.NoPage})
	s.addBest(s.next, coreCandidates)
	s.addBest(s.soon, coreCandidates)
	s.Core = len(s.Candidates)
	others := float32(1)
	for _, c := range s.Candidates {
		others -= c.Next
	}
	s.Candidates[0].Next = max(others, leastChance)
}

// Deepen keeps enough pages for lists of a given length to be filtered.
func (s *Set) Deepen(length int) {
	wanted := 2 * length
	if wanted > coreCandidates {
		s.addBest(s.next, wanted)
		s.addBest(s.soon, wanted)
	}
	for _, c := range s.Candidates[1:] {
		if !c.Seen {
			wanted--
		}
	}
	for _, popular := range s.Counts.Top {
		if wanted <= 0 {
			break
		}
		if !s.Seen(popular.Page) && s.Index(popular.Page) == 0 && s.Add(popular.Page) > 0 {
			wanted--
		}
	}
}

func (s *Set) addBest(estimates []float32, n int) {
	var best topk.Histogram
	for _, estimate := range estimates {
		best.Add(estimate)
	}
	best.Keep(n)
	for at, estimate := range estimates {
		if best.Passes(estimate) && estimate > 0 {
			s.Add(s.pages[at])
		}
	}
}

// Index is a page's place among the candidates, or 0.
func (s *Set) Index(page site.PageID) int {
	if uint(page) < uint(len(s.indexes)) {
		return int(s.indexes[page])
	}
	return 0
}

// Add keeps a page, pooled or not, and returns its Index. The current page is never a candidate.
func (s *Set) Add(page site.PageID) int {
	if i := s.Index(page); i > 0 || page < 0 || page == s.current {
		return i
	}
	s.indexes = site.Pad(s.indexes, int(page)+1)
	s.indexes[page], s.Candidates = int32(len(s.Candidates)), append(s.Candidates, s.Estimate(page))
	return len(s.Candidates) - 1
}

// Estimate rates any page by the chosen method, without keeping it.
func (s *Set) Estimate(page site.PageID) Candidate {
	c := Candidate{Page: page, slot: s.find(page)}
	if c.slot != dump {
		c.Next, c.Soon, c.Seen = s.next[c.slot], s.soon[c.slot], s.Seen(page)
		if share := s.columns[colRecentNext][c.slot]; !c.Seen {
			c.Surge = max(0, 2*share-1) * share
		}
	} else if c.slot = blank; s.method != Blend {
		c.Next = s.plainChance(page, blank) / s.nextSum
		c.Soon = c.Next
	}
	floor := float32(leastChance)
	if s.method == Blend {
		floor += outside / 4 / s.nextSum * s.Counts.Popularity(page)
	}
	c.Next, c.Soon = c.Next+floor, c.Soon+floor
	return c
}

// Keep drops the candidates, other than the first, that keep refuses. All must then be described anew.
func (s *Set) Keep(keep func(*Candidate) bool) {
	kept := min(1, len(s.Candidates))
	for i := kept; i < len(s.Candidates); i++ {
		c := &s.Candidates[i]
		if s.indexes[c.Page] = 0; keep(c) {
			s.indexes[c.Page], s.Candidates[kept] = int32(kept), *c
			kept++
		}
	}
	s.Candidates, s.Core, s.Inputs = s.Candidates[:kept], kept, s.Inputs[:0]
}
