package listnet

import (
	"math"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/vec"
)

// The heads' parts in the loss. A list has several relevant rows but one chosen.
const (
	interestPart = 0.5
	continuePart = 0.5
)

// differentiate replaces the pass's scores by the derivatives of the example's loss.
func (p *Pass) differentiate(e *Example) {
	next, interest, onward := p.Scores[Next], p.Scores[Interest], p.Scores[Continue]
	for i, t := range e.Targets {
		next[i] += t.NextBase
		interest[i] += t.InterestBase
	}

	if e.Chosen < 0 {
		clear(next)
	} else {
		vec.AddScalar(next, -vec.Max(next))
		vec.Clamp(next, -25, 0) // what is smaller only slows the arithmetic
		vec.Exp(next)
		vec.Scale(next, 1/vec.Sum(next))
		next[e.Chosen]--
		vec.Scale(next, 1-e.Discount)
	}

	vec.Sigmoid(interest)
	for i, t := range e.Targets {
		if t.Relevant {
			interest[i]--
		}
		interest[i] *= interestPart * e.InterestWeight * (1 - e.Discount)
		if !t.Labelled {
			interest[i] = 0
		}
	}

	open := softmax.Logistic(onward[0] + e.ContinueBase)
	if e.Chosen >= 0 {
		open--
	}
	clear(onward)
	onward[0] = continuePart * e.ContinueWeight * open
}

// addGradient adds the gradient of an example's loss, given its inputs, to gradient.
func (n *Net) addGradient(e *Example, context, rows []float32, p *Pass, gradient []float32) {
	n.Score(context, rows, p)
	p.differentiate(e)
	w, g := n.layers(n.Weights), n.layers(gradient)
	bySecond, byFirst, shared := &p.bySecond, &p.byFirst, &p.shared
	clear(shared[:])
	var units [width1]uint8
	for i := range e.Targets {
		row, first, second := rows[i*n.Inputs:][:n.Inputs], p.first[i*width1:][:width1], p.second[i*width2:][:width2]
		clear(bySecond[:])
		for head, scores := range p.Scores {
			if d := scores[i]; d != 0 {
				g.bias3[head] += d
				vec.AddScaled(g.output[head*width2:][:width2], d, second)
				vec.AddScaled(bySecond[:], d, w.output[head*width2:][:width2])
			}
		}
		clear(byFirst[:])
		for _, unit := range active(&units, second) {
			d, at := bySecond[unit], int(unit)*width1
			g.bias2[unit] += d
			vec.AddScaled(g.hidden[at:][:width1], d, first)
			vec.AddScaled(byFirst[:], d, w.hidden[at:][:width1])
		}
		for _, unit := range active(&units, first) {
			shared[unit] += byFirst[unit]
			vec.AddScaled(g.input[int(unit)*n.Inputs:][:n.Inputs], byFirst[unit], row)
		}
	}
	for unit, d := range shared {
		g.bias1[unit] += d
		vec.AddScaled(g.context[unit*n.Context:][:n.Context], d, context)
	}
}

// active lists the units that fired, with no branch for the processor to guess.
func active(units *[width1]uint8, activations []float32) []uint8 {
	count := 0
	for unit, a := range activations {
		units[count] = uint8(unit)
		count += int(-(math.Float32bits(a) &^ (1 << 31)) >> 31)
	}
	return units[:count]
}
