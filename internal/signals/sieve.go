package signals

import "math"

// A sieve finds the largest of some weights between 0 and 1 without sorting
// them: add all, say how many to keep, then ask of each whether it passes.
// Weights within a tenth of each other may count as equal, and then the first pass.
type sieve struct {
	counts      [256]int32 // by grade
	least, room int        // the lowest grade that passes, and how many of it still may
}

// grade takes a weight's exponent and first three bits, which rise with it.
func grade(weight float32) int {
	const one = 127 << 3
	return min(max(int(math.Float32bits(weight)>>20)-one+255, 0), 255)
}

func (s *sieve) add(weight float32) { s.counts[grade(weight)]++ }

func (s *sieve) keep(n int) {
	for s.least, s.room = len(s.counts)-1, n; s.least > 0 && int(s.counts[s.least]) < s.room; s.least-- {
		s.room -= int(s.counts[s.least])
	}
}

func (s *sieve) passes(weight float32) bool {
	g := grade(weight)
	if g == s.least {
		s.room--
		return s.room >= 0
	}
	return g > s.least
}
