// Package louvain finds the communities of a weighted graph (Blondel, Guillaume,
// Lambiotte and Lefebvre, "Fast unfolding of communities in large networks", 2008).
package louvain

import (
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/sparse"
)

const (
	maxLevels = 10
	maxPasses = 20
)

// A Graph lists each node's edges. Every edge is listed at both ends, and may be repeated.
type Graph [][]sparse.Entry

// Join adds an edge.
func (g Graph) Join(a, b int32, weight float32) {
	g[a] = append(g[a], sparse.Entry{ID: b, Weight: weight})
	g[b] = append(g[b], sparse.Entry{ID: a, Weight: weight})
}

// Communities gives each node the number of its community, which is less than
// the number of nodes. A node without edges is alone.
//
// It maximizes Modularity greedily: nodes move to the best neighbouring
// community until none does, then each community becomes one node, and so on
// until nothing merges. A pass costs O(edges).
func (g Graph) Communities(rng *rand.Rand) []int32 {
	ofNode := eachAlone(len(g))
	g = g.merged(ofNode, len(g))
	for range maxLevels {
		joined, count := renumbered(g.settle(rng))
		if count == len(g) {
			break
		}
		for node, c := range ofNode {
			ofNode[node] = joined[c]
		}
		g = g.merged(joined, count)
	}
	return ofNode
}

// Modularity is the share of the weight that lies within communities, less the
// share that would if edges fell at random between nodes of the same degrees.
func (g Graph) Modularity(community []int32) float64 {
	degrees, total := g.degrees()
	if total == 0 {
		return 0
	}
	within, volumes := 0.0, make([]float64, len(g))
	for node, edges := range g {
		volumes[community[node]] += degrees[node] / total
		for _, e := range edges {
			if community[e.ID] == community[node] {
				within += float64(e.Weight) / total
			}
		}
	}
	for _, volume := range volumes {
		within -= volume * volume
	}
	return within
}

func (g Graph) degrees() (degrees []float64, total float64) {
	degrees = make([]float64, len(g))
	for node, edges := range g {
		for _, e := range edges {
			degrees[node] += float64(e.Weight)
		}
		total += degrees[node]
	}
	return degrees, total
}

// settle starts with each node alone, and moves one at a time.
func (g Graph) settle(rng *rand.Rand) []int32 {
	community, order := eachAlone(len(g)), rng.Perm(len(g))
	degrees, total := g.degrees()
	volumes := slices.Clone(degrees)
	var ties sparse.Sum
	for pass, moved := 0, true; moved && pass < maxPasses; pass++ {
		moved = false
		for _, node := range order {
			ties.Reset(len(g))
			for _, e := range g[node] {
				if int(e.ID) != node {
					ties.AddAt(community[e.ID], e.Weight)
				}
			}
			gain := func(c int32) float64 { return float64(ties.At(c))*total - volumes[c]*degrees[node] }
			best := community[node]
			volumes[best] -= degrees[node]
			for _, e := range g[node] {
				if c := community[e.ID]; gain(c) > gain(best) {
					best, moved = c, true
				}
			}
			community[node] = best
			volumes[best] += degrees[node]
		}
	}
	return community
}

// merged has a node for each community, and no repeated edges.
func (g Graph) merged(community []int32, count int) Graph {
	members := make([][]int, count)
	for node, c := range community {
		members[c] = append(members[c], node)
	}
	next := make(Graph, count)
	var edges sparse.Sum
	for c, nodes := range members {
		edges.Reset(count)
		for _, node := range nodes {
			for _, e := range g[node] {
				edges.AddAt(community[e.ID], e.Weight)
			}
		}
		next[c] = edges.Entries(nil)
	}
	return next
}

func eachAlone(nodes int) []int32 {
	community := make([]int32, nodes)
	for node := range community {
		community[node] = int32(node)
	}
	return community
}

// renumbered closes the gaps between the communities' numbers.
func renumbered(community []int32) (_ []int32, count int) {
	numbers := map[int32]int32{}
	for node, c := range community {
		if _, ok := numbers[c]; !ok {
			numbers[c] = int32(len(numbers))
		}
		community[node] = numbers[c]
	}
	return community, len(numbers)
}
