package tastes

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/usher/internal/mining/softmax"
)

// plain items are each one feature.
func plain(n int) (items [][]Part) {
	for item := range n {
		items = append(items, []Part{{int32(item), 1}})
	}
	return items
}

func asking(items ...int32) (p Person) {
	for _, item := range items {
		p.Requests = append(p.Requests, Request{Item: item})
	}
	return p
}

func TestALiftIsRequestsOverThoseExpected(t *testing.T) {
	people := []Person{asking(0, 1), asking(0), asking(1)}
	m := NewCorpus(plain(2), 2, 1, 1, people).Estimate(people, Wholly([]int{0, 0, 1}, 2), 1)
	// Class 0 asked twice and once, where 1.5 times each was expected. Class 1 asked never and once, against 0.5.
	for i, want := range []float64{3 / 2.5, 1 / 1.5, 2 / 2.5, 2 / 1.5} {
		if got := math.Exp(float64(m.Features.Values[i])); math.Abs(got-want) > 1e-6 {
			t.Errorf("lift %d is %v, want %v", i, got, want)
		}
	}
}

// No two people ask for the same item, so only what the items say can make them alike.
func TestGrowFindsClassesByWhatItemsShare(t *testing.T) {
	const classes, size, requests = 4, 50, 6
	rng := rand.New(rand.NewPCG(1, 1))
	var items [][]Part
	var all, earlier, later []Person
	for i := range classes * size {
		var p Person
		for range requests {
			p.Requests = append(p.Requests, Request{Item: int32(len(items))})
			items = append(items, []Part{{int32(i%classes*3 + rng.IntN(3)), 0.5}, {int32(classes*3 + rng.IntN(5)), 0.5}})
		}
		all, earlier, later = append(all, p), append(earlier, Person{Requests: p.Requests[:4]}), append(later, Person{Requests: p.Requests[4:]})
	}
	c, classOf := NewCorpus(items, classes*3+5, 1, 1, all), make([]int, len(all))
	g, last := NewGrower(c, earlier, classOf, 1, 10, rng), c.Score(earlier, later, classOf, 1).All.Value()
	for n := 2; n <= classes; n++ {
		classOf = g.Grow()
		gain := c.Score(earlier, later, classOf, n).All.Value()
		if gain <= last {
			t.Errorf("%d classes gain %v, after %v", n, gain, last)
		}
		last = gain
	}
	for i, class := range classOf {
		if class != classOf[i%classes] || !slices.Equal(softmax.Sizes(classOf, classes), []int{size, size, size, size}) {
			t.Fatalf("the classes are %v", classOf)
		}
	}
}

func TestClassesFittedToNoiseGainNothing(t *testing.T) {
	for seed := range uint64(10) {
		rng := rand.New(rand.NewPCG(seed, 1))
		var all, earlier, later []Person
		for range 400 {
			var items []int32
			for len(items) < 3 { // a few items are far commoner than the rest
				if item := int32(30 * math.Pow(rng.Float64(), 3)); !slices.Contains(items, item) {
					items = append(items, item)
				}
			}
			all, earlier, later = append(all, asking(items...)), append(earlier, asking(items[:2]...)), append(later, asking(items[2]))
		}
		c := NewCorpus(plain(30), 30, 1, 1, all)
		c.Evidence = 3
		classOf := NewGrower(c, earlier, make([]int, len(all)), 1, 10, rng).Grow()
		if gain := c.Score(earlier, later, classOf, 2).All; gain.Value() > 3*gain.Error() {
			t.Errorf("seed %d: a gain of %.3f ± %.3f", seed, gain.Value(), gain.Error())
		}
	}
}
