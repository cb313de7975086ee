// Package sequential gives intervals that stay valid however often they are
// looked at while data comes in: confidence sequences.
package sequential

import "math"

// A Sample sums up one group's observations. The zero Sample is empty.
type Sample struct {
	N       int
	Mean    float64
	squares float64 // of the deviations from Mean
}

// FromSums is the sample of n observations with this sum, and this sum of squares.
func FromSums(n int, sum, squares float64) Sample {
	if n <= 0 {
		return Sample{}
	}
	return Sample{n, sum / float64(n), max(squares-sum*sum/float64(n), 0)}
}

// Variance is the unbiased estimate, or 0 below two observations.
func (s Sample) Variance() float64 { return s.squares / float64(max(s.N-1, 1)) }

// Pool returns the sample that holds the observations of both a and b.
func Pool(a, b Sample) Sample {
	n := a.N + b.N
	if n == 0 {
		return Sample{}
	}
	delta, share := b.Mean-a.Mean, float64(b.N)/float64(n)
	return Sample{n, a.Mean + delta*share, a.squares + b.squares + delta*delta*float64(a.N)*share}
}

// An Interval is an estimate with its bounds.
type Interval struct {
	Estimate float64 `json:"estimate"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// Contains reports whether x is within the bounds.
func (i Interval) Contains(x float64) bool { return i.Low <= x && x <= i.High }

// priorSize is the mixture's precision, in observations. It makes intervals
// tightest near a thousand observations; they widen only slowly on either side.
const priorSize = 100

// boundary is how many standard errors a mean of n observations must stray for
// the chance that it ever does so, at any n, to be at most alpha. It is Robbins's
// two-sided normal mixture. With an estimated variance the guarantee is asymptotic
// (Waudby-Smith, Arbour, Sinha, Kennedy and Ramdas, "Time-uniform central limit
// theory and asymptotic confidence sequences"), so callers wait for enough data.
func boundary(n, alpha float64) float64 {
	return math.Sqrt((1 + priorSize/n) * math.Log((1+n/priorSize)/(alpha*alpha)))
}

// A Comparison sets a treated group against a control.
type Comparison struct {
	Difference Interval  // treated less control
	Lift       *Interval // Difference as a share of the control's mean; nil while that could be 0
}

// Compare bounds the difference of two means, and their ratio by Fieller's
// method, so that both intervals exclude "no effect" together. Each group is given
// at least the pooled variance: a small group that has yet to meet one of a heavy
// tail's rare values would otherwise look both low and certain. An empty group
// gives the zero Comparison.
func Compare(treated, control Sample, alpha float64) Comparison {
	if treated.N == 0 || control.N == 0 {
		return Comparison{}
	}
	mt, mc := squaredMargins(treated, control, alpha, 1)
	t, c := treated.Mean, control.Mean

	margin := math.Sqrt(mt + mc)
	result := Comparison{Difference: Interval{t - c, t - c - margin, t - c + margin}}
	if scale := c*c - mc; scale > 0 {
		root := math.Sqrt(mt*scale + mc*t*t)
		result.Lift = &Interval{t/c - 1, (t*c-root)/scale - 1, (t*c+root)/scale - 1}
	}
	return result
}

// squaredMargins are those of the two means, once the groups have grown by a factor.
func squaredMargins(treated, control Sample, alpha, growth float64) (mt, mc float64) {
	nt, nc := growth*float64(treated.N), growth*float64(control.N)
	z, pooled := boundary(nt*nc/(nt+nc), alpha), Pool(treated, control).Variance()
	return z * z * max(treated.Variance(), pooled) / nt, z * z * max(control.Variance(), pooled) / nc
}

// MarginAfter is the margin that Compare would give the difference once both groups have grown by a factor.
func MarginAfter(treated, control Sample, alpha, growth float64) float64 {
	mt, mc := squaredMargins(treated, control, alpha, growth)
	return math.Sqrt(mt + mc)
}

// Plausible reports whether hits in n draws agree with the given chance. If that
// is the true chance, it is ever refused with probability at most alpha: this is
// Ville's inequality on the likelihood ratio under a uniform prior, exact at any n.
func Plausible(hits, n int, chance, alpha float64) bool {
	if chance <= 0 || chance >= 1 {
		return float64(hits) == chance*float64(n)
	}
	misses := n - hits
	mixture := logFactorial(hits) + logFactorial(misses) - logFactorial(n+1)
	claimed := float64(hits)*math.Log(chance) + float64(misses)*math.Log1p(-chance)
	return mixture-claimed < -math.Log(alpha)
}

func logFactorial(n int) float64 {
	log, _ := math.Lgamma(float64(n + 1))
	return log
}
