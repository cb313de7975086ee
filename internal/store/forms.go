package store

import (
	"cmp"
	"context"
	"errors"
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

// A formRow is an entry as it is stored. Once emptied, it has no data and no form.
type formRow struct {
	site, position     int64
	user, form         string
	at, source, digest int64
	data               []byte
}

func (r *formRow) bytes() int { return entryBytes(r.form, len(r.data)) }

func (r *formRow) emptied() formRow {
	return formRow{site: r.site, position: r.position, user: r.user, at: r.at, source: r.source, digest: r.digest}
}

const selectForms = `SELECT * FROM forms WHERE site = $1 AND length(data) > 0 `

// latestForms ends a query for up to $4 of user $2's latest entries of form $3.
const latestForms = ` FROM forms WHERE site = $1 AND length(data) > 0 AND user_id = $2 AND form = $3 ORDER BY at DESC, position DESC LIMIT $4`

func eachFormRow(q query, each func(formRow) error) error {
	var r formRow
	return q.eachSound("forms", func() error { return each(r) }, &r.site, &r.position, &r.user, &r.form, &r.at, &r.source, &r.digest, &r.data)
}

// putFormRows adds or replaces rows.
func putFormRows(c conn, rows ...formRow) error {
	values := make([]any, 0, 8*len(rows))
	for _, r := range rows {
		values = append(values, r.site, r.position, r.user, r.form, r.at, r.source, r.digest, r.data)
	}
	_, err := c.put(`INSERT INTO forms VALUES %s ON CONFLICT (site, position) DO UPDATE
		SET form = excluded.form, digest = excluded.digest, data = excluded.data, checksum = excluded.checksum`, 8, values...)
	return err
}

func (s *Forms) openEntry(r *formRow) (site.Event, error) {
	text, err := s.store.cipher.Load().open(r.data, formOwner(s.id, r.user, r.form))
	return site.Event{
		Position: site.Position(r.position), Time: site.Time(r.at), Type: site.Form, Source: site.Source(r.source),
		Person: site.Person{User: r.user}, Name: r.form, Values: splitValues(string(text)),
	}, err
}

func (s *Forms) openEntries(rows []formRow) (entries []site.Event, err error) {
	for i := range rows {
		e, err := s.openEntry(&rows[i])
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

var errEnough = errors.New("enough rows were read")

// Entries returns a user's latest entries of a form, oldest first: up to limit,
// and up to site.MaxUserFormBytes, which imported entries may exceed.
func (s *Forms) Entries(ctx context.Context, user, form string, limit int) ([]site.Event, error) {
	if err := checkFormOwner(user, form); err != nil {
		return nil, err
	}
	var rows []formRow
	bytes := 0
	q := s.db.reader(ctx).query(`SELECT *`+latestForms, s.id, user, form, max(limit, 0))
	err := eachFormRow(q, func(r formRow) error {
		if bytes += r.bytes(); bytes > site.MaxUserFormBytes {
			return errEnough
		}
		rows = append(rows, r)
		return nil
	})
	if err != nil && err != errEnough {
		return nil, err
	}
	slices.Reverse(rows)
	return s.openEntries(rows)
}

func checkFormOwner(user, form string) error {
	return cmp.Or(site.Person{User: user}.Check(), site.CheckText("the form's name", form, site.MaxAddressBytes))
}

// Scan calls each once for each user and form, with the entries oldest
// first. Like Entries, it leaves out the oldest past site.MaxUserFormBytes.
func (s *Forms) Scan(ctx context.Context, each func([]site.Event) error) error {
	var rows []formRow
	bytes := 0
	pass := func() error {
		entries, err := s.openEntries(rows)
		if rows, bytes = rows[:0], 0; err != nil || len(entries) == 0 {
			return err
		}
		return each(entries)
	}
	err := eachFormRow(s.db.reader(ctx).query(selectForms+`ORDER BY user_id, form, at, position`, s.id), func(r formRow) error {
		if len(rows) > 0 && (rows[0].user != r.user || rows[0].form != r.form) {
			if err := pass(); err != nil {
				return err
			}
		}
		for rows, bytes = append(rows, r), bytes+r.bytes(); bytes > site.MaxUserFormBytes; rows = rows[1:] {
			bytes -= rows[0].bytes()
		}
		return nil
	})
	if err != nil {
		return err
	}
	return pass()
}

// eachEntryOf passes on a user's rows with their entries, by form and then time.
func (s *Forms) eachEntryOf(c conn, user string, each func(formRow, site.Event)) error {
	return eachFormRow(c.query(selectForms+`AND user_id = $2 ORDER BY form, at, position`, s.id, user), func(r formRow) error {
		e, err := s.openEntry(&r)
		if err == nil {
			each(r, e)
		}
		return err
	})
}

// Bytes is what a user's entries count for, towards site.MaxUserFormBytes.
func (s *Forms) Bytes(ctx context.Context, user string) (int, error) {
	use, err := s.formUseOf(s.db.reader(ctx), user)
	return use.bytes(), err
}

func (s *Forms) sealValues(f *formCipher, e *site.Event) []byte {
	return f.seal(packValues(e.Values), formOwner(s.id, e.User, e.Name))
}

// packValues ends each field and each value with a zero byte, which Values.Check
// lets neither hold.
func packValues(values site.Values) (text []byte) {
	for field, value := range values {
		text = append(append(text, field...), 0)
		text = append(append(text, value...), 0)
	}
	return text
}

func splitValues(text string) site.Values {
	values := site.Values{}
	for text != "" {
		field, rest, _ := strings.Cut(text, "\x00")
		values[field], text, _ = strings.Cut(rest, "\x00")
	}
	return values
}

func (s *Forms) addForms(c conn, row *siteRow, entries []formEntry) error {
	if len(entries) == 0 {
		return nil
	}
	f, err := s.store.currentCipher(c)
	if err != nil {
		return err
	}
	rows := make([]formRow, len(entries))
	for i, e := range entries {
		rows[i] = formRow{s.id, int64(e.Position), e.User, e.Name, int64(e.Time), int64(e.Source), e.digest, s.sealValues(f, &e.Event)}
	}
	row.Forms++
	return putFormRows(c, rows...)
}

// postedDigest is 0 for an entry without an id.
func (s *Forms) postedDigest(e *site.Event) int64 {
	if e.ID == "" {
		return 0
	}
	return s.store.cipher.Load().hide(digest(s.secret, "posted", e.ID))
}

func (s *Forms) importedDigest(e *site.Event) int64 {
	texts := []string{"imported", strconv.FormatInt(int64(e.Time), 10), e.User, e.Page, e.Name}
	for _, field := range slices.Sorted(maps.Keys(e.Values)) {
		texts = append(texts, field, e.Values[field])
	}
	return s.store.cipher.Load().hide(digest(s.secret, texts...))
}

// formsByDigest returns the positions of the entries that have each digest,
// trimmed and forgotten ones too.
func (s *Forms) formsByDigest(c conn, digests []int64) (map[int64][]site.Position, error) {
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

// Count counts the form entries that still have their values.
func (s *Forms) Count(ctx context.Context) (entries int, err error) {
	err = s.db.reader(ctx).query(`SELECT count(*) FROM forms WHERE site = $1 AND length(data) > 0`, s.id).one(&entries)
	return entries, err
}
