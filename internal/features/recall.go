package features

import (
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Recall takes the moves of a past that is too long to observe step by step, in place of any that were observed of it.
func (c *Counts) Recall(moves []session.Move) {
	cells := func(m session.Move) (forth, back cell) {
		near := float32(m.Near) / session.NearUnit
		return cell{Page: m.To, Next: float32(m.Next), After: near}, cell{Page: m.From, Before: near}
	}
	c.Cells = 0
	for i := range c.Pages {
		c.Pages[i].Row = row{}
	}
	weights := make([]float32, len(c.Pages))
	for _, m := range moves {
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
	for _, m := range moves {
		forth, back := cells(m)
		add(m.From, forth)
		add(m.To, back)
	}
}
