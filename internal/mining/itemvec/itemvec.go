// Package itemvec learns a vector for each item, such that a decayed sum of the
// vectors of a person's items points toward the next one.
package itemvec

import (
	"math"

	"example.com/usher/internal/mining/vec"
)

const (
	dimensions = 64
	// MaxHistory is how many of a person's latest items count.
	MaxHistory = 40
	sharpness  = 12 // the softmax's inverse temperature
)

// A Vector stands for an item or a person.
type Vector [dimensions]float32

// Normalize scales v to length 1, unless it is zero.
func (v *Vector) Normalize() bool {
	squares := vec.Dot(v[:], v[:])
	if squares > 0 {
		vec.Scale(v[:], float32(1/math.Sqrt(float64(squares))))
	}
	return squares > 0
}

// A Model is safe for concurrent use. Any item may be asked about.
type Model struct {
	Rows    []int32   // by item: its place among the vectors, from 1, or 0
	Vectors []float32 // of length 1, end to end, after one of zeros
}

func (m *Model) vector(item int32) []float32 {
	row := 0
	if uint(item) < uint(len(m.Rows)) {
		row = int(m.Rows[item])
	}
	return m.Vectors[row*dimensions:][:dimensions]
}

// A Span says how far back a person's vector looks.
type Span int

const (
	Short Span = iota // it points toward the very next item
	Long              // and this toward any of the next several
	Spans
)

// weights are those of a history's items, the latest first.
var weights = func() (w [Spans][]float32) {
	for span, fade := range [Spans]float64{Short: 0.4, Long: 0.96} {
		for weight := 1.0; weight > 0.02 && len(w[span]) < MaxHistory; weight *= fade {
			w[span] = append(w[span], float32(weight))
		}
	}
	return w
}()

// AddHistory adds a person's items, the latest first, to their vector.
func (m *Model) AddHistory(person *Vector, span Span, items []int32) {
	for ago, item := range items[:min(len(items), len(weights[span]))] {
		m.AddItem(person, item, weights[span][ago])
	}
}

// AddItem adds one item with a weight, which may be negative.
func (m *Model) AddItem(person *Vector, item int32, weight float32) {
	vec.AddScaled(person[:], weight, m.vector(item))
}

// Logit is the logarithm of the chance that a person of length 1 takes an item next, but for a constant.
func (m *Model) Logit(person *Vector, item int32) float32 {
	return sharpness * (vec.Dot(person[:], m.vector(item)) - 1)
}
