package cindex

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/mining/mixed"
	"example.com/usher/internal/mining/mixed/mixedtest"
	"example.com/usher/internal/testenv/property"
)

func TestWorkedExample(t *testing.T) {
	table := mixed.Table{Numbers: 2}
	for _, p := range [][]float64{{0, 0}, {1, 0}, {0, 2}, {4, 4}, {5, 4}, {2, 2}, {9, 1}, {8, 0}} {
		table.Points = append(table.Points, mixed.Point{Numbers: p})
	}
	if got := Of(table, []int{0, 0, 0, 1, 1, 1, 2, 2})[0]; math.Abs(got-0.04927613) > 5e-9 {
		t.Errorf("got %.8f, want 0.04927613", got)
	}
}

func bruteForce(t mixed.Table, labels []int) float64 {
	var distances []float64
	var s, least, greatest float64
	l := 0
	for i, a := range t.Points {
		for j, b := range t.Points[:i] {
			d := math.Sqrt(mixed.SquaredDistance(a, b))
			distances = append(distances, d)
			if labels[i] == labels[j] {
				s, l = s+d, l+1
			}
		}
	}
	slices.Sort(distances)
	for i := range l {
		least, greatest = least+distances[i], greatest+distances[len(distances)-l+i]
	}
	if greatest-least <= 1e-11*greatest {
		return 1
	}
	return (s - least) / (greatest - least)
}

func check(t rapid.TB, table mixed.Table, labellings ...[]int) {
	for i, got := range Of(table, labellings...) {
		if want := bruteForce(table, labellings[i]); !(math.Abs(got-want) < 1e-9) {
			t.Fatalf("labelling %d: got %v, want %v", i, got, want)
		}
	}
}

func TestEqualsBruteForce(t *testing.T) {
	number := rapid.OneOf(
		rapid.SampledFrom([]float64{0, 1, 2, math.NaN()}), // ties
		rapid.Map(rapid.IntRange(-1e6, 1e6), func(i int) float64 { return float64(i) / 1e5 }),
	)
	property.Check(t, func(t *rapid.T) {
		n, numbers, categories := rapid.IntRange(0, 30).Draw(t, "n"), rapid.IntRange(0, 6).Draw(t, "numbers"), rapid.IntRange(0, 10).Draw(t, "categories")
		table := mixed.Table{Numbers: numbers, Levels: slices.Repeat([]int{256}, categories)}
		for range n {
			table.Points = append(table.Points, mixed.Point{
				Numbers: rapid.SliceOfN(number, numbers, numbers).Draw(t, "point"),
				Codes:   rapid.SliceOfN(rapid.SampledFrom([]uint8{0, 1, 127, 128, 255}), categories, categories).Draw(t, "codes"),
			})
		}
		check(t, table, rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 4), n, n), 1, 3).Draw(t, "labellings")...)
	})
}

// Thousands of different distances share each bin, so later passes must sort them out.
func TestEqualsBruteForceInCrowdedBins(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, spread := range []float64{1, 1e-2, 1e-4, 1e-7, 0} {
		table, labels := mixed.Table{Numbers: 1}, make([]int, 500)
		for i := range labels {
			table.Points = append(table.Points, mixed.Point{Numbers: []float64{1.1*float64(i%3) + spread*rng.Float64()}})
			labels[i] = rng.IntN(2)
		}
		check(t, table, labels)
	}
}

// The target is 0.6 s and 100 MB.
func BenchmarkTenThousandPoints(b *testing.B) {
	table, labels := mixedtest.Planted(10_000, 7, rand.New(rand.NewPCG(1, 1)))
	b.ReportAllocs()
	for b.Loop() {
		Of(table, labels)
	}
}
