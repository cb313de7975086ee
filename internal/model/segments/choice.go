package segments

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/site"
)

const (
	// More classes nearly always lower the C index a little, so one that is
	// within this of the least is as good.
	nearTie = 0.01
	// Where users form no clear groups, quite different clusterings score alike.
	// Segments would change with every training, if a new one did not have to
	// beat the old by this share of its index, besides a near tie.
	loyalty = 0.15
)

// choose reports the candidates, and returns the one to use or nil.
func (t *training) choose(candidates []*candidate) *candidate {
	r := t.report
	var last *candidate
	if end := len(candidates) - 1; candidates[end].inherited {
		candidates, last = candidates[:end], candidates[end]
	}
	usable := func(c *candidate) bool { return c.Refused == "" }
	if fixesCount(t.Settings) && !slices.ContainsFunc(candidates, usable) {
		usable = func(c *candidate) bool { return c.Found > 1 }
	}
	if r.Formless {
		usable = fewest(candidates, usable)
	}
	pinned := last != nil && t.lineage.initialIn(t.inUse)
	if pinned { // a class that is in use is never too small
		usable = func(c *candidate) bool { return !r.Formless && c.keeps(last) }
	}
	chosen := best(candidates, usable)
	if last != nil && (pinned || usable(last)) && (chosen == nil || last.CIndex <= chosen.CIndex*(1+loyalty)+nearTie) {
		place := slices.IndexFunc(candidates, last.samePlace)
		candidates[place], chosen = last, last
	}
	for _, method := range []string{site.AutoClass, site.RPCL} {
		if chosen != nil && chosen.Method == method {
			chosen.Best, chosen.Chosen = true, true
		} else if c := best(candidates, func(c *candidate) bool { return c.Method == method && usable(c) }); c != nil {
			c.Best = true
		}
	}
	for _, c := range candidates {
		r.Candidates = append(r.Candidates, c.Candidate)
	}
	if chosen != nil {
		t.explain(chosen)
	}
	return chosen
}

// initialIn reports whether segments that the owner relies on start from the last training's initial classes.
func (l *lineage) initialIn(inUse map[string]bool) bool {
	return l.Basis == OnRegistration && l.livingIn(inUse) != ""
}

// keeps reports whether each of another candidate's classes has one of its own here, with most of its members.
func (c *candidate) keeps(other *candidate) bool {
	taken := make([]bool, c.Classes)
	for class, size := range softmax.Sizes(other.labels, other.Classes) {
		went := make([]int, c.Classes)
		for i, label := range other.labels {
			if label == class {
				went[c.labels[i]]++
			}
		}
		if heir := softmax.Best(went); size > 0 {
			if taken[heir] || share(went[heir], size) < mostly {
				return false
			}
			taken[heir] = true
		}
	}
	return true
}

func (t *training) explain(c *candidate) {
	r := t.report
	switch r.Method = c.Method; {
	case c.inherited && t.lineage.initialIn(t.inUse):
		r.MethodWhy = fmt.Sprintf("the last training's %d classes are kept, since some are in use and no new ones both keep them all and clearly beat their C index (%.3f)", c.Found, c.CIndex)
	case r.Formless && !fixesCount(t.Settings):
		r.MethodWhy = fmt.Sprintf("the fewest classes that the settings allow (%d) are used, whatever the C index", c.Found)
	case c.inherited:
		r.MethodWhy = fmt.Sprintf("the last training's %d classes are kept, since no new ones clearly beat their C index (%.3f)", c.Found, c.CIndex)
	case fixesCount(t.Settings):
		r.MethodWhy = fmt.Sprintf("the settings ask for %d classes, whose C index is %.3f", c.Classes, c.CIndex)
	default:
		r.MethodWhy = fmt.Sprintf("%d classes are the fewest with a C index (%.3f) within %g of the least", c.Found, c.CIndex, nearTie)
	}
	if c.Method == t.Settings.Method {
		r.MethodWhy = "the settings name this method, and " + r.MethodWhy
	}
	if r.Formless {
		r.MethodWhy += ". The registrations show no real groups: their columns go together no more than shuffled ones would, " +
			"and no number has separate peaks, so these classes are an arbitrary division"
	}
	if c.Refused != "" && fixesCount(t.Settings) {
		r.notice("The settings fix the number of classes at %d, though %s.", c.Classes, c.Refused)
	}
	if c.Found < t.Settings.MinClasses {
		r.notice("The settings ask for %d classes, but the registrations fill only %d.", t.Settings.MinClasses, c.Found)
	}
}

func fixesCount(s site.SegmentSettings) bool { return s.MinClasses == s.MaxClasses }

// fewest narrows a test to the candidates with the fewest classes among those that pass it.
func fewest(candidates []*candidate, allowed func(*candidate) bool) func(*candidate) bool {
	least := maxClasses
	for _, c := range candidates {
		if allowed(c) {
			least = min(least, c.Found)
		}
	}
	return func(c *candidate) bool { return allowed(c) && c.Found <= least }
}

// best returns the allowed candidate with the fewest classes among those that
// nearly tie for the least C index, or nil.
func best(candidates []*candidate, allowed func(*candidate) bool) *candidate {
	pool := slices.DeleteFunc(slices.Clone(candidates), func(c *candidate) bool { return !allowed(c) })
	if len(pool) == 0 {
		return nil
	}
	byIndex := func(a, b *candidate) int { return cmp.Compare(a.CIndex, b.CIndex) }
	least := slices.MinFunc(pool, byIndex).CIndex
	pool = slices.DeleteFunc(pool, func(c *candidate) bool { return c.CIndex > least+nearTie })
	return slices.MinFunc(pool, func(a, b *candidate) int {
		return cmp.Or(cmp.Compare(a.Found, b.Found), cmp.Compare(a.Classes, b.Classes), byIndex(a, b))
	})
}
