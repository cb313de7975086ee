package segments

import (
	"fmt"
	"math"
	"slices"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/model/segments/attribute"
)

// A census sums up the registrations of a group of users.
type census struct {
	size    int
	numbers []tastes.Mean // by scale
	codes   [][]int       // by choice, then code
}

func newCensus(schema *attribute.Schema) *census {
	c := &census{numbers: make([]tastes.Mean, len(schema.Scales))}
	for _, levels := range schema.Table().Levels {
		c.codes = append(c.codes, make([]int, levels))
	}
	return c
}

func (c *census) add(p mixed.Point) {
	c.size++
	for i := range c.numbers {
		if !math.IsNaN(p.Numbers[i]) {
			c.numbers[i].Add(p.Numbers[i])
		}
	}
	for i := range c.codes {
		c.codes[i][p.Codes[i]]++
	}
}

// censuses takes a census of each class, given each member's or None, and of all members together.
func (m members) censuses(schema *attribute.Schema, classOf []int, classes int) (each []*census, all *census) {
	for range classes {
		each = append(each, newCensus(schema))
	}
	all = newCensus(schema)
	for i, u := range m {
		if all.add(u.point); classOf[i] != None {
			each[classOf[i]].add(u.point)
		}
	}
	return each, all
}

// attributeTraits lists the answers that set a group's registrations apart.
func attributeTraits(schema *attribute.Schema, own, all *census) (traits []trait) {
	const largeOffset = 0.5 // standard deviations
	for i := range schema.Scales {
		scale, theirs, others := &schema.Scales[i], own.numbers[i], all.numbers[i].Without(own.numbers[i])
		offset := theirs.Value() - others.Value()
		if theirs.Count < attribute.Few || math.Abs(offset) < largeOffset || scale.Personal || !printable(scale.Name) ||
			!clearlyAbove(theirs, others) && !clearlyAbove(others, theirs) {
			continue
		}
		label := direction(scale.Type, offset) + " " + plain(scale.Name)
		text := fmt.Sprintf("%s: about %s, against %s for others", label, scale.Format(theirs.Value()), scale.Format(others.Value()))
		traits = append(traits, trait{label: label, text: text, strength: math.Abs(offset) / 4})
	}
	for i, choice := range schema.Choices {
		best := trait{strength: 2 * wideGap}
		for code, value := range choice.Labels {
			n := own.codes[i][code]
			theirs, others := ofPeople(float64(n), float64(own.size)), ofPeople(float64(all.codes[i][code]-n), float64(all.size-own.size))
			if gap := theirs.Value() - others.Value(); n >= attribute.Few && gap > best.strength && theirs.Value() >= largeLift*others.Value() &&
				clearlyAbove(theirs, others) && !choice.Personal && printable(choice.Name) && printable(value) {
				text := fmt.Sprintf("%s is %s for %.0f%%, against %s of others", plain(choice.Name), value, 100*theirs.Value(), percent(others.Value()))
				best = trait{label: plain(choice.Name) + ": " + value, text: text, strength: gap}
			}
		}
		if best.text != "" {
			traits = append(traits, best)
		}
	}
	slices.SortStableFunc(traits, stronger)
	return traits[:min(len(traits), mostTraits)]
}

func direction(t attribute.Type, offset float64) string {
	switch {
	case t == attribute.Date && offset < 0:
		return "earlier"
	case t == attribute.Date:
		return "later"
	case offset < 0:
		return "lower"
	}
	return "higher"
}
