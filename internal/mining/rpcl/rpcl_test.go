package rpcl

import (
	"math"
	"math/rand/v2"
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

func TestSpareUnitsAreDrivenOutAndDropped(t *testing.T) {
	rng, table, truth := seeded(1), mixed.Table{Numbers: 2}, make([]int, 900)
	for i := range truth {
		truth[i] = i % 3
		y, x := math.Sincos(2 * math.Pi / 3 * float64(truth[i]))
		table.Points = append(table.Points, mixed.Point{Numbers: []float64{x + 0.1*rng.NormFloat64(), y + 0.1*rng.NormFloat64()}})
	}
	m := Fit(table, 4, rng)
	if m.Classes() != 3 {
		t.Errorf("%d of 4 units are left on 3 clusters", m.Classes())
	}
	mixedtest.CheckRecovers(t, table, truth, m.Classify)
}

func TestMovesMatchPlainCoordinates(t *testing.T) {
	table, _ := mixedtest.Planted(3000, 3, seeded(1))
	const width = 3 + 4*3
	unit, place := Unit{Weights: make([]float64, width), Scale: 1}, make([]float64, width)
	var x vector
	for i, p := range table.Points {
		plain := make([]float64, width)
		for j, v := range p.Numbers {
			plain[j] = mixed.Filled(v)
		}
		for j, code := range p.Codes {
			plain[3+3*j+int(code)] = 1
		}
		share, want := []float64{0.3, -0.02}[i%2], 0.0
		for j := range place {
			place[j] += share * (plain[j] - place[j])
			want += (plain[j] - place[j]) * (plain[j] - place[j])
		}
		x.set(p, table.Levels)
		unit.move(&x, share)
		if got := unit.squaredDistance(&x); !(math.Abs(got-want) < 1e-9) {
			t.Fatalf("after move %d the squared distance is %v, want %v", i, got, want)
		}
	}
}

func TestFrequentWinnersAreHandicapped(t *testing.T) {
	at := func(x float64) Unit { return Unit{Weights: []float64{x}, Scale: 1, Norm: x * x} }
	m, origin := Model{Units: []Unit{at(1), at(2), at(3)}}, vector{numbers: []float64{0}}
	if winner, rival := m.compete(&origin, []float64{5, 1, 1}); winner != 1 || rival != 0 {
		t.Errorf("unit %d won against %d, want 1 against 0", winner, rival)
	}
}

func TestIdenticalPointsAndNone(t *testing.T) {
	table := mixed.Table{Levels: []int{2}, Points: slices.Repeat([]mixed.Point{{Codes: []uint8{1}}}, 30)}
	if m := Fit(table, 5, seeded(1)); m.Classes() != 1 {
		t.Errorf("got %d classes", m.Classes())
	}
	if m := Fit(mixed.Table{}, 2, seeded(1)); m != nil {
		t.Errorf("got %v from no points", m)
	}
}
