package experiment

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"example.com/usher/internal/mining/sequential"
	"example.com/usher/internal/site"
)

// Format writes one of the unit's means.
func (u Unit) Format(x float64) string {
	if u == Rate {
		return fmt.Sprintf("%.1f%%", 100*x)
	}
	return fmt.Sprintf("%.2f", x)
}

// FormatRange writes the bounds of a difference. Those of a rate are in percentage points.
func (u Unit) FormatRange(i *sequential.Interval) string {
	switch {
	case i == nil:
		return ""
	case u == Rate:
		return fmt.Sprintf("%+.1f to %+.1f points", 100*i.Low, 100*i.High)
	}
	return fmt.Sprintf("%+.2f to %+.2f", i.Low, i.High)
}

// Title names the experiment, as in "Campaign loans".
func (r *Result) Title() string {
	switch r.Kind {
	case site.OfCampaign:
		return "Campaign " + r.Name
	case site.OfMailing:
		return "Mailing " + r.Name + " to " + r.List
	}
	return "Hold-out"
}

func number(n int) string { return message.NewPrinter(language.English).Sprint(n) }

func people(n int) string {
	if n == 1 {
		return "1 person"
	}
	return number(n) + " people"
}

// describe is the verdict where there is only one group.
func (r *Result) describe() string {
	if r.Kind == site.OfMailing {
		return fmt.Sprintf("Its links brought %s to the site, from %s mails.", people(r.People), number(r.Sent))
	}
	if r.People == 0 {
		return "Nobody with an id has been shown it."
	}
	return fmt.Sprintf("It was shown to %s. Add a second variant to learn what it earns.", people(r.People))
}

func (r *Result) warnOfSplit() string {
	var sizes []string
	for _, v := range r.Measures[0].Values {
		sizes = append(sizes, v.Group+": "+people(v.People))
	}
	return fmt.Sprintf("Don't trust this result: the groups' sizes (%s) don't fit the split, so one group's visits are being lost.", strings.Join(sizes, "; "))
}

// conclude goes by the primary measure, or by all in a hold-out without one. It returns what is clear of the others.
func (r *Result) conclude() (others []string) {
	found := map[Finding]bool{}
	var sentences []string
	for _, m := range r.Measures {
		decides := m.Primary || r.Kind == site.OfHoldout && r.Goal == ""
		for _, v := range m.Values[1:] {
			switch found[v.Finding] = found[v.Finding] || decides; {
			case v.Finding != Better && v.Finding != Worse:
			case decides:
				sentences = append(sentences, r.state(m, v))
			default:
				others = append(others, r.state(m, v))
			}
		}
	}
	switch primary := r.Measures[0]; {
	case found[Better] && found[Worse] && r.Kind == site.OfHoldout:
		r.Finding = Mixed
	case found[Better]:
		r.Finding, r.Winner = Better, primary.winner()
	case found[Worse]:
		r.Finding, r.Winner = Worse, primary.winner()
	case found[Unclear] && r.Kind == site.OfHoldout && r.Goal == "":
		r.Finding, sentences = Unclear, []string{fmt.Sprintf("No clear difference among %s.", people(r.People))}
	case found[Unclear]:
		r.Finding, sentences = Unclear, []string{fmt.Sprintf("No clear difference in %s among %s.", primary.Name, people(r.People))}
	default:
		r.Finding, sentences = TooEarly, []string{fmt.Sprintf("Not enough data yet, with %s.", people(r.People))}
	}
	r.Verdict = strings.Join(sentences, " ")
	return others
}

// winner is the best of the groups that beat the control, or the control if it beats them all.
func (m Measure) winner() string {
	best := m.Values[0]
	for _, v := range m.Values[1:] {
		if v.Finding == Better && v.Mean > best.Mean {
			best = v
		}
	}
	if best.Finding == Better || !slices.ContainsFunc(m.Values[1:], func(v Value) bool { return v.Finding != Worse }) {
		return best.Group
	}
	return ""
}

// state puts a clear difference in words, as in "Usher raises loan from 4.2% to 11.4%."
func (r *Result) state(m Measure, v Value) string {
	control := m.Values[0]
	ahead, behind, verb := v, control, "raises"
	if v.Finding == Worse {
		ahead, behind, verb = control, v, "lowers"
	}
	if r.Kind == site.OfHoldout {
		return fmt.Sprintf("Usher %s %s from %s to %s.", verb, m.Name, m.Unit.Format(control.Mean), m.Unit.Format(v.Mean))
	}
	return fmt.Sprintf("Variant %s beats %s on %s, with %s against %s.", ahead.Group, behind.Group, m.Name, m.Unit.Format(ahead.Mean), m.Unit.Format(behind.Mean))
}

// foretell says how many more people an unclear result will take.
func (r *Result) foretell(lead metric, groups []*sums, alpha float64) {
	if !r.Ended.IsZero() {
		return
	}
	growth, difference := lead.outlook(groups, alpha)
	if math.IsInf(growth, 0) {
		r.Verdict += fmt.Sprintf(" Each group needs at least %d people, and enough of them who count for %s.", minPeople, lead.name)
		return
	}
	roughly, _ := strconv.ParseFloat(strconv.FormatFloat(math.Ceil((growth-1)*float64(r.People)), 'g', 2, 64), 64)
	size := strings.Replace(lead.unit.Format(difference), "%", " points", 1)
	r.MorePeople = int(roughly)
	r.Verdict += fmt.Sprintf(" It will take about %s to show a difference of %s in %s.", strings.Replace(people(r.MorePeople), " ", " more ", 1), size, lead.name)
}
