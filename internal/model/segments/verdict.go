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
		return fmt.Sprintf("%s. They are not tested yet: that takes %d registered users who have each asked for %d pages or more.", start, leastSample, leastPages)
	case !p.tested && len(t.History.People)+len(t.users) == 0:
		return "There are no segments, since there are no users or visitors yet."
	case !p.tested && len(t.sample.readers) < leastSample:
		why := t.report.MethodWhy
		if registered {
			why = "the registrations show no real groups"
		}
		return fmt.Sprintf("There are no segments yet. Finding them in what people read takes %d people who have each asked for %d pages or more that others ask for too, and the site has %d. Nor can they come from registrations: %s.",
			leastSample, leastPages, len(t.sample.readers), why)
	case !found:
		return fmt.Sprintf("This site shows no real groups, so it has no segments. No way of sorting %d people, by their registrations or by their earlier requests, predicts their later requests clearly better than treating them all alike.", len(t.sample.readers))
	case registered:
		return start + ", and follow what people ask for. " + t.report.worth()
	}
	return "The segments were found in what people ask for. " + t.report.worth()
}

// worth says how well the segments predict, and whether that outlasts a visit.
func (r *Report) worth() string {
	text := fmt.Sprintf("Tested on %d people, a person's segment makes their later requests %s.", r.Gain.People, r.Gain)
	switch back := r.ReturnGain; {
	case back.People < leastSample:
		return text + " Too few came back to tell whether that lasts beyond one visit."
	case back.Nats <= 2*back.Error:
		return fmt.Sprintf("%s That is shown only within a visit: it told nothing clear of the later visits of the %d who came back.", text, back.People)
	default:
		return fmt.Sprintf("%s For the later visits of the %d who came back, the figure is %.2f.", text, back.People, math.Exp(back.Nats))
	}
}
