package sequential

import (
	"math"
	"math/rand/v2"
	"testing"
)

func sampleOf(values ...float64) (s Sample) {
	for _, x := range values {
		s.add(x)
	}
	return s
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestPoolEqualsOneSample(t *testing.T) {
	s := Pool(sampleOf(2, 4, 4), sampleOf(4, 5, 5, 7, 9))
	if s.N != 8 || !near(s.Mean, 5) || !near(s.Variance(), 32.0/7) {
		t.Errorf("got %+v", s)
	}
}

func TestBoundaryIsWhereTheMixtureReachesOneOverAlpha(t *testing.T) {
	for _, n := range []float64{10, 1000, 1e7} {
		sum := boundary(n, 0.05) * math.Sqrt(n)
		if ratio := math.Sqrt(priorSize/(n+priorSize)) * math.Exp(sum*sum/(2*(n+priorSize))); !near(ratio, 20) {
			t.Errorf("at %v the likelihood ratio is %v", n, ratio)
		}
	}
}

func TestIntervalsHoldTheTruthAtEveryLook(t *testing.T) {
	const runs = 200
	random, missed := rand.New(rand.NewPCG(1, 0)), 0
	for range runs {
		var treated, control Sample
		held := true
		for i := range 5000 {
			treated.add(2.4 * random.ExpFloat64())
			control.add(2 * random.ExpFloat64())
			if i < 100 || i%10 > 0 {
				continue
			}
			c := Compare(treated, control, 0.05)
			if c.Difference.Contains(0) != c.Lift.Contains(0) {
				t.Fatalf("%+v and %+v disagree", c.Difference, c.Lift)
			}
			held = held && c.Difference.Contains(0.4) && c.Lift.Contains(0.2)
		}
		if !held {
			missed++
		}
		if c := Compare(treated, control, 0.05); c.Lift.Contains(0) {
			t.Errorf("a lift of 20%% is not found: %+v", c.Lift)
		}
	}
	if missed > runs/20 {
		t.Errorf("%d of %d runs missed the truth at some look", missed, runs)
	}
}

func TestNoLiftOverNothing(t *testing.T) {
	for _, control := range []Sample{{}, sampleOf(0, 0, 0)} {
		if c := Compare(sampleOf(1, 0, 1), control, 0.05); c.Lift != nil || math.IsNaN(c.Difference.Low) {
			t.Errorf("got %+v", c)
		}
	}
}

func TestPlausible(t *testing.T) {
	for _, c := range []struct {
		hits, n int
		chance  float64
		want    bool
	}{
		{0, 0, 0.1, true}, {1040, 10_000, 0.1, true}, {800, 10_000, 0.1, false}, {5, 5, 1, true}, {4, 5, 1, false},
		// The ratio for n heads in a row is 2ⁿ/(n+1), which passes 1000 at 14.
		{13, 13, 0.5, true}, {14, 14, 0.5, false},
	} {
		if got := Plausible(c.hits, c.n, c.chance, 0.001); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func (s *Sample) add(x float64) { *s = Pool(*s, FromSums(1, x, x*x)) }
