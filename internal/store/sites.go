package store

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"weak"

	"example.com/usher/internal/site"
)

// A knownSite is what a store keeps of a site for good. The Site itself, with its
// copy of the journal, lasts only while someone uses it.
type knownSite struct {
	id     int64
	secret []byte
	seen   watermark
	open   weak.Pointer[Site]
}

// Site returns the site of that name, which is made on first use.
func (s *Store) Site(ctx context.Context, name string) (*Site, error) {
	s.mu.Lock()
	known := s.sites[name]
	s.mu.Unlock()
	if known == nil {
		var err error
		if known, err = s.findOrMake(ctx, name); err != nil {
			return nil, err
		}
		known = s.remember(name, known)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	st := known.open.Value()
	if st == nil {
		st = newSite(s, name, known)
		known.open = weak.Make(st)
	}
	return st, nil
}

// remember returns the first record of a site that it was given.
func (s *Store) remember(name string, found *knownSite) *knownSite {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sites[name] == nil {
		s.sites[name] = found
	}
	return s.sites[name]
}

func (s *Store) findOrMake(ctx context.Context, name string) (*knownSite, error) {
	if name == "" {
		return nil, site.Errorf(site.ErrInvalid, "a site needs a name")
	}
	if err := site.CheckText("the site's name", name, site.MaxIDBytes); err != nil {
		return nil, err
	}
	// The insert does nothing when another node takes the name, or the id, first.
	for range maxAttempts {
		var row siteRow
		found := &knownSite{}
		err := s.db.reader(ctx).query(`SELECT * FROM sites WHERE name = $1`, name).oneSound("sites", row.fields(&found.id, &found.secret)...)
		if !errors.Is(err, site.ErrNotFound) {
			return found, err
		}
		err = s.db.write(ctx, func(c conn) error {
			if err := c.query(`SELECT coalesce(max(id), 0) + 1 FROM sites`).one(&found.id); err != nil {
				return err
			}
			row.Site = name
			values := row.values(found.id, randomBytes(32))
			_, err := c.put(`INSERT INTO sites VALUES %s ON CONFLICT DO NOTHING`, len(values), values...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return nil, errOvertaken
}

// A polledRow is a row of sites as States last read it.
type polledRow struct {
	siteRow
	checksum int64
	sound    bool
}

// States returns the state of every site, by name. A damaged one is among them,
// so that it does not hide the others. It costs one query of two columns, and one
// for the rows that have changed since the last call.
func (s *Store) States(ctx context.Context) ([]State, error) {
	s.polling.Lock()
	defer s.polling.Unlock()
	s.mu.Lock()
	ages := make(map[*knownSite]int64, len(s.sites))
	for _, known := range s.sites {
		ages[known] = known.seen.Load() // before the query, or a later commit would pass for a rollback
	}
	s.mu.Unlock()

	rows, err := s.pollRows(s.db.reader(ctx))
	if err != nil {
		return nil, err
	}
	s.polled = rows
	for known, age := range ages {
		if row := rows[known.id]; row == nil || row.sound && row.age() < age {
			return nil, known.seen.rolledBack()
		}
	}
	states := make([]State, 0, len(rows))
	for _, row := range slices.SortedFunc(maps.Values(rows), func(a, b *polledRow) int { return strings.Compare(a.Site, b.Site) }) {
		states = append(states, row.State)
	}
	return states, nil
}

// pollRows tells a changed row by its checksum.
func (s *Store) pollRows(c conn) (map[int64]*polledRow, error) {
	rows := make(map[int64]*polledRow, len(s.polled))
	var changed []int64
	var id, stored int64
	if err := c.query(`SELECT id, checksum FROM sites`).each(func() error {
		if last := s.polled[id]; last != nil && last.checksum == stored {
			rows[id] = last
		} else {
			changed = append(changed, id)
		}
		return nil
	}, &id, &stored); err != nil {
		return nil, err
	}
	var row siteRow
	var secret []byte
	fields := row.fields(&id, &secret)
	for q := range among(c, `SELECT * FROM sites WHERE id > $1 AND id IN %s`, 0, changed) {
		if err := q.each(func() error {
			if rows[id] = (&polledRow{row, stored, stored == checksum(fields)}); rows[id].sound {
				s.remember(row.Site, &knownSite{id: id, secret: secret}).seen.raise(row.age())
			}
			return nil
		}, append(slices.Clip(fields), &stored)...); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// SitesAmidRemoval lists, in one query, the sites for which Imports.FinishRemoval has work.
func (s *Store) SitesAmidRemoval(ctx context.Context) ([]string, error) {
	return list[string](s.db.reader(ctx).query(`SELECT name FROM sites
		WHERE (SELECT count(*) FROM notes WHERE notes.site = sites.id AND notes.name = $1) > 0`, removalNote))
}

func randomBytes(n int) []byte {
	b := make([]byte, n)
	rand.Read(b)
	return b
}
