package segments

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/model/segments/attribute"
)

// mostLifts bounds the features that a signature holds.
const mostLifts = 800

// A signature tells a class by what it is like, since who is in it changes.
type signature struct {
	Share   float64                 `json:"share"`             // of those who have a class
	Numbers map[string]bell         `json:"numbers,omitempty"` // by attribute, for a class of registrations
	Choices map[string]distribution `json:"choices,omitempty"`
	Lifts   map[string]int16        `json:"lifts,omitempty"` // by a feature's digest, in hundredths of a nat

	// The first release wrote these in place of Lifts.
	Categories distribution `json:"categories,omitempty"`
	Pages      distribution `json:"pages,omitempty"`
}

// A bell is a normal distribution, in an attribute's own units.
type bell struct {
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
}

func (b bell) logDensity(x float64) float64 {
	const farthest = 4 // deviations; one odd answer must not outweigh all the others
	z := min(math.Abs(x-b.Mean)/b.Deviation, farthest)
	return -z*z/2 - math.Log(b.Deviation)
}

// A distribution holds shares by the digest of a name. They may sum to less than 1.
type distribution map[string]float64

func digest(name string) string { return strconv.FormatUint(xxhash.Sum64String(name)>>24, 36) }

func (k featureKey) digest() string {
	if k.facet == byWords {
		return digest(" " + k.text)
	}
	return digest(k.text)
}

// registrationSignature describes the registrations in a census.
func registrationSignature(schema *attribute.Schema, c *census) signature {
	const leastDeviation = 0.2
	s := signature{Numbers: map[string]bell{}, Choices: map[string]distribution{}}
	for i := range schema.Scales {
		if scale, n := &schema.Scales[i], c.numbers[i]; n.Count >= attribute.Few {
			mean := scale.Value(n.Value())
			s.Numbers[scale.Name] = bell{mean, scale.Value(n.Value()+max(n.Deviation(), leastDeviation)) - mean}
		}
	}
	for i, choice := range schema.Choices {
		d := distribution{}
		for code, value := range choice.Values {
			if n := c.codes[i][code]; n >= attribute.Few {
				d[digest(value)] = math.Floor(share(n, c.size)*1e4) / 1e4
			}
		}
		if len(d) > 0 {
			s.Choices[choice.Name] = d
		}
	}
	return s
}

// evidence is the logarithm of how much likelier a registration is in this class than among everyone.
func (s *signature) evidence(schema *attribute.Schema, p mixed.Point, everyone *signature) (sum float64) {
	const rare = 0.02
	for i := range schema.Scales {
		scale := &schema.Scales[i]
		if own, all := s.Numbers[scale.Name], everyone.Numbers[scale.Name]; own.Deviation > 0 && all.Deviation > 0 && !math.IsNaN(p.Numbers[i]) {
			x := scale.Value(p.Numbers[i])
			sum += own.logDensity(x) - all.logDensity(x)
		}
	}
	for i, choice := range schema.Choices {
		if own, code := s.Choices[choice.Name], int(p.Codes[i]); len(own) > 0 && code < len(choice.Values) {
			value := digest(choice.Values[code])
			sum += math.Log((own[value] + rare) / (everyone.Choices[choice.Name][value] + rare))
		}
	}
	return sum
}

// liftsOf returns the lifts that do most to tell a class from everyone.
func (s *sample) liftsOf(m *tastes.Mixture, class int) map[string]int16 {
	weights := map[int]float64{}
	for f := range s.vocabulary.features {
		if lift := float64(m.Features.Row(f)[class]); math.Abs(lift) >= 0.01 {
			weights[f] = s.corpus.Share(f) * lift * math.Expm1(lift)
		}
	}
	telling := slices.SortedFunc(maps.Keys(weights), func(a, b int) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), a-b) })
	lifts := map[string]int16{}
	for _, f := range telling[:min(len(telling), mostLifts)] {
		lifts[s.vocabulary.features[f].digest()] = int16(math.Round(100 * float64(m.Features.Row(f)[class])))
	}
	return lifts
}

// mixtureOf says how earlier classes would judge today's requests.
func (s *sample) mixtureOf(ancestors []ancestor) *tastes.Mixture {
	features, corpus := s.vocabulary.features, s.corpus
	var ofFacet [facets]float64
	for i, f := range features {
		ofFacet[f.facet] += corpus.Share(i)
	}
	lifts := tastes.NewTable(len(features), len(ancestors))
	for i, f := range features {
		key, usual := f.digest(), share(corpus.Share(i), ofFacet[f.facet])
		for class, a := range ancestors {
			lift := math.Exp(float64(a.Lifts[key]) / 100)
			if theirs := a.Categories[key] + a.Pages[key]; theirs > 0 && usual > 0 {
				lift = theirs / usual
			}
			lifts.Row(i)[class] = float32(lift)
		}
	}
	m := corpus.Of(lifts)
	for i := range m.Priors.Values {
		const least = 0.01
		m.Priors.Values[i] = float32(math.Log(max(ancestors[i%len(ancestors)].Share, least)))
	}
	return m
}

// fingerprint changes with anything that classes are found from.
func (t *training) fingerprint() string {
	s := t.Settings
	s.Names = nil
	hash := xxhash.New()
	hash.WriteString(fmt.Sprint(s, t.History.End, len(t.History.People), t.initial))
	for _, f := range t.sample.vocabulary.features {
		hash.WriteString(f.text + strconv.Itoa(f.requests))
	}
	return strconv.FormatUint(hash.Sum64(), 36)
}
