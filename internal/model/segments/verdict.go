package segments

import (
	"fmt"
	"math"
)

// verdict says in a sentence or two what the segments are worth, or why there are none.
func (t *training) verdict(p *plan) string {
	const start = "The segments start from the registrations"
	found, registered := len(t.model.Segments) > 0, p.basis == OnRegistration
	switch {
	case !p.tested && found:
		return fmt.Sprintf("%s. They are not tested yet, because the test needs %d registered users who have each viewed or bought %d pages or more.", start, leastSample, leastPages)
	case !p.tested && len(t.History.People)+len(t.users) == 0:
		return "There are no segments, since there are no users or visitors yet."
	case !p.tested && len(t.sample.readers) < leastSample:
		why := t.report.MethodWhy
		if registered {
			why = "the registrations show no real groups"
		}
		return fmt.Sprintf("There are no segments yet. To find them in what people read, Usher needs %d people who have each viewed or bought %d pages or more on subjects that interest others too, and the site has %d. Registrations give no segments either: %s.",
			leastSample, leastPages, len(t.sample.readers), why)
	case !found:
		return fmt.Sprintf("This site shows no real groups, so it has no segments. Usher tried grouping %d people by their registrations and by what they read or bought first, and no grouping predicted their later choices clearly better than treating them all alike.", len(t.sample.readers))
	case registered:
		return start + ", and follow what people read or buy. " + t.report.worth()
	}
	return "The segments were found in what people read or buy. " + t.report.worth()
}

// worth says how well the segments predict, and whether that outlasts a visit.
func (r *Report) worth() string {
	text := fmt.Sprintf("In a test on %d people, knowing someone's segment predicted their later choices %s as treating everyone alike.", r.Gain.People, r.Gain)
	switch back := r.ReturnGain; {
	case back.People < leastSample:
		return text + " Too few of them came back to tell whether that lasts beyond one visit."
	case back.Nats <= 2*back.Error:
		return fmt.Sprintf("%s That holds only within a visit: for the %d people who came back, their segment did not clearly predict their later visits.", text, back.People)
	default:
		return fmt.Sprintf("%s For the %d people who came back, it predicted their later visits %.2f times as well.", text, back.People, math.Exp(back.Nats))
	}
}
