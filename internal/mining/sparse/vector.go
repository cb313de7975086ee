// Package sparse has sparse vectors of positive weights, their sums, and an
// inverted index that finds the vectors nearest to another by cosine.
package sparse

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
)

// An Entry is one coordinate: a term of a document, or a document of a result.
type Entry struct {
	ID     int32
	Weight float32
}

// A Vector lists its entries heaviest first, so any prefix approximates it.
type Vector []Entry

// Unit orders the entries, keeps the heaviest limit of them and scales those to
// length 1. The result has memory of its own.
func Unit(entries []Entry, limit int) Vector {
	// Positive floats are in the order of their bits, and whole numbers sort three times as fast.
	keys := make([]uint64, len(entries))
	for i, e := range entries {
		keys[i] = uint64(^math.Float32bits(e.Weight))<<32 | uint64(e.ID)
	}
	slices.Sort(keys)
	v := make(Vector, min(limit, len(keys)))
	for i := range v {
		v[i] = Entry{int32(keys[i]), math.Float32frombits(^uint32(keys[i] >> 32))}
	}
	norm := v.Norm()
	for i := range v {
		v[i].Weight /= norm
	}
	return v
}

// heavier orders entries by falling weight, and equal ones by ID.
func heavier(a, b Entry) int {
	switch {
	case a.Weight > b.Weight:
		return -1
	case a.Weight < b.Weight:
		return 1
	}
	return cmp.Compare(a.ID, b.ID)
}

// Head is v's n heaviest entries.
func (v Vector) Head(n int) Vector { return v[:min(n, len(v))] }

// Norm is v's Euclidean length.
func (v Vector) Norm() float32 {
	var squares float64
	for _, e := range v {
		squares += float64(e.Weight) * float64(e.Weight)
	}
	return float32(math.Sqrt(squares))
}

const entryBytes = 8

// MarshalBinary spares encoding/gob a reflective walk over millions of entries.
func (v Vector) MarshalBinary() ([]byte, error) {
	data := make([]byte, 0, len(v)*entryBytes)
	for _, e := range v {
		data = binary.LittleEndian.AppendUint32(data, uint32(e.ID))
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(e.Weight))
	}
	return data, nil
}

// UnmarshalBinary reads what MarshalBinary wrote.
func (v *Vector) UnmarshalBinary(data []byte) error {
	if len(data)%entryBytes != 0 {
		return errors.New("a stored vector is cut short")
	}
	*v = make(Vector, 0, len(data)/entryBytes)
	for e := range slices.Chunk(data, entryBytes) {
		*v = append(*v, Entry{int32(binary.LittleEndian.Uint32(e)), math.Float32frombits(binary.LittleEndian.Uint32(e[4:]))})
	}
	return nil
}
