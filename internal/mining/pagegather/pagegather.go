// Package pagegather proposes index pages: sets of pages that are visited
// together although none links to another (Perkowitz and Etzioni, "Adaptive web
// sites: automatically synthesizing web pages", 1998).
package pagegather

import (
	"cmp"
	"slices"
)

// Options say what makes a cluster.
type Options struct {
	Pages         int // only pages numbered below this take part
	Linked        func(a, b int32) bool
	MinVisits     int     // the fewest visits that must hold both pages of a pair
	MinSimilarity float64 // of every pair in a cluster
	MinSize       int
	MaxSize       int
	MaxClusters   int
}

// A Cluster is the contents of one proposed index page.
type Cluster struct {
	Pages      []int32
	Similarity float64 // the mean over its pairs
}

// maxSeeds bounds the number of pairs that are grown into cliques.
const maxSeeds = 5000

// Find returns cliques of the graph that joins similar, unlinked pages, most
// cohesive first. A visit lists each of its pages once, and the similarity of two
// pages is the lesser of P(a|b) and P(b|a). The paper lists all maximal cliques and
// then drops overlapping ones; here each grows greedily from the strongest pair of
// pages still unused, so that the cost is bounded: the squares of the visits'
// lengths, plus Pages × MaxSize² for each of at most maxSeeds pairs.
func Find(visits [][]int32, o Options) []Cluster {
	g := newGraph(visits, o)
	used := make([]bool, o.Pages)
	var clusters []Cluster
	for _, seed := range g.edges[:min(len(g.edges), maxSeeds)] {
		if used[seed[0]] || used[seed[1]] {
			continue
		}
		if c := g.clique(seed, used, o.MaxSize); len(c.Pages) >= o.MinSize {
			clusters = append(clusters, c)
			for _, page := range c.Pages {
				used[page] = true
			}
		}
	}
	slices.SortStableFunc(clusters, func(a, b Cluster) int { return cmp.Compare(b.Similarity, a.Similarity) })
	return clusters[:min(len(clusters), o.MaxClusters)]
}

type graph struct {
	similarity [][]float32 // 0 where there is no edge
	edges      [][2]int32  // strongest first
}

func newGraph(visits [][]int32, o Options) graph {
	together := countPairs(visits, o.Pages)
	g := graph{similarity: make([][]float32, o.Pages)}
	for a := range int32(o.Pages) {
		g.similarity[a] = make([]float32, o.Pages)
		for b, both := range together[a][:a] {
			b := int32(b)
			if both == 0 || int(both) < o.MinVisits {
				continue
			}
			s := float32(both) / float32(max(together[a][a], together[b][b]))
			if float64(s) >= o.MinSimilarity && !o.Linked(a, b) && !o.Linked(b, a) {
				g.similarity[a][b], g.similarity[b][a] = s, s
				g.edges = append(g.edges, [2]int32{b, a})
			}
		}
	}
	slices.SortStableFunc(g.edges, func(x, y [2]int32) int {
		return cmp.Compare(g.similarity[y[0]][y[1]], g.similarity[x[0]][x[1]])
	})
	return g
}

// countPairs counts the visits that hold both a and b, for b up to and including a.
func countPairs(visits [][]int32, pages int) [][]int32 {
	together := make([][]int32, pages)
	for a := range together {
		together[a] = make([]int32, a+1)
	}
	for _, visit := range visits {
		for i, a := range visit {
			for _, b := range visit[:i+1] {
				if high := max(a, b); int(high) < pages {
					together[high][min(a, b)]++
				}
			}
		}
	}
	return together
}

// clique grows a pair by the unused page most similar to all members, while one is joined to them all.
func (g graph) clique(seed [2]int32, used []bool, maxSize int) Cluster {
	members, total := seed[:], g.similarity[seed[0]][seed[1]]
	for len(members) < maxSize {
		best, bestSum := -1, float32(0)
		for page, taken := range used {
			if taken {
				continue
			}
			if sum := g.pull(page, members); sum > bestSum {
				best, bestSum = page, sum
			}
		}
		if best < 0 {
			break
		}
		members, total = append(members, int32(best)), total+bestSum
	}
	slices.Sort(members)
	return Cluster{members, float64(total) / float64(len(members)*(len(members)-1)/2)}
}

// pull sums a page's similarity to the members, or is 0 if an edge is missing.
func (g graph) pull(page int, members []int32) (sum float32) {
	for _, member := range members {
		s := g.similarity[member][page]
		if s == 0 {
			return 0
		}
		sum += s
	}
	return sum
}
