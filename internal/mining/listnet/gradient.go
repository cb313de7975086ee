package listnet

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// The heads' parts in the loss. A list has several marks but one choice.
const (
	markPart = 0.5
	gatePart = 0.5
)

// Logistic turns log odds into a chance.
func Logistic(x float32) float32 { return float32(1 / (1 + math.Exp(-float64(x)))) }

// differentiate replaces the pass's scores by the derivatives of the example's loss.
func (p *Pass) differentiate(e *Example) {
	choice, mark, gate := p.Scores[Choice], p.Scores[Mark], p.Scores[Gate]
	for i, t := range e.Targets {
		choice[i] += t.ChoiceBase
		mark[i] += t.MarkBase
	}

	if e.Chosen < 0 {
		clear(choice)
	} else {
		f32.AddScalar(choice, choice, -f32.Max(choice))
		f32.Clamp(choice, choice, -25, 0) // what is smaller only slows the arithmetic
		f32.ExpInPlace(choice)
		f32.Scale(choice, choice, 1/f32.Sum(choice))
		choice[e.Chosen]--
	}

	f32.SigmoidInPlace(mark)
	for i, t := range e.Targets {
		if t.Marked {
			mark[i]--
		}
		mark[i] *= markPart * e.MarkWeight
		if !t.Markable {
			mark[i] = 0
		}
	}

	open := Logistic(gate[0] + e.GateBase)
	if e.Chosen >= 0 {
		open--
	}
	clear(gate)
	gate[0] = gatePart * e.GateWeight * open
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
				f32.AddScaled(g.output[head*width2:][:width2], d, second)
				f32.AddScaled(bySecond[:], d, w.output[head*width2:][:width2])
			}
		}
		clear(byFirst[:])
		for _, unit := range active(&units, second) {
			d, at := bySecond[unit], int(unit)*width1
			g.bias2[unit] += d
			f32.AddScaled(g.hidden[at:][:width1], d, first)
			f32.AddScaled(byFirst[:], d, w.hidden[at:][:width1])
		}
		for _, unit := range active(&units, first) {
			shared[unit] += byFirst[unit]
			f32.AddScaled(g.input[int(unit)*n.Inputs:][:n.Inputs], byFirst[unit], row)
		}
	}
	for unit, d := range shared {
		g.bias1[unit] += d
		f32.AddScaled(g.context[unit*n.Context:][:n.Context], d, context)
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
