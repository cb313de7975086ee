package reclassify

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/softmax"
)

// A Mixture explains people's requests by several tastes, each person having one.
type Mixture struct {
	LogWeights []float64 // of each taste, up to a constant
	Tastes     Table
}

// Only returns the mixture of some of the tastes, in the order given.
func (m Mixture) Only(parts []int) Mixture {
	only := Mixture{make([]float64, len(parts)), NewTable(m.Tastes.Topics, len(parts))}
	for i, part := range parts {
		only.LogWeights[i] = m.LogWeights[part]
		for topic := range Topic(m.Tastes.Topics) {
			only.Tastes.Row(topic)[i] = m.Tastes.Row(topic)[part]
		}
	}
	return only
}

const (
	mixtureCycles = 20
	splitStarts   = 3
)

// fitMixture fits a mixture of multinomials by MAP EM (Nigam, McCallum, Thrun
// and Mitchell, 2000) under the prior of Table.Tastes, starting with a taste
// for each group of members. Each of its 20 cycles costs O(counts × groups).
func (c *Counts) fitMixture(groups ...[]int) Mixture {
	parts := len(groups)
	m := Mixture{LogWeights: make([]float64, parts)}
	demand, sizes, posterior := NewTable(c.topics(), parts), make([]float64, parts), make([]float64, parts)
	for cycle := range mixtureCycles {
		clear(demand.Values)
		clear(sizes)
		members := 0
		for first, group := range groups {
			members += len(group)
			for _, member := range group {
				if cycle == 0 {
					clear(posterior)
					posterior[first] = 1
				} else {
					m.weigh(c, member, posterior)
				}
				c.share(member, posterior, demand)
				for part, p := range posterior {
					sizes[part] += p
				}
			}
		}
		m.Tastes = demand.Tastes()
		for part, size := range sizes {
			m.LogWeights[part] = math.Log((size + 1) / float64(members+parts))
		}
		if parts == 1 {
			break
		}
	}
	return m
}

// fitTwo returns the best pair of tastes from a few random starts.
func (c *Counts) fitTwo(members []int, rng *rand.Rand) (best Mixture) {
	most := math.Inf(-1)
	for range splitStarts {
		var halves [2][]int
		for _, member := range members {
			half := rng.IntN(2)
			halves[half] = append(halves[half], member)
		}
		two := c.fitMixture(halves[:]...)
		if score := two.logLikelihood(c, members); score > most {
			best, most = two, score
		}
	}
	return best
}

// weigh overwrites posterior with the member's, and returns the log likelihood of their requests.
func (m Mixture) weigh(c *Counts, member int, posterior []float64) float64 {
	copy(posterior, m.LogWeights)
	return c.weigh(member, m.Tastes, posterior)
}

func (m Mixture) logLikelihood(c *Counts, members []int) (sum float64) {
	posterior := make([]float64, len(m.LogWeights))
	for _, member := range members {
		sum += m.weigh(c, member, posterior)
	}
	return sum
}

// divide groups the members by their likeliest taste.
func (m Mixture) divide(c *Counts, members []int) [][]int {
	groups, posterior := make([][]int, len(m.LogWeights)), make([]float64, len(m.LogWeights))
	for _, member := range members {
		m.weigh(c, member, posterior)
		part := softmax.Best(posterior)
		groups[part] = append(groups[part], member)
	}
	return groups
}

func smallest(groups [][]int) []int {
	return slices.MinFunc(groups, func(a, b []int) int { return len(a) - len(b) })
}
