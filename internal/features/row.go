package features

import (
	"slices"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// A row holds the pages that are viewed around one page.
type row struct {
	Cells []cell // by page
	Sum   cell   // of all that was added, what has been dropped included
}

type cell struct {
	Page          site.PageID
	Next          float32 // moves straight to Page
	After, Before float32 // views of Page within reach, the nearer the heavier; returns do not count
}

const (
	maxRowCells = 256
	// rowMemory is the weight at which a row is halved, so that it follows a site that changes.
	rowMemory = 30_000
	// rowPrior is the weight that a row keeps back for pages it has not seen.
	rowPrior = 3
)

func (c *cell) weight() float32 { return 2*c.Next + c.After + c.Before/2 }

func (c *cell) add(d cell) {
	c.Next, c.After, c.Before = c.Next+d.Next, c.After+d.After, c.Before+d.Before
}

func (c *cell) halve() {
	// Without a floor the weights would sink into the subnormal range, where arithmetic crawls.
	half := func(x float32) float32 {
		if x < 1e-6 {
			return 0
		}
		return x / 2
	}
	c.Next, c.After, c.Before = half(c.Next), half(c.After), half(c.Before)
}

// scale holds the factors that turn the row's weights into shares.
func (r *row) scale() cell {
	return cell{Next: 1 / (r.Sum.Next + rowPrior), After: 1 / (r.Sum.After + 2*rowPrior), Before: 1 / (r.Sum.Before + 2*rowPrior)}
}

// search is slices.BinarySearchFunc without the calls, which would double the cost of observing a view.
func (r *row) search(page site.PageID) (int, bool) {
	low, high := 0, len(r.Cells)
	for low < high {
		if middle := (low + high) / 2; r.Cells[middle].Page < page {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(r.Cells) && r.Cells[low].Page == page
}

// add adds d to its page's cell, and returns the change in the number of cells.
func (r *row) add(d cell) (grown int) {
	i, found := r.search(d.Page)
	if !found {
		if len(r.Cells) >= maxRowCells {
			grown -= r.thin()
			i, _ = r.search(d.Page)
		}
		r.Cells = slices.Insert(r.Cells, i, cell{Page: d.Page})
		grown++
	}
	r.Cells[i].add(d)
	r.Sum.add(d)
	if r.Sum.weight() > rowMemory {
		r.Sum.halve()
		for i := range r.Cells {
			r.Cells[i].halve()
		}
	}
	return grown
}

// thin drops the lightest quarter of the cells, and returns how many that is.
// Dropping many at once gives newcomers the time to prove themselves.
func (r *row) thin() int {
	before := len(r.Cells)
	if before == 0 {
		return 0
	}
	var weights topk.Histogram
	for i := range r.Cells {
		weights.Add(r.Cells[i].weight() / rowMemory)
	}
	weights.Keep(before * 3 / 4)
	r.Cells = slices.DeleteFunc(r.Cells, func(c cell) bool { return !weights.Passes(c.weight() / rowMemory) })
	if cap(r.Cells) > 2*len(r.Cells) {
		r.Cells = append([]cell(nil), r.Cells...)
	}
	return before - len(r.Cells)
}
