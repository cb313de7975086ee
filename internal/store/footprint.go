package store

import (
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// A Footprint says where an import's events are, as the first and last position of each run of them.
type Footprint [][2]site.Position

// Footprint covers those of the file's committed events that lie after a position.
func (im *Import) Footprint(after site.Position) (runs Footprint) {
	for _, number := range slices.Sorted(maps.Keys(im.claims.pages)) {
		page := im.claims.pages[number]
		for p := max(number*claimPageBits, after+1); p < (number+1)*claimPageBits; p++ {
			if page.bits[p%claimPageBits/64]>>(p%64)&1 == 0 {
				continue
			}
			if n := len(runs); n > 0 && runs[n-1][1] == p-1 {
				runs[n-1][1] = p
			} else {
				runs = append(runs, [2]site.Position{p, p})
			}
		}
	}
	return runs
}

func (f Footprint) has(p site.Position) bool {
	return slices.ContainsFunc(f, func(run [2]site.Position) bool { return run[0] <= p && p <= run[1] })
}
