package model

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"

	"example.com/usher/internal/features"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// Traits turn a registration into features: one trait for each common value of an
// attribute, and for each quarter of the range of a number or a date.
type Traits []attributeTraits

type attributeTraits struct {
	Name   string
	First  features.Trait
	Values []string  // sorted
	Bounds []float64 // between the quarters, where there are no Values
}

const (
	maxTraitAttributes, maxTraitValues = 12, 32
	// leastHolders of a trait keep it from standing for one person.
	leastHolders = 5
)

// fitTraits takes the attributes that most users have a trait of.
func fitTraits(users []site.User) (traits Traits) {
	holders := map[string]map[string]int{}
	for _, user := range users {
		for name, value := range user.Attributes {
			if holders[name] == nil {
				holders[name] = map[string]int{}
			}
			holders[name][value]++
		}
	}
	covered := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(holders)) {
		counts, a := holders[name], attributeTraits{Name: name}
		var numbers []float64
		for _, value := range slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) }) {
			if x, ok := numberOf(value); ok {
				numbers = append(numbers, slices.Repeat([]float64{x}, counts[value])...)
			} else if counts[value] >= leastHolders && len(a.Values) < maxTraitValues {
				a.Values, covered[name] = append(a.Values, value), covered[name]+counts[value]
			}
		}
		if len(numbers) >= max(4*leastHolders, covered[name]) {
			slices.Sort(numbers)
			n := len(numbers)
			a.Values, a.Bounds, covered[name] = nil, slices.Compact([]float64{numbers[n/4], numbers[n/2], numbers[3*n/4]}), n
		}
		if slices.Sort(a.Values); len(a.Values)+len(a.Bounds) > 0 {
			traits = append(traits, a)
		}
	}
	slices.SortStableFunc(traits, func(a, b attributeTraits) int { return covered[b.Name] - covered[a.Name] })
	traits = traits[:min(len(traits), maxTraitAttributes)]
	for i := range traits {
		traits[i].First = features.Trait(i * maxTraitValues)
	}
	return traits
}

func numberOf(value string) (float64, bool) {
	if day, err := time.Parse(time.DateOnly, value); err == nil {
		return float64(day.Unix()), true
	}
	x, err := strconv.ParseFloat(value, 64)
	return x, err == nil && !math.IsNaN(x)
}

// Of describes a registration.
func (t Traits) Of(user *site.User) features.Person {
	p := features.Person{Interests: user.Interests}
	for _, a := range t {
		value := user.Attributes[a.Name]
		if i, ok := slices.BinarySearch(a.Values, value); ok {
			p.Traits = append(p.Traits, a.First+features.Trait(i))
		} else if x, ok := numberOf(value); ok && a.Bounds != nil {
			quarter, _ := slices.BinarySearch(a.Bounds, x)
			p.Traits = append(p.Traits, a.First+features.Trait(quarter))
		}
	}
	return p
}

// InSegment adds a segment, which may be None, to a person's traits.
func InSegment(p features.Person, segment int) features.Person {
	if segment != segments.None {
		p.Traits = append(slices.Clip(p.Traits), features.Trait(maxTraitAttributes*maxTraitValues+segment))
	}
	return p
}

// describeUsers has the live counts credit each user's views to their traits and their segment.
// That segment follows from all that they ever read, so a replay asks with the one that their trail had shown by then.
func (m *Model) describeUsers(users []site.User) features.PersonAt {
	type registration struct {
		features.Person
		initial int
	}
	m.Traits, m.Live.Counts.People = fitTraits(users), features.People{}
	registrations := make(map[site.PersonKey]registration, len(users))
	for i := range users {
		key, p := site.Person{User: users[i].ID}.Key(), m.Traits.Of(&users[i])
		registrations[key] = registration{p, m.Segments.InitialOf(users[i].Attributes)}
		if p = InSegment(p, m.Segments.OfUser(users[i])); len(p.Traits) > 0 {
			m.Live.Counts.People[key] = p
		}
	}
	topics := Topics(m.Live.Content.Categories)
	return func(key site.PersonKey, trail site.Trail) features.Person {
		r, registered := registrations[key]
		if !registered {
			r.initial = segments.None
		}
		return InSegment(r.Person, m.Segments.OfUnplaced(r.initial, trail, topics))
	}
}
