package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync"

	"example.com/usher/internal/site"
)

// A layout names one state of a site's blocks. Blocks never change and their
// ids only grow, so these two numbers tell any process what it has missed.
type layout struct {
	lastBlock int64
	removals  int64
}

func (l layout) covers(other layout) bool {
	return l.lastBlock >= other.lastBlock && l.removals >= other.removals
}

// A blockIndex lists a site's blocks in one layout, by id. It is not to be changed.
type blockIndex struct {
	layout
	journal       []*header
	journalEvents int
	sealed        [shards][]*header
	ids           [shards][]*header
}

// blocksWhere lists the blocks of events, journal rows too, that pass the test.
func (v *blockIndex) blocksWhere(test func(*header) bool) (blocks []*header) {
	for _, list := range append(v.sealed[:], v.journal) {
		for _, h := range list {
			if test(h) {
				blocks = append(blocks, h)
			}
		}
	}
	return blocks
}

// A blockStore reads and writes the blocks that hold a site's events.
type blockStore struct {
	*scope
	mirror  mirror
	filters filterCache
}

// A mirror is this process's copy of a site's journal and block headers.
type mirror struct {
	mu sync.RWMutex
	blockIndex

	// The journal's events, chained by owner from the latest back.
	latest map[site.PersonKey]int32 // 1 + an index into chain
	chain  []chained
	// The hashed ids of the journal's events.
	freshIDs map[uint64]struct{}
}

type chained struct {
	event    *site.Event
	previous int32
}

func (m *mirror) current() *blockIndex {
	m.mu.RLock()
	defer m.mu.RUnlock()
	v := m.blockIndex
	return &v
}

func (m *mirror) has(l layout) bool {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.covers(l)
}

// catchUp brings the mirror to at least the given layout.
func (s *blockStore) catchUp(ctx context.Context, l layout) error {
	if s.mirror.has(l) {
		return nil
	}
	return s.snapshot(ctx, func(c conn, row siteRow) error { return s.refresh(c, row.layout) })
}

// withIndex calls read with the site's row and an index at least as new. It holds
// no transaction, and starts again if a block goes before read gets to it.
func (s *blockStore) withIndex(ctx context.Context, read func(conn, siteRow, *blockIndex) error) error {
	return retry(func() error {
		c := s.db.reader(ctx)
		row, err := s.row(c)
		if err != nil {
			return err
		}
		if err := s.catchUp(ctx, row.layout); err != nil {
			return err
		}
		return read(c, row, s.mirror.current())
	})
}

func retry(work func() error) (err error) {
	for range maxAttempts {
		if err = work(); !errors.Is(err, errOvertaken) {
			break
		}
	}
	return err
}

// refresh reads what the mirror lacks of the layout that c sees. The
// transaction must not have changed any block yet.
func (s *blockStore) refresh(c conn, l layout) error {
	m := &s.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.covers(l) {
		return nil
	}
	added, err := s.readHeaders(c, m.lastBlock)
	if err != nil {
		return err
	}
	if l.removals != m.removals && m.lastBlock > 0 {
		kept, err := list[int64](c.query(`SELECT id FROM blocks WHERE site = $1 AND id <= $2 ORDER BY id`, s.id, m.lastBlock))
		if err != nil {
			return err
		}
		s.keepOnly(kept)
	}
	for _, h := range added {
		s.remember(h)
	}
	m.layout = l
	return nil
}

// readHeaders verifies only journal rows. The others are verified when their data is read.
func (s *blockStore) readHeaders(c conn, after int64) (headers []*header, err error) {
	var h header
	var data sql.RawBytes
	var stored int64
	fields := h.fields(&data)
	err = c.query(`SELECT site, id, kind, shard, items, first_position, last_position, oldest, newest,
		CASE WHEN shard < 0 OR kind = $3 THEN bloom END, CASE WHEN shard < 0 THEN data END, CASE WHEN shard < 0 THEN checksum ELSE 0 END
		FROM blocks WHERE site = $1 AND id > $2 ORDER BY id`, s.id, after, int64(eventIDs)).each(func() (err error) {
		h := h
		headers = append(headers, &h)
		if h.shard >= shards || h.kind < 0 || h.kind > eventIDs || h.shard < 0 && stored != checksum(fields) {
			return damagedRow("blocks")
		}
		if h.shard == journal {
			h.events, err = s.decode(nil, data, h.first, nil)
		}
		return err
	}, append(slices.Clip(fields), &stored)...)
	return headers, err
}

// committed spares the mirror from reading back a journal row that this process wrote.
func (s *blockStore) committed(before layout, h *header) {
	m := &s.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.layout == before {
		s.remember(h)
		m.lastBlock = h.id
	}
}

// remember adds a block to the mirror, which the caller has locked.
func (s *blockStore) remember(h *header) {
	m := &s.mirror
	switch {
	case h.kind == eventIDs:
		m.ids[h.shard] = append(m.ids[h.shard], h)
	case h.shard != journal:
		m.sealed[h.shard] = append(m.sealed[h.shard], h)
	default:
		if m.latest == nil {
			m.latest, m.freshIDs = map[site.PersonKey]int32{}, map[uint64]struct{}{}
		}
		m.journal = append(m.journal, h)
		m.journalEvents += h.items
		for i := range h.events {
			e := &h.events[i]
			key := e.Key()
			m.chain = append(m.chain, chained{e, m.latest[key]})
			m.latest[key] = int32(len(m.chain))
			if e.ID != "" {
				m.freshIDs[s.all.Events.hashID(e.ID)] = struct{}{}
			}
		}
	}
}

// keepOnly drops all but the given blocks from the mirror, which the caller has
// locked. It makes new lists, because indexes share the old ones.
func (s *blockStore) keepOnly(sortedIDs []int64) {
	m := &s.mirror
	kept := func(blocks []*header) []*header {
		return slices.DeleteFunc(slices.Clone(blocks), func(h *header) bool {
			_, found := slices.BinarySearch(sortedIDs, h.id)
			return !found
		})
	}
	for shard := range shards {
		m.sealed[shard], m.ids[shard] = kept(m.sealed[shard]), kept(m.ids[shard])
	}
	if rows := kept(m.journal); len(rows) < len(m.journal) {
		clear(m.chain)
		clear(m.latest)
		clear(m.freshIDs)
		m.journal, m.journalEvents, m.chain = nil, 0, m.chain[:0]
		for _, h := range rows {
			s.remember(h)
		}
	}
}

// journalOf returns the journal's events of the given owners, and the index of that moment.
func (m *mirror) journalOf(owners []site.Person) (fresh []site.Event, v blockIndex) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	for _, owner := range owners {
		for i := m.latest[owner.Key()]; i > 0; i = m.chain[i-1].previous {
			if e := m.chain[i-1].event; e.Owner() == owner {
				fresh = append(fresh, *e)
			}
		}
	}
	return fresh, m.blockIndex
}

func (m *mirror) journalLength() int {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.journalEvents
}
