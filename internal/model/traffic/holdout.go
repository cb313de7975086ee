package traffic

import (
	"math/rand/v2"
	"time"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/sequential"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// HeldOut reports whether a person gets the plain site. The answer is fixed for
// one hold-out, and drawn anew for the next. A request that names nobody is never
// held out, since it can't be counted.
func HeldOut(key site.PersonKey, s site.HoldoutSettings) bool {
	if s.Share <= 0 || key == 0 || key == (site.Person{}).Key() {
		return false
	}
	var draw rand.PCG
	draw.Seed(uint64(key), xxhash.Sum64String(s.Since))
	return float64(draw.Uint64()>>11)/(1<<53) < s.Share
}

// An Effect is the hold-out's result.
type Effect struct {
	Finding Finding
	Verdict string // one line, in plain words
	Since   site.Time
	Share   float64 // that should be held out

	Personalized, Plain int  // people in each group
	SplitOK             bool // whether those numbers agree with Share
	// Measures are pages per session, return rate and goal rate; none while the hold-out is off.
	Measures []Measure
}

// A Finding is what can be said of one measure, or of the hold-out as a whole.
type Finding string

const (
	Off      Finding = "off"
	BadSplit Finding = "uneven split"
	TooEarly Finding = "not enough data yet"
	Unclear  Finding = "no clear difference"
	Better   Finding = "better"
	Worse    Finding = "worse"
	Mixed    Finding = "mixed"
)

// A Measure compares the two groups' means over people.
type Measure struct {
	Name                string
	Rate                bool // whether the means are shares of people
	Personalized, Plain float64
	Finding             Finding
	// Difference and Lift are zero while it is TooEarly.
	sequential.Comparison
}

const (
	// falseAlarms bounds the chance that any measure's interval ever misses the truth.
	falseAlarms = 0.05
	// splitAlarms does so for the check of the split.
	splitAlarms = 0.001
	// The intervals rest on the normal approximation, so they wait for minPeople in
	// each group, and for a rate until minOutcomes of either kind are expected in each.
	minPeople   = 100
	minOutcomes = 10
	// maxSessionPages keeps a few endless sessions from deciding the result.
	maxSessionPages = 30
)

// A group holds one observation of each measure for each of its people.
type group struct{ pages, returned, reached sequential.Sample }

type effectTally struct {
	site.HoldoutSettings
	since               site.Time
	off                 string // why nothing is measured
	personalized, plain group
}

func newEffectTally(s site.HoldoutSettings) *effectTally {
	start, err := time.Parse(time.RFC3339, s.Since)
	switch {
	case s.Share <= 0:
		return &effectTally{off: "No hold-out is running, so Usher's effect is not being measured."}
	case err != nil:
		return &effectTally{off: "The hold-out can't be measured: holdout.since is not an RFC 3339 time."}
	}
	return &effectTally{HoldoutSettings: s, since: site.TimeOf(start)}
}

func (t *effectTally) add(person int, p *session.Person) {
	switch {
	case t.off != "" || person == nobody || p.FromLog:
	case HeldOut(p.Key, t.HoldoutSettings):
		t.plain.add(p, t.since)
	default:
		t.personalized.add(p, t.since)
	}
}

func (t *effectTally) report(m *Model) { m.Effect = t.effect() }

func (t *effectTally) effect() Effect {
	if t.off != "" {
		return Effect{Finding: Off, Verdict: t.off}
	}
	personalized, plain := t.personalized, t.plain
	e := Effect{Since: t.since, Share: t.Share, Personalized: personalized.pages.N, Plain: plain.pages.N}
	e.SplitOK = sequential.Plausible(e.Plain, e.Plain+e.Personalized, t.Share, splitAlarms)
	e.Measures = []Measure{{Name: "pages per session"}, {Name: "return rate", Rate: true}, {Name: "goal rate", Rate: true}}
	alpha := falseAlarms / float64(len(e.Measures))
	e.Measures[0].compare(personalized.pages, plain.pages, alpha)
	e.Measures[1].compare(personalized.returned, plain.returned, alpha)
	e.Measures[2].compare(personalized.reached, plain.reached, alpha)
	e.Finding, e.Verdict = e.conclude()
	return e
}

// add counts a person who has viewed a page since the given time. Impressions and
// clicks bring nobody in, because only one group can make them.
func (g *group) add(person *session.Person, since site.Time) {
	sessions, pages := 0, 0
	for steps := range person.Trail.Sessions() {
		for len(steps) > 0 && steps[0].Time < since {
			steps = steps[1:]
		}
		if len(steps) > 0 {
			sessions, pages = sessions+1, pages+min(len(steps), maxSessionPages)
		}
	}
	if sessions == 0 {
		return
	}
	reached := 0.0
	for _, action := range person.Actions {
		if action.Type == site.Goal && action.Time >= since {
			reached = 1
		}
	}
	g.pages.Add(share(pages, sessions))
	g.returned.Add(float64(min(sessions-1, 1)))
	g.reached.Add(reached)
}

func (m *Measure) compare(personalized, plain sequential.Sample, alpha float64) {
	m.Personalized, m.Plain = personalized.Mean, plain.Mean
	fewer, mean := float64(min(personalized.N, plain.N)), sequential.Pool(personalized, plain).Mean
	if fewer < minPeople || m.Rate && fewer*min(mean, 1-mean) < minOutcomes {
		m.Finding = TooEarly
		return
	}
	m.Comparison = sequential.Compare(personalized, plain, alpha)
	switch {
	case m.Difference.Contains(0):
		m.Finding = Unclear
	case m.Difference.Estimate > 0:
		m.Finding = Better
	default:
		m.Finding = Worse
	}
}
