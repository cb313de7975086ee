package reclassify

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// A Fit is a mixture, with how well it predicts people whom it was not fitted on.
type Fit struct {
	Mixture
	Gain  float64 // over a single taste, in nats a request
	Error float64 // the standard error of Gain
}

// Discover fits mixtures of one taste, two, and so on. Each step splits the
// class that gains most by it, and refits them all. It stops at
// limits.MostClasses, or when a further class would leave one too small. The
// cost is O(counts × classes²).
//
// Both logs have two periods: each holds half of every person's
// reading. A mixture is scored by how it predicts the second half from the
// first for the held people. Their plain likelihood would also reward classes
// that only know which categories one page has.
func Discover(fitted, held *Log, limits Limits, rng *rand.Rand) []Fit {
	c, everyone := fitted.countsOf(2), fitted.everyone()
	one := c.fitMixture(everyone)
	test := forecast{held.everyone(), held.countsOf(1), held.countsOf(2), one}
	fits, groups := []Fit{{Mixture: one}}, [][]int{everyone}
	for len(fits) < limits.MostClasses {
		var grown Mixture
		if grown, groups = c.grow(groups, limits.LeastSize, rng); groups == nil {
			break
		}
		fits = append(fits, test.score(grown))
	}
	return fits
}

func (l *Log) everyone() []int {
	members := make([]int, l.Members())
	for i := range members {
		members[i] = i
	}
	return members
}

// grow returns a mixture with one taste more than there are groups, and its
// own groups. Those are nil if the best splits all leave one too small.
func (c *Counts) grow(groups [][]int, leastSize int, rng *rand.Rand) (Mixture, [][]int) {
	const tried = 2
	type split struct {
		start [][]int
		gain  float64
	}
	var splits []split
	for i, group := range groups {
		two := c.fitTwo(group, rng)
		if parts := two.divide(c, group); len(smallest(parts)) >= leastSize {
			gain := two.logLikelihood(c, group) - c.fitMixture(group).logLikelihood(c, group)
			splits = append(splits, split{slices.Concat(groups[:i], parts, groups[i+1:]), gain})
		}
	}
	slices.SortStableFunc(splits, func(a, b split) int { return cmp.Compare(b.gain, a.gain) })
	for _, s := range splits[:min(len(splits), tried)] {
		m := c.fitMixture(s.start...)
		if next := m.divide(c, slices.Concat(groups...)); len(smallest(next)) >= leastSize {
			return m, next
		}
	}
	return Mixture{}, nil
}

// A forecast tests mixtures on the second half of people's requests.
type forecast struct {
	people     []int
	first, all *Counts
	baseline   Mixture
}

func (f forecast) score(m Mixture) Fit {
	second := f.all.requests(f.people) - f.first.requests(f.people)
	var sum, squares float64
	for person := range slices.Chunk(f.people, 1) {
		gain := f.logLikelihood(m, person) - f.logLikelihood(f.baseline, person)
		sum, squares = sum+gain, squares+gain*gain
	}
	spread := math.Sqrt(max(0, squares-ratio(sum*sum, float64(len(f.people)))))
	return Fit{m, ratio(sum, second), ratio(spread, second)}
}

// logLikelihood is that of the second half, given the first.
func (f forecast) logLikelihood(m Mixture, people []int) float64 {
	return m.logLikelihood(f.all, people) - m.logLikelihood(f.first, people)
}
