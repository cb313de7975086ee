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
	chosen     []bool
	// What the ratings were divided by to make them chances.
	nextSum, soonSum float32
	blanks           []site.PageID // the chosen pages that are not pooled
}

// blends returns the parts that the shares have in Blend's two estimates. They
// need only be roughly right: they pick the rows, and a learned ranker corrects them.
func blends() (next, soon [shareCount]float32) {
	next = [shareCount]float32{
		colNext: 1, colAfter: 0.3, colBefore: 0.1, colPrevNext: 0.1, colTrailAfter: 0.2, colTrailBefore: 0.05, colSection: 0.16, colOffset: 0.2,
		colRecentNext: 0.3, colPathNext: 0.6, colKNNNext: 0.4, colKNNAfter: 0.2, colKNNBefore: 0.05, colTrending: 0.1, colPopular: 0.05,
		colLink: 0.4, colPrevLink: 0.03, colText: 0.05,
		colOwnRecent: 0.3, colOwnNext: 0.3, colOwnLately: 0.2, colOwnDepth: 0.5,
	}
	soon = [shareCount]float32{
		colNext: 0.2, colAfter: 0.8, colBefore: 0.15, colTrailAfter: 0.5, colTrailBefore: 0.1, colTwoSteps: 0.4, colSection: 0.16, colOffset: 0.1,
		colRecentAfter: 0.2, colPathAfter: 0.3, colKNNAfter: 0.6, colKNNBefore: 0.15, colTrending: 0.2, colPopular: 0.25, colNew: 0.2,
		colLink: 0.15, colPrevLink: 0.03, colText: 0.1,
	}
	return next, soon
}

const (
	// outside is the weight that Blend keeps back for the pages outside the pool.
	outside = 0.15
	// leastChance is given to a page for which nothing speaks.
	leastChance = 1e-7
)

// Estimate rates every pooled page.
func (s *Set) Estimate(method Method) {
	n := len(s.pages)
	s.method, s.next, s.soon = method, extend(s.next[:0], n), extend(s.soon[:0], n)
	if method == Blend {
		s.estimateBlend()
	} else {
		s.estimatePlain()
	}
	vec.Scale(s.next, 1/s.nextSum)
	vec.Scale(s.soon, 1/s.soonSum)
}

func (s *Set) estimateBlend() {
	next, soon := blends()
	for t := range shareCount {
		vec.AddScaled(s.next, next[t], s.columns[t][:len(s.next)])
		vec.AddScaled(s.soon, soon[t], s.columns[t][:len(s.soon)])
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
	for _, step := range s.trail {
		s.soon[s.find(step.Page)] = 0
	}
}

func (s *Set) plainChance(page site.PageID, at slot) float32 {
	popularity := s.counts.popularity(page)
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

// coreRows is how many pages are always chosen for each of the two lists.
const coreRows = 36

// Choose fills Rows with the pages that have the best estimates, enough for
// lists of the given depth to be filtered, and with those in also.
func (s *Set) Choose(depth int, also []site.PageID) {
	s.dropBlanks()
	s.Rows, s.chosen = append(s.Rows[:0], Row{Page: site.NoPage}), extend(s.chosen[:0], len(s.pages))
	s.chosen[dump], s.chosen[s.find(s.current)] = true, true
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
	s.choosePopular(2 * depth)
	for _, page := range also {
		s.choosePage(page)
	}
}

func (s *Set) chooseBest(estimates []float32, n int) {
	var best topk.Histogram
	for _, estimate := range estimates {
		best.Add(estimate)
	}
	best.Keep(n)
	for at, estimate := range estimates {
		if best.Passes(estimate) && estimate > 0 && !s.chosen[at] {
			s.choosePage(s.pages[at])
		}
	}
}

// choosePopular adds popular pages until so many rows are unseen.
func (s *Set) choosePopular(wanted int) {
	for _, row := range s.Rows[1:] {
		if !row.Seen {
			wanted--
		}
	}
	for _, leader := range s.counts.Top {
		if wanted <= 0 {
			break
		}
		if !s.Seen(leader.Page) && s.choosePage(leader.Page) {
			wanted--
		}
	}
}

// choosePage gives a page a row, pooled or not, and reports whether it had none.
func (s *Set) choosePage(page site.PageID) bool {
	row := Row{Page: page, slot: s.find(page)}
	switch {
	case page < 0 || row.slot == blank:
		return false
	case row.slot == dump:
		row.slot, s.blanks = blank, append(s.blanks, page)
		s.place(page, blank)
		if s.method != Blend {
			row.Next = s.plainChance(page, blank) / s.nextSum
			row.Soon = row.Next
		}
	case s.chosen[row.slot]:
		return false
	default:
		s.chosen[row.slot] = true
		row.Next, row.Soon, row.Seen = s.next[row.slot], s.soon[row.slot], s.Seen(page)
		if share := s.columns[colRecentNext][row.slot]; !row.Seen {
			row.Rush = share * share
		}
	}
	floor := float32(leastChance)
	if s.method == Blend {
		floor += outside / 4 / s.nextSum * s.counts.popularity(page)
	}
	row.Next, row.Soon = row.Next+floor, row.Soon+floor
	s.Rows = append(s.Rows, row)
	return true
}

func (s *Set) dropBlanks() {
	for _, page := range s.blanks {
		s.slots[page] = dump
	}
	s.blanks = s.blanks[:0]
}

// Keep drops the rows, other than row 0, that keep refuses.
func (s *Set) Keep(keep func(Row) bool) {
	s.Rows = slices.DeleteFunc(s.Rows, func(r Row) bool { return r.slot != dump && !keep(r) })
	s.Core = len(s.Rows)
}
