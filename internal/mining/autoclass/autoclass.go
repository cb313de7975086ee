// Package autoclass finds classes as AutoClass does (Cheeseman and Stutz,
// "Bayesian Classification (AutoClass): Theory and Results", 1996).
//
// Within a class the attributes are independent: a category is multinomial,
// and a number is either missing, with a chance of the class's own, or normal.
package autoclass

import (
	"math"
	"math/rand/v2"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/softmax"
)

const (
	restarts      = 6
	searchPoints  = 2000 // restarts run on a sample of this size
	searchCycles  = 25
	settleCycles  = 100
	maxPointSteps = 1_000_000 // points times cycles, when settling on a large table
	tolerance     = 1e-4      // nats a point
)

// A Model is a fitted mixture. Its tables have one entry a class for each term.
type Model struct {
	LogWeights []float64
	Normals    [][]Normal  // by number, then class
	LogLevels  [][]float64 // by category, then level*classes + class

	// Score is the Cheeseman-Stutz estimate of the data's log marginal
	// likelihood. It can be compared across class counts.
	Score float64
}

// A Normal is what one class expects of one number.
type Normal struct {
	Mean       float64
	Sharpness  float64 // 1 / (2 variance)
	LogPeak    float64 // of being present, and at the mean
	LogMissing float64
}

// Fit finds at most the given number of classes; fewer where t has not that
// many different points, and nil where it has none.
//
// It maximizes the posterior of the parameters by EM. Several starts run on a
// sample, and the one with the best Score goes on with all the points, until a
// cycle gains under 0.0001 nats a point or the cycles run out. A cycle costs
// O(points × classes × attributes).
func Fit(t mixed.Table, classes int, rng *rand.Rand) *Model {
	if len(t.Points) == 0 {
		return nil
	}
	sample := t.Sample(searchPoints, rng)
	p := newPrior(sample)
	var best *Model
	for range restarts {
		m := p.climb(sample, p.start(sample, sample.Seeds(classes, rng)), searchCycles)
		if best == nil || m.Score > best.Score {
			best = m
		}
	}
	return p.climb(t, best, min(settleCycles, max(3, maxPointSteps/len(t.Points))))
}

// Classes is the number of classes.
func (m *Model) Classes() int { return len(m.LogWeights) }

// Classify returns the class that is likeliest to hold p.
func (m *Model) Classify(p mixed.Point) int {
	logs := make([]float64, m.Classes())
	m.logJoint(p, logs)
	return softmax.Best(logs)
}

// logJoint writes log P(class, p) for each class.
func (m *Model) logJoint(p mixed.Point, logs []float64) {
	copy(logs, m.LogWeights)
	for i, x := range p.Numbers {
		normals := m.Normals[i][:len(logs)]
		if math.IsNaN(x) {
			for c := range logs {
				logs[c] += normals[c].LogMissing
			}
			continue
		}
		for c := range logs {
			n := &normals[c]
			logs[c] += n.LogPeak - (x-n.Mean)*(x-n.Mean)*n.Sharpness
		}
	}
	for i, code := range p.Codes {
		for c, l := range m.LogLevels[i][int(code)*len(logs):][:len(logs)] {
			logs[c] += l
		}
	}
}

// start makes the model in which each point belongs to its nearest seed.
func (p *prior) start(t mixed.Table, seeds []mixed.Point) *Model {
	s := newStatistics(t, len(seeds))
	closeness := make([]float64, len(seeds))
	for _, point := range t.Points {
		for c, seed := range seeds {
			closeness[c] = -mixed.SquaredDistance(point, seed)
		}
		s.add(point, softmax.Best(closeness), 1)
	}
	return p.estimate(s)
}

// climb runs EM from m, and scores the model that it ends with.
func (p *prior) climb(t mixed.Table, m *Model, cycles int) *Model {
	previous := math.Inf(-1)
	for cycle := 1; ; cycle++ {
		s, logLikelihood := m.expect(t)
		if cycle >= cycles || logLikelihood-previous < tolerance*float64(len(t.Points)) {
			// The data completed by s have a marginal likelihood in closed form,
			// which the ratio of the two likelihoods at m carries over to the real data.
			m.Score = s.logMarginal() + logLikelihood - m.logComplete(s)
			return m
		}
		m, previous = p.estimate(s), logLikelihood
	}
}

// expect shares each point among the classes.
func (m *Model) expect(t mixed.Table) (s *statistics, logLikelihood float64) {
	const slight = 1e-9
	s = newStatistics(t, m.Classes())
	shares := make([]float64, m.Classes())
	for _, point := range t.Points {
		m.logJoint(point, shares)
		logLikelihood += softmax.Normalize(shares)
		for c, share := range shares {
			if share > slight {
				s.add(point, c, share)
			}
		}
	}
	return s, logLikelihood
}
