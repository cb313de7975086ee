package itemvec

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/vec"
)

const (
	batchSize, negatives = 64, 128
	rate                 = 0.7
	dropout              = 0.2    // of a history's items, and of its vector's dimensions
	longShare, longAhead = 0.5, 8 // the examples of the Long span, and how far ahead their answers lie
)

// A Trainer fits the vectors by sampled softmax over cosines, with negatives that a
// batch shares, dropout, and a step size for each item by Adagrad. It can go on as the sequences grow.
// One example costs O(negatives × dimensions), however many items there are.
type Trainer struct {
	model  Model
	effort []float32 // by row, the sum of its squared gradients
	counts []int32   // by row, how often it occurs in the latest sequences
	random *rand.Rand
}

// NewTrainer starts with a random vector for each of some items.
func NewTrainer(items []int32, seed uint64) *Trainer {
	t := &Trainer{random: rand.New(rand.NewPCG(seed, 0)), effort: make([]float32, len(items)+1)}
	t.model = Model{Rows: make([]int32, slices.Max(items)+1), Vectors: make([]float32, (len(items)+1)*dimensions)}
	for i, item := range items {
		t.model.Rows[item] = int32(i + 1)
		v := t.row(int32(i + 1))
		for j := range v {
			v[j] = float32(t.random.NormFloat64())
		}
		v.Normalize()
	}
	return t
}

func (t *Trainer) row(row int32) *Vector { return (*Vector)(t.model.Vectors[int(row)*dimensions:]) }

// Train makes a number of passes over the sequences, but takes at most limit examples.
func (t *Trainer) Train(ctx context.Context, sequences [][]int32, epochs, limit int) error {
	type example struct{ sequence, end int32 }
	var examples []example
	rows := make([][]int32, len(sequences))
	t.counts = make([]int32, len(t.effort))
	for i, sequence := range sequences {
		for _, item := range sequence {
			if uint(item) < uint(len(t.model.Rows)) && t.model.Rows[item] > 0 {
				if len(rows[i]) > 0 {
					examples = append(examples, example{int32(i), int32(len(rows[i]))})
				}
				rows[i] = append(rows[i], t.model.Rows[item])
				t.counts[t.model.Rows[item]]++
			}
		}
	}
	var known []int32
	for row, n := range t.counts {
		if n > 0 {
			known = append(known, int32(row))
		}
	}
	b := new(batch)
	for ; epochs > 0 && limit > 0; epochs-- {
		// What goes together does so in either order, and that doubles what there is to learn from.
		for _, sequence := range rows {
			if t.random.IntN(2) == 0 {
				slices.Reverse(sequence)
			}
		}
		t.random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		for chunk := range slices.Chunk(examples[:min(len(examples), limit)], batchSize) {
			if err := ctx.Err(); err != nil {
				return err
			}
			t.draw(b, known)
			for i, e := range chunk {
				sequence, span, next := rows[e.sequence], Short, int(e.end)
				if t.random.Float64() < longShare {
					span, next = Long, next+t.random.IntN(min(longAhead, len(sequence)-next))
				}
				t.learn(b, i, sequence[max(0, int(e.end)-len(weights[span])):e.end], weights[span], sequence[next])
			}
			t.pushNegatives(b, len(chunk))
		}
		limit -= len(examples)
	}
	return nil
}

// A batch holds the negatives that some examples share, and what those examples say of them.
type batch struct {
	negatives          [negatives]int32
	matrix, transposed [negatives * dimensions]float32
	chances            [negatives]float32
	slopes             [negatives * batchSize]float32  // by negative, and then example
	people             [dimensions * batchSize]float32 // by dimension, and then example
}

func (t *Trainer) draw(b *batch, known []int32) {
	for i := range b.negatives {
		b.negatives[i] = known[t.random.IntN(len(known))]
		for j, x := range t.row(b.negatives[i]) {
			b.matrix[i*dimensions+j], b.transposed[j*negatives+i] = x, x
		}
	}
}

// learn takes a step for the history and the answer of a batch's ith example.
func (t *Trainer) learn(b *batch, i int, history []int32, weights []float32, answer int32) {
	var person, mask Vector
	var kept [MaxHistory]float32
	for ago := range history {
		if len(history) == 1 || t.random.Float32() >= dropout {
			kept[ago] = weights[ago]
			vec.AddScaled(person[:], kept[ago], t.row(history[len(history)-1-ago])[:])
		}
	}
	for j := 0; j < dimensions; j += 8 {
		bits := t.random.Uint64()
		for k := range 8 {
			if float32(uint8(bits>>(8*k))) >= dropout*256 {
				mask[j+k] = 1
			}
		}
	}
	vec.Mul(person[:], mask[:])
	length := float32(math.Sqrt(float64(vec.Dot(person[:], person[:])))) + 1e-6
	vec.Scale(person[:], 1/length)

	wanted := t.row(answer)
	vec.MatVec(b.chances[:], b.matrix[:], person[:])
	vec.AddScalar(b.chances[:], -vec.Dot(person[:], wanted[:]))
	vec.Scale(b.chances[:], sharpness)
	vec.Exp(b.chances[:])
	missed := vec.Sum(b.chances[:])
	vec.Scale(b.chances[:], 1/(1+missed))
	missed /= 1 + missed
	for n, chance := range b.chances {
		b.slopes[n*batchSize+i] = -chance
	}
	for j, x := range person {
		b.people[j*batchSize+i] = x
	}

	var slope Vector // of the log likelihood, by the person's vector
	vec.MatVec(slope[:], b.transposed[:], b.chances[:])
	vec.Scale(slope[:], -1)
	vec.AddScaled(slope[:], missed, wanted[:])
	vec.AddScaled(slope[:], -vec.Dot(slope[:], person[:]), person[:])
	vec.Mul(slope[:], mask[:])
	size := vec.Dot(slope[:], slope[:])
	t.step(answer, &person, missed, 1)
	for ago, weight := range kept[:len(history)] {
		if weight > 0 {
			t.step(history[len(history)-1-ago], &slope, weight/length, size)
		}
	}
}

func (t *Trainer) pushNegatives(b *batch, examples int) {
	var slope Vector
	for n, row := range b.negatives {
		slopes := b.slopes[n*batchSize:][:batchSize]
		clear(slopes[examples:])
		vec.MatVec(slope[:], b.people[:], slopes)
		t.step(row, &slope, 1, vec.Dot(slope[:], slope[:]))
	}
}

// step moves a row by a multiple of a direction whose squared length is size, and back onto the sphere.
func (t *Trainer) step(row int32, direction *Vector, factor, size float32) {
	t.effort[row] += factor * factor * size
	v := t.row(row)
	vec.AddScaled(v[:], rate*factor/float32(math.Sqrt(float64(t.effort[row]+0.1))), direction[:])
	v.Normalize()
}

// Model returns a copy of the vectors as they stand. An item that has occurred seldom or
// never borrows from the others that share its tags, such as its category or its chief words.
func (t *Trainer) Model(tagsOf func(item int32) []uint64) *Model {
	const borrowed = 2 // occurrences' worth
	m := &Model{Rows: t.model.Rows, Vectors: slices.Clone(t.model.Vectors)}
	means, tags := map[uint64]*Vector{}, make([][]uint64, len(t.counts))
	for item, row := range m.Rows {
		if row == 0 {
			continue
		}
		tags[row] = tagsOf(int32(item))
		for _, tag := range tags[row] {
			if means[tag] == nil {
				means[tag] = new(Vector)
			}
			vec.AddScaled(means[tag][:], float32(min(t.counts[row], 10)), t.row(row)[:])
		}
	}
	for _, mean := range means {
		mean.Normalize()
	}
	for row := 1; row < len(t.counts); row++ {
		v := (*Vector)(m.Vectors[row*dimensions:])
		vec.Scale(v[:], float32(t.counts[row]))
		for _, tag := range tags[row] {
			vec.AddScaled(v[:], borrowed/float32(len(tags[row])), means[tag][:])
		}
		v.Normalize()
	}
	return m
}
