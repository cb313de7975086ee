package store

import (
	"cmp"
	"context"
	"database/sql"
	"maps"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/site"
)

// A formEntry is stored with its time, source, user, form and values. The digest
// is its identity.
type formEntry struct {
	site.Event
	digest int64
}

const selectForms = `SELECT position, user_id, form, at, source, data FROM forms WHERE site = $1 AND length(data) > 0 `

// FormEntries returns a user's latest entries of a form, oldest first.
func (s *Site) FormEntries(ctx context.Context, user, form string, limit int) ([]site.Event, error) {
	if err := checkFormOwner(user, form); err != nil {
		return nil, err
	}
	entries, err := s.listForms(s.db.reader(ctx).query(selectForms+`AND user_id = $2 AND form = $3 ORDER BY at DESC, position DESC LIMIT $4`,
		s.id, user, form, max(limit, 0)))
	slices.Reverse(entries)
	return entries, err
}

func checkFormOwner(user, form string) error {
	return cmp.Or(site.Person{User: user}.Check(), site.CheckText("the form's name", form, site.MaxAddressBytes))
}

// ScanForms calls each once for each user and form, with the entries oldest first.
func (s *Site) ScanForms(ctx context.Context, each func([]site.Event) error) error {
	var entries []site.Event
	err := s.eachForm(s.db.reader(ctx).query(selectForms+`ORDER BY user_id, form, at, position`, s.id), func(e site.Event) error {
		if len(entries) > 0 && (entries[0].User != e.User || entries[0].Name != e.Name) {
			if err := each(entries); err != nil {
				return err
			}
			entries = nil
		}
		entries = append(entries, e)
		return nil
	})
	if err != nil || len(entries) == 0 {
		return err
	}
	return each(entries)
}

func (s *Site) formsOf(c conn, user string) ([]site.Event, error) {
	return s.listForms(c.query(selectForms+`AND user_id = $2 ORDER BY form, at, position`, s.id, user))
}

func (s *Site) listForms(q query) (entries []site.Event, err error) {
	err = s.eachForm(q, func(e site.Event) error {
		entries = append(entries, e)
		return nil
	})
	return entries, err
}

func (s *Site) eachForm(q query, each func(site.Event) error) error {
	e := site.Event{Type: site.Form}
	var data sql.RawBytes
	return q.each(func() error {
		text, err := s.store.cipher.Load().open(data, formOwner(s.id, e.User, e.Name))
		if err != nil {
			return err
		}
		e.Values = splitValues(string(text))
		return each(e)
	}, (*int64)(&e.Position), &e.User, &e.Name, (*int64)(&e.Time), &e.Source, &data)
}

// sealValues ends each field and each value with a zero byte, which Values.Check
// lets neither hold.
func (s *Site) sealValues(e *site.Event) []byte {
	var text []byte
	for field, value := range e.Values {
		text = append(append(text, field...), 0)
		text = append(append(text, value...), 0)
	}
	return s.store.cipher.Load().seal(text, formOwner(s.id, e.User, e.Name))
}

func splitValues(text string) site.Values {
	values := site.Values{}
	for text != "" {
		field, rest, _ := strings.Cut(text, "\x00")
		values[field], text, _ = strings.Cut(rest, "\x00")
	}
	return values
}

func (s *Site) addForms(c conn, row *siteRow, entries []formEntry) error {
	if len(entries) == 0 {
		return nil
	}
	if err := s.store.cipher.Load().checkCurrent(c); err != nil {
		return err
	}
	var args []any
	for _, e := range entries {
		args = append(args, s.id, int64(e.Position), e.User, e.Name, int64(e.Time), int64(e.Source), e.digest, s.sealValues(&e.Event))
	}
	row.Forms++
	_, err := c.insert(`INSERT INTO forms VALUES %s`, 8, args)
	return err
}

// postedDigest is 0 for an entry without an id.
func (s *Site) postedDigest(e *site.Event) int64 {
	if e.ID == "" {
		return 0
	}
	return s.store.cipher.Load().hide(digest(s.secret, "posted", e.ID))
}

func (s *Site) importedDigest(e *site.Event) int64 {
	texts := []string{"imported", strconv.FormatInt(int64(e.Time), 10), e.User, e.Page, e.Name}
	for _, field := range slices.Sorted(maps.Keys(e.Values)) {
		texts = append(texts, field, e.Values[field])
	}
	return s.store.cipher.Load().hide(digest(s.secret, texts...))
}

// formsByDigest returns the positions of the entries that have each digest,
// trimmed and forgotten ones too.
func (s *Site) formsByDigest(c conn, digests []int64) (map[int64][]site.Position, error) {
	found := map[int64][]site.Position{}
	var digest, position int64
	for q := range among(c, `SELECT digest, position FROM forms WHERE site + 0 = $1 AND digest IN %s`, s.id, slices.Compact(slices.Sorted(slices.Values(digests)))) {
		err := q.each(func() error {
			found[digest] = append(found[digest], site.Position(position))
			return nil
		}, &digest, &position)
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}
