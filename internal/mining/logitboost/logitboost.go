// Package logitboost learns the probability of a yes-or-no outcome, as boosted
// trees that correct a prior guess.
package logitboost

import (
	"context"
	"math"
	"math/rand/v2"

	"example.com/usher/internal/mining/softmax"
)

// An Example is one outcome, with what was known beforehand.
type Example struct {
	Features []float32 // as many in every example
	Prior    float32   // the probability before any learning
	Outcome  bool
}

// Options steer Fit.
type Options struct {
	MaxTrees int
	Rate     float32 // the share of each tree's Newton step that is taken
	Sample   float32 // about the share of the uncertain examples that each tree is grown on
	Seed     uint64
}

// A Model is a sum of trees. The zero Model answers with the prior.
type Model struct{ Trees []Tree }

// A Tree is complete: the children of node i are 2i and 2i+1, and the root is 1.
// An example goes right where its feature is above the threshold.
type Tree struct {
	Feature   [leaves]uint8
	Threshold [leaves]float32
	Leaf      [leaves]float32 // in log odds
}

const (
	depth  = 6
	leaves = 1 << depth
	// patience is how many trees in a row may fail to improve the held-out loss.
	patience = 12
)

// Probability is the chance of the outcome, given the features and the prior.
func (m Model) Probability(features []float32, prior float32) float32 {
	odds := logit(prior)
	for i := range m.Trees {
		odds += m.Trees[i].step(features)
	}
	return softmax.Logistic(odds)
}

func (t *Tree) step(features []float32) float32 {
	node := uint(1)
	for range depth {
		var right uint
		if features[t.Feature[node%leaves]] > t.Threshold[node%leaves] {
			right = 1
		}
		node = 2*node + right
	}
	return t.Leaf[node%leaves]
}

// Fit minimizes log loss, which is what makes the probabilities calibrated, by
// Newton boosting (Friedman, Hastie and Tibshirani, "Additive logistic regression",
// 2000) on up to 256 binned features. It keeps the number of trees, perhaps none,
// with the least loss on heldOut, and stops at MaxTrees or when that loss has not
// fallen for a while. A tree costs at most about 3 × examples × features additions.
func Fit(ctx context.Context, examples, heldOut []Example, o Options) (Model, error) {
	if len(examples) == 0 || len(heldOut) == 0 {
		return Model{}, nil
	}
	g := newGrower(examples, o.Rate)
	odds, heldOdds := priorOdds(examples), priorOdds(heldOut)
	random := rand.New(rand.NewPCG(o.Seed, 0))
	var trees []Tree
	var rows []row
	best, leastLoss := 0, logLoss(heldOut, heldOdds)
	for len(trees) < min(o.MaxTrees, best+patience) {
		if err := ctx.Err(); err != nil {
			return Model{}, err
		}
		rows = rows[:0]
		for i := range examples {
			// Examples that are already well predicted are drawn less often, and count for more.
			d := gradientAt(odds[i], examples[i].Outcome)
			if chance := min(2*o.Sample*(max(d.slope, -d.slope)+d.curvature), 1); random.Float32() < chance {
				rows = append(rows, row{int32(i), gradient{d.slope / chance, d.curvature / chance}})
			}
		}
		tree := g.grow(rows)
		trees = append(trees, tree)
		g.apply(&tree, odds)
		for i := range heldOut {
			heldOdds[i] += tree.step(heldOut[i].Features)
		}
		if loss := logLoss(heldOut, heldOdds); loss < leastLoss {
			best, leastLoss = len(trees), loss
		}
	}
	return Model{trees[:best]}, nil
}

func priorOdds(examples []Example) []float32 {
	odds := make([]float32, len(examples))
	for i, e := range examples {
		odds[i] = logit(e.Prior)
	}
	return odds
}

func gradientAt(odds float32, outcome bool) gradient {
	p := softmax.Logistic(odds)
	if outcome {
		return gradient{1 - p, p * (1 - p)}
	}
	return gradient{-p, p * (1 - p)}
}

func logLoss(examples []Example, odds []float32) (loss float64) {
	for i, e := range examples {
		against := float64(odds[i])
		if e.Outcome {
			against = -against
		}
		loss += math.Log1p(math.Exp(against))
	}
	return loss
}

// logit keeps a prior of 0 or 1 open to correction.
func logit(p float32) float32 {
	p = min(max(p, 0.001), 0.999)
	return float32(math.Log(float64(p / (1 - p))))
}
