package segments

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/reclassify"
	"example.com/usher/internal/model/segments/attribute"
)

// A signature tells a class by what it is like, since who is in it changes.
type signature struct {
	Share      float64                 `json:"share"`             // of everyone
	Numbers    map[string]bell         `json:"numbers,omitempty"` // by attribute
	Choices    map[string]distribution `json:"choices,omitempty"`
	Categories distribution            `json:"categories,omitempty"`
	Pages      distribution            `json:"pages,omitempty"`
}

// A bell is a normal distribution, in an attribute's own units.
type bell struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
}

// A distribution holds shares by the digest of a name. They may sum to less than 1.
type distribution map[string]float64

func digest(name string) string { return strconv.FormatUint(xxhash.Sum64String(name)>>24, 36) }

// signatures goes by the registrations of each initial class, which the rounds
// do not disturb, and by what its present members read.
func (t *training) signatures(portraits []*portrait) []signature {
	censuses, _ := t.censuses(t.initial)
	for _, change := range t.changes {
		if change.Kind == reclassify.Split {
			censuses[change.Other] = censuses[change.Class]
		}
	}
	signatures := make([]signature, len(portraits))
	everyone := 0
	for _, p := range portraits {
		everyone += p.size
	}
	for class, p := range portraits {
		s := &signatures[class]
		s.Share = share(p.size, everyone)
		s.setAttributes(&t.schema, censuses[class])
		s.Categories, s.Pages = distribution{}, distribution{}
		for category, part := range p.byCategory() {
			if p.readers[category].people >= attribute.Few {
				s.Categories[digest(t.Topics.Names[category])] += part
			}
		}
		views := sum(slices.Collect(maps.Values(p.viewers)))
		for page, n := range p.viewers {
			if n >= attribute.Few {
				s.Pages[digest(t.History.Pages.Address(page))] = share(n, views)
			}
		}
	}
	return signatures
}

func (s *signature) setAttributes(schema *attribute.Schema, c *census) {
	const leastDeviation = 0.2
	s.Numbers, s.Choices = map[string]bell{}, map[string]distribution{}
	for i := range schema.Scales {
		if scale, n := &schema.Scales[i], c.numbers[i]; n.count >= attribute.Few {
			mean := scale.Value(n.mean())
			s.Numbers[scale.Name] = bell{mean, scale.Value(n.mean()+max(n.deviation(), leastDeviation)) - mean}
		}
	}
	for i, choice := range schema.Choices {
		d := distribution{}
		for code, value := range choice.Values {
			if n := c.codes[i][code]; n >= attribute.Few {
				d[digest(value)] = share(n, c.size)
			}
		}
		if c.size > 0 {
			s.Choices[choice.Name] = d
		}
	}
}

// brief returns as much of the signature as is worth keeping.
func (s signature) brief() signature {
	choices := map[string]distribution{}
	for name, d := range s.Choices {
		choices[name] = d.brief()
	}
	s.Choices, s.Categories, s.Pages = choices, s.Categories.brief(), s.Pages.brief()
	return s
}

func (d distribution) brief() distribution {
	const kept = 24
	keys := slices.SortedFunc(maps.Keys(d), func(a, b string) int { return cmp.Or(cmp.Compare(d[b], d[a]), cmp.Compare(a, b)) })
	brief := distribution{}
	for _, key := range keys[:min(len(keys), kept)] {
		brief[key] = math.Floor(d[key]*1e4) / 1e4
	}
	return brief
}

// overlap is 1 where a class is now just as s was, and 0 where they have
// nothing in common. It multiplies the Bhattacharyya coefficients of the
// attributes that both know. Reading decides alone only where there are none,
// since tastes may change, and categories be renamed, while the class remains.
func (s signature) overlap(now signature) float64 {
	if s.Share == 1 && now.Share == 1 && len(s.Numbers)+len(s.Choices) == 0 {
		return 1
	}
	registered, compared := 1.0, false
	for _, name := range slices.Sorted(maps.Keys(s.Numbers)) {
		if b, ok := now.Numbers[name]; ok {
			registered, compared = registered*s.Numbers[name].overlap(b), true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.Choices)) {
		if d, ok := now.Choices[name]; ok {
			registered, compared = registered*s.Choices[name].overlap(d), true
		}
	}
	reading := 0.0
	if len(s.Pages) > 0 {
		reading = s.Pages.overlap(now.Pages)
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(s.Categories)), func(key string) bool { return now.Categories[key] > 0 }) {
		categories := s.Categories.overlap(now.Categories)
		reading = (categories + cmp.Or(reading, categories)) / 2
	}
	// One request tells far less than a registration does, so compare several.
	reading = math.Pow(reading, 4)
	if !compared {
		return reading
	}
	return registered * (0.7 + 0.3*reading)
}

func (a bell) overlap(b bell) float64 {
	variance := a.Deviation*a.Deviation + b.Deviation*b.Deviation
	return math.Sqrt(share(2*a.Deviation*b.Deviation, variance)) * math.Exp(-share((a.Mean-b.Mean)*(a.Mean-b.Mean), 4*variance))
}

// overlap counts all that d does not list as one outcome.
func (d distribution) overlap(now distribution) (overlap float64) {
	rest, restNow := 1.0, 1.0
	for _, key := range slices.Sorted(maps.Keys(d)) {
		overlap += math.Sqrt(d[key] * now[key])
		rest, restNow = rest-d[key], restNow-now[key]
	}
	return overlap + math.Sqrt(max(rest, 0)*max(restNow, 0))
}
