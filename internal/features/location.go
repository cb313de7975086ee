package features

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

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
func NewCounts(pages *site.PageIndex, content Content) *Counts {
	c := &Counts{}
	c.Pages = make([]pageCounts, pages.Len())
	keys, order := make([]string, pages.Len()), make([]site.PageID, pages.Len())
	digits := regexp.MustCompile(`[0-9]+`)
	for i, address := range pages.Addresses() {
		// A number's length goes before it, so that page 9 comes just before page 10.
		keys[i] = digits.ReplaceAllStringFunc(address, func(n string) string { return string(rune('0'+len(n))) + n })
		order[i] = site.PageID(i)
		c.Pages[i].Location.locate(address)
		for _, link := range content.Links(site.PageID(i)) {
			if link >= 0 && int(link) < len(c.Pages) {
				c.Pages[link].Location.InLinks++
			}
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

// shared counts the parts that two addresses begin with.
func (p *location) shared(q *location) (n uint8) {
	for n < min(p.Depth, q.Depth) && p.Parts[n] == q.Parts[n] {
		n++
	}
	return n
}

// near grows as two pages are closer in the order of addresses.
func (p *location) near(q *location) float32 {
	if p.Order == 0 || q.Order == 0 {
		return 0
	}
	return lg(128 / float32(max(p.Order-q.Order, q.Order-p.Order, 1)))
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
