package session

import (
	"cmp"
	"math"
	"slices"

	"example.com/usher/internal/site"
)

// Clocks say, by source, how its views line up with those of the sources before it.
type Clocks [sources]Alignment

// An Alignment holds for one source over one period.
type Alignment struct {
	Offset site.Time // by which its clock is ahead
	// Alone says that it tells of other traffic, as an app's back end beside a site's log.
	Alone bool
}

const (
	// maxOffset allows for any time zone that was taken for UTC.
	maxOffset = 15 * site.Hour
	// A period is a whole number of days with at least periodViews views, of which sampledViews are tried.
	periodViews  = 200
	sampledViews = 1000
)

// A span runs from a source's first event to its last.
type span struct{ from, to site.Time }

func (s *span) add(at site.Time) {
	if at != 0 {
		s.from, s.to = min(cmp.Or(s.from, at), at), max(s.to, at)
	}
}

func (s span) near(t span) bool {
	return s.from != 0 && t.from != 0 && s.from-maxOffset <= t.to && t.from <= s.to+maxOffset
}

func (b *Builder) spanOfOthers(source site.Source) (others span) {
	for other, s := range b.spans {
		if site.Source(other) != source && s.near(b.spans[source]) {
			others.add(s.from)
			others.add(s.to)
		}
	}
	return others
}

// overlaps reports whether any two sources could have reported the same view.
func (b *Builder) overlaps() bool {
	for source := range site.Source(sources) {
		if b.spanOfOthers(source) != (span{}) {
			return true
		}
	}
	return false
}

// align puts reports on the known views' clock, period by period, since clocks
// drift and summer time ends. It returns what held for the last period.
func align(known, reports views) (a Alignment) {
	slices.SortFunc(reports, func(a, b view) int {
		return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.first.order, b.first.order))
	})
	for len(reports) > 0 {
		end := min(periodViews, len(reports))
		for end < len(reports) && reports[end].time/site.Day == reports[end-1].time/site.Day {
			end++
		}
		period := reports[:end]
		a = alignPeriod(known, period, a.Offset)
		for i := range period {
			period[i].time, period[i].alone = period[i].time-a.Offset, a.Alone
		}
		reports = reports[end:]
	}
	return a
}

func alignPeriod(known, period views, lastOffset site.Time) Alignment {
	sample := make(views, min(len(period), sampledViews))
	for i := range sample {
		sample[i] = period[i*len(period)/len(sample)]
	}
	best := coincide(known, sample, 0)
	if c := coincide(known, sample, lastOffset); c.excess() > best.excess() {
		best = c
	}
	// This offset was picked from thousands, so it has to stand well clear of chance.
	if c := coincide(known, sample, commonestOffset(known, sample)); c.hits >= best.hits && c.significant() {
		best = c
	}
	return Alignment{best.offset, !best.worthMatching()}
}

// coincidences count the sampled reports that find a view at some offset, and
// how many would by chance, as they do at offsets a minute or so away.
type coincidences struct {
	offset              site.Time
	tried, hits, chance float64
}

func coincide(known, sample views, offset site.Time) coincidences {
	hitsAt := func(offset site.Time) (hits float64) {
		for i := range sample {
			r := &sample[i]
			candidates := known.between(r.subject, r.time-offset-tolerance, r.time-offset+tolerance)
			if slices.ContainsFunc(candidates[:min(len(candidates), maxCandidates)], func(v view) bool { return mayBeSame(r, &v) }) {
				hits++
			}
		}
		return hits
	}
	c := coincidences{offset: offset, tried: float64(len(sample)), hits: hitsAt(offset)}
	for _, away := range [...]site.Time{-73, -47, 47, 73} {
		c.chance += hitsAt(offset+away*site.Second) / 4
	}
	return c
}

func (c coincidences) excess() float64 { return c.hits - c.chance }

func (c coincidences) significant() bool {
	return c.excess() >= 8+3*math.Sqrt(c.chance*(1-c.chance/c.tried))
}

// worthMatching reports whether matching would join more reports of one view than it would different views.
func (c coincidences) worthMatching() bool {
	if c.hits == c.tried {
		return true
	}
	doubled := c.tried * max(c.excess(), 0) / (c.tried - c.chance)
	return doubled >= (c.tried-doubled)*c.chance/c.tried
}

// commonestOffset finds the most frequent difference in time between a report
// and a view of the same page. Rarely viewed pages tell most, so they go first.
func commonestOffset(known, sample views) site.Time {
	const maxDifferences, leastReports = 50_000, 20
	type neighbours struct {
		at    site.Time
		views views
	}
	var all []neighbours
	for _, r := range sample {
		if near := known.between(r.subject, r.time-maxOffset, r.time+maxOffset); len(near) > 0 && len(near) <= maxDifferences {
			all = append(all, neighbours{r.time, near})
		}
	}
	slices.SortStableFunc(all, func(a, b neighbours) int { return len(a.views) - len(b.views) })
	var differences []site.Time
	for i, n := range all {
		if i >= leastReports && len(differences) > maxDifferences {
			break
		}
		for _, v := range n.views {
			differences = append(differences, n.at-v.time)
		}
	}
	slices.Sort(differences)
	var offset site.Time
	for start, end, most := 0, 0, 0; end < len(differences); end++ {
		for differences[end]-differences[start] > tolerance {
			start++
		}
		if end-start >= most {
			most, offset = end-start+1, differences[(start+end)/2]
		}
	}
	return offset
}
