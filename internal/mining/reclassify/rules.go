package reclassify

import (
	"math"

	"example.com/usher/internal/mining/softmax"
)

// A Rule says how well each class fits each member.
type Rule interface {
	// Score overwrites scores, which has a row for each member and a column for
	// each class. previous holds the classes that the last round gave.
	Score(c *Counts, initial, previous []int, scores [][]float64)
}

// Published is the rule of the paper's figure 2, with its weights. A class
// scores the initial weight if it is the member's initial class, and for each
// type of resource, that type's weight times the class's mean Ownership of the
// member's requests. A round costs O(counts × classes).
type Published struct {
	Initial   float64
	Resources [Resources]float64
}

// Score implements Rule.
func (w Published) Score(c *Counts, initial, previous []int, scores [][]float64) {
	classes := len(scores[0])
	ownership := c.demand(previous, classes).Ownership(softmax.Sizes(previous, classes))
	for member, row := range scores {
		clear(row)
		row[initial[member]] = w.Initial
		topics, counts := c.of(member)
		for i, topic := range topics {
			if r := topic.Resource(); counts[i] > 0 {
				ownership.addTo(row, topic, w.Resources[r]*counts[i]/c.totals[member][r])
			}
		}
	}
}

// Bayesian scores a class by its posterior probability. A member's class is the
// initial one with some probability, the trust, and is otherwise drawn by the
// initial sizes. Each class draws its requests from Tastes of its own.
//
// EM (Dempster, Laird and Rubin, 1977) fits the tastes and the trust, starting
// from the previous classes, until the posteriors shift by under 0.2% a member
// or for 12 cycles. A cycle costs O(counts × classes).
type Bayesian struct {
	// Evidence is what one request counts for. Below 1, it allows for requests that come in runs.
	Evidence float64
}

const (
	maxCycles = 12
	tolerance = 0.002
	// The paper holds that most initial classes are right. Without that floor,
	// EM would be free to give the classes quite another meaning.
	leastTrust, firstTrust, mostTrust = 0.5, 0.7, 0.98
)

// Score implements Rule.
func (b Bayesian) Score(c *Counts, initial, previous []int, scores [][]float64) {
	classes := len(scores[0])
	shares := make([]float64, classes)
	for class, size := range softmax.Sizes(initial, classes) {
		shares[class] = float64(size+1) / float64(len(initial)+classes)
	}
	for member, row := range scores {
		clear(row)
		row[previous[member]] = 1
	}
	demand, trust := c.demand(previous, classes), firstTrust
	posterior := make([]float64, classes)
	for range maxCycles {
		tastes, priors := demand.Tastes(), logPriors(shares, trust)
		clear(demand.Values)
		var active, trusted, shift float64
		for member, row := range scores {
			if !c.active(member) {
				continue
			}
			first := initial[member]
			copy(posterior, priors[first])
			c.weigh(member, tastes, b.Evidence, posterior)
			c.share(member, posterior, demand)
			for class, p := range posterior {
				shift += math.Abs(p-row[class]) / 2
			}
			copy(row, posterior)
			active++
			trusted += posterior[first] * trust / (trust + (1-trust)*shares[first])
		}
		if shift <= tolerance*active {
			return
		}
		trust = min(max(trusted/active, leastTrust), mostTrust)
	}
}

// logPriors returns log P(class | initial class), by initial class.
func logPriors(shares []float64, trust float64) [][]float64 {
	priors := make([][]float64, len(shares))
	for initial := range priors {
		for class, share := range shares {
			p := (1 - trust) * share
			if class == initial {
				p += trust
			}
			priors[initial] = append(priors[initial], math.Log(p))
		}
	}
	return priors
}

// weigh turns log priors into the member's posteriors.
func (c *Counts) weigh(member int, tastes Table, evidence float64, logs []float64) {
	topics, counts := c.of(member)
	for i, topic := range topics {
		if counts[i] > 0 {
			tastes.addTo(logs, topic, evidence*counts[i])
		}
	}
	softmax.Normalize(logs)
}

// share spreads the member's requests over the classes.
func (c *Counts) share(member int, posterior []float64, demand Table) {
	const slight = 1e-4
	topics, counts := c.of(member)
	for class, p := range posterior {
		if p > slight {
			for i, topic := range topics {
				demand.Values[int(topic)*demand.Classes+class] += p * counts[i]
			}
		}
	}
}
