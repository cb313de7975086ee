package experiment

import (
	"cmp"
	"slices"
	"time"

	"example.com/usher/internal/mining/sequential"
	"example.com/usher/internal/site"
)

// The chance that any interval of an experiment ever misses the truth is 5%. The main measures get most of it.
const (
	mainAlarms, otherAlarms = 0.04, 0.01
	// segmentAlarms comes on top of that, which is one reason why results by segment are exploratory.
	segmentAlarms = 0.05
	splitAlarms   = 0.001
)

// A Result is an experiment as of the last event that was counted.
type Result struct {
	ID       int64               `json:"id"`
	Kind     site.ExperimentKind `json:"kind"`
	Name     string              `json:"name"`
	Goal     string              `json:"goal,omitempty"`
	Adaptive bool                `json:"adaptive,omitzero"`
	Since    time.Time           `json:"since"`
	Ended    time.Time           `json:"ended,omitzero"`

	// Behind says that stored events have yet to be counted.
	Behind bool `json:"-"`

	Finding Finding `json:"finding"`
	Verdict string  `json:"verdict"`
	// Winner is the group that is clearly ahead on the primary measure.
	Winner string `json:"winner,omitempty"`
	// MorePeople are needed, roughly, before an unclear result can be clear. It is 0 where that can't be told.
	MorePeople int `json:"more_people,omitzero"`

	People    int    `json:"people"`
	Anonymous int    `json:"anonymous,omitzero"` // impressions or views that named nobody, and so don't count
	List      string `json:"list,omitempty"`
	Sent      int    `json:"sent,omitzero"`

	Groups   []Group   `json:"groups"` // the control first
	Measures []Measure `json:"measures"`
	MoneyCap float64   `json:"money_cap,omitzero"` // the most that one person counts for
	// Segments are exploratory: they suggest what to test next, and prove nothing.
	Segments []Segment `json:"exploratory_segments,omitempty"`
}

// A Group is all the people who got one variant, those of an adaptive split included.
type Group struct {
	Name    string         `json:"name"`
	Content site.Variant   `json:"content,omitzero"`
	People  int            `json:"people"`
	Goals   map[string]int `json:"goals"` // people who reached each
	Money   float64        `json:"money"` // without the cap, unless a browser's claim is implausible
}

// A Segment is the leading measure among the people who were in one segment when they were exposed.
type Segment struct {
	ID      string    `json:"id"`
	Name    string    `json:"name"`
	Measure Measure   `json:"measure"`
	Shares  []float64 `json:"shares,omitempty"` // that an adaptive split now gives each group
}

// Result reads the sums. segmentName gives a segment's present name, or "" if it is no more.
func (r *Record) Result(segmentName func(id string) string) Result {
	design, all := NewDesign(r.Experiment), r.Tally.sum(everyone)
	result := r.summary(design, all)
	groups, metrics := r.compared(design, everyone), r.metrics(all)
	mainAlpha, otherAlpha := shareAlarms(metrics, groups)
	for _, m := range metrics {
		alpha := otherAlpha
		if m.main {
			alpha = mainAlpha
		}
		result.Measures = append(result.Measures, m.measure(design.Groups, groups, alpha))
	}
	switch {
	case len(groups) == 1:
		result.Finding, result.Verdict = Untested, result.describe()
		return result
	case !design.fits(groups):
		result.Finding, result.Verdict = BadSplit, result.warnOfSplit()
	default:
		result.conclude(r.lead(all), groups, mainAlpha)
	}
	result.Segments = r.bySegment(design, r.lead(all), segmentName)
	return result
}

// summary is the part of a result that compares nothing.
func (r *Record) summary(design Design, all *sums) Result {
	result := Result{
		ID: r.ID, Kind: r.Kind, Name: r.Name, Goal: r.primaryGoal(), Adaptive: r.Adaptive, Since: r.Since.Time().UTC(),
		People: all.People, Anonymous: r.Anonymous, List: r.List, Sent: r.Sent,
	}
	if r.Ended != 0 {
		result.Ended = r.Ended.UTC()
	}
	if len(all.Money) > 0 {
		result.MoneyCap = edgeOf(all.capBucket())
	}
	for group, name := range design.Groups {
		s := r.Tally.sum(func(c Cell) bool { return c.Group == group })
		result.Groups = append(result.Groups, Group{name, r.Variants[name], s.People, s.Goals, s.totalMoney(all.plausibleBucket())})
	}
	return result
}

// compared sums up some cells by group. It leaves out the people whom an adaptive split placed, if it had a choice.
func (r *Record) compared(design Design, wanted func(Cell) bool) (groups []*sums) {
	for group := range design.Groups {
		groups = append(groups, r.Tally.sum(func(c Cell) bool { return c.Group == group && (!c.Adapted || len(design.Groups) == 1) && wanted(c) }))
	}
	return groups
}

// bySegment is empty if nobody had a segment.
func (r *Record) bySegment(design Design, lead metric, segmentName func(id string) string) (segments []Segment) {
	ids, split := r.Tally.segments(), Split{}
	if slices.Equal(ids, []string{""}) {
		return nil
	}
	if r.Adaptive && r.Ended == 0 {
		split = r.Split()
	}
	alpha := segmentAlarms / float64(len(ids)*(len(design.Groups)-1))
	for _, id := range ids {
		groups := r.compared(design, func(c Cell) bool { return c.Segment == id })
		segments = append(segments, Segment{id, cmp.Or(segmentName(id), id, "No segment yet"), lead.measure(design.Groups, groups, alpha), split.Of(id)})
	}
	return segments
}

// shareAlarms gives the alpha of one comparison, on a main measure and on any other.
// One of those others that has too few outcomes to be tested takes no share.
func shareAlarms(metrics []metric, groups []*sums) (main, other float64) {
	var mainTests, otherTests float64
	for _, m := range metrics {
		for _, group := range groups[1:] {
			if m.main {
				mainTests++
			} else if m.growthNeeded(group, groups[0]) <= 1 {
				otherTests++
			}
		}
	}
	return mainAlarms / max(mainTests, 1), otherAlarms / max(otherTests, 1)
}

// fits reports whether the groups' sizes agree with their fixed shares.
func (d *Design) fits(groups []*sums) bool {
	people := Tally(groups).sum(everyone).People
	for i, group := range groups {
		if !sequential.Plausible(group.People, people, d.shares[i], splitAlarms/float64(len(groups))) {
			return false
		}
	}
	return true
}

// LatestHoldout finds it among results that come latest first. It is nil if there has been none.
func LatestHoldout(results []Result) *Result {
	if i := slices.IndexFunc(results, func(r Result) bool { return r.Kind == site.OfHoldout }); i >= 0 {
		return &results[i]
	}
	return nil
}
