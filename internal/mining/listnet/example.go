package listnet

import (
	"math"
	"slices"

	"example.com/usher/internal/mining/vec"
)

// An Example is a list with what became of it.
type Example struct {
	Context, Rows Packed
	Targets       []Target // by row
	Chosen        int      // the chosen row, or -1 where Next has nothing to learn

	Discount       float32 // from 0 to 1: the part of its weight that Next and Interest leave out
	InterestWeight float32
	ContinueBase   float32 // the log odds that Continue corrects
	ContinueWeight float32 // 0 where it is not known whether anything was chosen
}

// Never is a NextBase that leaves a row out of the choice.
const Never = -60

// A Target is what is known about one row.
type Target struct {
	NextBase, InterestBase float32 // the log odds that the heads correct
	Labelled, Relevant     bool
}

// Packed is a vector of inputs at a quarter of the size, which the network
// does not mind. Inputs must lie between -2 and 19.
type Packed []uint8

const packSteps, packLeast = 12, -2

// Pack copies inputs.
func Pack(inputs []float32) Packed {
	p := make(Packed, len(inputs))
	for i, x := range inputs {
		p[i] = uint8(min(max(int32((x-packLeast)*packSteps+0.5), 0), math.MaxUint8))
	}
	return p
}

// unpack returns the inputs, reusing out.
func (p Packed) unpack(out []float32) []float32 {
	out = resize(out, len(p))
	for i, b := range p {
		out[i] = float32(int32(b)+packLeast*packSteps) * (1.0 / packSteps)
	}
	return out
}

// A scaling gives each input a mean of 0 and a spread of at most 1.
type scaling struct{ factor, shift []float32 }

// newScaling measures a sample of the vectors that part picks from the examples.
func newScaling(examples []Example, width int, part func(*Example) Packed) scaling {
	const sample, leastSpread = 4000, 0.5 // a rare input must not be blown up
	sums, squares, n := make([]float64, width), make([]float64, width), 0.0
	var inputs []float32
	for i := 0; i < len(examples); i += 1 + len(examples)/sample {
		inputs = part(&examples[i]).unpack(inputs)
		for row := range slices.Chunk(inputs, width) {
			n++
			for j, x := range row {
				sums[j] += float64(x)
				squares[j] += float64(x) * float64(x)
			}
		}
	}
	s := scaling{make([]float32, width), make([]float32, width)}
	for j := range width {
		mean := sums[j] / n
		// An input that never varied taught nothing, so it must count for nothing later.
		if variance := squares[j]/n - mean*mean; variance > 1e-9 {
			s.factor[j] = float32(1 / max(math.Sqrt(variance), leastSpread))
			s.shift[j] = -float32(mean) * s.factor[j]
		}
	}
	return s
}

func (s scaling) apply(rows []float32) []float32 {
	for row := range slices.Chunk(rows, len(s.factor)) {
		vec.MulAdd(row, s.factor, s.shift)
	}
	return rows
}

// fold changes a layer that takes scaled inputs into one that takes them as they are.
func (s scaling) fold(weights, bias []float32) {
	for unit := range bias {
		row := weights[unit*len(s.factor):][:len(s.factor)]
		bias[unit] += vec.Dot(row, s.shift)
		vec.Mul(row, s.factor)
	}
}
