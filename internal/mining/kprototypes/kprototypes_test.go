package kprototypes

import (
	"math"
	"math/rand/v2"
	"reflect"
	"testing"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestWorkedExample(t *testing.T) {
	points := []Point{{[]float64{0}, []int{1}}, {[]float64{1}, []int{1}}, {[]float64{5}, []int{0}}}
	// The mean is 2 and the mode 1, so the cost is 4 + 1 + 9, and 0.5 for the one label.
	want := Clustering{Prototypes: []Point{{[]float64{2}, []int{1}}}, Sizes: []int{3}, Gamma: 0.5, Cost: 14.5}
	if got := Fit(points, 1, 0.5, seeded()); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

// Two of the planted clusters differ only in their numbers, and two only in their labels.
func TestFindsPlantedClusters(t *testing.T) {
	planted := []Point{{[]float64{0, 0}, []int{0, 0, 0}}, {[]float64{3, 3}, []int{0, 0, 0}}, {[]float64{0, 0}, []int{1, 2, 1}}}
	random := seeded()
	var points []Point
	for i := range 600 {
		centre := planted[i%3]
		p := Point{Labels: append([]int(nil), centre.Labels...)}
		for _, x := range centre.Numbers {
			p.Numbers = append(p.Numbers, x+0.3*random.NormFloat64())
		}
		if random.IntN(5) == 0 {
			p.Labels[random.IntN(3)] = random.IntN(3)
		}
		points = append(points, p)
	}
	found := Fit(points, 3, 1, seeded())
	for _, centre := range planted {
		cluster, cost := found.Nearest(centre)
		if cost > 0.01 || math.Abs(float64(found.Sizes[cluster]-200)) > 5 {
			t.Errorf("%v was not found: %+v", centre, found)
		}
	}
	if again := Fit(points, 3, 1, seeded()); !reflect.DeepEqual(again, found) {
		t.Error("the same seed gave another clustering")
	}
}

func TestFewerDistinctPointsThanClusters(t *testing.T) {
	p := Point{[]float64{1}, []int{0}}
	if found := Fit([]Point{p, p, p}, 5, 1, seeded()); !reflect.DeepEqual(found.Sizes, []int{3}) {
		t.Errorf("got %+v", found)
	}
	none := Fit(nil, 5, 1, seeded())
	if cluster, _ := none.Nearest(p); cluster != -1 {
		t.Errorf("without points, got cluster %d", cluster)
	}
}
