package features

import "example.com/usher/internal/site"

// ContextWidth is the number of inputs that all rows share.
const ContextWidth = 37

// describeContext tells a ranker what kind of moment this is, and so which evidence to trust.
func (s *Set) describeContext() {
	in := s.Context[:0]
	in = s.describePerson(in)
	in = s.describeLastMove(in)
	in = s.describeTaste(in)
	in = s.describeCurrent(in)
	s.Context = [ContextWidth]float32(append(in,
		lg(s.support.links), lg(s.support.moves), lg(s.support.similar), lg(s.support.closest),
		2*s.nextSum, 2*s.soonSum, lgShare(s.Rows[0].Next),
	))
}

func (s *Set) describePerson(in []float32) []float32 {
	var sessions float32
	for _, step := range s.trail {
		sessions += flag(step.From == site.NoPage)
	}
	steps, session := float32(len(s.trail)), float32(s.session)
	return append(in,
		flag(s.session <= 1), lg(session), lg(steps), lg(sessions), lg((steps-session+2)/(sessions+1)),
		lg(s.value(colOwnViews, s.current)), lg(s.support.ownMoves), lg(s.support.returns), 4*s.support.returns/(min(steps, returnSteps)+1),
	)
}

func (s *Set) describeLastMove(in []float32) []float32 {
	var gap, pace, repeats, sameSection, near, ahead float32
	if n := len(s.trail); n > 1 {
		last, before, first := s.trail[n-1], s.trail[n-2], s.trail[n-s.session]
		gap, repeats = lgTime(last.Time-before.End()), lg(float32(before.Repeats))
		pace = lgTime((last.Time - first.Time) / site.Time(max(1, s.session-1)))
		here, there := &s.counts.page(last.Page).Location, &s.counts.page(before.Page).Location
		sameSection, near, ahead = flag(here.Section == there.Section), here.near(there), flag(here.Order > there.Order)
	}
	return append(in,
		gap, pace, repeats, sameSection, near, ahead,
		lgShare(s.value(colPrevNext, s.current)), lgShare(s.value(colTrailAfter, s.current)), flag(s.value(colPrevLink, s.current) > 0),
	)
}

// describeTaste tells whether the person's pages are popular, old, much linked to, and of one section.
func (s *Set) describeTaste(in []float32) []float32 {
	c := s.counts
	var popular, old, linked, local float32
	for _, recent := range s.recent {
		page := c.page(recent.Page)
		popular += lgShare(c.popularity(recent.Page))
		old += c.lgAge(page)
		linked += lg(float32(page.Location.InLinks))
		local += 4 * flag(page.Location.Section == c.page(s.current).Location.Section)
	}
	n := float32(max(len(s.recent), 1))
	return append(in, popular/n, old/n, linked/n, local/n)
}

func (s *Set) describeCurrent(in []float32) []float32 {
	c := s.counts
	here, usual := c.page(s.current), c.norms()
	return append(in,
		lg(float32(here.Views)), lgShare(c.popularity(s.current)), c.lgAge(here),
		lg(s.support.departures), 4*min((s.support.singles+1)/(s.support.departures+1), 1),
		4*c.Continues(s.current), 4*rate(here.Backs, here.Onward, usual.backs), 4*rate(here.Starts, here.Views, 1-usual.continues),
	)
}
