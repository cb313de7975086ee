// Package listnet is a small neural network that scores the rows of a list.
//
// Each row's inputs and the list's context pass through two rectified layers to
// three heads. Row 0 stands for whatever is not in the list. The heads correct
// log odds that the caller already has, so an untrained network changes nothing.
package listnet

import (
	"slices"

	"example.com/usher/internal/mining/vec"
)

// The heads.
const (
	Next     = iota // a softmax over the rows: which one is chosen
	Interest        // a logistic for each row: whether it is relevant
	Continue        // a logistic on row 0: whether anything is chosen at all
	heads
)

// The first layer is the narrowest that the vector library has its fastest kernel for.
const (
	width1 = 64
	width2 = 16
)

// A Net is a trained network. It is safe for concurrent use.
type Net struct {
	Inputs, Context int // the widths of a row and of the context
	Weights         []float32
}

// layers names the parts of a vector of weights, or of their gradient. A matrix has a row for each unit.
type layers struct {
	input, context, bias1 []float32
	hidden, bias2         []float32
	output, bias3         []float32
}

func (n *Net) size() int { return width1*(n.Inputs+n.Context+1) + width2*(width1+1) + heads*(width2+1) }

func (n *Net) layers(weights []float32) layers {
	take := func(count int) []float32 {
		part := weights[:count]
		weights = weights[count:]
		return part
	}
	return layers{
		take(width1 * n.Inputs), take(width1 * n.Context), take(width1),
		take(width2 * width1), take(width2),
		take(heads * width2), take(heads),
	}
}

// A Pass holds the result of scoring one list, and the memory to score the next.
type Pass struct {
	Scores [heads][]float32 // by head and then row

	earlier       [heads][]float32 // the mean of an ensemble so far
	shared        [width1]float32
	first, second []float32 // the layers' activations, by row

	// In training, the derivatives of the loss by one row's activations.
	byFirst  [width1]float32
	bySecond [width2]float32
}

// Score runs the network on a list, whose rows lie end to end.
func (n *Net) Score(context, rows []float32, p *Pass) {
	w, count := n.layers(n.Weights), len(rows)/n.Inputs
	vec.MatVec(p.shared[:], w.context, context)
	vec.Add(p.shared[:], w.bias1)
	p.first = activate(p.first, rows, w.input, p.shared[:])
	p.second = activate(p.second, p.first, w.hidden, w.bias2)
	for head := range p.Scores {
		scores := resize(p.Scores[head], count)
		vec.MatVec(scores, p.second, w.output[head*width2:][:width2])
		vec.AddScalar(scores, w.bias3[head])
		p.Scores[head] = scores
	}
}

// activate applies one rectified layer to each row, reusing out.
func activate(out, rows, weights, bias []float32) []float32 {
	units, width := len(bias), len(weights)/len(bias)
	count := len(rows) / width
	out = resize(out, count*units)
	for i := range count {
		sums := out[i*units:][:units]
		vec.MatVec(sums, weights, rows[i*width:][:width])
		vec.Add(sums, bias)
	}
	vec.ReLU(out)
	return out
}

func resize(s []float32, n int) []float32 { return slices.Grow(s[:0], n)[:n] }
