package topk

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"example.com/usher/internal/testenv/property"
)

func TestAgreesWithSorting(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		items, k := rapid.SliceOf(rapid.IntRange(0, 50)).Draw(t, "items"), rapid.IntRange(0, 20).Draw(t, "k")
		sorted := slices.Sorted(slices.Values(items))
		if got := slices.Collect(InOrder(slices.Clone(items), cmp.Compare[int])); !slices.Equal(got, sorted) {
			t.Fatalf("in order: %v", got)
		}
		if got := First(items, k, cmp.Compare[int]); !slices.Equal(got, sorted[:min(k, len(sorted))]) {
			t.Fatalf("the first %d: %v", k, got)
		}
	})
}

func TestAHistogramKeepsTheLargest(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		weights, k := rapid.SliceOf(rapid.Float32Range(1e-6, 1)).Draw(t, "weights"), rapid.IntRange(0, 20).Draw(t, "k")
		var h Histogram
		for _, weight := range weights {
			h.Add(weight)
		}
		h.Keep(k)
		kept, leastKept, mostDropped := 0, float32(1), float32(0)
		for _, weight := range weights {
			if h.Passes(weight) {
				kept, leastKept = kept+1, min(leastKept, weight)
			} else {
				mostDropped = max(mostDropped, weight)
			}
		}
		if kept != min(k, len(weights)) || mostDropped > 1.125*leastKept {
			t.Fatalf("kept %d, down to %v, and dropped up to %v", kept, leastKept, mostDropped)
		}
	})
}
