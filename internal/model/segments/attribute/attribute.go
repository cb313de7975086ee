// Package attribute turns registrations, whose fields are all text, into
// points that can be clustered.
package attribute

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/site"
)

// Few is the number of people below which a value might point to one of them.
const Few = 5

// Type is what a column holds.
type Type string

const (
	Number   Type = "number"
	Date     Type = "date"
	Category Type = "category"
)

// FilledShare names the derived column that holds the share of the form that a user filled in.
const FilledShare = "share filled in"

// A Schema is the usable columns of a site's registrations.
type Schema struct {
	Scales  []Scale
	Choices []Choice
	Form    []string // every field, where the share filled in is the last of Scales
}

// A Scale is a column of numbers or dates.
type Scale struct {
	Name            string
	Type            Type
	Low, High       float64 // outliers are drawn in to these
	Log             bool    // the column has a long tail, and its logarithm is used
	Mean, Deviation float64
	Personal        bool // an identifier that the owner asked for: never described
}

// A Choice is a column of categories. Its codes are those of Values, then one
// for all the values that few users have, and one for none.
type Choice struct {
	Name     string
	Values   []string // folded, and sorted
	Labels   []string // as most users wrote them
	Personal bool
}

// Empty reports whether there is nothing to cluster by.
func (s *Schema) Empty() bool { return len(s.Scales)+len(s.Choices) == 0 }

// SameColumns reports whether two schemas read the same columns as the same types.
func (s *Schema) SameColumns(other *Schema) bool {
	return slices.Equal(s.Form, other.Form) &&
		slices.EqualFunc(s.Scales, other.Scales, func(a, b Scale) bool { return a.Name == b.Name && a.Type == b.Type }) &&
		slices.EqualFunc(s.Choices, other.Choices, func(a, b Choice) bool { return a.Name == b.Name })
}

// Table returns a table of the schema's shape, with no points.
func (s *Schema) Table() mixed.Table {
	t := mixed.Table{Numbers: len(s.Scales)}
	for _, c := range s.Choices {
		t.Levels = append(t.Levels, len(c.Values)+2)
	}
	return t
}

// Encode returns a registration's point. ok is false if it has no usable value.
func (s *Schema) Encode(a site.Attributes) (p mixed.Point, ok bool) {
	p = mixed.Point{Numbers: make([]float64, len(s.Scales)), Codes: make([]uint8, len(s.Choices))}
	for i := range s.Scales {
		scale := &s.Scales[i]
		x := scale.Type.parse(cell(a, scale.Name))
		if s.Form != nil && i == len(s.Scales)-1 {
			x = filledShare(a, s.Form)
			ok = ok || x > 0
		} else {
			ok = ok || !math.IsNaN(x)
		}
		p.Numbers[i] = (scale.tame(x) - scale.Mean) / scale.Deviation
	}
	for i := range s.Choices {
		choice := &s.Choices[i]
		text := cell(a, choice.Name)
		code, found := slices.BinarySearch(choice.Values, strings.ToLower(text))
		switch {
		case text == "":
			code = len(choice.Values) + 1
		case !found:
			code = len(choice.Values)
		}
		p.Codes[i], ok = uint8(code), ok || text != ""
	}
	return p, ok
}

func (s *Scale) tame(x float64) float64 {
	x = min(max(x, s.Low), s.High)
	if s.Log {
		return math.Log1p(x)
	}
	return x
}

// Value undoes what Encode does to a number. A date is in days since 1970.
func (s *Scale) Value(standardized float64) float64 {
	x := standardized*s.Deviation + s.Mean
	if s.Log {
		return math.Expm1(x)
	}
	return x
}

// Format writes a standardized number roughly: a date as its month, and a
// number to two figures, or as a whole if it may be a year.
func (s *Scale) Format(standardized float64) string {
	x := s.Value(standardized)
	switch {
	case s.Type == Date:
		return time.Unix(int64(math.Round(x))*secondsADay, 0).UTC().Format("2006-01")
	case s.Low >= 1800 && s.High <= 2200:
		return strconv.FormatFloat(x, 'f', 0, 64)
	case math.Abs(x) < 1e-9*s.Deviation:
		return "0"
	}
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', 1, 64), 64)
	return strconv.FormatFloat(x, 'f', -1, 64)
}

// cell returns a field's text, or "" for any of the ways of leaving it empty.
func cell(a site.Attributes, name string) string {
	text := strings.TrimSpace(a[name])
	if len(text) <= len("null") {
		for _, blank := range [...]string{"-", "?", "n/a", "#n/a", "nan", "null", `\N`} {
			if len(text) == len(blank) && strings.EqualFold(text, blank) {
				return ""
			}
		}
	}
	return text
}

func filledShare(a site.Attributes, form []string) float64 {
	filled := 0
	for _, name := range form {
		if cell(a, name) != "" {
			filled++
		}
	}
	return float64(filled) / float64(len(form))
}

const secondsADay = 24 * 60 * 60

// parse returns NaN for text that is not of the type.
func (t Type) parse(text string) float64 {
	const largest = 1e15 // beyond which digits are a code, and squares may overflow
	if t == Date {
		if day, err := time.Parse(time.DateOnly, text[:min(len(text), len(time.DateOnly))]); err == nil {
			return float64(day.Unix() / secondsADay)
		}
	} else if x, err := strconv.ParseFloat(text, 64); err == nil && math.Abs(x) < largest {
		return x
	}
	return math.NaN()
}
