// Package minhash estimates how much of their wording two texts share.
package minhash

import (
	"encoding/binary"
	"math/bits"
)

const (
	bins    = 64
	shingle = 3
)

// A Sketch stands for the set of a text's runs of three words. It is a
// one-permutation MinHash (Li, Owen and Zhang, 2012) that keeps one byte of
// each minimum, and 0 for a bin that no run fell in.
type Sketch [bins]byte

// Of sketches a text, given as numbered words, in one pass.
func Of(words []int32) Sketch {
	var least [bins]uint64
	for start := range max(len(words)-shingle+1, min(len(words), 1)) {
		var hash uint64
		for _, word := range words[start:min(start+shingle, len(words))] {
			hash = (hash + uint64(word) + 1) * 0x9e3779b97f4a7c15
			hash ^= hash >> 29
		}
		if bin := hash % bins; least[bin] == 0 || hash < least[bin] {
			least[bin] = hash
		}
	}
	var s Sketch
	for bin, hash := range least {
		if hash != 0 {
			s[bin] = byte(hash/bins%255) + 1
		}
	}
	return s
}

// Resemblance estimates the Jaccard index of the two sets, with a standard
// error of at most 0.07. It is 0 where either text is empty.
func (s *Sketch) Resemblance(other *Sketch) float32 {
	var same, empty int
	for at := 0; at < bins; at += 8 {
		a, b := binary.LittleEndian.Uint64(s[at:]), binary.LittleEndian.Uint64(other[at:])
		same, empty = same+zeroBytes(a^b), empty+zeroBytes(a|b)
	}
	return float32(same-empty) / float32(max(bins-empty, 1))
}

func zeroBytes(x uint64) int {
	const low = 0x7f7f7f7f7f7f7f7f
	return bits.OnesCount64(^((x&low + low) | x | low)) // a byte's top bit is left only if none of its bits was set
}
