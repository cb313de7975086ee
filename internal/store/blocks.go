package store

import (
	"cmp"
	"database/sql"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/block"
)

const (
	shardBits = 6
	shards    = 1 << shardBits
	// journal is the shard of rows that hold everyone's events of one commit.
	journal = -1

	blockEvents = 4096
	// chunkEvents fill one block of each shard. They bound memory and transactions.
	chunkEvents = shards * blockEvents
)

// A blockKind says what a block holds. The numbers are stored, so they never change.
type blockKind int64

const (
	posted   blockKind = iota // events from Append
	followed                  // events from a Live import
	imported                  // events from any other import
	eventIDs                  // the hashed ids of sealed events
)

// live reports whether Since returns such events.
func (k blockKind) live() bool { return k == posted || k == followed }

// fromFile reports whether an import can claim such events.
func (k blockKind) fromFile() bool { return k == followed || k == imported }

// A header is what is kept in memory of a row of blocks. Once stored, it never changes.
type header struct {
	id             int64
	kind           blockKind
	shard          int
	items          int
	first, last    site.Position
	oldest, newest site.Time
	filter         block.Filter // in the mirror, only of ids
	events         []site.Event // of a journal row only
}

// fields are for a row of blocks.
func (h *header) fields(data *sql.RawBytes) []any {
	return []any{new(int64), &h.id, (*int64)(&h.kind), &h.shard, &h.items, (*int64)(&h.first), (*int64)(&h.last),
		(*int64)(&h.oldest), (*int64)(&h.newest), (*[]byte)(&h.filter), data}
}

// A draft is a block that is not stored yet.
type draft struct {
	*header
	data []byte
}

func shardOf(hash uint64) int { return int(hash >> (64 - shardBits)) }

// byShard lists the indexes of the events that belong to each shard.
func byShard(events []site.Event) (indexes [shards][]int32) {
	for i := range events {
		shard := shardOf(uint64(events[i].Key()))
		indexes[shard] = append(indexes[shard], int32(i))
	}
	return indexes
}

func byPosition(a, b site.Event) int { return cmp.Compare(a.Position, b.Position) }

func byFirstPosition(a, b *header) int { return cmp.Compare(a.first, b.first) }

// draft encodes at least one event, in order of position. A journal row keeps the slice.
func (s *blockStore) draft(kind blockKind, shard int, events []site.Event) draft {
	d := draft{header: &header{
		kind: kind, shard: shard, items: len(events),
		first: events[0].Position, last: events[len(events)-1].Position,
		oldest: events[0].Time, newest: events[0].Time,
	}}
	for i := range events {
		d.oldest, d.newest = min(d.oldest, events[i].Time), max(d.newest, events[i].Time)
	}
	if shard == journal {
		d.events, d.data = events, s.codec.Plain(events)
	} else {
		d.data, d.filter = s.codec.Compressed(events)
	}
	return d
}

// draftShards deals events, in order of position, into blocks, on all cores.
func (s *blockStore) draftShards(kind blockKind, events []site.Event) []draft {
	indexes := byShard(events)
	var drafts [shards][]draft
	var next atomic.Int32
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), shards) {
		workers.Go(func() {
			var gathered []site.Event
			for shard := int(next.Add(1) - 1); shard < shards; shard = int(next.Add(1) - 1) {
				for _, piece := range evenPieces(indexes[shard], blockEvents) {
					gathered = slices.Grow(gathered[:0], len(piece))
					for _, i := range piece {
						gathered = append(gathered, events[i])
					}
					drafts[shard] = append(drafts[shard], s.draft(kind, shard, gathered))
				}
			}
		})
	}
	workers.Wait()
	return slices.Concat(drafts[:]...)
}

// evenPieces cuts values into pieces of about the given size, with no small remainder.
func evenPieces[T any](values []T, size int) [][]T {
	pieces := max(1, (len(values)+size/2)/size)
	return slices.Collect(slices.Chunk(values, max(1, (len(values)+pieces-1)/pieces)))
}

// addBlocks stores drafts, and gives them their ids.
func (s *blockStore) addBlocks(c conn, row *siteRow, drafts ...draft) error {
	for _, d := range drafts {
		row.lastBlock++
		d.id = row.lastBlock
		_, err := c.put(`INSERT INTO blocks VALUES %s`, 11,
			s.id, d.id, int64(d.kind), d.shard, d.items, int64(d.first), int64(d.last), int64(d.oldest), int64(d.newest), []byte(d.filter), d.data)
		if err != nil {
			return err
		}
	}
	return nil
}

// removeBlocks returns errOvertaken if one of the blocks has gone already.
func (s *blockStore) removeBlocks(c conn, row *siteRow, blocks ...*header) error {
	ids := make([]int64, len(blocks))
	for i, h := range blocks {
		ids[i] = h.id
	}
	removed, err := execAmong(c, `DELETE FROM blocks WHERE site = $1 AND id IN %s`, s.id, ids)
	if err == nil && int(removed) != len(ids) {
		return errOvertaken
	}
	row.removals += removed
	return err
}

// withData lends a block's bytes to use. It returns errOvertaken if the block has gone.
func (s *blockStore) withData(c conn, h *header, use func([]byte) error) error {
	var data sql.RawBytes
	result := errOvertaken
	err := c.query(`SELECT * FROM blocks WHERE site = $1 AND id = $2`, s.id, h.id).eachSound("blocks", func() error {
		result = use(data)
		return nil
	}, new(header).fields(&data)...)
	return cmp.Or(err, result)
}

// readBlock appends a block's events to dst: all, or those of the wanted people.
func (s *blockStore) readBlock(c conn, h *header, dst []site.Event, wanted func(site.Person) bool) ([]site.Event, error) {
	if h.shard == journal {
		for i := range h.events {
			if wanted == nil || wanted(h.events[i].Person) {
				dst = append(dst, h.events[i])
			}
		}
		return dst, nil
	}
	err := s.withData(c, h, func(data []byte) (err error) {
		dst, err = s.decode(dst, data, h.first, wanted)
		return err
	})
	return dst, err
}

// decode can fail only for a block that was damaged before it had a checksum.
func (s *blockStore) decode(dst []site.Event, data []byte, first site.Position, wanted func(site.Person) bool) ([]site.Event, error) {
	events, err := s.codec.Decode(dst, data, first, wanted)
	if err != nil {
		return nil, damagedRow("blocks")
	}
	return events, nil
}
