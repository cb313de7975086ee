package pages

import (
	"math/bits"
	"regexp"
	"strings"

	"example.com/usher/internal/site"
)

// A frontier holds the addresses still to be fetched, in tiers that are each
// read breadth first. A calendar or a faceted list has no end, so what looks
// like one waits: an address sinks as more of its shape are met, and the links
// of a page that only repeats another come after all others.
type frontier struct {
	tiers  [2 * shapeTiers][]target
	queued map[string]bool
	shapes map[string]int
	limit  int // of one tier
}

const shapeTiers = 24

func newFrontier(limit int) frontier {
	return frontier{queued: map[string]bool{}, shapes: map[string]int{}, limit: limit}
}

var shapeVarying = regexp.MustCompile(`\d+|=[^&]*`)

// shapeOf is the start of an address, without its numbers and its parameters' values.
func shapeOf(address string) string {
	const folders = 4
	parts := strings.SplitN(site.PathOf(address), "/", folders+1)
	return shapeVarying.ReplaceAllString(strings.Join(parts[:min(len(parts), folders)], "/"), "#")
}

// How an address was found.
type lead uint8

const (
	listed     lead = iota // in a sitemap, or named by the owner or a canonical link
	linked                 // on a page
	repetitive             // on a page that says what another did, but for its numbers
)

// add reports false if there is no room for the address.
func (f *frontier) add(t target, how lead) bool {
	if f.queued[t.address] {
		return true
	}
	tier, shape := 0, shapeOf(t.address)
	if how != listed {
		tier = min(bits.Len(uint(f.shapes[shape]/connections)), shapeTiers-1)
	}
	if how == repetitive {
		tier += shapeTiers
	}
	if len(f.tiers[tier]) >= f.limit {
		return false
	}
	f.shapes[shape]++
	f.queued[t.address], f.tiers[tier] = true, append(f.tiers[tier], t)
	return true
}

// take removes up to n addresses, all of the first tier that has any.
func (f *frontier) take(n int) []target {
	for i, tier := range f.tiers {
		if len(tier) > 0 {
			n = min(n, len(tier))
			f.tiers[i] = tier[n:]
			return tier[:n]
		}
	}
	return nil
}
