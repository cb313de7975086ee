package features

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/site"
)

// A location is where a page stands in the site. Zeros mean that it is not known.
type location struct {
	Section uint16   // a hash of its folder
	Parts   [4]uint8 // hashes of the first parts of its path
	Depth   uint8    // how many of those it has
	Order   int32    // its rank among the addresses, from 1
	InLinks int32
}

const maxSections = 4096

// NewCounts returns empty counts that know how the site's pages are laid out.
func NewCounts(pages *catalogue.Catalogue) *Counts {
	c := &Counts{}
	c.Pages = make([]pageCounts, pages.Len())
	keys, order := make([]string, pages.Len()), make([]site.PageID, pages.Len())
	digits := regexp.MustCompile(`[0-9]+`)
	for i := range pages.Len() {
		address := pages.Address(site.PageID(i))
		// A number's length goes before it, so that page 9 comes just before page 10.
		keys[i] = digits.ReplaceAllStringFunc(address, func(n string) string { return string(rune('0'+len(n))) + n })
		order[i] = site.PageID(i)
		c.Pages[i].Location.locate(address)
		for _, link := range pages.Page(site.PageID(i)).Links {
			c.Pages[link].Location.InLinks++
		}
	}
	slices.SortStableFunc(order, func(a, b site.PageID) int { return strings.Compare(keys[a], keys[b]) })
	for i, page := range order {
		c.Pages[page].Location.Order = int32(i + 1)
	}
	c.Offsets.Pages = order
	return c
}

func (p *location) locate(address string) {
	folder, _ := path.Split(strings.TrimSuffix(address, "/"))
	p.Section = uint16(1 + xxhash.Sum64String(folder)%maxSections)
	for name := range strings.SplitSeq(strings.Trim(address, "/"), "/") {
		if int(p.Depth) == len(p.Parts) {
			break
		}
		p.Parts[p.Depth] = uint8(xxhash.Sum64String(name))
		p.Depth++
	}
}

// A relation is how one page stands to another. It is zero where either's location is not known.
type relation struct {
	near               float32 // grows as the two are closer in the order of addresses
	up, down           uint8   // the folders between them
	sameSection, ahead bool
}

func (p *location) from(here *location) (r relation) {
	if p.Section == 0 || here.Section == 0 {
		return r
	}
	var shared uint8
	for shared < min(p.Depth, here.Depth) && p.Parts[shared] == here.Parts[shared] {
		shared++
	}
	r = relation{up: here.Depth - shared, down: p.Depth - shared, sameSection: p.Section == here.Section}
	if p.Order > 0 && here.Order > 0 {
		r.near, r.ahead = lg(128/float32(max(p.Order-here.Order, here.Order-p.Order, 1))), p.Order > here.Order
	}
	return r
}

// maxOffset is how far apart in the order of addresses two pages still count as adjacent.
const maxOffset = 6

// offsets counts how far moves go in the order of addresses. It learns, for
// all pages at once, that people go from one chapter or product to the next.
type offsets struct {
	Pages []site.PageID // in that order
	Moves [2*maxOffset + 1]int64
	Total int64
}

func (o *offsets) add(from, to location) {
	if from.Order == 0 || to.Order == 0 {
		return
	}
	o.Total++
	if i := int(to.Order-from.Order) + maxOffset; i >= 0 && i < len(o.Moves) {
		o.Moves[i]++
	}
}
