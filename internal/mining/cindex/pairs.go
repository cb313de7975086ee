package cindex

import (
	"math/bits"

	"example.com/usher/internal/mining/mixed"
)

// pairs computes mixed.SquaredDistance for a row of pairs at a time, from
// blocks of four numbers and eight categories that are padded with zeros.
type pairs struct {
	blocks [][]block // by block, then point
	row    []float64
}

type block struct {
	numbers [4]float64
	codes   uint64 // a byte each
}

func newPairs(t mixed.Table, order []int) *pairs {
	p := &pairs{row: make([]float64, len(order))}
	for range max((t.Numbers+3)/4, (len(t.Levels)+7)/8) {
		p.blocks = append(p.blocks, make([]block, len(order)))
	}
	for at, point := range order {
		for i, x := range t.Points[point].Numbers {
			p.blocks[i/4][at].numbers[i%4] = mixed.Filled(x)
		}
		for i, code := range t.Points[point].Codes {
			p.blocks[i/8][at].codes |= uint64(code) << (i % 8 * 8)
		}
	}
	return p
}

// after returns the squared distances from point i to each later one. The next
// call overwrites them.
func (p *pairs) after(i int) []float64 {
	const low, high = 0x7f7f7f7f7f7f7f7f, 0x8080808080808080
	row := p.row[i+1:]
	clear(row)
	for _, blocks := range p.blocks {
		from, others := blocks[i], blocks[i+1:][:len(row)]
		w, x, y, z := from.numbers[0], from.numbers[1], from.numbers[2], from.numbers[3]
		for j := range row {
			to := &others[j]
			a, b, c, d := w-to.numbers[0], x-to.numbers[1], y-to.numbers[2], z-to.numbers[3]
			differ := from.codes ^ to.codes
			differ = (differ&low + low | differ) & high // the top bit of each byte that is not 0
			row[j] += a*a + b*b + (c*c + d*d) + float64(2*bits.OnesCount64(differ))
		}
	}
	return row
}
