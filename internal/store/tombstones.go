package store

import (
	"strings"

	"example.com/usher/internal/site"
)

// tombstones hold, for the keyed hash of each erased id, the
// time up to which imports must leave it out.
type tombstones struct {
	site     *scope
	revision int64 // siteRow.tombstones
	until    map[int64]site.Time
}

func (s *scope) tombstone(id site.Person) int64 {
	return digest(s.secret, "tombstone", id.Visitor, id.User)
}

func (s *People) addTombstones(c conn, row *siteRow, ids map[site.Person]bool, until site.Time) error {
	var args []any
	for id := range ids {
		args = append(args, s.id, s.tombstone(id), int64(until))
	}
	row.tombstones++
	_, err := c.put(`INSERT INTO tombstones VALUES %s
		ON CONFLICT (site, digest) DO UPDATE SET at = excluded.at, checksum = excluded.checksum WHERE excluded.at > tombstones.at`, 3, args...)
	return err
}

func (s *People) readTombstones(c conn, revision int64) (tombstones, error) {
	t := tombstones{s.scope, revision, map[int64]site.Time{}}
	var digest, at int64
	err := c.query(`SELECT * FROM tombstones WHERE site = $1`, s.id).eachSound("tombstones", func() error {
		t.until[digest] = site.Time(at)
		return nil
	}, new(int64), &digest, &at)
	if err != nil {
		return tombstones{}, err
	}
	return t, nil
}

// hasUser reports whether a user was erased. One who is named by a mail address is known in any case.
func (t tombstones) hasUser(id string) bool {
	has := func(id string) bool { return t.until[t.site.tombstone(site.Person{User: id})] != 0 }
	return len(t.until) > 0 && id != "" && (has(id) || strings.Contains(id, "@") && has(strings.ToLower(id)))
}

// censor does to events from a file what their people's erasure would have done.
func (t tombstones) censor(events []site.Event) (kept []site.Event, changed bool) {
	if len(t.until) == 0 {
		return events, false
	}
	// The keyed hash is slow, and people come again.
	seen := map[site.Person]site.Time{}
	return censor(events, func(id site.Person, at site.Time) bool {
		until, ok := seen[id]
		if !ok {
			until = t.until[t.site.tombstone(id)]
			seen[id] = until
		}
		return until != 0 && at <= until
	})
}
