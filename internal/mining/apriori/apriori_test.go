package apriori

import (
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/testenv/property"
)

func TestPublishedExample(t *testing.T) {
	// Agrawal and Srikant's database: {1 3 4}, {2 3 5}, {1 2 3 5}, {2 5}.
	items := []Cover{1: 0b0101, 2: 0b1110, 3: 0b0111, 4: 0b0001, 5: 0b1110}
	want := []Itemset{{[]int{2, 3, 5}, 0b0110}, {[]int{1, 3}, 0b0101}}
	if got := Maximal(items, Limits{MinSupport: 2, MaxWork: 1000}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func bruteForce(items []Cover, limits Limits) (sets []Itemset) {
	for subset := uint(1); subset < 1<<len(items); subset++ {
		set := Itemset{Cover: ^Cover(0)}
		for item, cover := range items {
			if subset>>item&1 == 1 {
				set.Items, set.Cover = append(set.Items, item), set.Cover&cover
			}
		}
		if bits.OnesCount(subset) >= limits.MinCardinality && isMaximal(set, items, limits.MinSupport) {
			sets = append(sets, set)
		}
	}
	return sets
}

func isMaximal(set Itemset, items []Cover, minSupport int) bool {
	for item, cover := range items {
		if frequent := (set.Cover & cover).Support() >= minSupport; frequent != slices.Contains(set.Items, item) {
			return false
		}
	}
	return true
}

func TestEqualsBruteForce(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		transactions := rapid.IntRange(1, 64).Draw(t, "transactions")
		items := make([]Cover, rapid.IntRange(0, 10).Draw(t, "items"))
		for i := range items {
			items[i] = Cover(random.Uint64()|random.Uint64()) >> (64 - transactions)
		}
		limits := Limits{1 + random.IntN(transactions), rapid.IntRange(0, 4).Draw(t, "cardinality"), 1 << 20}
		got, want := Maximal(items, limits), bruteForce(items, limits)
		if !slices.IsSortedFunc(got, func(a, b Itemset) int { return len(b.Items) - len(a.Items) }) {
			t.Errorf("the largest are not first: %v", got)
		}
		for _, sets := range [][]Itemset{got, want} {
			slices.SortFunc(sets, func(a, b Itemset) int { return slices.Compare(a.Items, b.Items) })
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestSetsStayMaximalWhenWorkRunsOut(t *testing.T) {
	// Each transaction lacks one item, so any 32 of the 64 items are a maximal set.
	items := make([]Cover, 64)
	for i := range items {
		items[i] = ^Cover(1 << i)
	}
	sets := Maximal(items, Limits{MinSupport: 32, MaxWork: 10_000})
	if len(sets) == 0 {
		t.Fatal("no sets")
	}
	for _, set := range sets {
		if !isMaximal(set, items, 32) {
			t.Errorf("%v is not maximal", set.Items)
		}
	}
}
