// Package cindex judges clusterings by the C index (Hubert and Schultz, 1976).
package cindex

import (
	"slices"

	"example.com/usher/internal/mining/mixed"
)

// Of returns the C index of each labelling of t's points: (S − Smin) /
// (Smax − Smin), where S sums the distances of the l pairs that share a label,
// and Smin and Smax sum the l least and the l greatest of all distances. It
// runs from 0, the best, to 1. Where Smax equals Smin, as with one class or
// identical points, no labelling can be told from another, and it is 1.
//
// The pairs are never held. One pass over them sums S and makes a histogram,
// and a second looks into the bins in which an l-th distance fell. Rarely,
// more are needed until what is left open is less than the sums' own rounding.
// All labellings share the passes: O(n² × attributes) time and O(n) memory.
func Of(t mixed.Table, labellings ...[]int) []float64 {
	n := len(t.Points)
	cells := groupByLabels(n, labellings)
	pairs := newPairs(t, cells.order)
	all := newHistogram()
	within := cells.sumWithin(pairs, all)

	var cuts []*cut
	filled := all.filled()
	for _, labels := range labellings {
		l := pairsWithin(labels)
		cuts = append(cuts, all.cut(filled, l), all.cut(filled, n*(n-1)/2-l))
	}
	refine(pairs, cuts)

	total := all.cut(filled, n*(n-1)/2).sum()
	indexes := make([]float64, len(labellings))
	for i, s := range within {
		least, greatest := cuts[2*i].sum(), total-cuts[2*i+1].sum()
		indexes[i] = 1
		if greatest-least > 100*precision*total {
			indexes[i] = min(max((s-least)/(greatest-least), 0), 1)
		}
	}
	return indexes
}

func pairsWithin(labels []int) (pairs int) {
	seen := map[int]int{}
	for _, label := range labels {
		pairs += seen[label]
		seen[label]++
	}
	return pairs
}

// cells are the runs of points that every labelling keeps together. Summing
// distances by cell makes a further labelling cost next to nothing.
type cells struct {
	order      []int   // of the points
	starts     []int   // of each cell in order, and then the end
	labels     [][]int // by cell, then labelling
	labellings int
}

func groupByLabels(n int, labellings [][]int) cells {
	c := cells{order: make([]int, n), labellings: len(labellings)}
	labels := make([][]int, n)
	for i := range n {
		c.order[i] = i
		for _, labelling := range labellings {
			labels[i] = append(labels[i], labelling[i])
		}
	}
	slices.SortStableFunc(c.order, func(a, b int) int { return slices.Compare(labels[a], labels[b]) })
	for at, i := range c.order {
		if at == 0 || !slices.Equal(labels[i], c.labels[len(c.labels)-1]) {
			c.starts, c.labels = append(c.starts, at), append(c.labels, labels[i])
		}
	}
	c.starts = append(c.starts, n)
	return c
}

// sumWithin returns each labelling's S, and puts every distance in h.
func (c cells) sumWithin(p *pairs, h histogram) []float64 {
	within := make([]float64, c.labellings)
	fromCell := make([]float64, len(c.order))
	for cell, labels := range c.labels {
		clear(fromCell)
		for i := c.starts[cell]; i < c.starts[cell+1]; i++ {
			h.add(p.after(i), fromCell[i+1:])
		}
		for other := cell; other < len(c.labels); other++ {
			sum := 0.0
			for _, d := range fromCell[c.starts[other]:c.starts[other+1]] {
				sum += d
			}
			for i, label := range c.labels[other] {
				if label == labels[i] {
					within[i] += sum
				}
			}
		}
	}
	return within
}
