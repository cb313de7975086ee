package autoclass

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/mixed/mixedtest"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func TestFindsPlantedClasses(t *testing.T) {
	for seed := range uint64(4) {
		table, truth := mixedtest.Planted(2500, 6, seeded(seed))
		mixedtest.CheckRecovers(t, table, truth, Fit(table, 6, seeded(seed)).Classify)
	}
}

func TestScorePeaksAtThePlantedCount(t *testing.T) {
	table, _ := mixedtest.Planted(600, 4, seeded(1))
	var scores []float64
	for classes := 1; classes <= 7; classes++ {
		scores = append(scores, Fit(table, classes, seeded(2)).Score)
	}
	if slices.Max(scores) != scores[3] {
		t.Errorf("the scores for 1 to 7 classes are %.0f", scores)
	}
}

// With one class nothing is hidden, so Cheeseman-Stutz is exact, and must equal
// the product of each point's probability given those before it.
func TestScoreOfOneClassIsTheMarginalLikelihood(t *testing.T) {
	table, _ := mixedtest.Planted(60, 3, seeded(1))
	want := 0.0
	for j, levels := range table.Levels {
		seen := make([]float64, levels)
		for i, p := range table.Points {
			want += math.Log((seen[p.Codes[j]] + 1/float64(levels)) / float64(i+1))
			seen[p.Codes[j]]++
		}
	}
	for j := range table.Numbers {
		mean, weight, shape, scale, missing := 0.0, meanWeight, varianceShape, varianceScale, 0.0
		for i, p := range table.Points {
			x, chanceMissing := p.Numbers[j], (missing+0.5)/float64(i+1)
			if math.IsNaN(x) {
				want, missing = want+math.Log(chanceMissing), missing+1
				continue
			}
			spread := 2 * scale * (weight + 1) / weight // Student's t
			want += math.Log(1-chanceMissing) + logGamma(shape+0.5) - logGamma(shape) -
				math.Log(math.Pi*spread)/2 - (shape+0.5)*math.Log1p((x-mean)*(x-mean)/spread)
			scale += weight * (x - mean) * (x - mean) / (2 * (weight + 1))
			mean, weight, shape = (weight*mean+x)/(weight+1), weight+1, shape+0.5
		}
	}
	if got := Fit(table, 1, seeded(1)).Score; math.Abs(got-want) > 1e-8 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestBeingMissingIsEvidence(t *testing.T) {
	rng, table, truth := seeded(1), mixed.Table{Numbers: 4}, make([]int, 400)
	for i := range truth {
		numbers := []float64{rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64(), rng.NormFloat64()}
		if truth[i] = i % 2; truth[i] == 1 {
			numbers = []float64{numbers[0], math.NaN(), math.NaN(), math.NaN()}
		}
		table.Points = append(table.Points, mixed.Point{Numbers: numbers})
	}
	mixedtest.CheckRecovers(t, table, truth, Fit(table, 2, rng).Classify)
}

func TestIdenticalPointsAndNone(t *testing.T) {
	point := mixed.Point{Numbers: []float64{0, math.NaN()}, Codes: []uint8{1}}
	table := mixed.Table{Numbers: 2, Levels: []int{2}, Points: slices.Repeat([]mixed.Point{point}, 30)}
	if m := Fit(table, 5, seeded(1)); m.Classes() != 1 || math.IsNaN(m.Score) || math.IsInf(m.Score, 0) {
		t.Errorf("got %d classes that score %v", m.Classes(), m.Score)
	}
	if m := Fit(mixed.Table{}, 2, seeded(1)); m != nil {
		t.Errorf("got %v from no points", m)
	}
}

func TestSameSeedSameModel(t *testing.T) {
	table, _ := mixedtest.Planted(200, 3, seeded(1))
	if !reflect.DeepEqual(Fit(table, 4, seeded(2)), Fit(table, 4, seeded(2))) {
		t.Error("the models differ")
	}
}
