package store

import (
	"cmp"
	"context"
	"slices"

	"example.com/usher/internal/site"
)

// A stretch is all the live events between two positions, in order.
type stretch struct {
	after, upTo site.Position
	events      []site.Event
	// While these revisions stand, so do the events.
	imports, erasures int64
}

// Since returns, in commit order, up to limit of the appended and Live-imported
// events after a position. Fewer than limit means that there are no more yet.
// The caller resumes from upTo.
func (s *Events) Since(ctx context.Context, after site.Position, limit int) (events []site.Event, upTo site.Position, err error) {
	if limit < 1 {
		return nil, after, site.Errorf(site.ErrInvalid, "the limit is %d; it must be at least 1", limit)
	}
	var ahead *stretch
	err = s.blocks.withIndex(ctx, func(c conn, row siteRow, v *blockIndex) (err error) {
		ahead = s.readAhead.Load()
		if ahead == nil || ahead.after != after || len(ahead.events) < limit || ahead.imports != row.Imports || ahead.erasures != row.Erasures {
			ahead, err = s.readStretch(c, row, v, after, limit, func(h *header) bool { return h.kind.live() })
		}
		return err
	})
	if err != nil {
		return nil, after, err
	}
	if len(ahead.events) <= limit {
		s.readAhead.Store(nil)
		return slices.Clone(ahead.events), ahead.upTo, nil
	}
	rest := *ahead
	rest.after, rest.events = ahead.events[limit-1].Position, ahead.events[limit:]
	s.readAhead.Store(&rest)
	return slices.Clone(ahead.events[:limit]), rest.after, nil
}

// recentCommits are as far back as JustAfter looks.
const recentCommits = 8

// JustAfter is Since without a query, for a reader who is only a commit or so
// behind this process. It returns the rest of the commit that holds the next
// position, which the caller must not change, or nothing.
func (s *Events) JustAfter(after site.Position) []site.Event {
	s.blocks.mirror.mu.RLock()
	defer s.blocks.mirror.mu.RUnlock()
	rows := s.blocks.mirror.journal
	for _, h := range rows[max(0, len(rows)-recentCommits):] {
		if h.kind.live() && h.first <= after+1 && after < h.last {
			return h.events[countBefore(h.events, after+1):]
		}
	}
	return nil
}

// countBefore counts the events of a run, which is in order, that come before a position.
func countBefore(run []site.Event, p site.Position) int {
	n, _ := slices.BinarySearchFunc(run, p, func(e site.Event, p site.Position) int { return cmp.Compare(e.Position, p) })
	return n
}

// readStretch reads at least limit events of the wanted blocks, if there are so many. Neighbours in
// position lie in a block of every shard, so from blocks it reads a chunk ahead.
func (s *Events) readStretch(c conn, row siteRow, v *blockIndex, after site.Position, limit int, wanted func(*header) bool) (*stretch, error) {
	st := &stretch{after: after, upTo: max(after, row.Position), imports: row.Imports, erasures: row.Erasures}
	blocks := v.blocksWhere(func(h *header) bool { return wanted(h) && h.last > after && h.first <= st.upTo })
	slices.SortFunc(blocks, byFirstPosition)
	if slices.ContainsFunc(blocks, func(h *header) bool { return h.shard != journal }) {
		limit = max(limit, chunkEvents/2)
	}
	// Each block's events are in order, so those before the next block's first are complete.
	var runs [][]site.Event
	var open [][]site.Event
	complete := 0
	for _, h := range blocks {
		for i, run := range open {
			n := countBefore(run, h.first)
			complete, open[i] = complete+n, run[n:]
		}
		open = slices.DeleteFunc(open, func(run []site.Event) bool { return len(run) == 0 })
		if complete >= limit {
			st.upTo = h.first - 1
			break
		}
		run, err := s.blocks.readBlock(c, h, make([]site.Event, 0, h.items), nil)
		if err != nil {
			return nil, err
		}
		run = run[countBefore(run, after+1):]
		runs, open = append(runs, run), append(open, run)
	}
	// Sorting positions is much cheaper than sorting events.
	type located struct {
		position site.Position
		event    *site.Event
	}
	var order []located
	for _, run := range runs {
		for i := range countBefore(run, st.upTo+1) {
			order = append(order, located{run[i].Position, &run[i]})
		}
	}
	slices.SortFunc(order, func(a, b located) int { return cmp.Compare(a.position, b.position) })
	st.events = make([]site.Event, len(order))
	for i, p := range order {
		st.events[i] = *p.event
	}
	return st, nil
}
