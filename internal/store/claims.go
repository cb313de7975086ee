package store

import (
	"maps"
	"math"
	"slices"

	"example.com/usher/internal/site"
)

const (
	claimPageBits = 4096
	// liveMemory is how far back, in the log's own time, a Live import remembers
	// its claims. It exceeds the day by which an event may be dated ahead.
	liveMemory = 2 * site.Day
)

// claims is the set of stored events that an import has matched or stored
// itself: a sparse bitset over positions.
type claims struct {
	pages  map[site.Position]*claimPage
	newest site.Time
	// spent holds the ids of blocks that have nothing left to claim.
	spent map[int64]bool
}

type claimPage struct {
	bits   [claimPageBits / 64]uint64
	newest site.Time
}

func (c *claims) has(p site.Position) bool {
	page := c.pages[p/claimPageBits]
	return page != nil && page.bits[p%claimPageBits/64]>>(p%64)&1 == 1
}

func (c *claims) add(p site.Position, at site.Time) {
	page := c.pages[p/claimPageBits]
	if page == nil {
		if c.pages == nil {
			c.pages = map[site.Position]*claimPage{}
		}
		page = new(claimPage)
		c.pages[p/claimPageBits] = page
	}
	page.bits[p%claimPageBits/64] |= 1 << (p % 64)
	page.newest, c.newest = max(page.newest, at), max(c.newest, at)
}

func (c *claims) clone() claims {
	pages := make(map[site.Position]*claimPage, len(c.pages))
	for number, page := range c.pages {
		pages[number] = new(*page)
	}
	return claims{pages: pages}
}

// forgetOld bounds the memory of an import that never ends.
func (c *claims) forgetOld() {
	maps.DeleteFunc(c.pages, func(_ site.Position, page *claimPage) bool { return page.newest < c.newest-liveMemory })
	c.spent = nil
}

func (im *Import) spend(h *header) {
	if im.claims.spent == nil {
		im.claims.spent = map[int64]bool{}
	}
	im.claims.spent[h.id] = true
}

// content is what two imported events must share to be the same.
type content struct {
	time       site.Time
	kind       site.EventType
	person     site.Person
	page, name string
	feedback   site.Feedback
}

func contentOf(e *site.Event) content {
	return content{e.Time, e.Type, e.Person, e.Page, e.Name + string(e.Variant), e.Feedback}
}

// A lookout holds pending events that seek a stored equal.
type lookout struct {
	oldest, newest site.Time
	// times rules out most stored events before their content is hashed.
	times [1 << 10]uint64
	// Equal events are chained in the file's order, by 1 + their index.
	first map[content]int32
	next  []int32
	left  int
}

func timeBit(at site.Time) (word, bit uint64) {
	hash := uint64(at) * 0x9e3779b97f4a7c15 >> 48
	return hash / 64, 1 << (hash % 64)
}

func (l *lookout) watch(events []site.Event, indexes []int32) {
	clear(l.first)
	clear(l.times[:])
	l.left = len(indexes)
	l.oldest, l.newest = math.MaxInt64, math.MinInt64
	for _, i := range slices.Backward(indexes) {
		e := &events[i]
		l.oldest, l.newest = min(l.oldest, e.Time), max(l.newest, e.Time)
		word, bit := timeBit(e.Time)
		l.times[word] |= bit
		key := contentOf(e)
		l.next[i], l.first[key] = l.first[key], i+1
	}
}

// take returns the index of the first pending event that equals a stored one.
func (l *lookout) take(stored *site.Event) (index int32, ok bool) {
	if word, bit := timeBit(stored.Time); l.times[word]&bit == 0 {
		return 0, false
	}
	key := contentOf(stored)
	i := l.first[key]
	if i == 0 {
		return 0, false
	}
	l.first[key] = l.next[i-1]
	l.left--
	return i - 1, true
}

// dropClaiming drops each pending event that can claim a stored one, even if it
// then fails. It reads only blocks from files that overlap the events in time
// and have something unclaimed, and leaves a shard once all its events have matched.
func (im *Import) dropClaiming(c conn, v *blockIndex) (dropped int, err error) {
	oldest, newest := site.Time(math.MaxInt64), site.Time(math.MinInt64)
	for i := range im.events {
		oldest, newest = min(oldest, im.events[i].Time), max(newest, im.events[i].Time)
	}
	var rivals [shards][]*header
	var fresh [shards][]site.Event
	blocks := v.blocksWhere(func(h *header) bool {
		return h.kind.fromFile() && h.last > im.sifted && h.newest >= oldest && h.oldest <= newest && !im.claims.spent[h.id]
	})
	if len(blocks) == 0 {
		return 0, nil
	}
	slices.SortFunc(blocks, byFirstPosition)
	for _, h := range blocks {
		if h.shard != journal {
			rivals[h.shard] = append(rivals[h.shard], h)
		}
		im.disown(h, h.events)
		for _, e := range h.events {
			if !im.claims.has(e.Position) {
				shard := shardOf(uint64(e.Key()))
				fresh[shard] = append(fresh[shard], e)
			}
		}
	}

	matched := make([]bool, len(im.events))
	l := &lookout{first: map[content]int32{}, next: make([]int32, len(im.events))}
	claim := func(stored []site.Event) (unclaimed int) {
		for i := range stored {
			if e := &stored[i]; im.claims.has(e.Position) {
				continue
			} else if index, ok := l.take(e); ok {
				im.claims.add(e.Position, e.Time)
				matched[index] = true
			} else {
				unclaimed++
			}
		}
		return unclaimed
	}
	defer func() { dropped = im.drop(matched) }()
	var stored []site.Event
	for shard, indexes := range byShard(im.events) {
		if len(rivals[shard])+len(fresh[shard]) == 0 {
			continue
		}
		l.watch(im.events, indexes)
		for _, h := range rivals[shard] {
			if l.left == 0 || h.newest < l.oldest || h.oldest > l.newest {
				continue
			}
			if stored, err = im.site.blocks.readBlock(c, h, stored[:0], nil); err != nil {
				return 0, err
			}
			if im.disown(h, stored); claim(stored) == 0 {
				im.spend(h)
			}
		}
		claim(fresh[shard])
	}
	return 0, nil
}

// disown keeps a followed log's events out of a file's footprint. They lie among
// posted ones, in very many runs, and are never replaced.
func (im *Import) disown(h *header, events []site.Event) {
	if h.kind == followed && im.kind == imported {
		for i := range events {
			im.notOwn.add(events[i].Position, events[i].Time)
		}
	}
}

// drop counts the matched events as duplicates, and keeps the rest.
func (im *Import) drop(matched []bool) (dropped int) {
	kept := im.events[:0]
	for i := range im.events {
		if !matched[i] {
			kept = append(kept, im.events[i])
		}
	}
	dropped = len(im.events) - len(kept)
	im.events, im.duplicates = kept, im.duplicates+dropped
	return dropped
}

// siftForms gives each pending form entry a new position, or that of a stored
// entry to claim.
func (im *Import) siftForms(c conn, row *siteRow) (fresh, repeated []formEntry, err error) {
	digests := make([]int64, len(im.forms))
	for i := range im.forms {
		digests[i] = im.site.all.Forms.importedDigest(&im.forms[i])
	}
	stored, err := im.site.all.Forms.formsByDigest(c, digests)
	if err != nil {
		return nil, nil, err
	}
	for i, e := range im.forms {
		entry := formEntry{e, digests[i]}
		if free := slices.DeleteFunc(stored[entry.digest], im.claims.has); len(free) > 0 {
			entry.Position, stored[entry.digest] = free[0], free[1:]
			repeated = append(repeated, entry)
		} else {
			delete(stored, entry.digest)
			row.Position++
			entry.Position = row.Position
			fresh = append(fresh, entry)
		}
	}
	return fresh, repeated, nil
}
