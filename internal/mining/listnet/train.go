package listnet

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"example.com/usher/internal/mining/vec"

	"example.com/usher/internal/mining/parallel"
)

const (
	// replicas is fixed, so that the result does not depend on the number of cores.
	replicas = 2
	// A replica takes a step after each batch of lists, and a round of steps between meetings.
	batchLists   = 16
	roundBatches = 16
	weightDecay  = 0.05
)

// A trainer fits a Net. The objective is the sum of the heads' cross-entropies.
// It is minimized by AdamW (Loshchilov and Hutter, 2019) in replicas that take
// different examples, and average their weights after each round (Stich, 2019).
// An epoch costs O(rows × weights).
type trainer struct {
	rows, context scaling
	random        *rand.Rand
	replicas      [replicas]replica
}

type replica struct {
	net                          Net
	gradient, mean, square, term []float32
	steps                        int
	pass                         Pass
	rows, context                []float32
}

// newTrainer starts a network for inputs that are spread like those of the examples, which must not be empty.
func newTrainer(examples []Example, seed uint64) *trainer {
	net := Net{Inputs: len(examples[0].Rows) / len(examples[0].Targets), Context: len(examples[0].Context)}
	t := &trainer{
		rows:    newScaling(examples, net.Inputs, func(e *Example) Packed { return e.Rows }),
		context: newScaling(examples, net.Context, func(e *Example) Packed { return e.Context }),
		random:  rand.New(rand.NewPCG(seed, 0)),
	}
	weights := make([]float32, net.size())
	draw := func(part []float32, fanIn int) {
		for i := range part {
			part[i] = float32(0.4 * t.random.NormFloat64() / math.Sqrt(float64(fanIn)))
		}
	}
	w := net.layers(weights)
	draw(w.input, net.Inputs+net.Context)
	draw(w.context, net.Inputs+net.Context)
	draw(w.hidden, width1)
	for i := range t.replicas {
		net.Weights = slices.Clone(weights)
		zeros := func() []float32 { return make([]float32, len(weights)) }
		t.replicas[i] = replica{net: net, gradient: zeros(), mean: zeros(), square: zeros(), term: zeros()}
	}
	return t
}

// Train goes through the examples a number of times in random order, while the
// learning rate falls in a line from one value to another.
func (t *trainer) Train(ctx context.Context, examples []Example, epochs int, fromRate, toRate float64) error {
	var order []int
	for range epochs {
		order = append(order, t.random.Perm(len(examples))...)
	}
	done := 0
	for round := range slices.Chunk(order, replicas*roundBatches*batchLists) {
		if err := ctx.Err(); err != nil {
			return err
		}
		rate := fromRate + (toRate-fromRate)*float64(done)/float64(len(order))
		done += len(round)
		group, _ := parallel.NewGroup(ctx, parallel.Unlimited)
		for i := range t.replicas {
			group.Go(func() error {
				for batch := range slices.Chunk(round[i*len(round)/replicas:(i+1)*len(round)/replicas], batchLists) {
					t.learn(&t.replicas[i], examples, batch, rate)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		t.average()
	}
	return nil
}

func (t *trainer) learn(r *replica, examples []Example, batch []int, rate float64) {
	clear(r.gradient)
	for _, i := range batch {
		e := &examples[i]
		r.context = t.context.apply(e.Context.unpack(r.context))
		r.rows = t.rows.apply(e.Rows.unpack(r.rows))
		r.net.addGradient(e, r.context, r.rows, &r.pass, r.gradient)
	}
	r.step(rate)
}

// step moves the weights against the gradient by AdamW, and uses the gradient up.
func (r *replica) step(rate float64) {
	const meanMemory, squareMemory = 0.9, 0.995
	r.steps++
	steps, g, term := float64(r.steps), r.gradient, r.term
	vec.AddScalar(g, 1e-12) // keeps the averages of a dead unit out of the subnormal range, where arithmetic crawls

	vec.SetScaled(term, 1-meanMemory, g)
	vec.Scale(r.mean, meanMemory)
	vec.Add(r.mean, term)

	vec.SetScaled(term, 1-squareMemory, g)
	vec.Mul(term, g)
	vec.Scale(r.square, squareMemory)
	vec.Add(r.square, term)

	spread := g
	copy(spread, r.square)
	vec.Sqrt(spread)
	vec.AddScalar(spread, 1e-4)
	stride := rate * math.Sqrt(1-math.Pow(squareMemory, steps)) / (1 - math.Pow(meanMemory, steps))
	vec.SetScaled(term, -float32(stride), r.mean)
	vec.Div(term, spread)
	vec.Scale(r.net.Weights, float32(1-rate*weightDecay))
	vec.Add(r.net.Weights, term)
}

func (t *trainer) average() {
	mean := t.replicas[0].net.Weights
	for i := 1; i < replicas; i++ {
		vec.Add(mean, t.replicas[i].net.Weights)
	}
	vec.Scale(mean, 1.0/replicas)
	for i := 1; i < replicas; i++ {
		copy(t.replicas[i].net.Weights, mean)
	}
}

// Net returns a copy of the network as it stands.
func (t *trainer) Net() *Net {
	net := t.replicas[0].net
	net.Weights = slices.Clone(net.Weights)
	w := net.layers(net.Weights)
	t.rows.fold(w.input, w.bias1)
	t.context.fold(w.context, w.bias1)
	return &net
}
