// Package mixedtest plants classes in made-up points, for clusterers' tests.
package mixedtest

import (
	"math"
	"math/rand/v2"
	"testing"

	"example.com/usher/internal/mining/mixed"
)

// Planted returns n points in classes of unequal size, with three numbers and
// four categories, and the class of each. One number in 20 is missing, and one
// code in 10 is drawn at random.
func Planted(n, classes int, rng *rand.Rand) (mixed.Table, []int) {
	t := mixed.Table{Numbers: 3, Levels: []int{classes, classes, classes, classes}}
	truth := make([]int, n)
	for i := range truth {
		class := i % (classes + 1) % classes // the first is twice as large
		p := mixed.Point{Numbers: make([]float64, t.Numbers), Codes: make([]uint8, len(t.Levels))}
		for j := range p.Numbers {
			p.Numbers[j] = 1.3*math.Sin(float64(class*(j+1)+j)) + 0.25*rng.NormFloat64()
			if rng.IntN(20) == 0 {
				p.Numbers[j] = math.NaN()
			}
		}
		for j := range p.Codes {
			p.Codes[j] = uint8(class)
			if rng.IntN(10) == 0 {
				p.Codes[j] = uint8(rng.IntN(classes))
			}
		}
		t.Points, truth[i] = append(t.Points, p), class
	}
	return t, truth
}

// CheckRecovers fails unless 98% of the points are classified with most of
// their planted class, and no two planted classes are taken for one.
func CheckRecovers(t *testing.T, table mixed.Table, truth []int, classify func(mixed.Point) int) {
	t.Helper()
	overlaps, sizes := map[[2]int]int{}, map[int]int{}
	for i, p := range table.Points {
		overlaps[[2]int{truth[i], classify(p)}]++
		sizes[truth[i]]++
	}
	right, found := 0, map[int]bool{}
	for pair, n := range overlaps {
		if 2*n > sizes[pair[0]] {
			right, found[pair[1]] = right+n, true
		}
	}
	if len(found) != len(sizes) || right*100 < 98*len(truth) {
		t.Errorf("found %d of %d classes, with %d of %d points right", len(found), len(sizes), right, len(truth))
	}
}
