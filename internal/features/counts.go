package features

import (
	"slices"

	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

// A View is one page view.
type View struct {
	Time           site.Time
	Person         site.PersonKey // 0 for nobody
	Page, Referrer site.PageID
	Muted          bool
	Address        string // the page's; optional, and read only for a page that is new since training
}

// Counts are what a site's views have shown so far. The zero value is ready for
// use. Observing needs exclusive access; all else only reads.
type Counts struct {
	State
	index  recentIndex
	People People // may be nil
}

// State is the part of Counts that is stored.
type State struct {
	Pages     []pageCounts
	Sections  []row // where people go from any page of a section
	Recent    recentSteps
	Top       []site.ScoredPage
	Newest    [24]site.PageID // a ring of the pages most lately viewed for the first time
	Viewed    int             // how many pages have been viewed
	Offsets   offsets
	Histories *histories // nil on a small site
	Traits    traitCounts

	Onward, Backs int64 // the sums of the pages' own

	Latest site.Time // of any view
	Clock  site.Time // the time that has passed, less long silences
	Cells  int       // in the pages' rows
	Thin   int       // the page whose row was last thinned to keep within maxCells
}

type pageCounts struct {
	Views   uint32
	Votes   uint32 // views that were not muted
	Starts  uint32 // views that began a session
	Returns uint32 // views by someone who was here a few steps before
	Onward  uint32 // views that another page followed
	Backs   uint32 // views that a return followed
	// Recalled says that it had views that those counts lack, and so is not new.
	Recalled bool

	Decayed         decayed
	First, Last     int64  // serial numbers in the recent steps
	FirstAt, LastAt uint32 // seconds on the counts' clock
	Location        location
	Row             row
}

const (
	// reach is how many steps apart two pages of a session still count as viewed together.
	reach = 6
	// maxCells bounds the memory of all rows together.
	maxCells = 3_000_000
	// longSilence is the most that the clock moves between two views, so that an
	// old log's pages do not all seem stale at the first view of today.
	longSilence = 12 * site.Hour
	// Of the site's latest steps, so many may be one person's before the rest count only in the long run.
	freshSteps = 6
	maxTop     = 256
)

// Observe counts a view. One that is older than its person's last is taken to follow it at once.
func (c *Counts) Observe(v View) {
	if v.Page < 0 {
		return
	}
	c.grow(max(v.Page, v.Referrer))
	if p := &c.Pages[v.Page].Location; p.Section == 0 && v.Address != "" {
		p.locate(v.Address)
	}
	if v.Person == 0 {
		c.ObserveStep(0, site.Step{Time: v.Time, Page: v.Page, From: v.Referrer, Muted: v.Muted})
		return
	}
	var memory [2*reach + 1]site.Step
	last := c.index.people[v.Person]
	before := c.Recent.session(last, memory[:2*reach])
	if len(before) > 0 {
		v.Time = max(v.Time, before[len(before)-1].Time)
	}
	if after := before.Extend(v.Time, v.Page, v.Referrer); len(after) > len(before) {
		after[len(before)].Muted = v.Muted
		c.ObserveStep(v.Person, after[len(before)])
	} else {
		c.Recent.at(last).Time = v.Time
		c.advance(v.Time)
	}
}

// ObserveStep counts a view whose place in its session is already known. A
// muted one adds to the totals, but to no evidence of where people go.
func (c *Counts) ObserveStep(person site.PersonKey, step site.Step) {
	if step.From == step.Page {
		return // nobody reloaded the page
	}
	c.grow(max(step.Page, step.From))
	c.advance(step.Time)
	last := c.index.people[person]
	page := &c.Pages[step.Page]
	if step.From == site.NoPage {
		page.Starts++
	} else {
		var memory [reach]site.Step
		before := c.Recent.session(last, memory[:])
		if len(before) == 0 {
			before = append(before, site.Step{Page: step.From})
		}
		c.countMove(before, step)
	}

	c.ObserveTaste(person, step)
	serial := c.record(person, step, last, page.Last)
	if page.Views == 0 && !page.Recalled {
		page.First, page.FirstAt = serial, c.seconds()
		c.Newest[c.Viewed%len(c.Newest)] = step.Page
		c.Viewed++
	}
	page.Views++
	page.Decayed = page.Decayed.after(serial - page.Last)
	if entry := c.Recent.at(serial); !step.Muted {
		// What is going on right now must not be one person's doing.
		entry.Fresh = c.Recent.within(serial, 2*freshSteps) <= freshSteps
		page.Decayed, page.Votes = page.Decayed.plusOne(entry.Fresh), page.Votes+1
	}
	page.Last, page.LastAt = serial, c.seconds()
	if serial < maxTop || serial%(maxTop/2) == 0 {
		c.updateTop()
	}
}

// ObserveTaste counts only who viewed a page, which is what Recall lacks.
func (c *Counts) ObserveTaste(person site.PersonKey, step site.Step) {
	if person != 0 && !step.Muted {
		if c.Traits.add(c.People[person].Traits, step.Page); c.Histories != nil {
			c.Histories.add(person, step.Page)
		}
	}
}

// countMove counts a step that follows others of its session.
func (c *Counts) countMove(before site.Trail, step site.Step) {
	from, to, left := &c.Pages[step.From], &c.Pages[step.Page], &c.Pages[before[len(before)-1].Page]
	left.Onward++
	c.Onward++
	returned := slices.ContainsFunc(before, func(s site.Step) bool { return s.Page == step.Page })
	if returned {
		to.Returns++
		left.Backs++
		c.Backs++
	}
	if step.Muted {
		return
	}
	c.Cells += from.Row.add(cell{Page: step.Page, Next: 1})
	if !returned {
		for i, earlier := range before {
			nearness := 2 / float32(len(before)-i+1)
			c.Cells += c.Pages[earlier.Page].Row.add(cell{Page: step.Page, After: nearness})
			c.Cells += to.Row.add(cell{Page: earlier.Page, Before: nearness})
		}
	}
	for tries := 0; c.Cells > maxCells && tries < 8*reach; tries++ {
		c.Thin = (c.Thin + 1) % len(c.Pages)
		c.Cells -= c.Pages[c.Thin].Row.thin()
	}

	if section := int(from.Location.Section); section > 0 {
		c.Sections = site.Pad(c.Sections, section+1)
		c.Sections[section].add(cell{Page: step.Page, Next: 1})
	}
	c.Offsets.add(from.Location, to.Location)
}

func (c *Counts) grow(page site.PageID) { c.Pages = site.Pad(c.Pages, int(page)+1) }

func (c *Counts) advance(to site.Time) {
	if to > c.Latest {
		c.Clock += min(to-c.Latest, longSilence)
		c.Latest = to
	}
}

func (c *Counts) seconds() uint32 { return uint32(c.Clock / site.Second) }

// page returns a page's counts, for reading. They are empty if it has none.
func (c *Counts) page(id site.PageID) *pageCounts {
	if id < 0 || int(id) >= len(c.Pages) {
		return &noCounts
	}
	return &c.Pages[id]
}

var noCounts pageCounts

// updateTop picks the most popular among the present leaders and the pages viewed since they were picked.
func (c *Counts) updateTop() {
	since := max(0, c.Recent.Total-maxTop/2)
	leaders := make([]site.ScoredPage, 0, len(c.Top)+maxTop/2)
	for _, leader := range c.Top {
		if c.Pages[leader.Page].Last <= since {
			leaders = append(leaders, site.ScoredPage{Page: leader.Page, Score: c.Popularity(leader.Page)})
		}
	}
	for serial := since + 1; serial <= c.Recent.Total; serial++ {
		if page := c.Recent.at(serial).Page; c.Pages[page].Last == serial {
			leaders = append(leaders, site.ScoredPage{Page: page, Score: c.Popularity(page)})
		}
	}
	c.Top = topk.First(leaders, maxTop, site.ByScore)
}
