package logitboost

import (
	"math"
	"slices"
)

const (
	bins = 64
	// binSample is about how many examples place the bins' edges.
	binSample = 4096
	// ridge shrinks the leaves that rest on few examples.
	ridge = 20
	// minGain is the least gain of a split. Gains by chance are chi-squared, with mean 1.
	minGain = 4
)

// A gradient holds the log likelihood's first and negated second derivative.
type gradient struct{ slope, curvature float32 }

func (g gradient) plus(h gradient) gradient {
	return gradient{g.slope + h.slope, g.curvature + h.curvature}
}

func (g gradient) minus(h gradient) gradient {
	return gradient{g.slope - h.slope, g.curvature - h.curvature}
}

func (g gradient) newtonStep() float32 { return g.slope / (g.curvature + ridge) }
func (g gradient) gain() float32       { return g.slope * g.newtonStep() }

type row struct {
	example int32
	gradient
}

// A histogram sums gradients by feature and bin.
type histogram [][bins]gradient

// A grower grows trees on one set of examples.
type grower struct {
	rate       float32
	edges      [][]float32 // by feature; bin b holds the values up to and including edge b
	binned     []uint8     // by example, then feature
	histograms [depth + 1]histogram
	spare      []row
}

func newGrower(examples []Example, rate float32) *grower {
	features := len(examples[0].Features)
	g := &grower{rate: rate, edges: make([][]float32, features), binned: make([]uint8, 0, len(examples)*features)}
	for f := range g.edges {
		var sample []float32
		for i := 0; i < len(examples); i += 1 + len(examples)/binSample {
			sample = append(sample, examples[i].Features[f])
		}
		slices.Sort(sample)
		for b := 1; b < bins; b++ {
			g.edges[f] = append(g.edges[f], sample[b*len(sample)/bins])
		}
		g.edges[f] = slices.Compact(g.edges[f])
	}
	for _, e := range examples {
		for f, value := range e.Features {
			bin, _ := slices.BinarySearch(g.edges[f], value)
			g.binned = append(g.binned, uint8(bin))
		}
	}
	for level := range g.histograms {
		g.histograms[level] = make(histogram, features)
	}
	return g
}

// grow fits a tree to rows, which it reorders.
func (g *grower) grow(rows []row) (t Tree) {
	g.count(g.histograms[0], rows)
	g.split(&t, 1, 0, rows, g.histograms[0])
	return t
}

// apply adds a tree's steps to the examples' log odds. It reads their bins, which
// lie close together, and takes a block down a level at a time so that loads overlap.
func (g *grower) apply(t *Tree, odds []float32) {
	var lastLeft [leaves]uint32
	for node := range lastLeft {
		bin, _ := slices.BinarySearch(g.edges[t.Feature[node]], t.Threshold[node])
		lastLeft[node] = uint32(bin)
	}
	features, binned := len(g.edges), g.binned
	var nodes [64]uint32
	for block := range slices.Chunk(odds, len(nodes)) {
		for i := range block {
			nodes[i] = 1
		}
		for range depth {
			for i, node := range nodes[:len(block)] {
				bin := binned[i*features+int(t.Feature[node%leaves])]
				nodes[i] = 2*node + (lastLeft[node%leaves]-uint32(bin))>>31
			}
		}
		for i := range block {
			block[i] += t.Leaf[nodes[i]%leaves]
		}
		binned = binned[len(block)*features:]
	}
}

func (g *grower) count(h histogram, rows []row) {
	clear(h)
	for _, r := range rows {
		for f, bin := range g.binned[int(r.example)*len(h):][:len(h)] {
			h[f][bin%bins] = h[f][bin%bins].plus(r.gradient)
		}
	}
}

// split fills in the subtree at node, and uses up h, the histogram of its rows.
func (g *grower) split(t *Tree, node, level int, rows []row, h histogram) {
	var total gradient
	for _, r := range rows {
		total = total.plus(r.gradient)
	}
	feature, bin, ok := 0, 0, false
	if level < depth {
		feature, bin, ok = g.bestSplit(h, total)
	}
	if !ok {
		for ; node < leaves; node *= 2 {
			t.Threshold[node] = math.MaxFloat32
		}
		t.Leaf[node-leaves] = g.rate * total.newtonStep()
		return
	}
	t.Feature[node], t.Threshold[node] = uint8(feature), g.edges[feature][bin]
	sides := g.partition(rows, feature, bin)
	small := 0
	if len(sides[1]) < len(sides[0]) {
		small = 1
	}
	// Only the smaller side is counted; the larger is what remains.
	counted := g.histograms[level+1]
	if level+1 < depth {
		g.count(counted, sides[small])
		for f := range h {
			for b := range bins {
				h[f][b] = h[f][b].minus(counted[f][b])
			}
		}
	}
	g.split(t, 2*node+small, level+1, sides[small], counted)
	g.split(t, 2*node+1-small, level+1, sides[1-small], h)
}

func (g *grower) bestSplit(h histogram, total gradient) (feature, bin int, ok bool) {
	best := total.gain() + minGain
	for f, edges := range g.edges {
		var left gradient
		for b := range edges {
			left = left.plus(h[f][b])
			if gain := left.gain() + total.minus(left).gain(); gain > best {
				best, feature, bin, ok = gain, f, b, true
			}
		}
	}
	return feature, bin, ok
}

// partition keeps each side in order, so that counting reads memory forwards.
func (g *grower) partition(rows []row, feature, bin int) [2][]row {
	left, right := rows[:0], g.spare[:0]
	for _, r := range rows {
		if int(g.binned[int(r.example)*len(g.edges)+feature]) <= bin {
			left = append(left, r)
		} else {
			right = append(right, r)
		}
	}
	g.spare = right
	copy(rows[len(left):], right)
	return [2][]row{left, rows[len(left):]}
}
