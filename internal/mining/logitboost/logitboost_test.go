package logitboost

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"
)

var options = Options{MaxTrees: 100, Rate: 0.2, Sample: 0.5, Seed: 1}

func draw(seed uint64, n int, chance, prior func(x []float32) float32) []Example {
	random := rand.New(rand.NewPCG(seed, 0))
	examples := make([]Example, n)
	for i := range examples {
		x := []float32{random.Float32(), random.Float32(), random.Float32(), 7}
		examples[i] = Example{x, prior(x), random.Float32() < chance(x)}
	}
	return examples
}

// crossed hangs on two features together, which no linear model can follow.
func crossed(x []float32) float32 {
	if x[0] > 0.3 == (x[1] > 0.6) {
		return 0.9
	}
	return 0.2
}

func meanError(t *testing.T, prior func([]float32) float32) (sum float64) {
	m, err := Fit(t.Context(), draw(1, 20_000, crossed, prior), draw(2, 2000, crossed, prior), options)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range draw(3, 1000, crossed, prior) {
		sum += math.Abs(float64(m.Probability(e.Features, e.Prior) - crossed(e.Features)))
	}
	return sum / 1000
}

func TestFindsPlantedProbabilities(t *testing.T) {
	if e := meanError(t, func([]float32) float32 { return 0.5 }); e > 0.05 {
		t.Errorf("probabilities are off by %.3f", e)
	}
}

func TestLeavesATruePriorAlone(t *testing.T) {
	if e := meanError(t, crossed); e > 0.01 {
		t.Errorf("probabilities are off by %.3f", e)
	}
}

func TestNothingToLearnFrom(t *testing.T) {
	m, err := Fit(t.Context(), nil, nil, options)
	if p := m.Probability(nil, 0.25); err != nil || math.Abs(float64(p)-0.25) > 1e-6 {
		t.Errorf("got %v, %v", p, err)
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	examples := draw(1, 10, crossed, crossed)
	if _, err := Fit(ctx, examples, examples, options); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
