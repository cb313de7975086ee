package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// PersonEvents are the events that count for one person.
type PersonEvents struct {
	Events []site.Event  // by time, then position
	UpTo   site.Position // they are complete up to here, and none is later
	Linked bool          // the person is a visitor alone, and has a link
	Links  site.Links    // of a user's visitors, or the visitor's own
}

// OfPerson returns the latest site.MaxPersonEvents, but form entries, that site.Links.Owner credits to
// p.Owner(). It looks only in the blocks whose filters are cached, so someone unknown costs one small query.
func (s *Events) OfPerson(ctx context.Context, p site.Person) (PersonEvents, error) {
	if err := p.Check(); err != nil {
		return PersonEvents{}, err
	}
	owner := p.Owner()
	found, err := s.trace(ctx, owner, cachedBlocks, site.MaxPersonEvents)
	if found.Linked {
		found.Events = slices.DeleteFunc(found.Events, func(e site.Event) bool { return found.Links.Owner(&e) != owner })
	}
	return found, err
}

// trace returns up to limit of a user's latest events, or of a visitor's, whomever those count for.
func (s *Events) trace(ctx context.Context, owner site.Person, d depth, limit int) (found PersonEvents, err error) {
	err = retry(func() error {
		c := s.db.reader(ctx)
		links, upTo, l, err := s.linksOf(c, owner)
		if found = (PersonEvents{nil, upTo, owner.User == "" && len(links) > 0, links}); err != nil || owner.Nobody() {
			return err
		}
		if err := s.blocks.catchUp(ctx, l); err != nil {
			return err
		}
		owners, wanted := []site.Person{owner}, func(p site.Person) bool { return p.Owner() == owner }
		if owner.User != "" && len(links) > 0 {
			for visitor := range links {
				owners = append(owners, site.Person{Visitor: visitor})
			}
			wanted = func(p site.Person) bool { return cmp.Or(p.User, links[p.Visitor].User) == owner.User }
		}
		events, candidates, err := s.blocks.find(c, owners, d)
		if err != nil {
			return err
		}
		keepLatest := func() {
			// The mirror may be ahead of the links that were read.
			events = slices.DeleteFunc(events, func(e site.Event) bool { return e.Position > upTo || owner.User != "" && links.Owner(&e) != owner })
			slices.SortFunc(events, byTime)
			events = slices.Delete(events, 0, max(0, len(events)-limit))
		}
		blocks := slices.Concat(slices.Collect(maps.Values(candidates))...)
		slices.SortFunc(blocks, newestFirst)
		for _, h := range slices.Compact(blocks) {
			if len(events) > limit {
				if keepLatest(); len(events) == limit && h.newest < events[0].Time {
					break
				}
			}
			if events, err = s.blocks.readBlock(c, h, events, wanted); err != nil {
				return err
			}
		}
		keepLatest()
		found.Events = events
		return nil
	})
	return found, err
}

func byTime(a, b site.Event) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Position, b.Position))
}

// linksOf reads a visitor's link or a user's links, with where the site stood, in one query.
func (s *Events) linksOf(c conn, owner site.Person) (links site.Links, position site.Position, l layout, err error) {
	const join = `SELECT position, last_block, removals, visitor, user_id, at FROM sites LEFT JOIN links ON site = id AND `
	q := c.query(join+`visitor = $2 WHERE id = $1`, s.id, owner.Visitor)
	if owner.User != "" {
		q = c.query(join+`user_id = $2 WHERE id = $1`, s.id, owner.User)
	}
	links = site.Links{}
	var visitor, user sql.NullString
	var at sql.NullInt64
	err = q.each(func() error {
		if visitor.Valid {
			links[visitor.String] = site.Link{User: user.String, Time: site.Time(at.Int64)}
		}
		return nil
	}, (*int64)(&position), &l.lastBlock, &l.removals, &visitor, &user, &at)
	return links, position, l, err
}
