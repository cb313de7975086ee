package features

import (
	"iter"

	"example.com/usher/internal/site"
)

// A Move sums up the steps from one page to another: straight, and within reach.
type Move struct {
	From, To   site.PageID
	Next, Near float32
}

// Recall starts empty counts from the moves of a past that is too long to observe step by step.
func (c *Counts) Recall(moves iter.Seq[Move]) {
	cells := func(m Move) (forth, back cell) {
		return cell{Page: m.To, Next: m.Next, After: m.Near}, cell{Page: m.From, Before: m.Near}
	}
	weights := make([]float32, len(c.Pages))
	for m := range moves {
		forth, back := cells(m)
		weights[m.From] += forth.weight()
		weights[m.To] += back.weight()
	}
	add := func(page site.PageID, d cell) {
		p := &c.Pages[page]
		p.Recalled = true
		// A busy page's row would have been halved along the way.
		if scale := min(1, rowMemory/2/weights[page]); d.weight() > 0 {
			c.Cells += p.Row.add(cell{d.Page, scale * d.Next, scale * d.After, scale * d.Before})
		}
	}
	for m := range moves {
		forth, back := cells(m)
		add(m.From, forth)
		add(m.To, back)
	}
}
