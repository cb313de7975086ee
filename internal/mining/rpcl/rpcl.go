// Package rpcl clusters by rival penalized competitive learning (Xu, Krzyżak
// and Oja, IEEE Transactions on Neural Networks 4, 1993).
package rpcl

import (
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/mixed"
)

const (
	restarts     = 4
	searchPoints = 2000 // seeds are drawn from, and restarts judged on, a sample of this size
	stepsPerUnit = 1000
	firstRate    = 0.05
	lastRate     = 0.002
	rivalRate    = 0.04 // of the winner's
)

// A Model is a trained network, in which each unit stands for a class.
type Model struct {
	Levels []int
	Units  []Unit
}

// A Unit is a place among the points: its numbers, then a coordinate for each
// level of each category. The place is Scale times Weights, so that moving it
// touches only the coordinates in which a point is not 0.
type Unit struct {
	Weights []float64
	Scale   float64
	Norm    float64 // the place's squared length
}

// Fit trains a network of the given number of units, and drops those that end
// up nearest to no point. It returns nil where t has no points.
//
// For each point shown, the unit with the least squared distance times its
// count of wins moves toward it, and the runner-up moves away, 25 times less.
// The rate falls over a fixed number of steps, 1,000 a unit, each of which
// costs O(units × attributes). Of several starts, the one whose units lie
// closest to the points is kept.
func Fit(t mixed.Table, units int, rng *rand.Rand) *Model {
	if len(t.Points) == 0 {
		return nil
	}
	sample := t.Sample(searchPoints, rng)
	var best *Model
	least := math.Inf(1)
	for range restarts {
		m := train(t, sample.Seeds(units, rng), rng)
		if distortion, _ := m.measure(sample); best == nil || distortion < least {
			best, least = m, distortion
		}
	}
	_, used := best.measure(t)
	for i, isUsed := range slices.Backward(used) {
		if !isUsed {
			best.Units = slices.Delete(best.Units, i, i+1)
		}
	}
	return best
}

func train(t mixed.Table, seeds []mixed.Point, rng *rand.Rand) *Model {
	m := &Model{Levels: t.Levels}
	width := t.Numbers
	for _, n := range t.Levels {
		width += n
	}
	var x vector
	wins := make([]float64, len(seeds))
	for i, seed := range seeds {
		x.set(seed, t.Levels)
		u := Unit{Weights: make([]float64, width), Scale: 1, Norm: x.norm}
		u.add(&x, 1)
		m.Units, wins[i] = append(m.Units, u), 1
	}
	steps := stepsPerUnit * len(seeds)
	rate, decay := firstRate, math.Pow(lastRate/firstRate, 1/float64(steps))
	for range steps {
		x.set(t.Points[rng.IntN(len(t.Points))], t.Levels)
		winner, rival := m.compete(&x, wins)
		wins[winner]++
		m.Units[winner].move(&x, rate)
		if rival >= 0 {
			m.Units[rival].move(&x, -rate*rivalRate)
		}
		rate *= decay
	}
	return m
}

// compete handicaps each unit by its wins, so that none is left out for good.
// There is no rival, -1, in a network of one unit.
func (m *Model) compete(x *vector, wins []float64) (winner, rival int) {
	winner, rival = -1, -1
	first, second := math.Inf(1), math.Inf(1)
	for i := range m.Units {
		switch d := wins[i] * m.Units[i].squaredDistance(x); {
		case d < first || winner < 0:
			winner, first, rival, second = i, d, winner, first
		case d < second:
			rival, second = i, d
		}
	}
	return winner, rival
}

// Classes is the number of classes.
func (m *Model) Classes() int { return len(m.Units) }

// Classify returns the unit nearest to p.
func (m *Model) Classify(p mixed.Point) int {
	var x vector
	x.set(p, m.Levels)
	unit, _ := m.nearest(&x)
	return unit
}

func (m *Model) nearest(x *vector) (unit int, squaredDistance float64) {
	squaredDistance = math.Inf(1)
	for i := range m.Units {
		if d := m.Units[i].squaredDistance(x); d < squaredDistance {
			unit, squaredDistance = i, d
		}
	}
	return unit, squaredDistance
}

// measure sums the points' squared distances to their nearest units.
func (m *Model) measure(t mixed.Table) (distortion float64, used []bool) {
	var x vector
	used = make([]bool, len(m.Units))
	for _, p := range t.Points {
		x.set(p, m.Levels)
		unit, d := m.nearest(&x)
		distortion, used[unit] = distortion+d, true
	}
	return distortion, used
}

// A vector is a point in a unit's coordinates.
type vector struct {
	numbers []float64
	ones    []int
	norm    float64
}

func (x *vector) set(p mixed.Point, levels []int) {
	x.numbers, x.ones = slices.Grow(x.numbers[:0], len(p.Numbers)), slices.Grow(x.ones[:0], len(p.Codes))
	x.norm = float64(len(p.Codes))
	for _, v := range p.Numbers {
		v = mixed.Filled(v)
		x.numbers, x.norm = append(x.numbers, v), x.norm+v*v
	}
	offset := len(p.Numbers)
	for i, code := range p.Codes {
		x.ones = append(x.ones, offset+int(code))
		offset += levels[i]
	}
}

func (u *Unit) dot(x *vector) (sum float64) {
	for i, v := range x.numbers {
		sum += v * u.Weights[i]
	}
	for _, i := range x.ones {
		sum += u.Weights[i]
	}
	return sum * u.Scale
}

func (u *Unit) squaredDistance(x *vector) float64 { return max(0, u.Norm-2*u.dot(x)+x.norm) }

// move takes the unit the given share of the way to x.
func (u *Unit) move(x *vector, share float64) {
	keep := 1 - share
	u.Norm = keep*keep*u.Norm + 2*keep*share*u.dot(x) + share*share*x.norm
	u.Scale *= keep
	u.add(x, share/u.Scale)
	if u.Scale < 1e-6 { // long before it could underflow
		for i := range u.Weights {
			u.Weights[i] *= u.Scale
		}
		u.Scale = 1
	}
}

func (u *Unit) add(x *vector, factor float64) {
	for i, v := range x.numbers {
		u.Weights[i] += factor * v
	}
	for _, i := range x.ones {
		u.Weights[i] += factor
	}
}
