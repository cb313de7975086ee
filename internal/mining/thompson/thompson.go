// Package thompson finds each arm's chance of being the best in each of several
// contexts, which is the share that Thompson sampling gives it there.
//
// An arm's mean in a context is normal around the arm's overall mean, with a spread
// that is itself inferred (the hierarchical model of Gelman et al., Bayesian Data
// Analysis, chapter 5). So contexts share their evidence until they prove to differ.
package thompson

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/sequential"
	"example.com/usher/internal/mining/softmax"
)

const draws = 1000

// spreads are those that the means may have across contexts, in standard deviations of one observation.
var spreads = []float64{0, 0.015, 0.03, 0.06, 0.12, 0.25, 0.5}

// Chances takes samples by arm and context, and the standard deviation of one observation.
// It returns chances by context and arm, which are even until each arm has an observation.
func Chances(samples [][]sequential.Sample, deviation float64, random *rand.Rand) [][]float64 {
	arms, contexts := len(samples), len(samples[0])
	untried := slices.ContainsFunc(samples, func(arm []sequential.Sample) bool {
		return !slices.ContainsFunc(arm, func(s sequential.Sample) bool { return s.N > 0 })
	})
	chances := make([][]float64, contexts)
	for c := range chances {
		if chances[c] = make([]float64, arms); untried || deviation == 0 {
			chances[c] = slices.Repeat([]float64{1 / float64(arms)}, arms)
		}
	}
	if untried || deviation == 0 {
		return chances
	}
	m := model{samples, deviation * deviation}
	weights, means := m.weighSpreads(), make([][]float64, contexts)
	for range draws {
		between := m.between(pick(weights, random.Float64()))
		for c := range means {
			means[c] = means[c][:0]
		}
		for _, arm := range samples {
			centre, precision, _ := m.fit(arm, between)
			overall := centre + random.NormFloat64()/math.Sqrt(precision)
			for c, s := range arm {
				own := between * float64(s.N) / (between*float64(s.N) + m.within) // the weight of the context's own mean
				means[c] = append(means[c], own*s.Mean+(1-own)*overall+math.Sqrt((1-own)*between)*random.NormFloat64())
			}
		}
		for c := range means {
			chances[c][softmax.Best(means[c])] += 1.0 / draws
		}
	}
	return chances
}

type model struct {
	samples [][]sequential.Sample
	within  float64 // the variance of one observation
}

func (m model) between(spread int) float64 { return spreads[spread] * spreads[spread] * m.within }

// fit gives the posterior of an arm's overall mean under a flat prior, and the log of the marginal likelihood.
func (m model) fit(arm []sequential.Sample, between float64) (centre, precision, likelihood float64) {
	var squares float64
	for _, s := range arm {
		if s.N > 0 {
			weight := 1 / (m.within/float64(s.N) + between)
			centre, precision, squares, likelihood = centre+weight*s.Mean, precision+weight, squares+weight*s.Mean*s.Mean, likelihood+math.Log(weight)
		}
	}
	centre /= precision
	return centre, precision, (likelihood - math.Log(precision) - squares + precision*centre*centre) / 2
}

// weighSpreads gives the posterior over spreads, from an even prior.
func (m model) weighSpreads() []float64 {
	weights := make([]float64, len(spreads))
	for i := range weights {
		for _, arm := range m.samples {
			_, _, likelihood := m.fit(arm, m.between(i))
			weights[i] += likelihood
		}
	}
	softmax.Normalize(weights)
	return weights
}

func pick(weights []float64, place float64) int {
	for i, weight := range weights {
		if place -= weight; place < 0 {
			return i
		}
	}
	return len(weights) - 1
}
