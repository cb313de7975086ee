package traffic

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

var runs = flag.Int("runs", 40, "simulated experiments with no effect, for each share")

func holdout(share float64) site.HoldoutSettings {
	return site.HoldoutSettings{Share: share, Since: midnight.String()}
}

func TestHeldOut(t *testing.T) {
	first, second := holdout(0.2), site.HoldoutSettings{Share: 0.2, Since: (midnight + site.Second).String()}
	const people = 50_000
	var inFirst, inBoth int
	for i := range people {
		key := site.Person{User: fmt.Sprint(i)}.Key()
		if HeldOut(key, holdout(0)) || !HeldOut(key, holdout(1)) {
			t.Fatal("shares of 0 and 1 are not none and all")
		}
		if HeldOut(key, first) {
			inFirst++
			if HeldOut(key, second) {
				inBoth++
			}
		}
	}
	if math.Abs(share(inFirst, people)-0.2) > 0.01 || math.Abs(share(inBoth, inFirst)-0.2) > 0.02 {
		t.Errorf("%d are held out, and %d of them again", inFirst, inBoth)
	}
	if HeldOut(0, holdout(1)) || HeldOut(site.Person{}.Key(), holdout(1)) {
		t.Error("nobody is held out")
	}
}

// An experiment simulates a site with heavy tails: people differ in how often they
// come back and how far they read, and a few sessions run to hundreds of pages.
type experiment struct {
	settings site.HoldoutSettings
	arrivals int // new people a day
	// The factors by which Usher changes pages per session and the chance of a goal.
	pages, goals float64
}

// run looks at the result after each day, until look returns false.
func (x experiment) run(seed uint64, days int, look func(Effect) bool) {
	random := rand.New(rand.NewPCG(seed, 7))
	h := history(2)
	type habits struct{ returns, depth float64 }
	var people []habits
	for day := range days {
		at, known := midnight+site.Time(day)*site.Day, len(people)
		for range x.arrivals {
			h.People = append(h.People, session.Person{Key: site.PersonKey(random.Uint64())})
			people = append(people, habits{0.3 * math.Pow(random.Float64(), 5), math.Exp(0.6 * random.NormFloat64())})
		}
		for i, habit := range people {
			if i < known && random.Float64() > habit.returns {
				continue
			}
			person := &h.People[i]
			pages, goal := habit.depth*math.Pow(1-random.Float64(), -1/1.8), 0.1
			if pages = min(max(pages, 1), 500); !HeldOut(person.Key, x.settings) {
				pages, goal = pages*x.pages, goal*x.goals
			}
			for step := range int(pages + random.Float64()) {
				person.Trail = person.Trail.Extend(at+site.Time(step), site.PageID(step%2), site.NoPage)
			}
			if random.Float64() < goal {
				person.Actions = append(person.Actions, session.Action{Time: at, Type: site.Goal})
			}
		}
		if !look(effectOf(h, x.settings)) {
			return
		}
	}
}

func TestFalseAlarmsAreRareUnderDailyLooks(t *testing.T) {
	for _, share := range []float64{0.1, 0.5} {
		alarms := 0
		for seed := range *runs {
			var last Effect
			experiment{holdout(share), 200, 1, 1}.run(uint64(seed), 30, func(e Effect) bool {
				last = e
				return e.Finding == TooEarly || e.Finding == Unclear
			})
			if last.Finding != Unclear {
				alarms++
			} else if slices.ContainsFunc(last.Measures, func(m Measure) bool { return m.Finding != Unclear }) {
				t.Fatalf("some measure was never put to the test: %+v", last)
			}
		}
		t.Logf("share %v: %d false alarms in %d runs", share, alarms, *runs)
		if alarms*20 > *runs {
			t.Error("that is more than 5%")
		}
	}
}

func TestPlantedEffectsAreFound(t *testing.T) {
	for _, c := range []struct {
		experiment
		measure int
		want    Finding
		verdict string
	}{
		{experiment{holdout(0.2), 2000, 1.1, 1}, 0, Better, "Usher raises pages per session by"},
		{experiment{holdout(0.5), 8000, 1, 1.1}, 2, Better, "Usher raises goal rate by"},
		{experiment{holdout(0.5), 2000, 1, 0.5}, 2, Worse, "Usher lowers goal rate by"},
	} {
		for seed := range uint64(3) {
			var last Effect
			c.run(seed, 30, func(e Effect) bool {
				last = e
				return e.Finding == TooEarly || e.Finding == Unclear
			})
			t.Logf("with %d people: %s", last.Personalized+last.Plain, last.Verdict)
			lift := last.Measures[c.measure].Lift
			if last.Finding != c.want || !strings.HasPrefix(last.Verdict, c.verdict) || !lift.Contains(c.pages*c.goals-1) {
				t.Errorf("want %q, with the true lift in %+v", c.verdict, lift)
			}
		}
	}
}

// crowd makes people whose behaviour depends on whether they are held out.
func crowd(n int, s site.HoldoutSettings, behave func(p *session.Person, heldOut bool)) Input {
	h := history(2, make([]session.Person, n)...)
	for i := range h.People {
		h.People[i].Key = site.Person{Visitor: fmt.Sprint(i)}.Key()
		behave(&h.People[i], HeldOut(h.People[i].Key, s))
	}
	return Input{History: h, Holdout: s}
}

func TestOnlyWhatCameSinceCounts(t *testing.T) {
	in := crowd(40, holdout(0.5), func(p *session.Person, _ bool) {
		p.Trail = visit(visit(nil, midnight-site.Day, 0), midnight-site.Second, 0, 1, 0)
		p.Actions = []session.Action{{Time: midnight - 1, Type: site.Goal}, {Time: midnight, Type: site.Impression}}
	})
	in.History.People[0].FromLog = true
	in.History.People[1].Trail = visit(nil, midnight-site.Day, 0)
	e := train(t, in).Effect
	expect(t, "people", e.Personalized+e.Plain, 38)
	expect(t, "finding", e.Finding, TooEarly)
	for i, want := range []float64{2, 0, 0} {
		expect(t, e.Measures[i].Name, [2]float64{e.Measures[i].Personalized, e.Measures[i].Plain}, [2]float64{want, want})
	}
}

func TestFindings(t *testing.T) {
	onePage := func(p *session.Person, _ bool) { p.Trail = visit(nil, midnight, 0) }
	for want, in := range map[Finding]Input{
		Off:      crowd(10, site.HoldoutSettings{Share: 0.5, Since: "Monday"}, onePage),
		TooEarly: crowd(0, holdout(0.5), onePage),
		Unclear:  crowd(1000, holdout(0.5), onePage),
		BadSplit: crowd(4000, holdout(0.5), func(p *session.Person, heldOut bool) {
			if !heldOut || p.Key%3 > 0 {
				onePage(p, heldOut)
			}
		}),
		Mixed: crowd(1000, holdout(0.5), func(p *session.Person, heldOut bool) {
			if p.Trail = visit(nil, midnight, 0, 1); heldOut {
				p.Trail = visit(p.Trail[:1], midnight+site.Day, 0)
			}
		}),
	} {
		e := train(t, in).Effect
		if _, err := json.Marshal(e); err != nil || e.Finding != want {
			t.Errorf("want %s, got %+v (%v)", want, e, err)
		}
	}
}

func effectOf(h *session.History, s site.HoldoutSettings) Effect {
	t := &effectTally{HoldoutSettings: s, since: midnight}
	for i := range h.People {
		t.add(i, &h.People[i])
	}
	return t.effect()
}
