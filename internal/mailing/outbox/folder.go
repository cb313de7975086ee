package outbox

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// A Folder is an Outbox that writes each message as an .eml file.
type Folder string

// Put writes the file whole or not at all, since another mailer may be watching the folder.
func (f Folder) Put(_ context.Context, m *Message) error {
	if err := os.MkdirAll(string(f), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(string(f), ".partial-*")
	if err != nil {
		return err
	}
	_, err = m.compose().WriteTo(partial)
	if err = cmp.Or(err, partial.Close()); err == nil {
		err = os.Rename(partial.Name(), filepath.Join(string(f), fileName(m)))
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial.Name()))
	}
	return nil
}

// Close does nothing.
func (Folder) Close() error { return nil }

// fileName shows what is harmless of the user's id. The hash tells apart ids
// that look alike after that, or that differ only in case.
func fileName(m *Message) string {
	readable := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(m.User))
	sum := sha256.Sum256([]byte(m.Mailing + "\x00" + m.User))
	return fmt.Sprintf("%.32s-%x.eml", readable, sum[:8])
}
