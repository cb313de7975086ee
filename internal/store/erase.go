package store

import (
	"context"
	"fmt"
	"slices"

	"example.com/usher/internal/site"
)

// Erase removes p's user, the visitors linked to that user, and p's visitor from
// everything, and deletes the model. Another user's event on such a visitor's
// device stays, without the visitor. Imports leave out what these people did
// until now. On SQLite the file is then written anew, which holds up other
// writers. After an error, calling Erase again finishes the work.
func (s *Site) Erase(ctx context.Context, p site.Person) error {
	if err := checkSomebody(p); err != nil {
		return err
	}
	if err := s.update(ctx, func(c conn, row *siteRow) error { return s.erase(c, row, p) }); err != nil {
		return err
	}
	s.readAhead.Store(nil)
	if err := s.db.dialect.scrub(ctx, s.db); err != nil {
		return fmt.Errorf("the person is erased, but traces remain in the database's file; erase again: %w", err)
	}
	return nil
}

func checkSomebody(p site.Person) error {
	if p.Nobody() {
		return site.Errorf(site.ErrInvalid, "name a user or a visitor")
	}
	return p.Check()
}

func (s *Site) erase(c conn, row *siteRow, p site.Person) error {
	if err := s.refresh(c, row.layout); err != nil {
		return err
	}
	visitors, err := list[string](c.query(`SELECT visitor FROM links WHERE site = $1 AND user_id = $2`, s.id, p.User))
	if err != nil {
		return err
	}
	doomed := map[site.Person]bool{{User: p.User}: true, {Visitor: p.Visitor}: true}
	for _, visitor := range visitors {
		doomed[site.Person{Visitor: visitor}] = true
	}
	delete(doomed, site.Person{})

	// Events may be dated ahead, and their tombstones must cover them.
	var until site.Time
	err = c.query(`SELECT coalesce(max(at), 0) FROM forms WHERE site = $1 AND user_id = $2`, s.id, p.User).one((*int64)(&until))
	if err != nil {
		return err
	}
	until = max(until, site.Now())
	blocks := s.mirror.current().blocksWhere(func(h *header) bool {
		for id := range doomed {
			if h.filter.MayHold(uint64(id.Key())) { // a journal row has no filter, and passes
				return true
			}
		}
		return false
	})
	err = s.editBlocks(c, row, blocks, func(events []site.Event) ([]site.Event, bool) {
		return censor(events, func(id site.Person, at site.Time) bool {
			if doomed[id] {
				until = max(until, at)
			}
			return doomed[id]
		})
	})
	if err != nil {
		return err
	}

	for _, q := range []query{
		c.query(`DELETE FROM links WHERE site = $1 AND visitor = $2`, s.id, p.Visitor),
		c.query(`DELETE FROM links WHERE site = $1 AND user_id = $2`, s.id, p.User),
		c.query(`DELETE FROM forms WHERE site = $1 AND user_id = $2`, s.id, p.User),
		c.query(`DELETE FROM mailed WHERE site = $1 AND user_id = $2`, s.id, p.User),
		c.query(`DELETE FROM users WHERE site = $1 AND id = $2`, s.id, p.User),
	} {
		if err := c.exec(q.text, q.args...); err != nil {
			return err
		}
	}
	row.Users++
	row.Forms++
	if err := s.dropModel(c, row); err != nil {
		return err
	}
	return s.bury(c, doomed, until)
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
