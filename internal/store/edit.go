package store

import (
	"context"
	"slices"

	"example.com/usher/internal/site"
)

// An edit changes or drops events in place, and reports whether it did.
type edit func([]site.Event) (kept []site.Event, changed bool)

// editBlocks replaces each of the blocks that the edit changes.
func (s *blockStore) editBlocks(c conn, row *siteRow, blocks []*header, change edit) (err error) {
	var events []site.Event
	for _, h := range blocks {
		if events, err = s.readBlock(c, h, events[:0], nil); err != nil {
			return err
		}
		kept, changed := change(events)
		if !changed {
			continue
		}
		if err := s.removeBlocks(c, row, h); err != nil {
			return err
		}
		if len(kept) > 0 {
			if err := s.addBlocks(c, row, s.draft(h.kind, h.shard, kept)); err != nil {
				return err
			}
		}
	}
	return nil
}

// eachShard calls change for the journal and then for each shard, with those of
// its blocks that pass the test, if any, in a transaction of its own. Events only move
// from the journal to a shard, so none is missed.
func (s *blockStore) eachShard(ctx context.Context, test func(*header) bool, change func(conn, *siteRow, []*header) error) error {
	var seen *blockIndex
	for shard := journal; shard < shards; shard++ {
		if shard <= 0 { // at first, and again once the journal has nothing that is due
			if err := s.withIndex(ctx, func(_ conn, _ siteRow, v *blockIndex) error { seen = v; return nil }); err != nil {
				return err
			}
		}
		due := func(v *blockIndex) []*header {
			blocks := v.journal
			if shard != journal {
				blocks = slices.Concat(v.sealed[shard], v.ids[shard])
			}
			return slices.DeleteFunc(slices.Clone(blocks), func(h *header) bool { return !test(h) })
		}
		if len(due(seen)) == 0 {
			continue
		}
		err := s.step(ctx, func(c conn, row *siteRow) error {
			if err := s.refresh(c, row.layout); err != nil {
				return err
			}
			before := row.layout
			err := change(c, row, due(s.mirror.current()))
			if row.layout != before {
				row.Imports++
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Rewrite lets change alter the Page and Referrer of every event after a position,
// for new address patterns. An event may come twice, and earlier ones may come too.
// An interrupted rewrite is finished by running it again. The old addresses may be
// private, so changing any counts as an erasure, which the next model reflects.
func (s *Events) Rewrite(ctx context.Context, after site.Position, change func(*site.Event) (changed bool)) error {
	var scratch site.Event
	rewrite := func(events []site.Event) (_ []site.Event, changed bool) {
		for i := range events {
			if scratch = events[i]; change(&scratch) {
				events[i].Page, events[i].Referrer, changed = scratch.Page, scratch.Referrer, true
			}
		}
		return events, changed
	}
	err := s.blocks.eachShard(ctx, func(h *header) bool { return h.kind != eventIDs && h.last > after }, func(c conn, row *siteRow, blocks []*header) error {
		before := row.layout
		err := s.blocks.editBlocks(c, row, blocks, rewrite)
		if row.layout != before {
			row.Erasures++
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.db.scrub(ctx)
}

// Expire deletes the events and form entries that are dated before the given
// time, and the links of people who are left with no event.
func (s *Events) Expire(ctx context.Context, before site.Time) error {
	expire := func(events []site.Event) ([]site.Event, bool) {
		return slices.DeleteFunc(events, func(e site.Event) bool { return e.Time < before }), true
	}
	due := func(h *header) bool { return h.newest < before || h.kind != eventIDs && h.oldest < before }
	err := s.blocks.eachShard(ctx, due, func(c conn, row *siteRow, blocks []*header) error {
		var whole, partly []*header
		for _, h := range blocks {
			if h.newest < before {
				whole = append(whole, h)
			} else {
				partly = append(partly, h)
			}
		}
		if err := s.blocks.removeBlocks(c, row, whole...); err != nil {
			return err
		}
		return s.blocks.editBlocks(c, row, partly, expire)
	})
	if err != nil {
		return err
	}
	err = s.update(ctx, func(c conn, row *siteRow) error {
		expired, err := c.count(`DELETE FROM forms WHERE site = $1 AND at < $2`, s.id, int64(before))
		if expired > 0 {
			row.Forms++
			row.Imports++
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := s.expireLinks(ctx, before); err != nil {
		return err
	}
	return s.db.scrub(ctx)
}
