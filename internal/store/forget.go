package store

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"example.com/usher/internal/site"
)

// trimsPerCommit counts pairs of user and form.
const trimsPerCommit = 256

// Trim keeps only each user's latest entries of each form, as many as keep says.
func (s *Forms) Trim(ctx context.Context, keep func(form string) int) error {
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
			for _, h := range histories {
				if err := s.trim(c, row, h.user, h.form, max(keep(h.form), 0)); err != nil {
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

func (s *Forms) trim(c conn, row *siteRow, user, form string, keep int) error {
	var emptied []formRow
	q := c.query(`SELECT *`+latestForms+` OFFSET $5`, s.id, user, form, math.MaxInt32, keep)
	err := eachFormRow(q, func(r formRow) error {
		emptied = append(emptied, r.emptied())
		return nil
	})
	if err != nil {
		return err
	}
	return s.replaceForms(c, row, emptied)
}

// replaceForms stores changed rows. Of the emptied ones, it keeps only those that have an identity to remember.
func (s *Forms) replaceForms(c conn, row *siteRow, changed []formRow) error {
	row.Forms += int64(min(len(changed), 1))
	var kept []formRow
	var gone []int64
	for _, r := range changed {
		if len(r.data) == 0 && r.digest == 0 {
			gone = append(gone, r.position)
		} else {
			kept = append(kept, r)
		}
	}
	if _, err := execAmong(c, `DELETE FROM forms WHERE site = $1 AND position IN %s`, s.id, gone); err != nil {
		return err
	}
	return putFormRows(c, kept...)
}

// Forget takes the matching values out of a user's entries. An empty form,
// field or value matches any. Importing the same file again does not bring them back.
func (s *Forms) Forget(ctx context.Context, user, form, field, value string) error {
	if err := cmp.Or(checkSomebody(site.Person{User: user}), checkFormOwner(user, form)); err != nil {
		return err
	}
	matches := func(pattern, text string) bool { return pattern == "" || pattern == text }
	var changed []formRow
	err := s.update(ctx, func(c conn, row *siteRow) error {
		sealer, err := s.store.currentCipher(c)
		if err != nil {
			return err
		}
		err = s.eachEntryOf(c, user, func(r formRow, e site.Event) {
			before := len(e.Values)
			maps.DeleteFunc(e.Values, func(f, v string) bool { return matches(form, e.Name) && matches(field, f) && matches(value, v) })
			switch len(e.Values) {
			case before:
			case 0:
				changed = append(changed, r.emptied())
			default:
				r.data = s.sealValues(sealer, &e)
				changed = append(changed, r)
			}
		})
		if err != nil {
			return err
		}
		return s.replaceForms(c, row, changed)
	})
	if err != nil || len(changed) == 0 {
		return err
	}
	return s.db.scrub(ctx)
}
