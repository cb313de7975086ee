package store

import "context"

// A FormsVersion names one state of a user's latest entries of a form.
type FormsVersion struct {
	// Digest differs when those entries do.
	Digest int64
	// Revision grows whenever anyone's entries change. It is never 0.
	Revision int64
}

// Version returns the present version of what Entries would return. Given the
// last one known, or none, it looks at the entries only if someone's have changed since.
func (s *Forms) Version(ctx context.Context, user, form string, limit int, known FormsVersion) (FormsVersion, error) {
	if err := checkFormOwner(user, form); err != nil {
		return FormsVersion{}, err
	}
	c := s.db.reader(ctx)
	row, err := s.row(c)
	v := FormsVersion{Digest: known.Digest, Revision: 1 + row.Forms + row.Erasures}
	if err != nil || v == known {
		return v, err
	}
	// The checksums are cut to 40 bits, so that their sum fits in 64.
	err = c.query(`SELECT CAST(coalesce(sum(checksum % 1099511627776), 0) AS BIGINT)
		FROM (SELECT checksum`+latestForms+`) AS latest`, s.id, user, form, max(limit, 0)).one(&v.Digest)
	return v, err
}
