package navigation

import (
	"slices"

	"example.com/usher/internal/mining/markov"
	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/session"
)

// orderClusters puts the mixture's clusters in order of their people, and drops any that has none.
func orderClusters(mixture *markov.Mixture, h *session.History) {
	people := make([]int, mixture.Clusters())
	var posterior []float64
	for i := range h.People {
		if trail := latestBefore(h.People[i].Trail, never); len(trail) > 0 {
			posterior = posteriorOf(mixture, trail, posterior)
			people[softmax.Best(posterior)]++
		}
	}
	var order []int
	for k, n := range people {
		if n > 0 {
			order = append(order, k)
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return people[b] - people[a] })
	mixture.Select(order)
}
