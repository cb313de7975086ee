package segments

import (
	"slices"

	"example.com/usher/internal/site"
)

// maxRounds bounds the rounds that a training replays. Earlier periods count toward the first.
const maxRounds = 100

// A calendar is what keeps the periods in place from one training to the next.
type calendar struct {
	Origin site.Time   `json:"origin,omitzero"` // some period starts here
	Extra  []site.Time `json:"extra,omitzero"`  // ends of periods that were closed on demand
}

// ends returns the end of each period that has closed, in order, given the
// times of the first and the last event. A period excludes its end.
func (c *calendar) ends(first, last site.Time, days int, closeNow bool) []site.Time {
	if last == 0 {
		return nil
	}
	if c.Origin == 0 {
		c.Origin = first - first%site.Day
	}
	if closeNow && !slices.Contains(c.Extra, last+1) {
		c.Extra = append(c.Extra, last+1)
	}
	c.Extra = c.Extra[max(0, len(c.Extra)-maxRounds):]
	ends := slices.Clone(c.Extra)
	period := site.Time(days) * site.Day
	intoPeriod := ((last-c.Origin)%period + period) % period
	for end := last - intoPeriod; end > first; end -= period {
		ends = append(ends, end)
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

// periodOf returns the number of the period that holds a time: len(ends) for the running one.
func periodOf(ends []site.Time, at site.Time) int {
	period, _ := slices.BinarySearch(ends, at+1)
	return period
}
