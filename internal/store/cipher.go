package store

import (
	"context"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"errors"
	"strconv"

	"golang.org/x/crypto/chacha20poly1305"

	"example.com/usher/internal/site"
)

// The first byte of a form entry's data.
const (
	plainValues     = 0
	encryptedValues = 1
)

// keyRounds slows the guessing of a key that a person chose.
const keyRounds = 100_000

var (
	errNoFormKey    = site.Errorf(site.ErrInvalid, "its form values are encrypted; set USHER_FORM_KEY to their key")
	errWrongFormKey = site.Errorf(site.ErrInvalid, "USHER_FORM_KEY is not the key that its form values are encrypted with")
	errKeyChanged   = errors.New("the database's form key has changed since this process started; restart it with that key in USHER_FORM_KEY")
	errDamagedForm  = damagedRow("forms")
)

// A formCipher encrypts form values with XChaCha20-Poly1305. A nil one leaves them plain.
type formCipher struct {
	aead      cipher.AEAD
	digestKey []byte
	proof     []byte // stored, to tell a wrong key by
}

func newFormCipher(key string, salt []byte) (*formCipher, error) {
	master, err := pbkdf2.Key(sha256.New, key, salt, keyRounds, sha256.Size)
	if err != nil {
		return nil, err
	}
	keys, err := hkdf.Expand(sha256.New, master, "usher form values", 96)
	if err != nil {
		return nil, err
	}
	aead, err := chacha20poly1305.NewX(keys[:32])
	return &formCipher{aead, keys[32:64], keys[64:]}, err
}

// formOwner is authenticated with the values, so they cannot be moved to another user.
func formOwner(siteID int64, user, form string) []byte {
	return []byte(strconv.FormatInt(siteID, 10) + "\x00" + user + "\x00" + form)
}

func (f *formCipher) seal(text, owner []byte) []byte {
	if f == nil {
		return append([]byte{plainValues}, text...)
	}
	nonce := randomBytes(f.aead.NonceSize())
	return f.aead.Seal(append([]byte{encryptedValues}, nonce...), nonce, text, owner)
}

func (f *formCipher) open(data, owner []byte) ([]byte, error) {
	kind, data := data[0], data[1:]
	switch {
	case kind == plainValues:
		return data, nil
	case f == nil:
		return nil, errKeyChanged
	case len(data) < f.aead.NonceSize():
		return nil, errDamagedForm
	}
	text, err := f.aead.Open(nil, data[:f.aead.NonceSize()], data[f.aead.NonceSize():], owner)
	if err != nil {
		return nil, errDamagedForm
	}
	return text, nil
}

// hide keys an entry's digest, which could otherwise confirm a guess at its values.
func (f *formCipher) hide(plain int64) int64 {
	if f == nil || plain == 0 {
		return plain
	}
	return digest(f.digestKey, strconv.FormatInt(plain, 10))
}

// checkCurrent fails if another process has given the database a key since f was made.
func (f *formCipher) checkCurrent(c conn) error {
	var proof []byte
	if err := c.query(`SELECT proof FROM form_key`).one(&proof); err != nil && !errors.Is(err, site.ErrNotFound) {
		return err
	}
	if f == nil && proof == nil || f != nil && hmac.Equal(f.proof, proof) {
		return nil
	}
	return errKeyChanged
}

// findFormKey checks a key against the database. The cipher is nil if the
// database is not encrypted.
func findFormKey(c conn, key string) (*formCipher, error) {
	var salt, proof []byte
	err := c.query(`SELECT * FROM form_key`).oneSound("form_key", new(int64), &salt, &proof)
	switch {
	case errors.Is(err, site.ErrNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	case key == "":
		return nil, errNoFormKey
	}
	f, err := newFormCipher(key, salt)
	if err == nil && !hmac.Equal(f.proof, proof) {
		return nil, errWrongFormKey
	}
	return f, err
}

// unlockForms checks the store's key, and encrypts the database if it is the first.
func (s *Store) unlockForms(ctx context.Context) error {
	f, err := findFormKey(s.db.reader(ctx), s.formKey)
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
			if f, encrypted, err = setFormKey(c, s.formKey); err != nil || f != nil {
				return err
			}
		}
		f, err = findFormKey(c, s.formKey)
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

// setFormKey encrypts all entries. The cipher is nil if the database has a key already.
func setFormKey(c conn, key string) (f *formCipher, encrypted int, err error) {
	salt := randomBytes(16)
	if f, err = newFormCipher(key, salt); err != nil {
		return nil, 0, err
	}
	if set, err := c.put(`INSERT INTO form_key VALUES %s ON CONFLICT DO NOTHING`, 3, 1, salt, f.proof); set == 0 {
		return nil, 0, err
	}
	// Locking the sites waits for writers that know of no key.
	sites, err := list[int64](c.query(`SELECT id FROM sites ORDER BY id FOR UPDATE`))
	if err != nil {
		return nil, 0, err
	}
	for _, siteID := range sites {
		positions, err := list[int64](c.query(`SELECT position FROM forms WHERE site = $1`, siteID))
		if err != nil {
			return nil, 0, err
		}
		for _, position := range positions {
			if err := f.encryptEntry(c, siteID, position); err != nil {
				return nil, 0, err
			}
		}
		encrypted += len(positions)
	}
	return f, encrypted, nil
}

func (f *formCipher) encryptEntry(c conn, siteID, position int64) error {
	var r formRow
	if err := eachFormRow(c.query(`SELECT * FROM forms WHERE site = $1 AND position = $2`, siteID, position), func(found formRow) error {
		r = found
		return nil
	}); err != nil {
		return err
	}
	if r.digest = f.hide(r.digest); len(r.data) > 0 {
		r.data = f.seal(r.data[1:], formOwner(siteID, r.user, r.form))
	}
	return putFormRows(c, r)
}
