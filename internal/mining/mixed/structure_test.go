package mixed

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestHasGroups(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for name, c := range map[string]struct {
		number func(code uint8) float64
		want   bool
	}{
		"uniform":       {func(uint8) float64 { return r.Float64() }, false},
		"normal":        {func(uint8) float64 { return r.NormFloat64() }, false},
		"ratings":       {func(uint8) float64 { return float64(r.IntN(5)) }, false},
		"never given":   {func(uint8) float64 { return math.NaN() }, false},
		"two peaks":     {func(uint8) float64 { return r.NormFloat64() + 7*float64(r.IntN(2)) }, true},
		"with the code": {func(code uint8) float64 { return r.NormFloat64() + float64(code)/2 }, true},
	} {
		for range 20 {
			table := Table{Numbers: 1, Levels: []int{3, 12}}
			for range 500 {
				code := uint8(r.IntN(3))
				table.Points = append(table.Points, Point{[]float64{c.number(code)}, []uint8{code, uint8(r.IntN(12))}})
			}
			if table.HasGroups() != c.want {
				t.Fatalf("%s: want %v", name, c.want)
			}
		}
	}
}
