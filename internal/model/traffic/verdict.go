package traffic

import (
	"fmt"
	"math"
	"strings"
)

// conclude sums up the split and the measures.
func (e *Effect) conclude() (Finding, string) {
	people := e.Personalized + e.Plain
	if !e.SplitOK {
		return BadSplit, fmt.Sprintf("Don't trust this hold-out: %.1f%% of %d people are in it rather than %.1f%%, so one group's visits are being lost.",
			100*share(e.Plain, people), people, 100*e.Share)
	}
	changes := map[Finding][]string{}
	for _, m := range e.Measures {
		changes[m.Finding] = append(changes[m.Finding], m.change())
	}
	raised, lowered := strings.Join(changes[Better], " and "), strings.Join(changes[Worse], " and ")
	switch {
	case raised != "" && lowered != "":
		return Mixed, fmt.Sprintf("Usher raises %s, but lowers %s.", raised, lowered)
	case raised != "":
		return Better, fmt.Sprintf("Usher raises %s.", raised)
	case lowered != "":
		return Worse, fmt.Sprintf("Usher lowers %s.", lowered)
	case len(changes[Unclear]) > 0:
		return Unclear, fmt.Sprintf("No clear difference so far, among %d people with Usher and %d without.", e.Personalized, e.Plain)
	}
	return TooEarly, fmt.Sprintf("Not enough data yet: each group needs %d people, and there are %d with Usher and %d without.",
		minPeople, e.Personalized, e.Plain)
}

// change names the measure with the size of its change, as in "return rate by 9.1% (2.0% to 17.3%)".
func (m Measure) change() string {
	if m.Lift == nil {
		return m.Name
	}
	low, high := math.Abs(100*m.Lift.Low), math.Abs(100*m.Lift.High)
	return fmt.Sprintf("%s by %.1f%% (%.1f%% to %.1f%%)", m.Name, math.Abs(100*m.Lift.Estimate), min(low, high), max(low, high))
}
