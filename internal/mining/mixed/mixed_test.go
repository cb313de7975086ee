package mixed

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestDistanceIsThatOfOneHotCoordinates(t *testing.T) {
	a := Point{[]float64{1, math.NaN()}, []uint8{0, 2}} // (1, 0 | 1, 0 | 0, 0, 1)
	b := Point{[]float64{4, 2}, []uint8{1, 2}}          // (4, 2 | 0, 1 | 0, 0, 1)
	if got := SquaredDistance(a, b); got != 9+4+1+1 {
		t.Errorf("got %v, want 15", got)
	}
}

func TestSeedsAreDifferentPoints(t *testing.T) {
	table := Table{Levels: []int{3}}
	for i := range 300 {
		table.Points = append(table.Points, Point{Codes: []uint8{uint8(i % 3)}})
	}
	rng := rand.New(rand.NewPCG(1, 1))
	seeds := table.Sample(40, rng).Seeds(9, rng)
	if len(seeds) != 3 || 1<<seeds[0].Codes[0]|1<<seeds[1].Codes[0]|1<<seeds[2].Codes[0] != 7 {
		t.Errorf("got %v, want each of the three points once", seeds)
	}
	if n := len(table.Sample(40, rng).Points); n != 40 {
		t.Errorf("a sample of 40 has %d points", n)
	}
}
