package attribute

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"example.com/usher/internal/site"
)

const (
	maxValues = 30  // a category's levels; the less common are pooled
	mostly    = 0.8 // the share of a column that decides its type
)

// A Finding says what became of a column.
type Finding struct {
	Name    string  `json:"name"`
	Used    bool    `json:"used"`
	Type    Type    `json:"type,omitzero"`
	Missing float64 `json:"missing"`       // the share of users who left it empty
	Note    string  `json:"note,omitzero"` // why it was left out, or what was done to it
}

// Infer works out the type of each column, and leaves out those that identify
// people or tell nobody apart. Where chosen is not empty, only its columns are
// used, even if they look like identifiers.
func Infer(users []site.Attributes, chosen []string, withFilledShare bool) (Schema, []Finding) {
	var schema Schema
	var findings []Finding
	form := fields(users)
	for _, name := range form {
		c := column{name: name, chosen: slices.Contains(chosen, name)}
		for _, a := range users {
			if text := cell(a, name); text != "" {
				c.cells = append(c.cells, text)
			}
		}
		f := Finding{Note: "not among the attributes in the settings"}
		if c.chosen || len(chosen) == 0 {
			f = schema.add(c, len(users))
		}
		f.Name, f.Missing = name, 1-float64(len(c.cells))/float64(len(users))
		findings = append(findings, f)
	}
	for _, name := range chosen {
		if !slices.Contains(form, name) {
			findings = append(findings, Finding{Name: name, Missing: 1, Note: "named in the settings, but no user has it"})
		}
	}
	if withFilledShare && len(form) > 0 {
		var shares []float64
		for _, a := range users {
			shares = append(shares, filledShare(a, form))
		}
		f := schema.addScale(Scale{Name: FilledShare, Type: Number}, shares)
		if f.Used {
			schema.Form = form
		}
		f.Name = FilledShare
		findings = append(findings, f)
	}
	return schema, findings
}

// fields lists the columns in order of name: the commonest, if they are past the limit.
func fields(users []site.Attributes) []string {
	counts := map[string]int{}
	for _, a := range users {
		for name := range a {
			counts[name]++
		}
	}
	names := commonestFirst(counts)
	names = names[:min(len(names), site.MaxAttributes)]
	slices.Sort(names)
	return names
}

func commonestFirst(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

type column struct {
	name   string
	chosen bool
	cells  []string // those that are not empty
}

func (s *Schema) add(c column, users int) Finding {
	switch {
	case len(c.cells) == 0:
		return Finding{Note: "empty for every user"}
	case len(c.cells) < Few:
		return Finding{Note: fmt.Sprintf("fewer than %d users have a value", Few)}
	}
	spellings := map[string]int{}
	for _, text := range c.cells {
		spellings[text]++
	}
	identifier := c.identifier(len(spellings))
	if identifier != "" && !c.chosen {
		return Finding{Note: "an identifier: " + identifier}
	}
	note := ""
	for _, t := range []Type{Date, Number} {
		values := c.parse(t)
		odd := len(c.cells) - len(values)
		if float64(len(values)) >= mostly*float64(len(c.cells)) && len(spellings) > 2 && !isCode(c.name) {
			f := s.addScale(Scale{Name: c.name, Type: t, Personal: identifier != ""}, values)
			if f.Used && odd > 0 {
				f.Note = fmt.Sprintf("mixed types: %d of %d values are not a %s, and count as missing", odd, len(c.cells), t)
			}
			return f
		}
		if len(values) > 0 && odd > 0 {
			note = fmt.Sprintf("mixed types: only %d of %d values are a %s, so all count as text", len(values), len(c.cells), t)
		}
	}
	f := s.addChoice(Choice{Name: c.name, Personal: identifier != ""}, spellings, len(c.cells), users)
	f.Note = strings.Trim(note+"; "+f.Note, "; ")
	return f
}

func (c column) parse(t Type) (values []float64) {
	for _, text := range c.cells {
		if x := t.parse(text); !math.IsNaN(x) {
			values = append(values, x)
		}
	}
	return values
}

const sameForAll = "the same for all users, or nearly all"

func (s *Schema) addScale(scale Scale, values []float64) Finding {
	const longTail = 2 // skewness
	slices.Sort(values)
	outliers := max(len(values)/200, min(Few-1, len(values)/(4*Few))) // at each end
	scale.Low, scale.High = values[outliers], values[len(values)-1-outliers]
	tame := func() {
		for i, x := range values {
			values[i] = scale.tame(x)
		}
	}
	tame()
	if scale.Log = scale.Type == Number && scale.Low >= 0 && stat.Skew(values, nil) > longTail; scale.Log {
		tame()
	}
	scale.Mean, scale.Deviation = stat.PopMeanStdDev(values, nil)
	if scale.Low == scale.High || !(scale.Deviation > 0) {
		return Finding{Note: sameForAll}
	}
	s.Scales = append(s.Scales, scale)
	return Finding{Used: true, Type: scale.Type}
}

func (s *Schema) addChoice(choice Choice, spellings map[string]int, filled, users int) Finding {
	counts, labels := map[string]int{}, map[string]string{}
	for _, text := range commonestFirst(spellings) {
		value := strings.ToLower(text)
		counts[value] += spellings[text]
		labels[value] = cmp.Or(labels[value], text)
	}
	common := commonestFirst(counts)
	if users-counts[common[0]] < min(Few, users/2) {
		return Finding{Note: sameForAll}
	}
	kept := 0
	for _, value := range common[:min(len(common), maxValues)] {
		if counts[value] >= Few {
			choice.Values, kept = append(choice.Values, value), kept+counts[value]
		}
	}
	if kept*5 < filled {
		return Finding{Note: "an identifier or free text: few users share a value"}
	}
	slices.Sort(choice.Values)
	for _, value := range choice.Values {
		choice.Labels = append(choice.Labels, labels[value])
	}
	s.Choices = append(s.Choices, choice)
	f := Finding{Used: true, Type: Category}
	if rare := len(common) - len(choice.Values); rare > 0 {
		f.Note = fmt.Sprintf("rare values are pooled (%d of %d)", rare, len(common))
	}
	return f
}
