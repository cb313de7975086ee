package features

import (
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// Now is the time of the latest view, or 0.
func (c *Counts) Now() site.Time { return c.Latest }

// Views is how often a page was viewed. Repeats in a row count once.
func (c *Counts) Views(page site.PageID) float64 { return float64(c.page(page).Views) }

// Popular lists a few hundred pages by their share of recent views, largest
// first. After views leave the list as it is, and the caller must too.
func (c *Counts) Popular() []site.ScoredPage { return c.Top }

// Continues is the share of a page's views that another page followed, shrunk toward the site's.
func (c *Counts) Continues(id site.PageID) float32 {
	const prior = 8
	page := c.page(id)
	return min((float32(page.Onward)+prior*c.siteContinues())/(float32(page.Views)+prior), 0.99)
}

func (c *Counts) siteContinues() float32 { return float32(c.Onward+1) / float32(c.Recent.Total+2) }

// Successors calls each with the pages that people go to from a page, and their shares of its moves.
func (c *Counts) Successors(page site.PageID, each func(to site.PageID, share float32)) {
	r := &c.page(page).Row
	for _, cell := range r.Cells {
		if cell.Next > 0 {
			each(cell.Page, cell.Next/r.Sum.Next)
		}
	}
}

// Around tells where a page's viewers came from and where they went, most first,
// and how many left the site there. All three are numbers of views.
func (c *Counts) Around(id site.PageID) (from, to []site.ScoredPage, exits float64) {
	page := c.page(id)
	for _, cell := range page.Row.Cells {
		other := c.page(cell.Page)
		if i, ok := other.Row.search(id); ok && other.Row.Cells[i].Next > 0 {
			from = append(from, site.ScoredPage{Page: cell.Page, Score: other.moves(other.Row.Cells[i])})
		}
		if cell.Next > 0 {
			to = append(to, site.ScoredPage{Page: cell.Page, Score: page.moves(cell)})
		}
	}
	return topk.First(from, len(from), site.ByScore), topk.First(to, len(to), site.ByScore), max(0, float64(page.Views)-float64(page.Onward))
}

// moves estimates how many moves one of the page's cells stands for, since a busy row has been halved.
func (p *pageCounts) moves(c cell) float32 { return c.Next * max(1, float32(p.Onward)/p.Row.Sum.Next) }

// LatestPages calls each with the pages of up to n of the latest views.
func (c *Counts) LatestPages(n int, each func(site.PageID)) {
	for age := range min(c.Recent.Total, int64(n)) {
		each(c.Recent.at(c.Recent.Total - age).Page)
	}
}

// FirstViewed is about when a page was first viewed, unless that was among the site's first views.
func (c *Counts) FirstViewed(id site.PageID) site.Time {
	if page := c.page(id); page.First > c.Recent.Total/4 {
		return c.Latest - site.Time(c.seconds()-page.FirstAt)*site.Second
	}
	return 0
}

// ReadWith calls each with the pages that are viewed in the same sessions as a page, and their cosines with it.
func (c *Counts) ReadWith(id site.PageID, each func(page site.PageID, cosine float32)) {
	const prior = 5 // views, so that one shared session is little
	page := c.page(id)
	for _, cell := range page.Row.Cells {
		if together := cell.After + cell.Before; together > 0 {
			each(cell.Page, min(together/sqrt(float32(page.Votes+prior)*float32(c.page(cell.Page).Votes+prior)), 1))
		}
	}
}
