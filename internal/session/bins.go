package session

import (
	"math/bits"
	"slices"

	"example.com/usher/internal/site"
)

// sortByBins fills an empty list with one bucket's items, in order of their keys. Keys are hashes,
// so dealing the items into about so many bins, by the bits after the bucket's, leaves very little to sort.
func sortByBins[T any](list []T, each func(visit func(site.PersonKey, T)), bins int, sort func(bin []T)) []T {
	binBits := bits.Len(uint(bins))
	binOf := func(key site.PersonKey) int { return int(key << bucketBits >> (64 - binBits)) }
	ends := make([]int32, 1<<binBits+1)
	each(func(key site.PersonKey, _ T) { ends[binOf(key)+1]++ })
	for bin := range 1 << binBits {
		ends[bin+1] += ends[bin]
	}
	list = slices.Grow(list, int(ends[1<<binBits]))[:ends[1<<binBits]]
	each(func(key site.PersonKey, item T) {
		end := &ends[binOf(key)]
		list[*end] = item
		*end++
	})
	var start int32
	for _, end := range ends {
		sort(list[start:end])
		start = end
	}
	return list
}
