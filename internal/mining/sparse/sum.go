package sparse

import (
	"math"
	"slices"

	"example.com/usher/internal/mining/topk"
)

// A Sum adds up vectors in a dense array, so that a dot product with it costs
// one lookup an entry. It is meant to be reused: Reset costs only what was added.
type Sum struct {
	values  []float32
	touched []int32
	dots    []float32
}

// Reset empties s, and makes room for the IDs below size.
func (s *Sum) Reset(size int) {
	for _, id := range s.touched {
		s.values[id] = 0
	}
	s.touched = s.touched[:0]
	if len(s.values) < size {
		s.values = make([]float32, size+size/16)
	}
}

// negligible is the factor below which a product might round to zero, which
// is how a Sum tells the coordinates that it has not touched.
const negligible = 1e-12

// Add adds factor times v. A factor that is not positive adds nothing.
func (s *Sum) Add(v Vector, factor float32) {
	if !(factor > negligible) {
		return
	}
	n := len(s.touched)
	values, touched := s.values, slices.Grow(s.touched, len(v))[:n+len(v)]
	for _, e := range v {
		old := values[e.ID]
		values[e.ID] = old + factor*e.Weight
		// Written so that it compiles without a branch, which would be unpredictable.
		touched[n] = e.ID
		if math.Float32bits(old) == 0 {
			n++
		}
	}
	s.touched = touched[:n]
}

// AddSum adds factor times another sum.
func (s *Sum) AddSum(other *Sum, factor float32) {
	for _, id := range other.touched {
		s.AddAt(id, factor*other.values[id])
	}
}

// AddAt adds to one coordinate.
func (s *Sum) AddAt(id int32, weight float32) {
	if !(weight > negligible) {
		return
	}
	if s.values[id] == 0 {
		s.touched = append(s.touched, id)
	}
	s.values[id] += weight
}

// At is one coordinate.
func (s *Sum) At(id int32) float32 { return s.values[id] }

// Dot is the dot product with v.
func (s *Sum) Dot(v Vector) float32 {
	// Four running totals keep the additions from waiting on each other.
	var a, b, c, d float32
	values := s.values
	for ; len(v) >= 4; v = v[4:] {
		a += values[v[0].ID] * v[0].Weight
		b += values[v[1].ID] * v[1].Weight
		c += values[v[2].ID] * v[2].Weight
		d += values[v[3].ID] * v[3].Weight
	}
	for _, e := range v {
		a += values[e.ID] * e.Weight
	}
	return a + b + c + d
}

// Dots is the dot product with each of the vectors. It is good until the next call.
func (s *Sum) Dots(vectors []Vector) []float32 {
	const cacheLine = 64 / entryBytes
	s.dots = slices.Grow(s.dots[:0], len(vectors))[:len(vectors)]
	// The vectors lie scattered in memory. A first pass with nothing to wait for lets the processor fetch many at once.
	for i, v := range vectors {
		for at := 0; at < len(v); at += cacheLine {
			s.dots[i] = v[at].Weight
		}
	}
	for i, v := range vectors {
		s.dots[i] = s.Dot(v)
	}
	return s.dots
}

// UnitFactor is what would scale s to length 1, or 0 if s is empty.
func (s *Sum) UnitFactor() float32 {
	var squares float32
	for _, id := range s.touched {
		squares += s.values[id] * s.values[id]
	}
	if squares == 0 {
		return 0
	}
	return float32(1 / math.Sqrt(float64(squares)))
}

// Entries lists s's entries in the order of their first addition, in buffer's
// memory if it has room.
func (s *Sum) Entries(buffer []Entry) []Entry {
	entries := slices.Grow(buffer[:0], len(s.touched))
	for _, id := range s.touched {
		entries = append(entries, Entry{id, s.values[id]})
	}
	return entries
}

// Each calls visit with the ID of each entry, in the order in which they came.
func (s *Sum) Each(visit func(id int32)) {
	for _, id := range s.touched {
		visit(id)
	}
}

// Top returns the k heaviest entries that allow accepts (nil accepts all), in
// buffer's memory if it has room. Only entries heavy enough are put to allow.
func (s *Sum) Top(k int, allow func(id int32) bool, buffer []Entry) Vector {
	top := topk.Top[Entry]{K: k, Order: heavier, Items: buffer[:0]}
	var floor float32
	for _, id := range s.touched {
		if weight := s.values[id]; weight >= floor && k > 0 && (allow == nil || allow(id)) {
			if top.Add(Entry{id, weight}); top.Full() {
				floor = top.Items[0].Weight
			}
		}
	}
	return top.Sorted()
}
