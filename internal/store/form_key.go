package store

import (
	"context"
	"errors"

	"example.com/usher/internal/site"
)

var (
	errNoFormKey    = site.Errorf(site.ErrInvalid, "its form values are encrypted; set USHER_FORM_KEY to their key")
	errWrongFormKey = site.Errorf(site.ErrInvalid, "USHER_FORM_KEY is not the key that its form values are encrypted with")
	errKeyChanged   = errors.New("the database's form key has changed since this process started; restart it with that key in USHER_FORM_KEY")
)

// lockSites waits for every writer, and holds back new ones, also of sites yet to be made.
const lockSites = `LOCK TABLE sites IN EXCLUSIVE MODE`

// currentCipher is the one that the database has now. A writer must hold its site's
// row. It fails if another process has set a key that this one was not given.
func (s *Store) currentCipher(c conn) (*formCipher, error) {
	var record []byte
	f := s.cipher.Load()
	err := c.query(`SELECT proof FROM form_key`).one(&record)
	if errors.Is(err, site.ErrNotFound) && f == nil {
		return nil, nil
	} else if err != nil && !errors.Is(err, site.ErrNotFound) {
		return nil, err
	}
	for ; f != nil; f = f.next {
		if f.isProvedBy(record) {
			return f, nil
		}
	}
	return nil, errKeyChanged
}

// findFormKey checks the store's keys against the database. The cipher is nil if
// the database is not encrypted.
func (s *Store) findFormKey(c conn) (*formCipher, error) {
	var salt, record []byte
	err := c.query(`SELECT * FROM form_key`).oneSound("form_key", new(int64), &salt, &record)
	switch {
	case errors.Is(err, site.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case s.formKey == "":
		return nil, errNoFormKey
	}
	f, err := restoreFormCipher(s.formKey, salt, record)
	switch {
	case s.newFormKey == "" || s.newFormKey == s.formKey:
	case err == nil:
		f.next, err = f.successor(s.newFormKey)
	case errors.Is(err, errWrongFormKey): // the rotation may be over
		return restoreFormCipher(s.newFormKey, salt, record)
	}
	return f, err
}

// unlockForms checks the store's key, and encrypts the database if it is the first.
func (s *Store) unlockForms(ctx context.Context) error {
	f, err := s.findFormKey(s.db.reader(ctx))
	if err == nil && f == nil && s.formKey != "" {
		return s.writeWithKey(ctx, func(conn) error { return nil })
	}
	s.cipher.Store(f)
	return err
}

// writeWithKey runs change, and in the same transaction makes the database
// agree with the store's key, or fails.
func (s *Store) writeWithKey(ctx context.Context, change func(conn) error) error {
	var f *formCipher
	var encrypted int
	err := s.db.write(ctx, func(c conn) (err error) {
		if err := change(c); err != nil {
			return err
		}
		if s.formKey != "" {
			if encrypted, err = setFormKey(c, s.formKey); err != nil {
				return err
			}
		}
		f, err = s.findFormKey(c)
		return err
	})
	if err != nil {
		return err
	}
	s.cipher.Store(f)
	if encrypted > 0 {
		return s.db.scrub(ctx)
	}
	return nil
}

// setFormKey encrypts all entries, unless the database has a key already.
func setFormKey(c conn, key string) (encrypted int, err error) {
	f, err := newFormCipher(key, randomBytes(16))
	if err != nil {
		return 0, err
	}
	if err := c.exec(lockSites); err != nil {
		return 0, err
	}
	if set, err := c.put(`INSERT INTO form_key VALUES %s ON CONFLICT DO NOTHING`, 3, 1, f.salt, f.proof); set == 0 {
		return 0, err
	}
	return reseal(c, nil, f)
}

// RotateFormKey encrypts every form entry with Options.NewFormKey, all or none,
// and counts them. Writes wait meanwhile. It reports false if that is the database's key already.
func (s *Store) RotateFormKey(ctx context.Context) (entries int, rotated bool, err error) {
	if s.formKey == "" || s.newFormKey == "" || s.newFormKey == s.formKey {
		return 0, false, site.Errorf(site.ErrInvalid, "set USHER_FORM_KEY to the present key, and USHER_NEW_FORM_KEY to another")
	}
	err = s.db.write(ctx, func(c conn) error {
		if err := c.exec(lockSites); err != nil {
			return err
		}
		f, err := s.currentCipher(c)
		if err != nil || f.next == nil {
			return err
		}
		if _, err := c.put(`INSERT INTO form_key VALUES %s ON CONFLICT (id) DO UPDATE
			SET salt = excluded.salt, proof = excluded.proof, checksum = excluded.checksum`, 3, 1, f.next.salt, f.next.record()); err != nil {
			return err
		}
		rotated = true
		entries, err = reseal(c, f, f.next)
		return err
	})
	if err != nil {
		return 0, false, err
	}
	return entries, rotated, s.db.scrub(ctx)
}

// reseal takes all entries from one cipher, which may be nil, to another, and counts those with values.
func reseal(c conn, from, to *formCipher) (entries int, err error) {
	for last := (formRow{}); ; {
		var rows []formRow
		q := c.query(`SELECT * FROM forms WHERE (site, position) > ($1, $2) ORDER BY site, position LIMIT 512`, last.site, last.position)
		err := eachFormRow(q, func(r formRow) error {
			if from == nil {
				r.digest = to.hide(r.digest)
			}
			if owner := formOwner(r.site, r.user, r.form); len(r.data) > 0 {
				text, err := from.open(r.data, owner)
				if err != nil {
					return err
				}
				r.data = to.seal(text, owner)
				entries++
			}
			rows, last = append(rows, r), r
			return nil
		})
		if err != nil || len(rows) == 0 {
			return entries, err
		}
		if err := putFormRows(c, rows...); err != nil {
			return 0, err
		}
	}
}
