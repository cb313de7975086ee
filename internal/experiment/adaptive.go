package experiment

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/usher/internal/mining/sequential"
	"example.com/usher/internal/mining/thompson"
	"example.com/usher/internal/site"
)

// A Split is how an adaptive campaign shares new people among its variants.
type Split struct {
	Campaign string      `json:"campaign"`
	Since    site.Moment `json:"since"`
	// Shares are by segment id. "" stands for no segment, and for any that the campaign has not met.
	Shares map[string][]float64 `json:"shares"`
}

// Of gives a segment's shares, or nil while they are even.
func (s Split) Of(segment string) []float64 {
	if shares, ok := s.Shares[segment]; ok {
		return shares
	}
	return s.Shares[""]
}

// Split shares a segment's people by each variant's chance of being the best for them, on the primary measure.
func (r *Record) Split() Split {
	split, all := Split{Campaign: r.Name, Since: r.Since}, r.Tally.sum(everyone)
	m := r.lead(all)
	if m.outcomes(all) < float64(minOutcomes*len(r.Variants)) {
		return split
	}
	segments := r.Tally.segments()
	if !slices.Contains(segments, "") {
		segments = append(segments, "")
	}
	samples := make([][]sequential.Sample, len(r.Variants))
	for group := range samples {
		for _, segment := range segments {
			samples[group] = append(samples[group], m.sample(r.Tally.sum(func(c Cell) bool { return c.Group == group && c.Segment == segment })))
		}
	}
	split.Shares = map[string][]float64{}
	chances := thompson.Chances(samples, math.Sqrt(m.sample(all).Variance()), rand.New(rand.NewPCG(uint64(r.ID), uint64(all.People))))
	for i, segment := range segments {
		split.Shares[segment] = sharpen(chances[i])
	}
	return split
}

// sharpen squares the chances. The even share explores already, so the rest can lean further toward the leader.
func sharpen(chances []float64) []float64 {
	floats.Mul(chances, chances)
	floats.Scale(1/floats.Sum(chances), chances)
	return chances
}
