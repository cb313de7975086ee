package store

import (
	"cmp"
	"context"
	"database/sql"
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

// OfPerson returns all the events, but form entries, that site.Links.Owner
// credits to p.Owner(). For someone unknown it costs one small query.
func (s *Events) OfPerson(ctx context.Context, p site.Person) (PersonEvents, error) {
	if err := p.Check(); err != nil {
		return PersonEvents{}, err
	}
	owner := p.Owner()
	events, links, upTo, err := s.trace(ctx, owner)
	events = slices.DeleteFunc(events, func(e site.Event) bool { return links.Owner(&e) != owner })
	return PersonEvents{events, upTo, owner.User == "" && len(links) > 0, links}, err
}

// trace returns the links of a visitor or a user, and by time the events of that
// person and of a user's linked visitors, whomever they count for.
func (s *Events) trace(ctx context.Context, owner site.Person) (events []site.Event, links site.Links, upTo site.Position, err error) {
	err = retry(func() (err error) {
		c := s.db.reader(ctx)
		var l layout
		if links, upTo, l, err = s.linksOf(c, owner); err != nil || owner.Nobody() {
			return err
		}
		if err := s.blocks.catchUp(ctx, l); err != nil {
			return err
		}
		owners := map[site.Person]bool{owner: true}
		for visitor := range links {
			owners[site.Person{Visitor: visitor}] = true
		}
		wanted := func(p site.Person) bool { return owners[p.Owner()] }
		if len(owners) == 1 {
			wanted = func(p site.Person) bool { return p.Owner() == owner }
		}
		var blocks []*header
		events, blocks = s.blocks.mirror.find(owners)
		for _, h := range blocks {
			if events, err = s.blocks.readBlock(c, h, events, wanted); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, nil, 0, err
	}
	// The mirror may be ahead of the links that were read.
	events = slices.DeleteFunc(events, func(e site.Event) bool { return e.Position > upTo })
	slices.SortFunc(events, byTime)
	return events, links, upTo, nil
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
