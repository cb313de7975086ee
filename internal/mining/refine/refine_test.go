package refine

import (
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestWorkedExample(t *testing.T) {
	// Both have length 1, so the damping factor is 0.6×0.5 + 0.8×0.5 = 0.7.
	preferences, mean := []float64{0.6, 0, 0.8, 0, 0}, []float64{0.5, 0.7, 0.5, 0.1, 0}
	Refine(preferences, mean)
	if want := []float64{0.6, 0.49, 0.8, 0.07, 0}; !floats.EqualApprox(preferences, want, 1e-12) {
		t.Errorf("got %v, want %v", preferences, want)
	}
}

func TestDampingIsStrictlyBetweenZeroAndOne(t *testing.T) {
	for _, preferences := range [][]float64{{1, 0}, {0, 1}, {0, 0}} {
		if damping := damping(preferences, []float64{1, 0}); !(damping > 0 && damping < 1) {
			t.Errorf("%v: got %v", preferences, damping)
		}
	}
}
