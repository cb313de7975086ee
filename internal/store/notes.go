package store

import (
	"context"
	"errors"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/site"
)

// checkName refuses a name that one of the databases could not index.
func checkName(name string) error { return site.CheckText("the name", name, site.MaxAddressBytes) }

// Put keeps a small record under a name. Erase does not look into notes, so
// they must hold nothing personal.
func (s *Notes) Put(ctx context.Context, name string, value []byte) error {
	if err := checkName(name); err != nil {
		return err
	}
	return s.db.write(ctx, func(c conn) error { return s.putNote(c, name, value) })
}

func (s *Notes) putNote(c conn, name string, value []byte) error {
	_, err := c.put(`INSERT INTO notes VALUES %s ON CONFLICT (site, name) DO UPDATE SET value = excluded.value, checksum = excluded.checksum`, 3, s.id, name, value)
	return err
}

// Get returns the record of that name.
func (s *Notes) Get(ctx context.Context, name string) (value []byte, err error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	return s.readNote(s.db.reader(ctx), name)
}

func (s *Notes) readNote(c conn, name string) (value []byte, err error) {
	err = c.query(`SELECT * FROM notes WHERE site = $1 AND name = $2`, s.id, name).oneSound("notes", new(int64), new(string), &value)
	return value, named(err, "note", name)
}

// Take returns a record and deletes it. Of many callers, one gets it.
func (s *Notes) Take(ctx context.Context, name string) (value []byte, err error) {
	if err := checkName(name); err != nil {
		return nil, err
	}
	err = s.db.write(ctx, func(c conn) error {
		return c.query(`DELETE FROM notes WHERE site = $1 AND name = $2 RETURNING *`, s.id, name).oneSound("notes", new(int64), new(string), &value)
	})
	if err != nil {
		return nil, named(err, "note", name)
	}
	return value, nil
}

// ReadNote reads a note that is kept as JSON. A missing one is the zero value.
func ReadNote[T any](ctx context.Context, notes *Notes, name string) (value T, err error) {
	data, err := notes.Get(ctx, name)
	if errors.Is(err, site.ErrNotFound) {
		return value, nil
	} else if err != nil {
		return value, err
	}
	return value, json.Unmarshal(data, &value)
}

// WriteNote keeps a value as JSON.
func WriteNote[T any](ctx context.Context, notes *Notes, name string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return notes.Put(ctx, name, data)
}
