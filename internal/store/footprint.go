package store

import (
	"cmp"
	"maps"
	"slices"
	"sort"

	"example.com/usher/internal/site"
)

// A Footprint is a set of positions, as the first and last of each run of them, in order.
type Footprint [][2]site.Position

// with adds a run that begins no earlier than the last. It may change f.
func (f Footprint) with(first, last site.Position) Footprint {
	if n := len(f); n > 0 && first <= f[n-1][1]+1 {
		f[n-1][1] = max(f[n-1][1], last)
	} else if first <= last {
		f = append(f, [2]site.Position{first, last})
	}
	return f
}

// Union has the positions of both.
func (f Footprint) Union(other Footprint) (all Footprint) {
	runs := slices.Concat(f, other)
	slices.SortFunc(runs, func(a, b [2]site.Position) int { return cmp.Compare(a[0], b[0]) })
	for _, run := range runs {
		all = all.with(run[0], run[1])
	}
	return all
}

func (f Footprint) without(other Footprint) (rest Footprint) {
	for _, run := range f {
		next := run[0]
		for _, hole := range other.from(next) {
			if hole[0] > run[1] {
				break
			}
			if next < hole[0] {
				rest = rest.with(next, hole[0]-1)
			}
			next = hole[1] + 1
		}
		if next <= run[1] {
			rest = rest.with(next, run[1])
		}
	}
	return rest
}

// from leaves out the runs that end before p.
func (f Footprint) from(p site.Position) Footprint {
	return f[sort.Search(len(f), func(i int) bool { return f[i][1] >= p }):]
}

// meets reports whether f has any position from first to last.
func (f Footprint) meets(first, last site.Position) bool {
	rest := f.from(first)
	return len(rest) > 0 && rest[0][0] <= last
}

// Intersects reports whether the two have any position in common.
func (f Footprint) Intersects(other Footprint) bool {
	return slices.ContainsFunc(other, func(run [2]site.Position) bool { return f.meets(run[0], run[1]) })
}

func (f Footprint) has(p site.Position) bool { return f.meets(p, p) }

func (c *claims) footprint() (f Footprint) {
	for _, number := range slices.Sorted(maps.Keys(c.pages)) {
		for i, word := range c.pages[number].bits {
			first := number*claimPageBits + site.Position(64*i)
			if word == ^uint64(0) {
				f = f.with(first, first+63)
				continue
			}
			for p := first; word != 0; p, word = p+1, word>>1 {
				if word&1 == 1 {
					f = f.with(p, p)
				}
			}
		}
	}
	return f
}
