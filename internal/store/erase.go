package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/store/block"
)

// An Erasure says what Erase removed.
type Erasure struct {
	Held bool `json:"held"` // anything at all

	Events        int `json:"events"`
	FormEntries   int `json:"form_entries"`
	Registrations int `json:"registrations"`
	Links         int `json:"links"`
	Mailings      int `json:"mailings"`
	// InLog says that a long read, such as a backup, keeps their bytes in SQLite's log until it ends.
	InLog bool `json:"in_log,omitzero"`
}

// Erase removes p's user, the visitors linked to that user, and p's visitor from
// everything but the model; Erased tells what that must hide until the next one.
// What is kept under the user's mail address, as a shop's orders may be, goes too.
// Another user's event on such a visitor's device stays, without the visitor.
// Imports leave out what these people did until now, even if nothing was held.
func (s *People) Erase(ctx context.Context, p site.Person) (removed Erasure, err error) {
	if err := checkSomebody(p); err != nil {
		return Erasure{}, err
	}
	err = s.update(ctx, func(c conn, row *siteRow) (err error) {
		removed, err = s.erase(c, row, p)
		return err
	})
	if err != nil {
		return Erasure{}, err
	}
	s.all.Events.readAhead.Store(nil)
	// Even if nothing was held: this may repeat an erasure that was cut short here.
	emptied, err := s.db.dialect.emptyLog(ctx, s.db, logPatience)
	removed.InLog = removed.Held && !emptied
	return removed, err
}

func checkSomebody(p site.Person) error {
	if p.Nobody() {
		return site.Errorf(site.ErrInvalid, "name a user or a visitor")
	}
	return p.Check()
}

func (s *People) erase(c conn, row *siteRow, p site.Person) (removed Erasure, err error) {
	if err := s.blocks.refresh(c, row.layout); err != nil {
		return removed, err
	}
	users, err := s.withMailID(c, p.User)
	if err != nil {
		return removed, err
	}
	ids := map[site.Person]bool{{Visitor: p.Visitor}: true}
	var lastEntry site.Time
	for _, user := range users {
		visitors, err := list[string](c.query(`SELECT visitor FROM links WHERE site = $1 AND user_id = $2`, s.id, user))
		if err != nil {
			return removed, err
		}
		ids[site.Person{User: user}] = true
		for _, visitor := range visitors {
			ids[site.Person{Visitor: visitor}] = true
		}
		var last int64
		if err := c.query(`SELECT coalesce(max(at), 0) FROM forms WHERE site = $1 AND user_id = $2`, s.id, user).one(&last); err != nil {
			return removed, err
		}
		lastEntry = max(lastEntry, site.Time(last))
	}
	delete(ids, site.Person{})

	before := row.layout
	events, err := s.eraseEvents(c, row, ids)
	if err != nil {
		return removed, err
	}
	removed.Events, removed.Held = events.count, row.layout != before

	for _, d := range []struct {
		count *int
		rows  string
		ids   []string
	}{
		{&removed.Links, `links WHERE visitor = $2`, []string{p.Visitor}},
		{&removed.Links, `links WHERE user_id = $2`, users},
		{&removed.FormEntries, `forms WHERE user_id = $2 AND length(data) > 0`, users},
		{new(int), `forms WHERE user_id = $2`, users},
		{&removed.Mailings, `mailed WHERE user_id = $2`, users},
		{&removed.Registrations, `users WHERE id = $2`, users},
	} {
		for _, id := range d.ids {
			n, err := c.count(`DELETE FROM `+d.rows+` AND site = $1`, s.id, id)
			if err != nil {
				return removed, err
			}
			*d.count, removed.Held = *d.count+int(n), removed.Held || n > 0
		}
	}
	var keys []site.PersonKey
	for id := range ids {
		keys = append(keys, id.Key())
	}
	participants, err := s.all.Experiments.forget(c, keys)
	if err != nil {
		return removed, err
	}
	if removed.Held = removed.Held || participants > 0; removed.Held {
		row.Erasures++
		if _, err := c.put(`INSERT INTO erasures VALUES %s`, 3, s.id, row.Erasures, packHashes(slices.Sorted(maps.Keys(events.addresses)))); err != nil {
			return removed, err
		}
	}
	// Events may be dated ahead, and their tombstones must cover them.
	return removed, s.addTombstones(c, row, ids, max(site.Now(), lastEntry, events.newest))
}

// withMailID lists a user, and the id that an import gives their orders when it finds no
// registration: their mail address in lower case. That id is left out if it is another registered user's.
func (s *People) withMailID(c conn, user string) ([]string, error) {
	registered, err := s.registrations(c, []string{user})
	if err != nil {
		return nil, err
	}
	mailID := strings.ToLower(cmp.Or(registered[user].Email, user))
	if mailID == user || !strings.Contains(mailID, "@") {
		return []string{user}, nil
	}
	if registered, err = s.registrations(c, []string{mailID}); err != nil || len(registered) > 0 {
		return []string{user}, err
	}
	return []string{user, mailID}, nil
}

type erasedEvents struct {
	count     int
	newest    site.Time
	addresses map[uint64]bool // hashed
}

func (s *People) eraseEvents(c conn, row *siteRow, ids map[site.Person]bool) (erasedEvents, error) {
	blocks, err := s.blocksNaming(c, slices.Collect(maps.Keys(ids)))
	if err != nil {
		return erasedEvents{}, err
	}
	erased := erasedEvents{addresses: map[uint64]bool{}}
	err = s.blocks.editBlocks(c, row, blocks, func(events []site.Event) ([]site.Event, bool) {
		for i := range events {
			if e := &events[i]; ids[e.Owner()] {
				erased.count++
				erased.addresses[s.all.Events.hashID(e.Page)], erased.addresses[s.all.Events.hashID(e.Referrer)] = true, true
			}
		}
		return censor(events, func(id site.Person, at site.Time) bool {
			if ids[id] {
				erased.newest = max(erased.newest, at)
			}
			return ids[id]
		})
	})
	return erased, err
}

// blocksNaming lists the journal, and the blocks that may name any of the ids. A user's events
// are in one shard, but a visitor may be named in any user's.
func (s *People) blocksNaming(c conn, ids []site.Person) ([]*header, error) {
	v, keys := s.blocks.mirror.current(), keysOf(ids)
	blocks, sealed := slices.Clone(v.journal), v.sealed[:]
	if len(ids) == 1 && ids[0].User != "" {
		sealed = sealed[shardOf(keys[0]):][:1]
	}
	for _, shard := range sealed {
		err := s.blocks.eachFilter(c, shard, everyBlock, func(h *header, filter block.Filter) {
			if slices.ContainsFunc(keys, filter.MayHold) {
				blocks = append(blocks, h)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return blocks, nil
}

// censor drops the events of erased people, and takes erased visitors out of
// other users' events. It asks erased about one id at a time.
func censor(events []site.Event, erased func(id site.Person, at site.Time) bool) (kept []site.Event, changed bool) {
	kept = slices.DeleteFunc(events, func(e site.Event) bool { return erased(e.Owner(), e.Time) })
	for i := range kept {
		if e := &kept[i]; e.User != "" && e.Visitor != "" && erased(site.Person{Visitor: e.Visitor}, e.Time) {
			e.Visitor, changed = "", true
		}
	}
	return kept, changed || len(kept) < len(events)
}

// Erased returns the test for the addresses in the events that some erasures
// removed: those after one value of State.Erasures, up to another. Once a model
// without an erasure's people is stored, its addresses are no longer known.
func (s *People) Erased(ctx context.Context, after, upTo int64) (has func(address string) bool, err error) {
	hashes := map[uint64]bool{}
	var data sql.RawBytes
	err = s.db.reader(ctx).query(`SELECT * FROM erasures WHERE site = $1 AND revision > $2 AND revision <= $3`, s.id, after, upTo).eachSound("erasures", func() error {
		for hash := range slices.Chunk(data, hashBytes) {
			hashes[binary.LittleEndian.Uint64(hash)] = true
		}
		return nil
	}, new(int64), new(int64), &data)
	return func(address string) bool { return hashes[s.all.Events.hashID(address)] }, err
}
