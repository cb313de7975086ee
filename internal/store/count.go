package store

import "context"

// CountForms counts the form entries that still have their values.
func (s *Site) CountForms(ctx context.Context) (entries int, err error) {
	err = s.db.reader(ctx).query(`SELECT count(*) FROM forms WHERE site = $1 AND length(data) > 0`, s.id).one(&entries)
	return entries, err
}
