package store

import (
	"maps"

	"example.com/usher/internal/site"
)

// entryOverhead is what an entry counts for beside its values and its form's name.
const entryOverhead = 200

func entryBytes(form string, data int) int { return entryOverhead + len(form) + data }

// formUse is the bytes that one user's entries take, by form.
type formUse map[string]int

func (u formUse) bytes() (total int) {
	for _, bytes := range u {
		total += bytes
	}
	return total
}

func (s *Forms) formUseOf(c conn, user string) (formUse, error) {
	use := formUse{}
	var form string
	var entries, data int
	// An emptied entry has no form, so the index passes over those.
	err := c.query(`SELECT form, count(*), sum(length(data)) FROM forms WHERE site = $1 AND user_id = $2 AND form > '' AND length(data) > 0
		GROUP BY form`, s.id, user).each(func() error {
		use[form] = entries*entryBytes(form, 0) + data
		return nil
	}, &form, &entries, &data)
	return use, err
}

// A formQuota holds the posted entries of one commit to each user's limits.
type formQuota struct {
	site    *scope
	stored  map[string]formUse // by user
	trimmed map[string]bool
	pending map[string]formUse // that the commit has admitted
}

func (s *Forms) newFormQuota() *formQuota {
	return &formQuota{s.scope, map[string]formUse{}, map[string]bool{}, map[string]formUse{}}
}

// admit takes all of a batch's new entries, or else returns the refusal.
func (q *formQuota) admit(c conn, row *siteRow, entries []*site.Event) (refusal, err error) {
	added := map[string]formUse{}
	for _, e := range entries {
		if added[e.User] == nil {
			added[e.User] = formUse{}
			maps.Copy(added[e.User], q.pending[e.User])
		}
		added[e.User][e.Name] += entryBytes(e.Name, len(packValues(e.Values)))
	}
	for user, use := range added {
		if refusal, err := q.judge(c, row, user, use); refusal != nil || err != nil {
			return refusal, err
		}
	}
	maps.Copy(q.pending, added)
	return nil, nil
}

func (q *formQuota) judge(c conn, row *siteRow, user string, added formUse) (refusal, err error) {
	if q.stored[user] == nil {
		if q.stored[user], err = q.site.all.Forms.formUseOf(c, user); err != nil {
			return nil, err
		}
	}
	stored := q.stored[user]
	names := len(stored)
	for form := range added {
		if stored[form] == 0 {
			if names++; names > site.MaxUserForms {
				return site.Errorf(site.ErrInvalid, "the limit is %d forms for each user; give a form the same name each time", site.MaxUserForms), nil
			}
		}
	}
	if stored.bytes()+added.bytes() <= site.MaxUserFormBytes {
		return nil, nil
	}
	if q.trimmed[user] {
		return site.Errorf(site.ErrInvalid, "the limit is %d MiB of form entries for each user; forget some, or lower forms.history", site.MaxUserFormBytes>>20), nil
	}
	// Entries past forms.history may still be waiting for the hourly trim.
	settings, _, err := q.site.all.Settings.readSettings(c)
	if err != nil {
		return nil, err
	}
	for form := range stored {
		if err := q.site.all.Forms.trim(c, row, user, form, settings.Forms.HistoryOf(form)); err != nil {
			return nil, err
		}
	}
	q.stored[user], q.trimmed[user] = nil, true
	return q.judge(c, row, user, added)
}
