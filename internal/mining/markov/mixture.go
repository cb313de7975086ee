// Package markov fits a mixture of first-order Markov chains to people's moves,
// after Cadez, Gaffney and Smyth (2000) as used by Cesario, Folino and Ortale (2004).
//
// Only the moves that were seen are stored. Each cluster's row is shrunk toward
// the row of all clusters together, and that toward the states' popularity.
package markov

import "slices"

// Start is the state that a sequence's first move comes from.
const Start = -1

// A Move is one transition. States are numbered from 0.
type Move struct{ From, To int32 }

const (
	// clusterPrior is how many moves' worth of the pooled row each cluster's row holds.
	clusterPrior = 20
	// pooledPrior is how many moves' worth of popularity each pooled row holds.
	pooledPrior = 5
)

// A Mixture is a set of chains. The zero Mixture has no clusters and knows no moves.
type Mixture struct {
	Shares []float64 // of people, by cluster, largest first
	Pooled Chain
	Counts []float32 // expected moves, by edge and then cluster
	Totals []float32 // expected moves, by row and then cluster
}

// Clusters is the number of chains.
func (m *Mixture) Clusters() int { return len(m.Shares) }

// Update multiplies a belief over the clusters by each one's chance of making
// the move, and scales it to sum to 1. A belief starts as a copy of Shares.
// It returns how many times likelier the belief made the move than the pooled chain does.
func (m *Mixture) Update(belief []float64, move Move) float64 {
	row, ok := m.Pooled.row(move.From)
	if !ok {
		return 1
	}
	edge, seen := m.Pooled.edge(row, move.To)
	k, sum := len(belief), 0.0
	for c := range belief {
		// The pooled chance is common to all clusters, so it is divided out.
		lift := float64(clusterPrior)
		if seen {
			lift += float64(m.Counts[edge*k+c] / m.Pooled.Chances[edge])
		}
		belief[c] *= lift / float64(m.Totals[row*k+c]+clusterPrior)
		sum += belief[c]
	}
	for c := range belief {
		belief[c] /= sum
	}
	return sum
}

// A Forecast is a mixture's distribution over the next state. The chance of
// To[i] is Own[i] plus Rest times its pooled chance, and any other state has the
// second term alone. The caller may thus put fresher counts in the pooled chain's place.
type Forecast struct {
	To   []int32 // belongs to the mixture
	Own  []float32
	Rest float32

	weights []float32
}

// Predict mixes the clusters' rows for a state by belief, reusing f's memory.
func (m *Mixture) Predict(from int32, belief []float64, f *Forecast) {
	f.To, f.Own, f.Rest, f.weights = nil, f.Own[:0], 1, f.weights[:0]
	row, ok := m.Pooled.row(from)
	if !ok {
		return
	}
	k := len(belief)
	f.Rest = 0
	for c, share := range belief {
		weight := float32(share) / (m.Totals[row*k+c] + clusterPrior)
		f.weights = append(f.weights, weight)
		f.Rest += weight * clusterPrior
	}
	first, end := m.Pooled.edges(row)
	f.To = m.Pooled.To[first:end]
	for edge := first; edge < end; edge++ {
		var own float32
		for c, weight := range f.weights {
			own += weight * m.Counts[edge*k+c]
		}
		f.Own = append(f.Own, own)
	}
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

// A Chain is a sparse transition matrix. An edge is a move that was seen.
type Chain struct {
	From    []int32   // by row, ascending
	Ends    []int32   // by row: where its edges end
	To      []int32   // by edge, ascending within a row
	Chances []float32 // by edge; what a row lacks of 1 belongs to unseen moves
}

func (c *Chain) row(from int32) (int, bool) { return slices.BinarySearch(c.From, from) }

func (c *Chain) edges(row int) (first, end int) {
	if row > 0 {
		first = int(c.Ends[row-1])
	}
	return first, int(c.Ends[row])
}

func (c *Chain) edge(row int, to int32) (int, bool) {
	first, end := c.edges(row)
	i, ok := slices.BinarySearch(c.To[first:end], to)
	return first + i, ok
}
