// Package markov fits a mixture of first-order Markov chains to people's moves,
// after Cadez, Gaffney and Smyth (2000) as used by Cesario et al. (2004).
//
// Only the moves that were seen are stored, and the clusters differ only in those.
// Each cluster's row is shrunk toward the row of all clusters together, and that
// toward the states' popularity.
package markov

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Start is the state that a sequence's first move comes from.
const Start = -1

// A Move is one transition. States are numbered from 0.
type Move struct{ From, To int32 }

// pooledPrior is how many moves' worth of popularity each pooled row holds.
const pooledPrior = 5

// A Shape is what must be settled before a mixture is fitted.
type Shape struct {
	Clusters int
	Prior    float32 // how many moves' worth of the pooled row each cluster's row holds; above 0
}

// A Mixture is a set of chains. The zero Mixture has no clusters and knows no moves.
type Mixture struct {
	Shares []float64 // of people, by cluster
	Pooled Chain

	// By edge and then cluster.
	Lifts  []float32 // the cluster's chance of the move, over the pooled chance
	Counts []float32 // how often its people are expected to have made it
}

// Clusters is the number of chains.
func (m *Mixture) Clusters() int { return len(m.Shares) }

// Update multiplies a belief over the clusters by each one's chance of making
// the move, and scales it to sum to 1. A belief starts as a copy of Shares.
// It returns how many times likelier the belief made the move than the pooled chain does.
func (m *Mixture) Update(belief []float64, move Move) float64 {
	edge, seen := m.Pooled.edge(move)
	if !seen {
		return 1
	}
	var sum float64
	for c, lift := range m.Lifts[edge*len(belief):][:len(belief)] {
		belief[c] *= float64(lift)
		sum += belief[c]
	}
	for c := range belief {
		belief[c] /= sum
	}
	return sum
}

// Predict mixes the clusters' rows for a state by belief. The move to each of the
// states it returns is so many times likelier than in the pooled chain, and any
// other as likely. The caller may thus put fresher counts in that chain's place.
// The states belong to the mixture, and the lifts reuse memory.
func (m *Mixture) Predict(from int32, belief []float64, memory []float32) (to []int32, lifts []float32) {
	lifts = memory[:0]
	row, ok := slices.BinarySearch(m.Pooled.From, from)
	if !ok {
		return nil, lifts
	}
	first, end := m.Pooled.edges(row)
	for edge := first; edge < end; edge++ {
		var mixed float32
		for c, lift := range m.Lifts[edge*len(belief):][:len(belief)] {
			mixed += float32(belief[c]) * lift
		}
		lifts = append(lifts, mixed)
	}
	return m.Pooled.To[first:end], lifts
}

// Moves calls each with every move that was seen, and how often the cluster made it.
func (m *Mixture) Moves(cluster int, each func(move Move, count float32)) {
	for row, from := range m.Pooled.From {
		first, end := m.Pooled.edges(row)
		for edge := first; edge < end; edge++ {
			each(Move{from, m.Pooled.To[edge]}, m.Counts[edge*m.Clusters()+cluster])
		}
	}
}

// Select keeps the given clusters, and numbers them in that order.
func (m *Mixture) Select(clusters []int) {
	k := m.Clusters()
	m.Shares, m.Lifts, m.Counts = columns(m.Shares, k, clusters), columns(m.Lifts, k, clusters), columns(m.Counts, k, clusters)
	floats.Scale(1/floats.Sum(m.Shares), m.Shares)
}

func columns[T any](table []T, width int, wanted []int) []T {
	var kept []T
	for row := 0; row < len(table); row += width {
		for _, column := range wanted {
			kept = append(kept, table[row+column])
		}
	}
	return kept
}

// A Chain is a sparse transition matrix. An edge is a move that was seen.
type Chain struct {
	From    []int32   // by row, ascending
	Ends    []int32   // by row: where its edges end
	To      []int32   // by edge, ascending within a row
	Chances []float32 // by edge; given that the move is one that was seen
}

func (c *Chain) edges(row int) (first, end int) {
	if row > 0 {
		first = int(c.Ends[row-1])
	}
	return first, int(c.Ends[row])
}

func (c *Chain) edge(move Move) (int, bool) {
	row, ok := slices.BinarySearch(c.From, move.From)
	if !ok {
		return 0, false
	}
	first, end := c.edges(row)
	i, ok := slices.BinarySearch(c.To[first:end], move.To)
	return first + i, ok
}
