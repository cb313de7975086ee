package store

import "example.com/usher/internal/site"

// graves are a site's tombstones: for the keyed hash of each erased id, the
// time up to which imports must leave it out.
type graves struct {
	site     *Site
	revision int64 // siteRow.tombstones
	until    map[int64]site.Time
}

func (s *Site) tombstone(id site.Person) int64 {
	return digest(s.secret, "tombstone", id.Visitor, id.User)
}

func (s *Site) bury(c conn, row *siteRow, ids map[site.Person]bool, until site.Time) error {
	var args []any
	for id := range ids {
		args = append(args, s.id, s.tombstone(id), int64(until))
	}
	row.tombstones++
	_, err := c.put(`INSERT INTO tombstones VALUES %s
		ON CONFLICT (site, digest) DO UPDATE SET at = excluded.at, checksum = excluded.checksum WHERE excluded.at > tombstones.at`, 3, args...)
	return err
}

func (s *Site) readGraves(c conn, revision int64) (graves, error) {
	g := graves{s, revision, map[int64]site.Time{}}
	var digest, at int64
	err := c.query(`SELECT * FROM tombstones WHERE site = $1`, s.id).eachSound("tombstones", func() error {
		g.until[digest] = site.Time(at)
		return nil
	}, new(int64), &digest, &at)
	if err != nil {
		return graves{}, err
	}
	return g, nil
}

// censor does to events from a file what their people's erasure would have done.
func (g graves) censor(events []site.Event) (kept []site.Event, changed bool) {
	if len(g.until) == 0 {
		return events, false
	}
	// The keyed hash is slow, and people come again.
	seen := map[site.Person]site.Time{}
	return censor(events, func(id site.Person, at site.Time) bool {
		until, ok := seen[id]
		if !ok {
			until = g.until[g.site.tombstone(id)]
			seen[id] = until
		}
		return until != 0 && at <= until
	})
}
