package experiment

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/usher/internal/site"
)

var runs = flag.Int("runs", 2, "simulated experiments of each kind")

const midnight = 20_000 * site.Day

// A world feeds simulated events to one experiment, as the tracker would.
type world struct {
	*rand.Rand
	*Record
	Design
	people   map[site.PersonKey]*Participant
	links    site.Links
	segments map[site.Person]string
	events   []site.Event
	now      site.Time
	position site.Position
}

func newWorld(x site.Experiment, seed int) *world {
	x.Since = site.Moment((midnight - site.Time(seed)).String()) // which draws the groups anew
	w := &world{
		Rand: rand.New(rand.NewPCG(uint64(seed), 7)), Record: NewRecord(x, 0), Design: NewDesign(x),
		people: map[site.PersonKey]*Participant{}, segments: map[site.Person]string{}, now: midnight,
	}
	w.ID = 1
	return w
}

func holdout(share float64, goal string) site.Experiment {
	return (&site.HoldoutSettings{Share: share, Goal: goal}).Experiment()
}

func campaign(goal string, adaptive bool, variants ...string) site.Experiment {
	x := site.Experiment{Kind: site.OfCampaign, Name: "loans", Goal: goal, Adaptive: adaptive, Variants: map[string]site.Variant{}}
	for _, name := range variants {
		x.Variants[name] = site.Variant{Title: name}
	}
	return x
}

func user(n int) site.Person { return site.Person{User: fmt.Sprint(n)} }

func (w *world) add(p site.Person, e site.Event) {
	w.position++
	e.Person, e.Position, e.Time = p, w.position, w.now+e.Time
	if e.Source == site.FromLog {
		e.Source = site.FromBackEnd
	}
	w.events = append(w.events, e)
}

func (w *world) show(p site.Person, group int) {
	w.add(p, site.Event{Type: site.Impression, Variant: site.VariantID("loans/" + w.Groups[group])})
}

func (w *world) maybe(chance float64, p site.Person, goal string, value float64) {
	if w.Float64() < chance {
		w.add(p, site.Event{Type: site.Goal, Name: goal, Feedback: site.Feedback{Value: value}})
	}
}

func (w *world) count() {
	c := NewCount([]*Record{w.Record}, []*Record{w.Record}, w.events)
	c.People, c.Links = w.people, w.links
	c.SegmentOf = func(_ site.ExperimentKind, p site.Person, _ site.Time) string { return w.segments[p] }
	_, changed := c.Run()
	for key, p := range changed {
		w.people[key] = p
	}
	w.events = w.events[:0]
}

// look ends the day.
func (w *world) look() Result {
	w.count()
	w.now += site.Day
	return w.Result(func(string) string { return "" })
}

// alarmed reports whether anything at all is called a difference.
func alarmed(r Result) bool {
	return r.Finding == BadSplit || slices.ContainsFunc(r.Measures, func(m Measure) bool {
		return slices.ContainsFunc(m.Values, func(v Value) bool { return v.isClear() })
	})
}

// pareto has a mean, but no variance.
func (w *world) pareto() float64 { return 20 * math.Pow(1-w.Float64(), -1/1.3) }

func TestFalseAlarmsAreRareUnderDailyLooks(t *testing.T) {
	const days, arrivals = 30, 150
	browse := func(w *world, day int) {
		for i := range arrivals * (day + 1) {
			if habit := float64(i%10) / 10; i < arrivals*day && w.Float64() > 0.2*math.Pow(habit, 5) {
				continue
			}
			for step := range int(min(math.Pow(1-w.Float64(), -1/1.8), 100)) {
				w.add(user(i), site.Event{Time: site.Time(step), Page: fmt.Sprint(step % 2)})
			}
			w.maybe(0.1, user(i), "loan", w.pareto())
			w.maybe(0.3, user(i), "signed in", 0)
		}
	}
	respond := func(scale int) func(*world, int) {
		return func(w *world, day int) {
			shares := w.Split().Of("")
			for i := scale * arrivals * day; i < scale*arrivals*(day+1); i++ {
				w.show(user(i), w.Assign(user(i).Key(), shares))
				// The rate drifts, which would mislead a comparison of groups whose shares move.
				w.maybe(0.05+0.005*float64(day), user(i), "loan", w.pareto())
			}
		}
	}
	for name, c := range map[string]struct {
		site.Experiment
		day func(*world, int)
	}{
		"a tenth held out":       {holdout(0.1, ""), browse},
		"half held out on money": {holdout(0.5, Money), browse},
		"three variants":         {campaign("loan", false, "a", "b", "c"), respond(1)},
		"heavy-tailed money":     {campaign(Money, false, "a", "b"), respond(1)},
		"an adaptive split":      {campaign("loan", true, "a", "b"), respond(2)},
	} {
		alarms := 0
		for seed := range *runs {
			w, last := newWorld(c.Experiment, seed), Result{}
			for day := 0; day < days && !alarmed(last); day++ {
				c.day(w, day)
				last = w.look()
			}
			if alarmed(last) {
				alarms++
			} else if last.Measures[0].Values[1].Finding != Unclear {
				t.Fatalf("%s was never put to the test: %s", name, last.Verdict)
			}
		}
		t.Logf("%s: %d false alarms in %d runs", name, alarms, *runs)
		if alarms*20 > *runs {
			t.Errorf("%s: that is more than 5%%", name)
		}
	}
}

func TestARareGoalIsFoundBesideACommonOne(t *testing.T) {
	for _, goal := range []string{"loan", ""} {
		w := newWorld(holdout(0.2, goal), 1)
		for i := range 4000 {
			w.add(user(i), site.Event{Page: "/"})
			w.maybe(0.9, user(i), "Signed In", 0)
			w.maybe([]float64{0.042, 0.114}[w.Assign(user(i).Key(), nil)], user(i), "loan", 0)
		}
		r := w.look()
		loan := r.Measures[slices.IndexFunc(r.Measures, func(m Measure) bool { return m.Name == "loan" })].Values[1]
		if r.Finding != Better || !strings.HasPrefix(r.Verdict, "Usher raises “loan” from") || !loan.Difference.Contains(0.072) {
			t.Errorf("with the goal %q: %s, %+v", goal, r.Verdict, loan.Difference)
		}
		if loan.Lift != nil && loan.Lift.High-loan.Lift.Low > widestLift {
			t.Errorf("the lift is %+v", loan.Lift)
		}
	}
}

func TestAnUnclearResultSaysHowManyMorePeopleItTakes(t *testing.T) {
	w, people := newWorld(campaign("loan", false, "a", "b"), 1), 0
	grow := func(more int) Result {
		for end := people + more; people < end; people++ {
			w.show(user(people), people%2)
			if people/2%100 < 10+3*(people%2) {
				w.maybe(1, user(people), "loan", 0)
			}
		}
		return w.look()
	}
	early := grow(1000)
	if early.Finding != Unclear || !strings.Contains(early.Verdict, "more people to show a difference of 3.0 points in “loan”") {
		t.Fatal(early.Verdict)
	}
	if r := grow(early.MorePeople * 8 / 10 / 200 * 200); r.Finding != Unclear {
		t.Errorf("well short of %d more: %s", early.MorePeople, r.Verdict)
	}
	if r := grow(early.MorePeople * 3 / 10 / 200 * 200); r.Winner != "b" {
		t.Errorf("past %d more: %s", early.MorePeople, r.Verdict)
	}
}

func TestOneLostVariantLeavesTheOthersOpen(t *testing.T) {
	w := newWorld(campaign("loan", false, "a", "b", "c"), 1)
	for i := range 900 {
		if w.show(user(i), i%3); i/3%100 < []int{25, 1, 28}[i%3] {
			w.maybe(1, user(i), "loan", 0)
		}
	}
	r := w.look()
	if lost := r.Measures[0].Values[1]; lost.Finding != Worse || lost.Lift.Low != -1 || r.Winner != "" || r.MorePeople < r.People {
		t.Errorf("%s The lift of b is %+v", r.Verdict, lost.Lift)
	}
}

func TestALargeExperimentWithNoEffectAsksForAFinerDifference(t *testing.T) {
	w := newWorld(campaign("loan", false, "a", "b"), 1)
	for i := range 12_000 {
		w.show(user(i), i%2)
		w.maybe(float64(i/2%2), user(i), "loan", 0)
	}
	if r := w.look(); r.MorePeople < 3*r.People {
		t.Error(r.Verdict)
	}
}

// The gain is measured by the chances of the variants that were given, which spares the noise of the goals.
func TestAnAdaptiveSplitFindsEachSegmentsVariant(t *testing.T) {
	const people, atOnce = 50_000, 500
	for _, rates := range [][2]float64{{0.1, 0.05}, {0.06, 0.03}} {
		var gains []float64
		for seed := range max(*runs/20, 1) {
			w, split, best := newWorld(campaign("loan", true, "a", "b", "c"), seed), Split{}, 0
			for i := range people {
				segment := w.IntN(3)
				w.segments[user(i)] = fmt.Sprint("s", segment)
				group, chance := w.Assign(user(i).Key(), split.Of(w.segments[user(i)])), rates[1]
				if group == segment {
					best, chance = best+1, rates[0]
				}
				w.show(user(i), group)
				if w.maybe(chance, user(i), "loan", 0); (i+1)%atOnce == 0 {
					w.count()
					split = w.Split()
				}
			}
			gains = append(gains, (float64(best)/people-1.0/3)/(2.0/3))
		}
		slices.Sort(gains)
		t.Logf("%v against %v: the least, median and greatest share of the gain are %.3f, %.3f and %.3f", rates[0], rates[1], gains[0], gains[len(gains)/2], gains[len(gains)-1])
		if gains[len(gains)/2] < 0.8 {
			t.Error("that is under 80%")
		}
	}
}

func TestSegmentsThatAgreeShareTheirEvidence(t *testing.T) {
	w := newWorld(campaign("loan", true, "a", "b"), 1)
	for i := range 6000 {
		if w.segments[user(i)] = fmt.Sprint("s", i/2%4); i < 6 {
			w.segments[user(i)] = "tiny"
		}
		w.show(user(i), i%2)
		w.maybe([]float64{0.05, 0.1}[i%2], user(i), "loan", 0)
	}
	w.count()
	if shares := w.Split().Of("tiny"); shares[1] < 0.9 {
		t.Errorf("a segment of six people is split %v", shares)
	}
}
