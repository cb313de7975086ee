package markov

import (
	"maps"
	"slices"
)

// A corpus is people's moves as edges of their pooled chain.
type corpus struct {
	chain  Chain
	people [][]int32
}

// newCorpus numbers the moves. With pooled, all are taken to come from Start,
// which leaves only how often each person visits each state.
func newCorpus(people [][]Move, pooled bool) *corpus {
	key := func(m Move) int64 {
		if pooled {
			m.From = Start
		}
		return int64(m.From)<<32 | int64(m.To)
	}
	counts, visits, total := map[int64]int32{}, map[int32]float64{}, 0
	for _, moves := range people {
		for _, move := range moves {
			counts[key(move)]++
			visits[move.To]++
		}
		total += len(moves)
	}

	c := &corpus{people: make([][]int32, len(people))}
	keys := slices.Sorted(maps.Keys(counts))
	for first, end := 0, 0; first < len(keys); first = end {
		weight := func(k int64) float64 { return float64(counts[k]) + pooledPrior*visits[int32(k)]/float64(total) }
		from, sum := keys[first]>>32, 0.0
		for ; end < len(keys) && keys[end]>>32 == from; end++ {
			sum += weight(keys[end])
		}
		c.chain.From = append(c.chain.From, int32(from))
		c.chain.Ends = append(c.chain.Ends, int32(end))
		for _, k := range keys[first:end] {
			c.chain.To = append(c.chain.To, int32(k))
			c.chain.Chances = append(c.chain.Chances, float32(weight(k)/sum))
		}
	}

	edgeOf := counts // the counts are spent, and the map has the right keys
	for edge, k := range keys {
		edgeOf[k] = int32(edge)
	}
	edges := make([]int32, 0, total)
	for i, moves := range people {
		for _, move := range moves {
			edges = append(edges, edgeOf[key(move)])
		}
		c.people[i] = edges[len(edges)-len(moves):]
	}
	return c
}
