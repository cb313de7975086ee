package experiment

import (
	"iter"
	"maps"
	"net/url"
	"slices"

	"example.com/usher/internal/site"
)

// A Count takes one batch of events into the open experiments. Make it, give it the
// links of its Visitors and the stored participants of its Keys, and Run it.
type Count struct {
	Links  site.Links
	People map[site.PersonKey]*Participant
	// SegmentOf gives the id of the segment that a person was in before an exposure, or "".
	SegmentOf func(kind site.ExperimentKind, person site.Person, at site.Time) string

	events  []*site.Event
	open    map[int64]*trial
	reading map[subject][]*trial // an ended one may stand beside its successor
	since   site.Time            // the earliest that any of those takes from a table
	touched map[site.PersonKey]*Participant
}

// A trial is an open experiment during a count.
type trial struct {
	*Record
	Design
	since   site.Time
	changed bool
}

type subject struct {
	kind site.ExperimentKind
	name string
}

// NewCount readies the events for those of the open experiments that have yet to read them.
func NewCount(open, reading []*Record, events []site.Event) *Count {
	c := &Count{
		People: map[site.PersonKey]*Participant{}, touched: map[site.PersonKey]*Participant{},
		open: map[int64]*trial{}, reading: map[subject][]*trial{}, since: Earliest(reading),
	}
	for _, r := range open {
		t := &trial{Record: r, Design: NewDesign(r.Experiment), since: r.Since.Time()}
		if c.open[r.ID] = t; slices.Contains(reading, r) {
			c.reading[subject{r.Kind, r.Name}] = append(c.reading[subject{r.Kind, r.Name}], t)
		}
	}
	for i := range events {
		// A log's clients can't be assigned, and one network must not pass for a crowd.
		if e := &events[i]; e.Source != site.FromLog && e.Frequency != site.OverCap && c.matters(e) {
			c.events = append(c.events, e)
		}
	}
	slices.SortFunc(c.events, func(a, b *site.Event) int { return moment{a.Time, a.Position}.compare(moment{b.Time, b.Position}) })
	return c
}

// Earliest is the time before which no imported event matters to any of the experiments.
func Earliest(records []*Record) site.Time {
	earliest := records[0].Earliest
	for _, r := range records {
		earliest = min(earliest, r.Earliest)
	}
	return earliest
}

func (c *Count) matters(e *site.Event) bool {
	if e.Source == site.FromTable && e.Time < c.since {
		return false
	}
	for range c.exposedTo(e) {
		return true
	}
	return e.Links() || isOutcome(e) && !e.Nobody()
}

// exposedTo yields the experiments that an event brings its person into.
func (c *Count) exposedTo(e *site.Event) iter.Seq[*trial] {
	return func(yield func(*trial) bool) {
		var trials []*trial
		switch {
		case e.Type == site.View:
			if trials = c.reading[subject{site.OfHoldout, string(site.OfHoldout)}]; e.Name != "" {
				parameters, _ := url.ParseQuery(e.Name)
				trials = slices.Concat(trials, c.reading[subject{site.OfMailing, parameters.Get("utm_campaign")}])
			}
		case e.Type == site.Impression && e.Variant != "":
			campaign, _ := e.Variant.Split()
			trials = c.reading[subject{site.OfCampaign, campaign}]
		}
		for _, t := range trials {
			// A posted impression is of the variants that run when it arrives, whatever time it states.
			inTime := e.Time >= t.since || t.Kind == site.OfCampaign && e.Source != site.FromTable
			if inTime && t.covers(e.Position) && !yield(t) {
				return
			}
		}
	}
}

// Visitors lists those whose links the count needs.
func (c *Count) Visitors() []string {
	visitors := map[string]bool{}
	for _, e := range c.events {
		visitors[e.Visitor] = true
	}
	delete(visitors, "")
	return slices.Sorted(maps.Keys(visitors))
}

// Keys lists the people whom the count may change, once it has its links.
func (c *Count) Keys() []site.PersonKey {
	var keys []site.PersonKey
	for _, e := range c.events {
		keys = append(keys, c.Links.Owner(e).Key())
	}
	for visitor, link := range c.Links {
		keys = append(keys, site.Person{Visitor: visitor}.Key(), site.Person{User: link.User}.Key())
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// Run changes the records' sums. It returns the records and the participants that changed.
func (c *Count) Run() (changed []*Record, people map[site.PersonKey]*Participant) {
	for _, visitor := range slices.Sorted(maps.Keys(c.Links)) {
		if key, link := (site.Person{Visitor: visitor}).Key(), c.Links[visitor]; c.People[key] != nil {
			c.touch(key).handOver(c.touch(site.Person{User: link.User}.Key()), link.Time)
		}
	}
	for _, e := range c.events {
		c.take(e)
	}
	for _, key := range slices.Sorted(maps.Keys(c.touched)) {
		p := c.touched[key]
		for i := range p.Exposures {
			x := &p.Exposures[i]
			t := c.open[x.Experiment]
			if t.Kind == site.OfHoldout { // a visitor who signs in takes the user's group
				x.Group = t.Assign(key, nil)
			}
			t.count(p, x, +1)
			t.changed = true
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.open)) {
		if t := c.open[id]; t.changed {
			t.trim()
			changed = append(changed, t.Record)
		}
	}
	return changed, c.touched
}

// touch takes a person out of the sums until the end of the run, so that they may change.
func (c *Count) touch(key site.PersonKey) *Participant {
	if p := c.touched[key]; p != nil {
		return p
	}
	p := c.People[key]
	if p == nil {
		p = &Participant{}
	}
	p.Exposures = slices.DeleteFunc(p.Exposures, func(x Exposure) bool { return c.open[x.Experiment] == nil })
	for i := range p.Exposures {
		t := c.open[p.Exposures[i].Experiment]
		t.count(p, &p.Exposures[i], -1)
		t.changed = true
	}
	c.touched[key] = p
	return p
}

func (c *Count) take(e *site.Event) {
	owner := c.Links.Owner(e)
	person := func() *Participant {
		p := c.touch(owner.Key())
		p.Latest = max(p.Latest, e.Time)
		return p
	}
	if isOutcome(e) && !e.Nobody() {
		person().addOutcome(outcomeOf(e))
	}
	for t := range c.exposedTo(e) {
		x := Exposure{moment: moment{e.Time, e.Position}, Experiment: t.ID}
		switch t.Kind {
		case site.OfHoldout:
			x.Sessions = []session{sessionOf(e)}
		case site.OfCampaign:
			_, variant := e.Variant.Split()
			_, fixed := t.draw(e.Key())
			x.Group, x.Adapted = slices.Index(t.Groups, variant), !fixed
		}
		switch {
		case x.Group < 0:
		case e.Nobody():
			t.Anonymous, t.changed = t.Anonymous+1, true
		default:
			p := person()
			if known := p.exposure(t.ID); known == nil || x.compare(known.moment) < 0 {
				x.Segment = c.SegmentOf(t.Kind, owner, e.Time)
			}
			p.expose(x)
			t.Earliest = min(t.Earliest, e.Time)
		}
	}
}
