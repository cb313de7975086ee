package mixed

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const (
	falseAlarm  = 0.001 // the chance that some pair of unrelated columns seems related
	quantiles   = 4     // into which a number is cut, to compare it with another column
	bins        = 10    // of a number's histogram
	valleyDepth = 3     // how many times as high the peaks on both sides of a valley are
)

// HasGroups reports whether the points show any sign of falling into groups:
// two columns go together more than they would if shuffled (by Pearson's
// chi-squared test, with Bonferroni's correction), a number has a valley between
// two peaks, or the only column is a category. It costs O(points × columns²).
func (t Table) HasGroups() bool {
	var columns [][]uint8
	for i := range t.Numbers {
		var sorted []float64
		for _, p := range t.Points {
			if !math.IsNaN(p.Numbers[i]) {
				sorted = append(sorted, p.Numbers[i])
			}
		}
		if slices.Sort(sorted); hasValley(sorted) {
			return true
		}
		columns = append(columns, t.column(func(p Point) uint8 { return quantileOf(p.Numbers[i], sorted) }))
	}
	for i := range t.Levels {
		columns = append(columns, t.column(func(p Point) uint8 { return p.Codes[i] }))
	}
	pairs := float64(len(columns)*(len(columns)-1)) / 2
	for i, a := range columns {
		for _, b := range columns[:i] {
			if chanceOfAssociation(a, b) < falseAlarm/pairs {
				return true
			}
		}
	}
	return t.Numbers == 0 && len(t.Levels) == 1
}

func (t Table) column(level func(Point) uint8) []uint8 {
	levels := make([]uint8, len(t.Points))
	for i, p := range t.Points {
		levels[i] = level(p)
	}
	return levels
}

func quantileOf(x float64, sorted []float64) uint8 {
	if math.IsNaN(x) {
		return quantiles
	}
	// Equal values take the middle of their ranks, so that a common one hides no other.
	from, _ := slices.BinarySearch(sorted, x)
	to, _ := slices.BinarySearch(sorted, math.Nextafter(x, math.Inf(1)))
	return uint8((from + to) / 2 * quantiles / len(sorted))
}

// chanceOfAssociation is how often unrelated columns would seem as related as these.
func chanceOfAssociation(a, b []uint8) float64 {
	if len(a) == 0 {
		return 1
	}
	rows, columns := make([]float64, int(slices.Max(a))+1), make([]float64, int(slices.Max(b))+1)
	cells := make([]float64, len(rows)*len(columns))
	for i := range a {
		rows[a[i]]++
		columns[b[i]]++
		cells[int(a[i])*len(columns)+int(b[i])]++
	}
	chiSquared := 0.0
	for i, n := range cells {
		if expected := rows[i/len(columns)] * columns[i%len(columns)] / float64(len(a)); expected > 0 {
			chiSquared += (n - expected) * (n - expected) / expected
		}
	}
	used := func(counts []float64) int {
		return len(slices.DeleteFunc(counts, func(n float64) bool { return n == 0 }))
	}
	freedom := (used(rows) - 1) * (used(columns) - 1)
	if freedom == 0 {
		return 1
	}
	return distuv.ChiSquared{K: float64(freedom)}.Survival(chiSquared)
}

// hasValley looks for a bin far lower than one on each side of it, and by three standard errors.
func hasValley(sorted []float64) bool {
	// With more bins than values, any whole numbers would have gaps.
	counts := make([]float64, min(bins, len(slices.Compact(slices.Clone(sorted)))))
	if len(counts) < 3 {
		return false
	}
	least, span := sorted[0], sorted[len(sorted)-1]-sorted[0]
	for _, x := range sorted {
		counts[min(int((x-least)/span*float64(len(counts))), len(counts)-1)]++
	}
	for i := 1; i < len(counts)-1; i++ {
		low, peak := counts[i], min(slices.Max(counts[:i]), slices.Max(counts[i+1:]))
		if peak > valleyDepth*low && peak-low > 3*math.Sqrt(peak+low) {
			return true
		}
	}
	return false
}
