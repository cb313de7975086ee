package features

import (
	"maps"
	"slices"
)

// Clone returns counts that share nothing changeable with c.
func (c *Counts) Clone() *Counts {
	d := &Counts{c.State, recentIndex{maps.Clone(c.index.people), slices.Clone(c.index.moves)}, c.People}
	if d.Traits = c.Traits.clone(); c.Histories != nil {
		d.Histories = c.Histories.clone()
	}
	d.Pages, d.Sections, d.Recent.Entries = slices.Clone(d.Pages), slices.Clone(d.Sections), slices.Clone(d.Recent.Entries)
	for i := range d.Pages {
		d.Pages[i].Row.Cells = slices.Clone(d.Pages[i].Row.Cells)
	}
	for i := range d.Sections {
		d.Sections[i].Cells = slices.Clone(d.Sections[i].Cells)
	}
	return d
}

// Restore returns counts that behave exactly as those whose State this is.
func Restore(state State) *Counts {
	c := &Counts{State: state}
	if c.Histories != nil {
		c.Histories.reindex()
	}
	for serial := c.Recent.Total - int64(len(c.Recent.Entries)) + 1; serial <= c.Recent.Total; serial++ {
		c.index.add(serial, c.Recent.at(serial))
	}
	return c
}
