package markov

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

const (
	// heldOutEvery says which people judge the fits instead of taking part in them.
	heldOutEvery = 4
	// worthwhile is the least gain in log likelihood, for each move, that earns more clusters.
	worthwhile = 0.004
	// peoplePerCluster is the fewest people, on average, that a cluster is fitted to.
	peoplePerCluster = 10
)

// Choose finds how many clusters best predict people who were held out of the
// fit. More clusters must beat fewer by a standard error and by a worthwhile
// margin. The search ends at the second count in a row that does not.
func Choose(ctx context.Context, people [][]Move, seed uint64) (int, error) {
	var fitted, heldOut [][]Move
	for i, moves := range people {
		if i%heldOutEvery == 0 {
			heldOut = append(heldOut, moves)
		} else {
			fitted = append(fitted, moves)
		}
	}
	p := newProblem(fitted)
	best, bestScores, misses := 1, make([]float64, len(heldOut)), 0
	for _, clusters := range []int{2, 3, 4, 6, 8, 12} {
		if misses == 2 || clusters*peoplePerCluster > len(fitted) {
			break
		}
		m, err := p.fit(ctx, clusters, seed)
		if err != nil {
			return 0, err
		}
		scores, gains, moves := make([]float64, len(heldOut)), make([]float64, len(heldOut)), 0
		for i, person := range heldOut {
			scores[i] = m.logLift(person)
			gains[i] = scores[i] - bestScores[i]
			moves += len(person)
		}
		n := float64(len(heldOut))
		gain, spread := stat.MeanStdDev(gains, nil)
		misses++
		if gain > stat.StdErr(spread, n) && gain*n > worthwhile*float64(moves) {
			best, bestScores, misses = clusters, scores, 0
		}
	}
	return best, ctx.Err()
}

// logLift is the log likelihood of a person's moves, less that under the pooled chain.
func (m *Mixture) logLift(moves []Move) (sum float64) {
	belief := slices.Clone(m.Shares)
	for _, move := range moves {
		sum += math.Log(m.Update(belief, move))
	}
	return sum
}
