package segments

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/usher/internal/mining/softmax"
	"example.com/usher/internal/mining/tastes"
)

const (
	leastSample = 60 // people with several requests; with fewer, nothing can be tested

	// Classes found in reading are real if they gain so many nats a request, and so many standard errors.
	leastGain, leastErrors = 0.02, 3
	// A further class nearly always gains a little, so a plan within this share of the best gain, or a standard error, is as good.
	gainTie = 0.05
	// The last training's classes stay until others gain this much more. Classes that grow
	// from them must also leave keptShare of the people where they were.
	gainLoyalty, keptShare = 0.15, 0.85

	freshCycles, keptCycles = 15, 2 // of EM on all requests, for new classes and for the last training's
)

// A plan is one way of sorting people into classes, as tested on the sample.
type plan struct {
	basis    Basis
	classes  int
	evidence float64 // the weight of one request
	classOf  []int   // of each reader, by their earlier requests
	score    tastes.Score
	tested   bool // on enough people

	start  []int // of each reader, for the fit on all requests
	cycles int
}

func (p *plan) gain() float64 { return p.score.All.Value() }

// predicts reports whether the classes together predict held-out requests beyond chance.
// Classes of registrations were not picked from many by their gain, so they need less of it.
func (p *plan) predicts() bool {
	if p.basis == OnRegistration {
		return p.gain() > 2*p.score.All.Error()
	}
	return p.gain() >= max(leastGain, leastErrors*p.score.All.Error())
}

// beats reports whether p gains more than another plan, by a share of that one's gain and by more than chance.
func (p *plan) beats(other *plan, by float64) bool {
	return p.gain() > other.gain()+by*math.Abs(other.gain())+p.score.All.Error()
}

// findTastes sorts the sample by reading. It starts from the last training's classes, or else from
// one, and adds classes while they predict better. It returns nil if the sample is too small.
func (t *training) findTastes(ctx context.Context) *plan {
	s := &t.sample
	if len(s.readers) < leastSample || fixesRule(t.Settings) && len(t.members) > 0 {
		return nil
	}
	var plans []*plan
	former := t.formerTastes()
	if former != nil {
		plans = t.grow(ctx, former, keptShare)
	} else {
		for _, s.corpus.Evidence = range []float64{1, 3} {
			plans = append(plans, t.grow(ctx, s.tastePlan(make([]int, len(s.readers)), 1, freshCycles), 0)...)
		}
	}
	allowed := slices.SortedStableFunc(slices.Values(plans), func(a, b *plan) int { return cmp.Or(a.classes-b.classes, byGain(b, a)) })
	least := min(t.Settings.MinClasses, allowed[len(allowed)-1].classes)
	allowed = slices.DeleteFunc(allowed, func(p *plan) bool { return p.classes < least })
	best, chosen := slices.MaxFunc(allowed, byGain), allowed[0]
	if former == nil || best.beats(chosen, gainLoyalty) {
		tie := max(gainTie*math.Abs(best.gain()), best.score.All.Error())
		chosen = allowed[slices.IndexFunc(allowed, func(p *plan) bool { return p == best || p.gain() >= best.gain()-tie && p.predicts() })]
	}
	for _, p := range plans {
		t.report.Tastes = append(t.report.Tastes, TasteCount{p.classes, p.evidence, p.gain(), p == chosen})
	}
	return chosen
}

// grow returns a plan, and those that have one class more each. Unless the
// settings need more classes, they leave a share of its people where they were.
func (t *training) grow(ctx context.Context, first *plan, kept float64) []*plan {
	s, plans := &t.sample, []*plan{first}
	grower := tastes.NewGrower(s.corpus, s.earlier, first.classOf, first.classes, leastSize(t.Settings, len(s.readers)), seeded(0))
	for classes := first.classes + 1; classes <= t.Settings.MaxClasses && ctx.Err() == nil; classes++ {
		classOf, needed := grower.Grow(), classes <= t.Settings.MinClasses
		if classOf == nil || !needed && agreement(first.classOf, classOf) < kept {
			break
		}
		plans = append(plans, s.tastePlan(classOf, classes, first.cycles))
		if n := len(plans); !needed && n > 3 && plans[n-4].gain() >= slices.MaxFunc(plans[n-3:], byGain).gain() {
			break // three more classes have added nothing
		}
	}
	return plans
}

func byGain(a, b *plan) int { return cmp.Compare(a.gain(), b.gain()) }

func (s *sample) tastePlan(classOf []int, classes, cycles int) *plan {
	return &plan{OnReading, classes, s.corpus.Evidence, classOf, s.score(classOf, classes), true, classOf, cycles}
}

// formerTastes returns the plan of the last training's classes, if those were found in reading and any was a segment.
// A class that has emptied, or for which the settings leave no room, is left out unless it is in use.
func (t *training) formerTastes() *plan {
	s, ancestors := &t.sample, slices.DeleteFunc(slices.Clone(t.lineage.Start.Classes), func(a ancestor) bool { return a.Dormant })
	if t.lineage.Start.Basis != OnReading || len(ancestors) < 2 || !slices.ContainsFunc(ancestors, func(a ancestor) bool { return a.ID != "" }) {
		return nil
	}
	s.corpus.Evidence = cmp.Or(t.lineage.Start.Evidence, 1)
	for {
		m := s.mixtureOf(ancestors)
		start := tastes.Likeliest(m.Members(s.all))
		sizes, smallest := softmax.Sizes(start, len(ancestors)), None
		for class, a := range ancestors {
			if !t.inUse[a.ID] && (smallest == None || sizes[class] < sizes[smallest]) {
				smallest = class
			}
		}
		if smallest == None || len(ancestors) == 1 || len(ancestors) <= t.Settings.MaxClasses && 2*sizes[smallest] >= leastSize(t.Settings, len(start)) {
			// The ancestors have seen requests that are now held out. EM on the earlier ones forgets those.
			_, members := s.corpus.Refine(s.earlier, m.Members(s.earlier), keptCycles)
			p := s.tastePlan(tastes.Likeliest(members), len(ancestors), keptCycles)
			p.start = start
			return p
		}
		ancestors = slices.Delete(ancestors, smallest, smallest+1)
	}
}

// agreement is the share of people who have the same class in two lists.
func agreement(a, b []int) float64 {
	same := 0
	for i := range a {
		if a[i] == b[i] {
			same++
		}
	}
	return share(same, len(a))
}

// choosePlan picks between classes that start from registrations and classes found in reading. Either may be nil.
// At first a tie goes to the registrations, which place a newcomer at once, and later to what the site has.
func (t *training) choosePlan(registered, read *plan) *plan {
	if registered == nil || read == nil {
		return cmp.Or(registered, read)
	}
	if !slices.ContainsFunc(t.lineage.Classes, ancestor.isSegment) {
		if read.predicts() && (!registered.predicts() || read.beats(registered, gainTie)) {
			return read
		}
		return registered
	}
	held, rival := registered, read
	if t.lineage.Basis == OnReading {
		held, rival = read, registered
	}
	if !rival.predicts() || !rival.beats(held, gainLoyalty) {
		return held
	}
	if ids := t.lineage.livingIn(t.inUse); ids != "" {
		t.report.notice("Segments based on %s would predict %.2f times as well as the present ones. Those are kept because they have your "+
			"names, audiences or subscribers (%s). To let them be replaced, remove those.", rival.basis, math.Exp(rival.gain()-held.gain()), ids)
		return held
	}
	return rival
}
