package store

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
)

// A Scan reads the events, but form entries, that were stored up to one position,
// each once. It holds no transaction, since an erasure would wait for that, so it
// may or may not have what is removed meanwhile. Both ends of a span belong to it.
type Scan struct {
	State  State
	blocks *blockStore
	index  *blockIndex
	// The journal's events are read from the index, so they are passed over once they are sealed.
	journal Footprint
}

// BeginScan returns a scan of the events that are stored by now. It needs no closing.
func (s *Events) BeginScan(ctx context.Context) (scan *Scan, err error) {
	err = s.blocks.withIndex(ctx, func(_ conn, row siteRow, v *blockIndex) error {
		scan = &Scan{State: row.State, blocks: s.blocks, index: v}
		for _, h := range slices.SortedFunc(slices.Values(v.journal), byFirstPosition) {
			scan.journal = scan.journal.with(h.first, h.last)
		}
		return nil
	})
	return scan, err
}

// Scan passes every event but form entries to each, as Read does.
func (s *Events) Scan(ctx context.Context, each func([]site.Event) error) (State, error) {
	scan, err := s.BeginScan(ctx)
	if err != nil {
		return State{}, err
	}
	return scan.State, scan.Read(ctx, math.MinInt64, math.MaxInt64, each)
}

func (s *Scan) within(from, to site.Time) func(*header) bool {
	return func(h *header) bool { return h.first <= s.State.Position && h.oldest <= to && from <= h.newest }
}

// Survey bounds how many events a span has, without reading any. While the digest stays the same, so do they.
func (s *Scan) Survey(from, to site.Time) (least, most int, digest uint64) {
	for _, h := range s.index.blocksWhere(s.within(from, to)) {
		if most += h.items; from <= h.oldest && h.newest <= to && h.last <= s.State.Position {
			least += h.items
		}
		digest += uint64(checksum([]any{h.id, int64(min(h.last, s.State.Position))}))
	}
	return least, most, digest + xxhash.Sum64(s.blocks.secret)
}

// Read passes a span's events to each, in no particular order. The slice is reused; its strings may be kept.
func (s *Scan) Read(ctx context.Context, from, to site.Time, each func([]site.Event) error) error {
	within := s.within(from, to)
	var events []site.Event
	pass := func(h *header) error {
		sealedSince := h.id > s.index.lastBlock
		if sealedSince || h.oldest < from || h.newest > to || h.last > s.State.Position {
			events = slices.DeleteFunc(events, func(e site.Event) bool {
				return e.Time < from || e.Time > to || e.Position > s.State.Position || sealedSince && s.journal.has(e.Position)
			})
		}
		return cmp.Or(each(events), ctx.Err())
	}
	for _, h := range s.index.journal {
		if within(h) {
			events = append(events[:0], h.events...)
			if err := pass(h); err != nil {
				return err
			}
		}
	}
	for shard := range shards {
		blocks, err := s.fetch(ctx, shard, within)
		for i := 0; i < len(blocks) && err == nil; i++ {
			if events, err = s.blocks.decode(events[:0], blocks[i].data, blocks[i].first, nil); err == nil {
				err = pass(blocks[i].header)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fetch reads some of a shard's blocks as of one moment. Where one has been replaced, it starts again.
func (s *Scan) fetch(ctx context.Context, shard int, wanted func(*header) bool) (blocks []draft, err error) {
	if !slices.ContainsFunc(s.index.sealed[shard], wanted) {
		return nil, nil
	}
	err = retry(func() error {
		return s.blocks.snapshot(ctx, func(c conn, row siteRow) error {
			if err := s.blocks.refresh(c, row.layout); err != nil {
				return err
			}
			blocks = blocks[:0]
			for _, h := range s.blocks.mirror.current().sealed[shard] {
				if !wanted(h) {
					continue
				}
				err := s.blocks.withData(c, h, func(data []byte) error {
					blocks = append(blocks, draft{h, slices.Clone(data)})
					return nil
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
	})
	return blocks, err
}

// sortedEvents are the most that InOrder holds.
const sortedEvents = 2 * chunkEvents

// InOrder passes every event to each, by time and then position. It reads a block again for each
// few hundred thousand events of the time that the block spans, so it is quickest if they were stored in order.
func (s *Scan) InOrder(ctx context.Context, each func(*site.Event) error) error {
	return s.inOrder(ctx, sortedEvents, each)
}

type moment struct {
	time     site.Time
	position site.Position
	index    int
}

func (m moment) compare(e *site.Event) int {
	return cmp.Or(cmp.Compare(m.time, e.Time), cmp.Compare(m.position, e.Position))
}

func (s *Scan) inOrder(ctx context.Context, limit int, each func(*site.Event) error) error {
	const never = 1 << 60
	_, most, _ := s.Survey(-never, never)
	held, order := make([]site.Event, 0, min(most, limit)), make([]moment, 0, min(most, limit))
	sortHeld := func() {
		order = order[:0]
		for i := range held {
			order = append(order, moment{held[i].Time, held[i].Position, i})
		}
		slices.SortFunc(order, func(a, b moment) int {
			if a.time != b.time {
				return cmp.Compare(a.time, b.time)
			}
			return cmp.Compare(a.position, b.position)
		})
	}
	blocks := s.index.blocksWhere(s.within(-never, never))
	slices.SortFunc(blocks, func(a, b *header) int { return cmp.Compare(a.newest, b.newest) })
	for done := (moment{time: -never}); done.time < never; {
		// Where blocks span little time, their headers tell about how far the limit reaches.
		end := moment{time: never, position: math.MaxInt64}
		blocks = blocks[sort.Search(len(blocks), func(i int) bool { return blocks[i].newest >= done.time }):]
		if n := leading(blocks, limit*7/8); n < len(blocks) {
			end.time = blocks[n].newest
		}
		held = held[:0]
		err := s.Read(ctx, done.time, end.time, func(events []site.Event) error {
			for i := range events {
				if len(held) == limit {
					sortHeld()
					end = order[limit*3/4]
					held = slices.DeleteFunc(held, func(e site.Event) bool { return end.compare(&e) < 0 })
				}
				if e := &events[i]; done.compare(e) < 0 && end.compare(e) >= 0 {
					held = append(held, *e)
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		sortHeld()
		for _, m := range order {
			if err := each(&held[m.index]); err != nil {
				return err
			}
		}
		if done = end; done.position == math.MaxInt64 {
			done = moment{time: done.time + 1}
		}
	}
	return nil
}
