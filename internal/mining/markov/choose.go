package markov

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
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

// Choose finds the shape that best predicts people who were held out of the
// fit. It settles the prior first, and then the number of clusters, unless that is
// given. More clusters must beat fewer by a standard error and by a worthwhile
// margin, and the search ends at the second count in a row that does not.
func Choose(ctx context.Context, people [][]Move, clusters int, seed uint64) (Shape, error) {
	t := newTrial(people, seed)
	shape := Shape{Clusters: cmp.Or(clusters, 3)}
	bestSum := math.Inf(-1)
	for _, prior := range []float32{10, 50, 250, 1250} {
		scores, err := t.score(ctx, Shape{shape.Clusters, prior})
		if err != nil {
			return Shape{}, err
		}
		sum := floats.Sum(scores)
		if sum <= bestSum {
			break
		}
		shape.Prior, bestSum = prior, sum
	}
	if clusters > 0 {
		return shape, nil
	}

	shape.Clusters = 1
	best, misses := make([]float64, t.heldOut), 0
	for _, clusters := range []int{2, 3, 4, 6, 8, 12} {
		if misses == 2 || clusters*peoplePerCluster > len(people) {
			break
		}
		scores, err := t.score(ctx, Shape{clusters, shape.Prior})
		if err != nil {
			return Shape{}, err
		}
		misses++
		if t.clearlyBetter(scores, best) {
			shape.Clusters, best, misses = clusters, scores, 0
		}
	}
	return shape, nil
}

// A trial fits mixtures to most people, and scores them on the rest.
type trial struct {
	folds                 []fold
	heldOut, heldOutMoves int
	seed                  uint64
}

type fold struct {
	problem
	heldOut [][]Move
}

// newTrial holds everyone out in turn where there are few moves.
func newTrial(people [][]Move, seed uint64) *trial {
	t := &trial{seed: seed, folds: make([]fold, 1)}
	if countMoves(people) <= fewMoves {
		t.folds = make([]fold, heldOutEvery)
	}
	for f := range t.folds {
		var fitted [][]Move
		for i, moves := range people {
			if i%heldOutEvery == f {
				t.folds[f].heldOut = append(t.folds[f].heldOut, moves)
				t.heldOut, t.heldOutMoves = t.heldOut+1, t.heldOutMoves+len(moves)
			} else {
				fitted = append(fitted, moves)
			}
		}
		t.folds[f].problem = newProblem(fitted)
	}
	return t
}

func (t *trial) score(ctx context.Context, shape Shape) ([]float64, error) {
	scores := make([]float64, 0, t.heldOut)
	for i := range t.folds {
		m, err := t.folds[i].fit(ctx, shape, t.seed)
		if err != nil {
			return nil, err
		}
		for _, moves := range t.folds[i].heldOut {
			scores = append(scores, m.logLift(moves))
		}
	}
	return scores, nil
}

func (t *trial) clearlyBetter(scores, than []float64) bool {
	n := float64(len(scores))
	gain, spread := stat.MeanStdDev(floats.SubTo(make([]float64, len(scores)), scores, than), nil)
	return gain > stat.StdErr(spread, n) && gain*n > worthwhile*float64(t.heldOutMoves)
}

// logLift is the log likelihood of a person's moves, less that under the pooled chain.
func (m *Mixture) logLift(moves []Move) (sum float64) {
	belief := slices.Clone(m.Shares)
	for _, move := range moves {
		sum += math.Log(m.Update(belief, move))
	}
	return sum
}
