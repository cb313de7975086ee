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

// Earned words what all of a group did on the primary goal and in money, as in "31 reached “loan”, 1,250.00 in money".
func (r *Result) Earned(g Group) string {
	p := message.NewPrinter(language.English)
	var parts []string
	if r.Goal != Money && r.Goal != "" {
		parts = append(parts, p.Sprintf("%d reached “%s”", g.Goals[r.Goal], r.Goal))
	}
	if r.MoneyCap > 0 {
		parts = append(parts, p.Sprintf("%.2f in money", g.Money))
	}
	return strings.Join(parts, ", ")
}

func count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return message.NewPrinter(language.English).Sprint(n, " ", many)
}

func people(n int) string { return count(n, "person", "people") }

// describe is the verdict where there is only one group.
func (r *Result) describe() string {
	if r.Kind == site.OfMailing {
		return fmt.Sprintf("Its links brought %s to the site, from %s.", people(r.People), count(r.Sent, "mail", "mails"))
	}
	if r.People == 0 {
		return "It has yet to be shown to anyone who can be counted."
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

// conclude goes by the primary measure, or by all of them in a hold-out without one.
func (r *Result) conclude(lead metric, groups []*sums, alpha float64) {
	found := map[Finding]bool{}
	var sentences, others []string
	for _, m := range r.Measures {
		decides := m.Primary || r.Goal == ""
		for _, v := range m.Values[1:] {
			found[v.Finding] = found[v.Finding] || decides
			if v.isClear() && decides {
				sentences = append(sentences, r.state(m, v))
			} else if v.isClear() {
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
	case found[Unclear] && r.Goal == "":
		r.Finding, sentences = Unclear, []string{fmt.Sprintf("No clear difference among %s.", people(r.People))}
	case found[Unclear]:
		r.Finding, sentences = Unclear, []string{fmt.Sprintf("No clear difference in “%s” among %s.", primary.Name, people(r.People))}
	default:
		r.Finding, sentences = TooEarly, []string{fmt.Sprintf("Not enough data yet, with %s.", people(r.People))}
	}
	// One variant may have lost while the others are still in the running.
	undecided := r.Finding == Unclear || r.Finding == TooEarly || r.Kind == site.OfCampaign && r.Winner == ""
	if undecided && r.Ended.IsZero() {
		sentences = append(sentences, r.foretell(lead, r.stillOpen(groups), alpha))
	}
	if len(others) > 0 {
		sentences = append(append(sentences, "Other goals differ, but do not decide it."), others...)
	}
	r.Verdict = strings.Join(sentences, " ")
}

// stillOpen is the control, with the groups that do not yet differ clearly from it.
func (r *Result) stillOpen(groups []*sums) (open []*sums) {
	for i, v := range r.Measures[0].Values {
		if !v.isClear() {
			open = append(open, groups[i])
		}
	}
	return open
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

// state puts a clear difference in words, as in "Usher raises “loan” from 4.2% to 11.4%."
func (r *Result) state(m Measure, v Value) string {
	control := m.Values[0]
	ahead, behind, verb := v, control, "raises"
	if v.Finding == Worse {
		ahead, behind, verb = control, v, "lowers"
	}
	if r.Kind == site.OfHoldout {
		return fmt.Sprintf("Usher %s “%s” from %s to %s.", verb, m.Name, m.Unit.Format(control.Mean), m.Unit.Format(v.Mean))
	}
	return fmt.Sprintf("Variant “%s” beats “%s” on “%s”, with %s against %s.", ahead.Group, behind.Group, m.Name, m.Unit.Format(ahead.Mean), m.Unit.Format(behind.Mean))
}

// foretell sets and words how many more people an unclear result will take.
func (r *Result) foretell(lead metric, groups []*sums, alpha float64) string {
	growth, difference := lead.outlook(groups, alpha)
	if math.IsInf(growth, 0) {
		if all := Tally(groups).sum(everyone); all.People >= minPeople && lead.sample(all).Mean == 0 {
			return fmt.Sprintf("So far “%s” is zero in every group, so check that the site records it.", lead.name)
		}
		return fmt.Sprintf("A comparison takes at least %d people in each group.", minPeople)
	}
	roughly, _ := strconv.ParseFloat(strconv.FormatFloat(math.Ceil((growth-1)*float64(r.People)), 'g', 2, 64), 64)
	r.MorePeople = int(roughly)
	size := strings.Replace(lead.unit.Format(difference), "%", " points", 1)
	return fmt.Sprintf("It will take about %s to show a difference of %s in “%s”.", count(r.MorePeople, "more person", "more people"), size, lead.name)
}
