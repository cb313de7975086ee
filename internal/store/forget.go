package store

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"example.com/usher/internal/site"
)

// trimsPerCommit counts pairs of user and form.
const trimsPerCommit = 256

// TrimForms keeps only each user's latest entries of each form, as many as keep says.
func (s *Site) TrimForms(ctx context.Context, keep func(form string) int) error {
	type history struct {
		user, form string
		entries    int
	}
	var long []history
	var h history
	err := s.db.reader(ctx).query(`SELECT user_id, form, count(*) FROM forms WHERE site = $1 AND length(data) > 0
		GROUP BY user_id, form`, s.id).each(func() error {
		if h.entries > keep(h.form) {
			long = append(long, h)
		}
		return nil
	}, &h.user, &h.form, &h.entries)
	if err != nil {
		return err
	}
	for histories := range slices.Chunk(long, trimsPerCommit) {
		err := s.step(ctx, func(c conn, row *siteRow) error {
			row.Forms++
			for _, h := range histories {
				if err := s.trim(c, h.user, h.form, max(keep(h.form), 0)); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Site) trim(c conn, user, form string, keep int) error {
	const held = ` WHERE site = $1 AND user_id = $2 AND form = $3 AND length(data) > 0 `
	err := c.exec(`UPDATE forms SET data = $5`+held+`AND (at, position) <=
		(SELECT at, position FROM forms`+held+`ORDER BY at DESC, position DESC LIMIT 1 OFFSET $4)`, s.id, user, form, keep, []byte{})
	if err != nil {
		return err
	}
	return s.dropEmptyForms(c, user)
}

// dropEmptyForms leaves only those emptied entries that have an identity to remember.
func (s *Site) dropEmptyForms(c conn, user string) error {
	return c.exec(`DELETE FROM forms WHERE site = $1 AND user_id = $2 AND length(data) = 0 AND digest + 0 = 0`, s.id, user)
}

// ForgetForms takes the matching values out of a user's entries. An empty form,
// field or value matches any. Importing the same file again does not bring them back.
func (s *Site) ForgetForms(ctx context.Context, user, form, field, value string) error {
	if err := cmp.Or(checkSomebody(site.Person{User: user}), checkFormOwner(user, form)); err != nil {
		return err
	}
	matches := func(pattern, text string) bool { return pattern == "" || pattern == text }
	return s.update(ctx, func(c conn, row *siteRow) error {
		entries, err := s.formsOf(c, user)
		if err != nil {
			return err
		}
		for _, e := range entries {
			before := len(e.Values)
			maps.DeleteFunc(e.Values, func(f, v string) bool { return matches(form, e.Name) && matches(field, f) && matches(value, v) })
			if len(e.Values) == before {
				continue
			}
			var data []byte
			if len(e.Values) > 0 {
				data = s.sealValues(&e)
			}
			row.Forms++
			if err := c.exec(`UPDATE forms SET data = $3 WHERE site = $1 AND position = $2`, s.id, int64(e.Position), data); err != nil {
				return err
			}
		}
		return s.dropEmptyForms(c, user)
	})
}
