package listnet

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

const testInputs, testContext, testRows = 5, 3, 6

// plant makes lists in which the context's sign says whether a high or a low
// first input is chosen, the second input says which rows are marked, and the
// context's second number says whether anything is chosen. No linear score fits that.
// It also returns each row's true chance of being chosen.
func plant(n int, seed uint64) (examples []Example, truth [][]float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	draw := func(n int) []float32 {
		x := make([]float32, n)
		for i := range x {
			x[i] = 3 + float32(random.NormFloat64())
		}
		return x
	}
	for range n {
		context, rows := draw(testContext), draw(testRows*testInputs)
		e := Example{Context: Pack(context), Rows: Pack(rows), Chosen: -1, InterestWeight: 1, ContinueWeight: 1}
		chances, sum := make([]float64, testRows), 0.0
		for i := range testRows {
			chances[i] = math.Exp(math.Copysign(1.5, float64(context[0]-3)) * float64(rows[i*testInputs]))
			sum += chances[i]
			e.Targets = append(e.Targets, Target{Labelled: i > 0, Relevant: rows[i*testInputs+1] > 3})
		}
		luck := random.Float64()
		for i := range chances {
			chances[i] /= sum
			if luck -= chances[i]; luck < 0 && e.Chosen < 0 && context[1] > 3 {
				e.Chosen = i
			}
		}
		examples, truth = append(examples, e), append(truth, chances)
	}
	return examples, truth
}

func train(t *testing.T, examples []Example, epochs int) *Net {
	trainer := newTrainer(examples, 1)
	if err := trainer.Train(t.Context(), examples, epochs, 0.01, 0); err != nil {
		t.Fatal(err)
	}
	return trainer.Net()
}

// plainScores is the network written out in double precision.
func plainScores(n *Net, context, row []float32) (scores [heads]float64) {
	w := n.layers(n.Weights)
	var first [width1]float64
	for unit := range first {
		sum := float64(w.bias1[unit])
		for j, x := range row {
			sum += float64(w.input[unit*n.Inputs+j]) * float64(x)
		}
		for j, x := range context {
			sum += float64(w.context[unit*n.Context+j]) * float64(x)
		}
		first[unit] = max(sum, 0)
	}
	for head := range scores {
		scores[head] = float64(w.bias3[head])
	}
	for unit := range width2 {
		sum := float64(w.bias2[unit])
		for j, x := range first {
			sum += float64(w.hidden[unit*width1+j]) * x
		}
		for head := range scores {
			scores[head] += float64(w.output[head*width2+unit]) * max(sum, 0)
		}
	}
	return scores
}

func plainLoss(n *Net, e *Example) (loss float64) {
	surprise := func(logOdds float64, happened bool) float64 {
		if happened {
			logOdds = -logOdds
		}
		return math.Log1p(math.Exp(logOdds))
	}
	context, rows := e.Context.unpack(nil), e.Rows.unpack(nil)
	var total float64
	for i, t := range e.Targets {
		scores := plainScores(n, context, rows[i*n.Inputs:][:n.Inputs])
		choice := scores[Next] + float64(t.NextBase)
		total += math.Exp(choice)
		if i == e.Chosen {
			loss -= choice
		}
		if t.Labelled {
			loss += interestPart * float64(e.InterestWeight) * surprise(scores[Interest]+float64(t.InterestBase), t.Relevant)
		}
		if i == 0 {
			loss += continuePart * float64(e.ContinueWeight) * surprise(scores[Continue]+float64(e.ContinueBase), e.Chosen >= 0)
		}
	}
	if e.Chosen >= 0 {
		loss += math.Log(total)
	}
	return loss
}

func TestGradientMatchesDifferences(t *testing.T) {
	examples, _ := plant(200, 1)
	net := train(t, examples, 1)
	for _, chosen := range []int{-1, 2} {
		e := &examples[0]
		e.Chosen, e.ContinueBase, e.ContinueWeight, e.InterestWeight = chosen, 0.4, 2, 1.5
		e.Targets[1].NextBase, e.Targets[1].InterestBase, e.Targets[4].NextBase = -1, 0.7, Never
		gradient := make([]float32, len(net.Weights))
		net.addGradient(e, e.Context.unpack(nil), e.Rows.unpack(nil), new(Pass), gradient)
		if slices.Max(gradient) < 0.01 {
			t.Fatal("the gradient is too flat to check")
		}
		for i, weight := range net.Weights {
			above, below := weight+1e-6, weight-1e-6
			net.Weights[i] = above
			rise := plainLoss(net, e)
			net.Weights[i] = below
			rise -= plainLoss(net, e)
			net.Weights[i] = weight
			if want := rise / float64(above-below); math.Abs(float64(gradient[i])-want) > 1e-3 {
				t.Fatalf("weight %d has gradient %v, want %v", i, gradient[i], want)
			}
		}
	}
}

func TestLearnsPlantedChances(t *testing.T) {
	examples, _ := plant(4000, 1)
	net := train(t, examples, 5)
	fresh, truth := plant(300, 2)
	var gap, interests, continues float64
	var p Pass
	for i, e := range fresh {
		net.Score(e.Context.unpack(nil), e.Rows.unpack(nil), &p)
		var total float64
		for _, score := range p.Scores[Next] {
			total += math.Exp(float64(score))
		}
		for row, target := range e.Targets {
			gap += math.Abs(math.Exp(float64(p.Scores[Next][row]))/total-truth[i][row]) / 2 / float64(len(fresh))
			if target.Labelled && target.Relevant == (p.Scores[Interest][row] > 0) {
				interests += 1 / float64(len(fresh)*(testRows-1))
			}
		}
		if (e.Chosen >= 0) == (p.Scores[Continue][0] > 0) {
			continues += 1 / float64(len(fresh))
		}
	}
	if gap > 0.17 || interests < 0.95 || continues < 0.95 {
		t.Errorf("%.2f of the chance is misplaced; %.2f of interests and %.2f of continues are right", gap, interests, continues)
	}
}

func TestAnInputThatNeverVariedCountsForNothing(t *testing.T) {
	examples, _ := plant(200, 1)
	for _, e := range examples {
		e.Context[2] = 0
	}
	net := train(t, examples, 1)
	context, rows := examples[0].Context.unpack(nil), examples[0].Rows.unpack(nil)
	var before, after Pass
	net.Score(context, rows, &before)
	context[2] = 20
	net.Score(context, rows, &after)
	if !slices.Equal(before.Scores[Next], after.Scores[Next]) {
		t.Errorf("scores went from %v to %v", before.Scores[Next], after.Scores[Next])
	}
}

func TestSameWeightsOnAnyNumberOfCores(t *testing.T) {
	examples, _ := plant(700, 1)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	one := train(t, examples, 1)
	runtime.GOMAXPROCS(4)
	if !slices.Equal(one.Weights, train(t, examples, 1).Weights) {
		t.Error("the weights differ")
	}
}

func TestTrainStopsWhenCancelled(t *testing.T) {
	examples, _ := plant(10, 1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := newTrainer(examples, 1).Train(ctx, examples, 1, 0.01, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
