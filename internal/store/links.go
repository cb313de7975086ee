package store

import (
	"context"
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// Links returns all of the site's links.
func (s *Events) Links(ctx context.Context) (site.Links, error) {
	return readLinks(s.db.reader(ctx).query(`SELECT * FROM links WHERE site = $1`, s.id))
}

func readLinks(q query) (site.Links, error) {
	links := site.Links{}
	var visitor string
	var link site.Link
	err := q.eachSound("links", func() error {
		links[visitor] = link
		return nil
	}, new(int64), &visitor, &link.User, (*int64)(&link.Time))
	return links, err
}

// proposeLink keeps, for each visitor, the earliest event that could link them.
func proposeLink(links site.Links, e *site.Event) {
	if !e.Links() {
		return
	}
	if earlier, ok := links[e.Visitor]; !ok || e.Time < earlier.Time {
		links[e.Visitor] = site.Link{User: e.User, Time: e.Time}
	}
}

// addLinks links those of the visitors that have no link yet.
func (s *Events) addLinks(c conn, links site.Links) error {
	args := make([]any, 0, 4*len(links))
	for _, visitor := range slices.Sorted(maps.Keys(links)) {
		args = append(args, s.id, visitor, links[visitor].User, int64(links[visitor].Time))
	}
	_, err := c.put(`INSERT INTO links VALUES %s ON CONFLICT DO NOTHING`, 4, args...)
	return err
}

// expireLinks drops the old links whose visitors no longer have any event. The
// others stay, so that erasing the user still finds the visitor.
func (s *Events) expireLinks(ctx context.Context, before site.Time) error {
	old, err := readLinks(s.db.reader(ctx).query(`SELECT * FROM links WHERE site = $1 AND at < $2`, s.id, int64(before)))
	if err != nil {
		return err
	}
	for visitors := range slices.Chunk(slices.Sorted(maps.Keys(old)), chunkLinks) {
		err := s.step(ctx, func(c conn, row *siteRow) error {
			if err := s.blocks.refresh(c, row.layout); err != nil {
				return err
			}
			owners := map[site.Person]bool{}
			for _, visitor := range visitors {
				owners[site.Person{Visitor: visitor}], owners[site.Person{User: old[visitor].User}] = true, true
			}
			fresh, blocks, err := s.blocks.find(c, slices.Collect(maps.Keys(owners)), everyBlock)
			if err != nil {
				return err
			}
			for i := range fresh {
				blocks[fresh[i].Owner()] = nil
			}
			idle := slices.DeleteFunc(visitors, func(visitor string) bool {
				_, active := blocks[site.Person{Visitor: visitor}]
				_, userActive := blocks[site.Person{User: old[visitor].User}]
				return active || userActive
			})
			_, err = execAmong(c, `DELETE FROM links WHERE site + 0 = $1 AND visitor IN %s`, s.id, idle)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
