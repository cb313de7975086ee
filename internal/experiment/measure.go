package experiment

import (
	"math"
	"slices"

	"example.com/usher/internal/mining/sequential"
	"example.com/usher/internal/site"
)

const (
	// The intervals rest on the normal approximation, so they wait for minPeople in each
	// group, and until the smaller one would be expected to have minOutcomes of either kind.
	minPeople, minOutcomes = 100, 10
	// reportedGoals are the commonest.
	reportedGoals = 20
	// widestLift is the width of an interval of lift beyond which it says nothing.
	widestLift = 2.0
)

// A Unit says what a measure's means are.
type Unit string

const (
	Rate   Unit = "rate" // a share of people
	Amount Unit = "money"
	Number Unit = "number"
)

// A metric reads one value for each person from the sums.
type metric struct {
	name   string
	unit   Unit
	main   bool // the verdict goes by it
	sample func(*sums) sequential.Sample
	// outcomes counts the people of the rarer kind, on whom the variance rests.
	outcomes func(*sums) float64
}

func rate(name string, people func(*sums) int) metric {
	return metric{
		name: name, unit: Rate,
		sample: func(s *sums) sequential.Sample {
			return sequential.FromSums(s.People, float64(people(s)), float64(people(s)))
		},
		outcomes: func(s *sums) float64 { return float64(min(people(s), s.People-people(s))) },
	}
}

var goalRate = rate("goal rate", func(s *sums) int { return s.AnyGoal })

// goalMetric caps money at a quantile of all groups together.
func goalMetric(goal string, all *sums) metric {
	if goal != Money {
		return rate(goal, func(s *sums) int { return s.Goals[goal] })
	}
	capBucket := all.capBucket()
	return metric{
		name: "money per person", unit: Amount,
		sample:   func(s *sums) sequential.Sample { return s.moneyPerPerson(capBucket) },
		outcomes: func(s *sums) float64 { return float64(s.Money.people()) / 2 }, // their amounts are skewed as well
	}
}

// metrics lists what the experiment is measured by, with the main ones first.
func (r *Record) metrics(all *sums) (list []metric) {
	primary := r.primaryGoal()
	if primary != "" {
		list = append(list, goalMetric(primary, all))
	}
	if r.Kind == site.OfHoldout {
		list = append(list,
			metric{
				name: "pages per session", unit: Number, outcomes: func(s *sums) float64 { return float64(s.People) },
				sample: func(s *sums) sequential.Sample { return sequential.FromSums(s.Pages.N, s.Pages.Sum, s.Pages.Squares) },
			},
			rate("return rate", func(s *sums) int { return s.Returned }),
			goalRate)
	}
	for i := range list {
		list[i].main = i == 0 || primary == ""
	}
	goals := slices.DeleteFunc(commonestFirst(all.Goals), func(goal string) bool { return goal == Money })
	if goals = goals[:min(len(goals), reportedGoals)]; len(all.Money) > 0 {
		goals = append(goals, Money)
	}
	for _, goal := range goals {
		if goal != primary {
			list = append(list, goalMetric(goal, all))
		}
	}
	return list
}

// lead is the measure that an adaptive split follows, and that segments are compared by.
func (r *Record) lead(all *sums) metric {
	if r.Goal == "" && all.AnyGoal > 0 {
		return goalRate
	}
	return r.metrics(all)[0]
}

// A Finding is what can be said of a group against the control, or of a whole experiment.
type Finding string

const (
	Untested Finding = "nothing to compare"
	BadSplit Finding = "uneven split"
	TooEarly Finding = "not enough data yet"
	Unclear  Finding = "no clear difference"
	Better   Finding = "better"
	Worse    Finding = "worse"
	Mixed    Finding = "mixed"
)

// A Measure has one Value for each group, in their order.
type Measure struct {
	Name    string  `json:"name"`
	Unit    Unit    `json:"unit"`
	Primary bool    `json:"primary"`
	Values  []Value `json:"values"`
}

// A Value is a group's mean over its people. All but the control's are compared with that.
type Value struct {
	Group   string  `json:"group"`
	People  int     `json:"people"`
	Mean    float64 `json:"mean"`
	Finding Finding `json:"finding,omitempty"`
	// Difference is nil while it is too early, and Lift also while its bounds are too wide to mean anything.
	Difference *sequential.Interval `json:"difference,omitzero"`
	Lift       *sequential.Interval `json:"lift,omitzero"`
}

// growthNeeded is the factor by which two groups must grow before they can be compared. It is infinite while nobody has an outcome.
func (m *metric) growthNeeded(treated, control *sums) float64 {
	fewer := float64(min(treated.People, control.People))
	both := Tally{treated, control}.sum(everyone)
	return max(minPeople/fewer, minOutcomes/(fewer*m.outcomes(both)/float64(max(both.People, 1))))
}

// measure compares each group with the first. Each interval ever misses the truth with a chance of alpha.
func (m *metric) measure(names []string, groups []*sums, alpha float64) Measure {
	measure, control := Measure{Name: m.name, Unit: m.unit, Primary: m.main}, m.sample(groups[0])
	for i, group := range groups {
		sample := m.sample(group)
		v := Value{Group: names[i], People: group.People, Mean: sample.Mean}
		if i > 0 {
			if v.Finding = TooEarly; m.growthNeeded(group, groups[0]) <= 1 {
				v.compare(sequential.Compare(sample, control, alpha))
			}
		}
		measure.Values = append(measure.Values, v)
	}
	return measure
}

func (v *Value) isClear() bool { return v.Finding == Better || v.Finding == Worse }

func (v *Value) compare(c sequential.Comparison) {
	if v.Difference = &c.Difference; c.Lift != nil && c.Lift.High-c.Lift.Low <= widestLift {
		v.Lift = c.Lift
		v.Lift.Low = max(v.Lift.Low, min(v.Lift.Estimate, -1)) // no more than everything can be lost
	}
	switch {
	case c.Difference.Contains(0):
		v.Finding = Unclear
	case c.Difference.Estimate > 0:
		v.Finding = Better
	default:
		v.Finding = Worse
	}
}

// outlook gives the least factor by which the groups must grow for a difference from the control to
// be clear, and that difference: the one seen so far, but at least a tenth of the mean or half the present margin.
func (m *metric) outlook(groups []*sums, alpha float64) (growth, difference float64) {
	const leastEffect, step = 0.1, 1.05
	growth = math.Inf(1)
	control := m.sample(groups[0])
	for _, group := range groups[1:] {
		factor, treated := max(m.growthNeeded(group, groups[0]), step), m.sample(group)
		wanted := max(math.Abs(treated.Mean-control.Mean), leastEffect*math.Abs(sequential.Pool(treated, control).Mean))
		if math.IsInf(factor, 0) || wanted == 0 {
			continue
		}
		if margin := sequential.MarginAfter(treated, control, alpha, 1); margin > 0 && margin < wanted { // one so large would show already
			wanted = max(math.Abs(treated.Mean-control.Mean), margin/2)
		}
		for sequential.MarginAfter(treated, control, alpha, factor) > wanted {
			factor *= step
		}
		if factor < growth {
			growth, difference = factor, wanted
		}
	}
	return growth, difference
}
