package dashboard

import (
	"fmt"
	"slices"
	"strings"

	"example.com/usher/internal/audience"
)

// A choice is an option of a select, or a suggestion for a text field.
type choice struct{ Value, Label string }

// The parts of an audience's conditions, in the words of its form.
var (
	factChoices = []choice{
		{audience.Segment, "Segment"}, {"interests", "An interest"}, {"signed_in", "Signed in"}, {"visit.new", "New visitor"}, {"visit.returning", "Returning visitor"},
		{"visit.page", "This page"}, {"visit.language", "Language"}, {"visit.utm_source", "Arrived with utm_source"}, {"visit.utm_medium", "Arrived with utm_medium"},
		{"visit.utm_campaign", "Arrived with utm_campaign"}, {"visit.utm_content", "Arrived with utm_content"}, {"visit.utm_term", "Arrived with utm_term"},
	}
	operatorChoices = []choice{
		{"==", "is"}, {"!=", "is not"}, {">=", "is at least"}, {"<=", "is at most"}, {">", "is above, or after"}, {"<", "is below, or before"},
		{"contains", "contains"}, {"startsWith", "starts with"},
	}
	counterChoices = []choice{{"viewed", "Viewed"}, {"searched", "Searched for"}, {"reached", "Reached the goal"}, {"bought", "Bought"}, {"spent", "Spent money on"}}
	boundChoices   = []choice{{">=", "at least"}, {"<=", "at most"}, {"==", "exactly"}}
)

func (audiencePage) Operators() []choice { return operatorChoices }
func (audiencePage) Counters() []choice  { return counterChoices }
func (audiencePage) Bounds() []choice    { return boundChoices }

// labelOf gives a value that is not among the choices as it is.
func labelOf(choices []choice, value string) string {
	if i := slices.IndexFunc(choices, func(c choice) bool { return c.Value == value }); i >= 0 {
		return choices[i].Label
	}
	return value
}

func factLabel(name string) string {
	return strings.Replace(labelOf(factChoices, name), "user.", "Registration: ", 1)
}

// segmentChoices are the segments' ids, with their present names.
func (c *call) segmentChoices() (choices []choice) {
	for _, segment := range c.Engine.Segments() {
		choices = append(choices, choice{segment.ID, segment.Name})
	}
	return choices
}

// conditionsOf reads a rule back, with the segments' names in place of their ids.
func (c *call) conditionsOf(rule string) (_ audience.Conditions, ok bool) {
	conditions, ok := audience.ConditionsOf(rule)
	for i, f := range conditions.Facts {
		if f.Name == audience.Segment {
			conditions.Facts[i].Value = labelOf(c.segmentChoices(), f.Value)
		}
	}
	return conditions, ok
}

// ruleOf refers to segments by their ids, which outlast any name.
func (c *call) ruleOf(conditions audience.Conditions) string {
	conditions.Facts = slices.Clone(conditions.Facts)
	for i, f := range conditions.Facts {
		for _, segment := range c.segmentChoices() {
			if f.Name == audience.Segment && strings.EqualFold(f.Value, segment.Label) {
				conditions.Facts[i].Value = segment.Value
			}
		}
	}
	return conditions.Rule()
}

// InWords describes a rule as its form does, or gives "" if no form could have written it.
func (v audiencesPage) InWords(rule string) string {
	conditions, ok := v.conditionsOf(rule)
	if !ok {
		return ""
	}
	var parts []string
	for _, f := range conditions.Facts {
		parts = append(parts, factInWords(f))
	}
	for _, n := range conditions.Counts {
		parts = append(parts, countInWords(n))
	}
	if conditions.Any {
		return strings.Join(parts, "; or ")
	}
	return strings.Join(parts, "; and ")
}

func factInWords(f audience.FactCondition) string {
	switch label := factLabel(f.Name); {
	case !f.IsTruth():
		return fmt.Sprintf("%s %s “%s”", label, labelOf(operatorChoices, f.Operator), f.Value)
	case f.Operator == "!=":
		return "Not " + strings.ToLower(label)
	default:
		return label
	}
}

func countInWords(n audience.CountCondition) string {
	subject := "anything"
	if n.Subject != "" {
		subject = "“" + n.Subject + "”"
	}
	words := fmt.Sprintf("%s %s, %s %s", labelOf(counterChoices, n.Counter), subject, labelOf(boundChoices, n.Operator), n.Number)
	switch {
	case n.Counter == "spent":
	case n.Number == "1":
		words += " time"
	default:
		words += " times"
	}
	if n.Days != "" {
		words += " in the last " + n.Days + " days"
	}
	return words
}
