package store

import (
	"cmp"
	"slices"
	"sync/atomic"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/block"
)

// shardFilterBytes bound the filters of people that a process keeps for each shard.
const shardFilterBytes = 2 << 20

// A filterCache has the filters of each shard's newest blocks, once someone has asked for them.
type filterCache struct {
	shardBytes int
	shards     [shards]atomic.Pointer[shardFilters]
}

type shardFilters struct {
	lastID  int64          // with the number of blocks, it tells which list they are
	blocks  []*header      // the newest first
	filters []block.Filter // of the first so many
}

// A depth says how far back a search for people goes.
type depth bool

const (
	everyBlock   depth = true
	cachedBlocks depth = false
)

// filtersAtOnce are read by one query.
const filtersAtOnce = 64

// eachFilter visits the sealed blocks of one shard, as some index lists them.
func (s *blockStore) eachFilter(c conn, sealed []*header, d depth, visit func(*header, block.Filter)) error {
	if len(sealed) == 0 {
		return nil
	}
	cached, err := s.cachedFilters(c, sealed)
	if err != nil {
		return err
	}
	for i, filter := range cached.filters {
		visit(cached.blocks[i], filter)
	}
	if d == cachedBlocks {
		return nil
	}
	for blocks := range slices.Chunk(cached.blocks[len(cached.filters):], filtersAtOnce) {
		filters := map[int64]block.Filter{}
		if err := s.readFilters(c, blocks, filters); err != nil {
			return err
		}
		for _, h := range blocks {
			visit(h, filters[h.id])
		}
	}
	return nil
}

func (s *blockStore) cachedFilters(c conn, sealed []*header) (*shardFilters, error) {
	last := sealed[len(sealed)-1]
	slot := &s.filters.shards[last.shard]
	old := cmp.Or(slot.Load(), &shardFilters{})
	if old.lastID == last.id && len(old.blocks) == len(sealed) {
		return old, nil
	}
	known := make(map[int64]block.Filter, len(old.filters))
	for i, filter := range old.filters {
		known[old.blocks[i].id] = filter
	}
	fresh, room := &shardFilters{lastID: last.id, blocks: slices.SortedFunc(slices.Values(sealed), newestFirst)}, s.filters.shardBytes
	for i := 0; i < len(sealed) && room > 0; i++ {
		if i%filtersAtOnce == 0 {
			if err := s.readFilters(c, fresh.blocks[i:min(len(sealed), i+filtersAtOnce)], known); err != nil {
				return nil, err
			}
		}
		filter := known[fresh.blocks[i].id]
		fresh.filters, room = append(fresh.filters, filter), room-len(filter)
	}
	slot.Store(fresh)
	return fresh, nil
}

func newestFirst(a, b *header) int {
	return cmp.Or(cmp.Compare(b.newest, a.newest), cmp.Compare(b.id, a.id))
}

// readFilters adds those that are lacking. A block that has gone gets none, and so passes every test.
func (s *blockStore) readFilters(c conn, blocks []*header, filters map[int64]block.Filter) error {
	var lacking []int64
	for _, h := range blocks {
		if filters[h.id] == nil {
			lacking = append(lacking, h.id)
		}
	}
	var id int64
	var filter []byte
	for q := range among(c, `SELECT id, bloom FROM blocks WHERE site = $1 AND id IN %s`, s.id, lacking) {
		if err := q.each(func() error { filters[id] = filter; return nil }, &id, &filter); err != nil {
			return err
		}
	}
	return nil
}

// find returns the journal's events of the given owners, and the sealed blocks that may hold more.
func (s *blockStore) find(c conn, owners []site.Person, d depth) (fresh []site.Event, blocks map[site.Person][]*header, err error) {
	fresh, v := s.mirror.journalOf(owners)
	byShard := map[int][]site.Person{}
	for _, owner := range owners {
		shard := shardOf(uint64(owner.Key()))
		byShard[shard] = append(byShard[shard], owner)
	}
	blocks = map[site.Person][]*header{}
	for shard, owners := range byShard {
		keys := keysOf(owners)
		err := s.eachFilter(c, v.sealed[shard], d, func(h *header, filter block.Filter) {
			for i, key := range keys {
				if filter.MayHold(key) {
					blocks[owners[i]] = append(blocks[owners[i]], h)
				}
			}
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return fresh, blocks, nil
}

func keysOf(people []site.Person) []uint64 {
	keys := make([]uint64, len(people))
	for i, p := range people {
		keys[i] = uint64(p.Key())
	}
	return keys
}
