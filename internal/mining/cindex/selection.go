package cindex

import "math"

// The bits of a float64 that is not negative sort as it does, so the sum of
// the least distances is found by radix selection on their squares' bits.
const (
	firstShift = 44 // the first pass tells 256 bins in each doubling apart
	firstBins  = 1 << (63 - firstShift)
	digitBits  = 11 // and each later one splits a bin into 2,048
	precision  = 1e-13
)

type bin struct {
	count int
	sum   float64 // of distances
}

// A histogram has a bin for each value of the leading bits. Few are ever touched.
type histogram []bin

func newHistogram() histogram { return make(histogram, firstBins) }

func leading(square float64) uint64 { return math.Float64bits(square) << 1 >> (firstShift + 1) }

// add counts the distances that have these squares, and adds each to its total.
func (h histogram) add(squares, totals []float64) {
	totals = totals[:len(squares)]
	for j, square := range squares {
		d := math.Sqrt(square)
		totals[j] += d
		b := &h[leading(square)]
		b.count++
		b.sum += d
	}
}

// A cut is the search for the sum of a given number of the least distances.
type cut struct {
	below  float64 // the sum of those in earlier bins
	wanted int     // how many are still to come, from the bin
	bin    bin
	prefix uint64  // the bits that the bin's squares share
	width  float64 // no two of its distances differ by more
}

// filled lists the bins that are not empty.
func (h histogram) filled() (prefixes []uint64) {
	for i, b := range h {
		if b.count > 0 {
			prefixes = append(prefixes, uint64(i))
		}
	}
	return prefixes
}

func (h histogram) cut(filled []uint64, least int) *cut {
	c := &cut{wanted: least}
	for _, prefix := range filled {
		if c.stopsAt(h[prefix]) {
			c.prefix = prefix
			c.width = math.Sqrt(math.Float64frombits((c.prefix+1)<<firstShift)) - math.Sqrt(math.Float64frombits(c.prefix<<firstShift))
			break
		}
	}
	return c
}

// stopsAt takes the next bin whole, unless the cut falls inside it.
func (c *cut) stopsAt(b bin) bool {
	if c.wanted < b.count {
		c.bin = b
		return true
	}
	c.wanted, c.below = c.wanted-b.count, c.below+b.sum
	return false
}

func (c *cut) sum() float64 {
	if c.wanted == 0 {
		return c.below
	}
	return c.below + float64(c.wanted)*c.bin.sum/float64(c.bin.count)
}

func (c *cut) settled() bool {
	return c.wanted == 0 || float64(min(c.wanted, c.bin.count-c.wanted))*c.width <= precision*c.sum()
}

// A part is a bin within a bin. Its range shows when it holds only ties.
type part struct {
	bin
	least, greatest float64
}

type parts [1 << digitBits]part

// refine narrows all the cuts, a digit with each pass, until they are settled.
func refine(p *pairs, cuts []*cut) {
	for shift := firstShift; shift > 0; shift -= digitBits {
		open := map[uint64]*parts{}
		watched := make([]bool, firstBins)
		for _, c := range cuts {
			if !c.settled() {
				open[c.prefix], watched[c.prefix>>(firstShift-shift)] = new(parts), true
			}
		}
		if len(open) == 0 {
			return
		}
		for i := range p.row {
			for _, square := range p.after(i) {
				if !watched[leading(square)] {
					continue
				}
				if key := math.Float64bits(square); open[key>>shift] != nil {
					open[key>>shift][key>>(shift-digitBits)%(1<<digitBits)].add(math.Sqrt(square))
				}
			}
		}
		for _, c := range cuts {
			if !c.settled() {
				c.narrow(open[c.prefix])
			}
		}
	}
}

func (p *part) add(d float64) {
	if p.count == 0 {
		p.least = d
	}
	p.count, p.sum, p.least, p.greatest = p.count+1, p.sum+d, min(p.least, d), max(p.greatest, d)
}

func (c *cut) narrow(parts *parts) {
	for i, p := range parts {
		if c.stopsAt(p.bin) {
			c.prefix, c.width = c.prefix<<digitBits|uint64(i), p.greatest-p.least
			return
		}
	}
}
