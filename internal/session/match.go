package session

import (
	"cmp"
	"slices"

	"example.com/usher/internal/site"
)

// A log, a table, a back end and the tag may all report the same view, and no
// id says so. Views are matched by their page and time, one source after another,
// and of each match one record stays: the one that best knows who it was.

const (
	sources = int(site.FromBrowser) + 1
	// tolerance is how far apart two reports of a view may be, once their clocks agree.
	tolerance = 5 * site.Second
	// maxCandidates bounds the work for one view of a very busy page.
	maxCandidates = 256
)

// A view is one page view or search, as the sources so far have reported it.
type view struct {
	time    site.Time   // on the first source's clock
	tagged  site.Time   // when the tag reported it, on that clock, or 0
	subject site.PageID // the page, or below NoPage for a search's words
	sources uint8       // a bit for each source that knows first's person by the same id
	alone   bool        // its source tells of other traffic than the earlier ones
	matched bool        // in the present round
	first   *record     // from the earliest source
	kept    *record
}

func bySubjectAndTime(a, b view) int {
	switch {
	case a.subject != b.subject:
		return cmp.Compare(a.subject, b.subject)
	case a.time != b.time:
		return cmp.Compare(a.time, b.time)
	}
	return cmp.Compare(a.first.order, b.first.order)
}

// views are sorted by subject and time.
type views []view

// between returns those of one subject from one time up to and including another.
func (vs views) between(subject site.PageID, from, to site.Time) views {
	at := func(vs views, time site.Time) int {
		i, _ := slices.BinarySearchFunc(vs, time, func(v view, time site.Time) int {
			if v.subject != subject {
				return cmp.Compare(v.subject, subject)
			}
			return cmp.Compare(v.time, time)
		})
		return i
	}
	vs = vs[at(vs, from):]
	return vs[:at(vs, to+1)]
}

// matchSources discards all but one record of each view, and a log's prefetches.
func (b *Builder) matchSources() (clocks Clocks) {
	var known views
	for source := range site.Source(sources) {
		m := matcher{known: known, reports: b.viewsFrom(source, b.groups())}
		if len(known) > 0 {
			clocks[source] = align(known, m.reports)
		}
		slices.SortFunc(m.reports, bySubjectAndTime)
		m.matchAll()
		if source == site.FromBrowser {
			m.dropPrefetches(b.viewsFrom(source, [][]record{b.overCap}), clocks[source].Offset)
			break
		}
		known = append(known, slices.DeleteFunc(m.reports, func(r view) bool { return r.matched })...)
		for i := range known {
			known[i].matched = false
		}
		slices.SortFunc(known, bySubjectAndTime)
	}
	return clocks
}

// viewsFrom lists a source's views and searches that are near enough in time to another source's.
func (b *Builder) viewsFrom(source site.Source, groups [][]record) (list views) {
	others := b.spanOfOthers(source)
	for _, group := range groups {
		for records := range byPerson(group) {
			var knownTo uint8
			for i := range records {
				knownTo |= 1 << records[i].source
			}
			for i := range records {
				r := &records[i]
				if r.source != source || r.kind != site.View && r.kind != site.Query || !others.near(span{r.time, r.time}) {
					continue
				}
				v := view{time: r.time, subject: r.page, sources: knownTo, first: r, kept: r}
				if r.kind == site.Query {
					v.subject = site.NoPage - 2 - r.referrer
				}
				list = append(list, v)
			}
		}
	}
	return list
}

// A matcher pairs one source's reports with the views that are known already.
type matcher struct {
	known, reports views
	// affinity says how many views a reported person and a known one seem to share, in parts of oneView.
	affinity map[[2]site.PersonKey]int
}

// A report with more than tellingCandidates says nothing of any one. Fewer share oneView evenly.
const tellingCandidates, oneView = 4, 12

// matchAll makes the surest matches first, so that on a busy page nobody takes another's view.
func (m *matcher) matchAll() {
	m.countAffinities()
	named := func(r *view) bool { return r.first.key != 0 }
	nearest := func(r, v *view) float64 { return float64(max(r.time-v.time, v.time-r.time)) }
	m.match(tolerance, named, func(r, v *view) (float64, bool) { return nearest(r, v), m.samePerson(r, v) > oneView })
	m.match(tolerance, named, func(r, v *view) (float64, bool) { return nearest(r, v), !r.alone })
	// Where it matters little whose view it is, taking the earliest leaves the fewest over.
	m.match(tolerance, func(r *view) bool { return !named(r) && !r.alone }, func(r, v *view) (float64, bool) { return float64(v.time - r.time), true })
}

func (m *matcher) countAffinities() {
	m.affinity = map[[2]site.PersonKey]int{}
	for i := range m.reports {
		r := &m.reports[i]
		if r.first.key == 0 || r.alone {
			continue
		}
		if candidates := m.known.between(r.subject, r.time-tolerance, r.time+tolerance); len(candidates) <= tellingCandidates {
			for _, v := range candidates {
				m.affinity[[2]site.PersonKey{r.first.key, v.first.key}] += oneView / len(candidates)
			}
		}
	}
}

// samePerson is above oneView where more than these two views say that they are one person's.
func (m *matcher) samePerson(r, v *view) int {
	if r.first.key == v.kept.key {
		return 2 * oneView
	}
	return m.affinity[[2]site.PersonKey{r.first.key, v.first.key}]
}

// match gives each wanted report the cheapest view that is allowed, from up to
// early before it. A view with another referrer is the last resort.
func (m *matcher) match(early site.Time, wanted func(r *view) bool, cost func(r, v *view) (cost float64, allowed bool)) {
	const otherReferrer = float64(site.Day)
	for i := range m.reports {
		r := &m.reports[i]
		if r.matched || !wanted(r) {
			continue
		}
		var best *view
		var least float64
		candidates := m.known.between(r.subject, r.time-early, r.time+tolerance)
		for j := range candidates[:min(len(candidates), maxCandidates)] {
			v := &candidates[j]
			if v.matched || !mayBeSame(r, v) {
				continue
			}
			c, allowed := cost(r, v)
			if r.first.referrer != v.kept.referrer {
				c += otherReferrer
			}
			if allowed && (best == nil || c < least) {
				best, least = v, c
			}
		}
		if best != nil {
			best.absorb(r)
		}
	}
}

// mayBeSame rules out two people whose ids are of one kind, and differ.
func mayBeSame(r, v *view) bool {
	a, b := r.first.key, v.kept.key
	if a == b || a == 0 || b == 0 || a.IsUser() != b.IsUser() {
		return true
	}
	return !a.IsUser() && r.sources&(1<<v.kept.source) == 0
}

// absorb makes a report one with the view. What only the discarded record knew goes to the kept one.
func (v *view) absorb(r *view) {
	v.matched, r.matched = true, true
	if r.first.frequency == site.OverCap {
		return
	}
	if r.first.source == site.FromBrowser {
		v.tagged = r.time
	}
	kept, other := v.kept, r.first
	if other.knowsVisitor() >= kept.knowsVisitor() {
		kept, other = other, kept
	}
	other.flags |= discarded
	if kept.source == site.FromBrowser {
		other.flags |= vouches
		if kept.frequency == site.Repeated && !other.is(suspect) {
			kept.frequency = site.Uncapped // it weighs what it would have without the tag
		}
	}
	if kept.referrer == site.NoPage {
		kept.referrer = other.referrer
	}
	kept.flags |= other.flags & suspect
	v.kept = kept
}

// knowsVisitor ranks the records of one view. Of equals the later source wins,
// since goals and the hold-out go by the tag's or the back end's ids.
func (r *record) knowsVisitor() int {
	switch {
	case r.key.IsUser() && !r.is(marked):
		return 6
	case r.is(marked):
		return 5 // and so the view is left out with its robot
	case r.key != 0 && r.source != site.FromLog:
		return 4
	case r.key != 0 && !r.is(suspect):
		return 3
	case r.source == site.FromBrowser:
		return 2 // few robots run the tag, so the suspect may be a proxy
	case r.key != 0:
		return 1
	}
	return 0
}
