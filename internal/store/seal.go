package store

import (
	"context"
	"errors"
	"slices"

	"example.com/usher/internal/site"
)

const (
	// sealEvents are worth sealing. Fewer cost less to keep than to deal into shards.
	sealEvents = 8 << 10
	// journalLimit is the length at which a writer seals without being asked.
	journalLimit = chunkEvents / 2
	// mergeCount small blocks of one shard and kind are merged.
	mergeCount = 4
)

// Seal moves the journal into compressed blocks once it has a few thousand
// events, merges small blocks, and drops the oldest ids. It changes no event, and costs one query
// when there is nothing to do.
func (s *Events) Seal(ctx context.Context) error { return s.seal(ctx, sealEvents) }

// A swap replaces blocks by others with the same contents. It is prepared
// outside any transaction, and fails if another writer removes one of them first.
type swap struct {
	old    []*header
	drafts []draft
}

func (s *Events) seal(ctx context.Context, atLeast int) error {
	s.sealing.Lock()
	defer s.sealing.Unlock()
	err := s.blocks.withIndex(ctx, func(_ conn, _ siteRow, v *blockIndex) error {
		if v.journalEvents < atLeast {
			return nil
		}
		for rows := slices.SortedFunc(slices.Values(v.journal), byFirstPosition); len(rows) > 0; {
			n := leading(rows, chunkEvents)
			if err := s.commitSwap(ctx, s.sealRows(rows[:n])); err != nil {
				return err
			}
			rows = rows[n:]
		}
		return nil
	})
	if err == nil {
		err = s.blocks.withIndex(ctx, s.mergeSmall)
	}
	if err == nil {
		err = s.commitSwap(ctx, swap{old: s.blocks.mirror.current().oldIDs()})
	}
	if errors.Is(err, errOvertaken) {
		return nil // by another node, which is doing the same work
	}
	return err
}

// leading counts the blocks that it takes to reach the given number of items.
func leading(blocks []*header, items int) (n int) {
	for ; n < len(blocks) && items > 0; n++ {
		items -= blocks[n].items
	}
	return n
}

func (s *Events) sealRows(rows []*header) swap {
	w := swap{old: rows}
	for _, kind := range []blockKind{posted, followed, imported} {
		var parts [][]site.Event
		for _, h := range rows {
			if h.kind == kind {
				parts = append(parts, h.events)
			}
		}
		events := slices.Concat(parts...)
		w.drafts = slices.Concat(w.drafts, s.blocks.draftShards(kind, events), s.draftIDs(events))
	}
	return w
}

func (s *Events) commitSwap(ctx context.Context, w swap) error {
	if len(w.old) == 0 {
		return nil
	}
	return s.update(ctx, func(c conn, row *siteRow) error {
		if err := s.blocks.removeBlocks(c, row, w.old...); err != nil {
			return err
		}
		return s.blocks.addBlocks(c, row, w.drafts...)
	})
}

func (s *Events) mergeSmall(c conn, _ siteRow, v *blockIndex) error {
	var w swap
	items := 0
	for _, small := range v.smallBlocks() {
		merge := s.mergeEvents
		if small[0].kind == eventIDs {
			merge = s.mergeRuns
		}
		drafts, err := merge(c, small)
		if err != nil {
			return err
		}
		w = swap{append(w.old, small...), append(w.drafts, drafts...)}
		for _, d := range drafts {
			items += d.items
		}
		if items >= chunkEvents {
			if err := s.commitSwap(c.ctx, w); err != nil {
				return err
			}
			w, items = swap{}, 0
		}
	}
	return s.commitSwap(c.ctx, w)
}

// smallBlocks returns groups of blocks, each of one shard and kind, that are
// worth merging: several, none of them more than a third full.
func (v *blockIndex) smallBlocks() (groups [][]*header) {
	for shard := range shards {
		var small [eventIDs + 1][]*header
		for _, h := range v.sealed[shard] {
			if h.items < blockEvents/3 {
				small[h.kind] = append(small[h.kind], h)
			}
		}
		for _, h := range v.ids[shard] {
			if h.items < runIDs/4 {
				small[eventIDs] = append(small[eventIDs], h)
			}
		}
		for _, group := range small {
			if len(group) >= mergeCount {
				groups = append(groups, group[:leading(group, runIDs)])
			}
		}
	}
	return groups
}

func (s *Events) mergeEvents(c conn, blocks []*header) (drafts []draft, err error) {
	var events []site.Event
	for _, h := range blocks {
		if events, err = s.blocks.readBlock(c, h, slices.Grow(events, h.items), nil); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(events, byPosition)
	for _, piece := range evenPieces(events, blockEvents) {
		drafts = append(drafts, s.blocks.draft(blocks[0].kind, blocks[0].shard, piece))
	}
	return drafts, nil
}
