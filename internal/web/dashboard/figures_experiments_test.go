package dashboard_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/experiment"
	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

// An arm is one group of an experiment, recounted.
type arm struct {
	name    string
	reached map[string]float64 // people, by goal
	money   map[site.Person]float64
}

func (a arm) people() float64 { return float64(len(a.money)) }

func (a arm) moneyUpTo(most float64) (sum float64) {
	for _, money := range a.money {
		sum += min(money, most)
	}
	return sum
}

// armsOf puts each person in the first group that exposure names for them, and adds up what they did from then on.
func armsOf(events []map[string]string, exposure func(e map[string]string) string, names ...string) (arms []arm) {
	for _, name := range names {
		arms = append(arms, arm{name, map[string]float64{}, map[site.Person]float64{}})
	}
	placed, counted := map[site.Person]arm{}, map[string]bool{}
	for _, e := range events {
		who, goal := personOf(e), e["goal"]
		a, exposed := placed[who]
		if i := slices.Index(names, exposure(e)); !exposed && i >= 0 && !who.Nobody() {
			placed[who], arms[i].money[who] = arms[i], 0
		}
		if !exposed {
			continue
		}
		value, _ := strconv.ParseFloat(e["value"], 64)
		if a.money[who] += value; goal == "" {
			goal = e["type"]
		}
		if key := fmt.Sprint(who, goal); !counted[key] {
			counted[key] = true
			a.reached[goal]++
		}
	}
	return arms
}

// readsMeasure expects the means of two groups.
func (p page) readsMeasure(name, format string, arms []arm, total func(arm) float64) {
	p.t.Helper()
	a, b := arms[0], arms[1]
	p.reads("%s %s "+format+" of %.0f %s "+format+" of %.0f", name, a.name, total(a)/a.people(), a.people(), b.name, total(b)/b.people(), b.people())
}

// readsOutcomes expects the rates of some goals, by their headings, and the money.
func (p page) readsOutcomes(arms []arm, goals map[string]string) {
	p.t.Helper()
	for heading, goal := range goals {
		p.readsMeasure(heading, "%.1f%%", arms, func(a arm) float64 { return 100 * a.reached[goal] })
	}
	var sums []float64
	for _, a := range arms {
		for _, money := range a.money {
			if money > 0 {
				sums = append(sums, money)
			}
		}
	}
	slices.Sort(sums)
	percentile := sums[len(sums)-1-(len(sums)+99)/100]
	most := math.Exp2(math.Ceil(2*math.Log2(percentile)) / 2) // the next power of √2
	p.reads("more than %.2f in a comparison.", most).readsMeasure("Money per person", "%.2f", arms, func(a arm) float64 { return a.moneyUpTo(most) })
}

// holdoutGroups asks the site for each person's group, which no export has.
func holdoutGroups(t *testing.T, s *webtest.Site, r *recount) map[site.Person]string {
	_, err := s.Experiments.Results(t.Context()) // a page does not wait long for the count
	webtest.Must(t, err)
	groups := map[site.Person]string{}
	for who := range r.sessions {
		answer, err := s.AsOwner().Personalize(t.Context(), engine.Request{Person: who, Page: "/p0"})
		webtest.Must(t, err)
		groups[who] = map[bool]string{true: "plain site", false: "with Usher"}[answer.HeldOut]
	}
	return groups
}

func (r *recount) checkHoldout(p page, events []map[string]string, groups map[site.Person]string) {
	p.t.Helper()
	arms := armsOf(events, func(e map[string]string) string { return groups[personOf(e)] }, "plain site", "with Usher")
	p.reads("Plain site: %.0f people, %.2f in money. With Usher: %.0f people, %.2f in money.",
		arms[0].people(), arms[0].moneyUpTo(math.MaxFloat64), arms[1].people(), arms[1].moneyUpTo(math.MaxFloat64))
	p.reads("with %d people.", len(groups)).reads("Not counted: %.0f views", r.sums["nameless view"]).reads("50.0%% of people have had the plain site since 1 Jan 2020.")
	p.readsOutcomes(arms, map[string]string{"Goal rate": "signup", "Signup": "signup", "Purchase": "purchase"})
	overSessions := func(value func(sessions [][]string) float64) func(arm) float64 {
		return func(a arm) (sum float64) {
			for who := range a.money {
				sum += value(r.sessions[who])
			}
			return sum
		}
	}
	p.readsMeasure("Pages per session", "%.2f", arms, overSessions(func(s [][]string) float64 { return float64(len(slices.Concat(s...))) / float64(len(s)) }))
	p.readsMeasure("Return rate", "%.1f%%", arms, overSessions(func(s [][]string) float64 { return 100 * float64(min(len(s)-1, 1)) }))
}

func variantShown(e map[string]string) string {
	if e["type"] != "impression" {
		return ""
	}
	return e["variant"]
}

// checkCampaign first shows the campaign to enough people for intervals, and lets b win.
func checkCampaign(t *testing.T, o *owner, s *webtest.Site) {
	posted := []string{`{"type": "goal", "goal": "signup", "visitor": "w2", "value": 9}`} // which comes too early to count
	for i := range 160 {
		posted = append(posted, fmt.Sprintf(`{"type": "impression", "visitor": "w%d", "slot": "hero", "campaign": "loans", "variant": "%c"}`, i, 'a'+i%2))
		if i%2 == 1 || i%8 == 0 {
			posted = append(posted, fmt.Sprintf(`{"type": "goal", "goal": "signup", "visitor": "w%d", "value": %d}`, i, 1+i*i*i/9000))
		}
	}
	s.OK(s.Secret, "POST /v1/events", `{"events": [`+strings.Join(posted, ",")+`]}`)
	events, result := exportedEvents(t, s), resultOf(t, s, "loans")
	arms := armsOf(events, variantShown, "a", "b")
	verdict := fmt.Sprintf("Variant “b” beats “a” on “signup”, with %.1f%% against %.1f%%.", 100*arms[1].reached["signup"]/arms[1].people(), 100*arms[0].reached["signup"]/arms[0].people())
	o.get("campaigns").reads("with 2 variants, at most 9 times each. %s", verdict)

	p := o.get(fmt.Sprint("results?id=", result.ID)).reads("Running since 1 Jan 2020 %s", verdict).reads("Not counted: %.0f views", recountOf(events).sums["nameless impression"])
	for i, list := range []string{"together", "popular"} {
		a := arms[i]
		p.reads("%s (“%s”): %.0f people, %.0f reached “signup”, %.2f in money.", strings.ToUpper(a.name), list, a.people(), a.reached["signup"], a.moneyUpTo(math.MaxFloat64))
	}
	p.readsOutcomes(arms, map[string]string{"Signup primary": "signup", "Click": "click", "Purchase": "purchase"})

	// No export has the intervals, so they are held against the report of `usher experiments`.
	signup, money := result.Measures[0].Values[1], result.Measures[len(result.Measures)-1].Values[1]
	if signup.Lift == nil || money.Difference == nil {
		t.Fatalf("the report lacks intervals: %+v", result.Measures)
	}
	p.reads("better %+.1f to %+.1f points (%+.0f%% to %+.0f%%)", 100*signup.Difference.Low, 100*signup.Difference.High, 100*signup.Lift.Low, 100*signup.Lift.High)
	p.reads("%s %+.2f to %+.2f", money.Finding, money.Difference.Low, money.Difference.High)
	o.get("results").reads("about %d more people", resultOf(t, s, string(site.OfHoldout)).MorePeople)
}

func resultOf(t *testing.T, s *webtest.Site, name string) experiment.Result {
	results, err := s.Experiments.Results(t.Context())
	webtest.Must(t, err)
	i := slices.IndexFunc(results, func(r experiment.Result) bool { return r.Name == name })
	if i < 0 {
		t.Fatalf("there is no experiment %s", name)
	}
	return results[i]
}
