// Package mixed holds points that have both numbers and categories, and the
// geometry that clusterers share: Euclidean distance, with each category
// spread over one coordinate a level. Those coordinates are never written out.
package mixed

import (
	"math"
	"math/rand/v2"
)

// A Point is one row of a Table.
type Point struct {
	Numbers []float64 // standardized, and NaN where missing
	Codes   []uint8   // the level of each category; being missing is a level too
}

// A Table is a list of points of one shape.
type Table struct {
	Numbers int   // how many numbers a point has
	Levels  []int // how many levels each category has
	Points  []Point
}

// Filled puts a missing number at the mean, which is 0.
func Filled(x float64) float64 {
	if math.IsNaN(x) {
		return 0
	}
	return x
}

// SquaredDistance is the square of the distance between two points.
func SquaredDistance(a, b Point) float64 {
	sum := 0.0
	for i, x := range a.Numbers {
		d := Filled(x) - Filled(b.Numbers[i])
		sum += d * d
	}
	for i, code := range a.Codes {
		if code != b.Codes[i] {
			sum += 2
		}
	}
	return sum
}

// Sample returns n of the points, drawn evenly, or t itself if it has no more.
func (t Table) Sample(n int, rng *rand.Rand) Table {
	if len(t.Points) <= n {
		return t
	}
	points := make([]Point, 0, n)
	for i, p := range t.Points {
		if rng.IntN(len(t.Points)-i) < n-len(points) {
			points = append(points, p)
		}
	}
	t.Points = points
	return t
}

// Seeds picks k points that lie far apart, to start a clustering from, by
// greedy k-means++ (Arthur and Vassilvitskii, 2007): each is the best of a few
// that are drawn in proportion to their squared distance from those before.
// It returns fewer where there are not k different points. It costs O(k n).
func (t Table) Seeds(k int, rng *rand.Rand) []Point {
	const draws = 4
	if len(t.Points) == 0 {
		return nil
	}
	nearest := make([]float64, len(t.Points))
	for i := range nearest {
		nearest[i] = math.Inf(1)
	}
	var seeds []Point
	for next := t.Points[rng.IntN(len(t.Points))]; ; {
		seeds = append(seeds, next)
		total := 0.0
		for i, p := range t.Points {
			nearest[i] = min(nearest[i], SquaredDistance(p, next))
			total += nearest[i]
		}
		if len(seeds) >= k || total == 0 {
			return seeds
		}
		least := math.Inf(1)
		for range draws {
			candidate, left := t.Points[draw(nearest, rng.Float64()*total)], 0.0
			for i, p := range t.Points {
				left += min(nearest[i], SquaredDistance(p, candidate))
			}
			if left < least {
				next, least = candidate, left
			}
		}
	}
}

// draw returns the positive weight at which the running sum passes at.
func draw(weights []float64, at float64) (index int) {
	for i, w := range weights {
		if w > 0 {
			index = i
			if at -= w; at < 0 {
				break
			}
		}
	}
	return index
}
