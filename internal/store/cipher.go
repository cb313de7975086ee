package store

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"math"
	"slices"
	"strconv"

	"golang.org/x/crypto/chacha20poly1305"
)

// The first byte of a form entry's data is plainValues, or else tells which of
// the database's successive keys encrypted it.
const (
	plainValues = 0
	firstKey    = 1
)

// keyRounds slows the guessing of a key that a person chose.
const keyRounds = 100_000

var errDamagedForm = damagedRow("forms")

// A formCipher encrypts form values with XChaCha20-Poly1305. A nil one leaves them plain.
type formCipher struct {
	aead       cipher.AEAD
	digestKey  []byte
	salt       []byte
	proof      []byte // stored, to tell a wrong key by
	generation byte
	next       *formCipher // that a rotation will bring, if this process has its key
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
	return &formCipher{aead: aead, digestKey: keys[32:64], salt: salt, proof: keys[64:], generation: firstKey}, err
}

// successor is the same in every process that has both keys, so a rotation needs
// to tell them nothing. It keeps the key of the digests, since those of emptied entries cannot be made again.
func (f *formCipher) successor(key string) (*formCipher, error) {
	salt := sha256.Sum256(f.salt)
	next, err := newFormCipher(key, salt[:])
	if err != nil {
		return nil, err
	}
	next.digestKey, next.generation = f.digestKey, f.nextGeneration()
	return next, nil
}

func (f *formCipher) nextGeneration() byte { return f.generation%math.MaxUint8 + 1 }

// record is what the database keeps of a successor: its proof, and then the key
// of the digests, sealed as values are. Of the first key it keeps just the proof.
func (f *formCipher) record() []byte { return slices.Concat(f.proof, f.seal(f.digestKey, f.proof)) }

func (f *formCipher) isProvedBy(record []byte) bool {
	return hmac.Equal(f.proof, record[:min(len(record), len(f.proof))])
}

func restoreFormCipher(key string, salt, record []byte) (*formCipher, error) {
	f, err := newFormCipher(key, salt)
	if err != nil {
		return nil, err
	}
	if !f.isProvedBy(record) {
		return nil, errWrongFormKey
	}
	if sealed := record[len(f.proof):]; len(sealed) > 0 {
		f.generation = sealed[0]
		f.digestKey, err = f.open(sealed, f.proof)
	}
	return f, err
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
	return f.aead.Seal(append([]byte{f.generation}, nonce...), nonce, text, owner)
}

func (f *formCipher) open(data, owner []byte) ([]byte, error) {
	kind, data := data[0], data[1:]
	switch {
	case kind == plainValues:
		return data, nil
	case f == nil:
		return nil, errKeyChanged
	case kind == f.nextGeneration() && f.next != nil:
		f = f.next
	case kind == f.nextGeneration():
		return nil, errKeyChanged
	}
	if kind != f.generation || len(data) < f.aead.NonceSize() {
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
