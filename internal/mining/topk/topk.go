// Package topk finds the first few of many items without sorting them all.
// Every order is a comparison as slices.SortFunc takes it.
package topk

import (
	"iter"
	"math"
	"slices"
)

// InOrder yields the items in order, and rearranges them as it goes. Taking k of n costs O(n + k log n).
func InOrder[T any](items []T, order func(a, b T) int) iter.Seq[T] {
	return func(yield func(T) bool) {
		heapify(items, order, -1)
		for len(items) > 0 && yield(items[0]) {
			last := len(items) - 1
			items[0], items = items[last], items[:last]
			sink(items, 0, order, -1)
		}
	}
}

// First returns the first k items in order, in the memory of the items.
func First[T any](items []T, k int, order func(a, b T) int) []T {
	top := Top[T]{K: k, Order: order, Items: items[:0]}
	for _, item := range items {
		top.Add(item)
	}
	return top.Sorted()
}

// A Top keeps the first K of the items that are added to it. Adding n costs O(n log K).
type Top[T any] struct {
	K     int
	Order func(a, b T) int
	Items []T // may start empty, with room; once there are K, the last in order is at index 0
}

// Full reports whether an item must now displace another to be kept.
func (t *Top[T]) Full() bool { return len(t.Items) >= t.K }

// Add offers an item.
func (t *Top[T]) Add(item T) {
	if !t.Full() {
		if t.Items = append(t.Items, item); t.Full() {
			heapify(t.Items, t.Order, 1)
		}
	} else if t.K > 0 && t.Order(item, t.Items[0]) < 0 {
		t.Items[0] = item
		sink(t.Items, 0, t.Order, 1)
	}
}

// Sorted returns the kept items. No more may be added.
func (t *Top[T]) Sorted() []T {
	slices.SortFunc(t.Items, t.Order)
	return t.Items
}

// heapify puts the last item on top if sign is 1, and the first if it is -1.
func heapify[T any](heap []T, order func(a, b T) int, sign int) {
	for i := len(heap)/2 - 1; i >= 0; i-- {
		sink(heap, i, order, sign)
	}
}

func sink[T any](heap []T, i int, order func(a, b T) int, sign int) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && sign*order(heap[child+1], heap[child]) > 0 {
			child++
		}
		if sign*order(heap[child], heap[i]) <= 0 {
			return
		}
		heap[i], heap[child] = heap[child], heap[i]
	}
}

// A Histogram is an approximate top-k of weights between 0 and 1, in two passes
// and without a comparison: Add all, say how many to Keep, then ask whether each Passes.
// Weights within an eighth of each other may count as equal, and then the first pass.
type Histogram struct {
	counts      [256]int32 // by bin
	least, room int        // the lowest bin that passes, and how many of it still may
}

// bin takes a weight's exponent and first three bits, which rise with it.
func bin(weight float32) int {
	const one = 127 << 3
	return min(max(int(math.Float32bits(weight)>>20)-one+255, 0), 255)
}

// Add counts a weight.
func (h *Histogram) Add(weight float32) { h.counts[bin(weight)]++ }

// Keep ends the first pass.
func (h *Histogram) Keep(k int) {
	for h.least, h.room = len(h.counts)-1, k; h.least > 0 && int(h.counts[h.least]) < h.room; h.least-- {
		h.room -= int(h.counts[h.least])
	}
}

// Passes must be asked once of each weight.
func (h *Histogram) Passes(weight float32) bool {
	b := bin(weight)
	if b == h.least {
		h.room--
		return h.room >= 0
	}
	return b > h.least
}
