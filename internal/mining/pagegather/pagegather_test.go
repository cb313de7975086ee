package pagegather

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestFindsPlantedTopics(t *testing.T) {
	// Page 0 is in every visit, and 10 to 39 are noise. The pages of the last topic link to each other.
	topics := [][]int32{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}
	random := rand.New(rand.NewPCG(1, 0))
	var visits [][]int32
	for i := range 3000 {
		visit := []int32{0, 10 + random.Int32N(30)}
		if topic := i % 10; topic < len(topics) {
			for _, page := range topics[topic] {
				if random.Float64() < 0.9-0.2*float64(topic) {
					visit = append(visit, page)
				}
			}
		}
		visits = append(visits, visit)
	}
	o := Options{Pages: 35, MinVisits: 5, MinSimilarity: 0.2, MinSize: 3, MaxSize: 10, MaxClusters: 10}
	o.Linked = func(a, b int32) bool { return a == 7 && b == 8 }
	var got [][]int32
	for _, c := range Find(visits, o) {
		got = append(got, c.Pages)
	}
	if !reflect.DeepEqual(got, topics[:2]) {
		t.Errorf("got %v, want %v", got, topics[:2])
	}
}

func TestSimilarityIsTheLesserConditionalChance(t *testing.T) {
	visits := slices.Concat(slices.Repeat([][]int32{{1, 0}}, 2), slices.Repeat([][]int32{{0}}, 6))
	got := Find(visits, Options{Pages: 2, Linked: func(_, _ int32) bool { return false }, MaxSize: 5, MaxClusters: 1})
	if want := []Cluster{{[]int32{0, 1}, 0.25}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
