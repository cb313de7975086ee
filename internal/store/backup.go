package store

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"example.com/usher/internal/site"
)

// A backup is a zstd stream of backupMagic and then gobs: the schema's version,
// pieces of tables, and a piece without a table, which proves that none is missing.
const (
	backupMagic = "usher backup\n"
	pieceRows   = 512
	pieceBytes  = 1 << 20
)

// A piece is some rows of a table, one after another. The values are those of a rawRow.
type piece struct {
	Table  string
	Width  int
	Values []any
}

// Backup writes all sites as they stand at one moment, and holds up no writer.
// It fails at a row that Check would find damaged. Encrypted form values stay encrypted.
func (s *Store) Backup(ctx context.Context, w io.Writer) error {
	packed, err := zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest))
	if err != nil {
		return err
	}
	defer packed.Close()
	if _, err := io.WriteString(packed, backupMagic); err != nil {
		return err
	}
	out := gob.NewEncoder(packed)
	if err := out.Encode(schemaVersion); err != nil {
		return err
	}
	err = s.db.snapshot(ctx, func(c conn) error {
		for _, t := range tables() {
			if err := s.dump(c, &t, out); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := out.Encode(piece{}); err != nil {
		return err
	}
	return packed.Close()
}

// backedUp selects the rows of the tables that a backup does not hold whole. A training makes the rest again.
var backedUp = map[string]string{
	"checkpoints": ` WHERE 1 = 0`,                                                         // they are as large as the events
	"models":      ` WHERE site IN (SELECT id FROM sites WHERE erased = erased_in_model)`, // any other holds someone who is erased
}

func (s *Store) dump(c conn, t *table, out *gob.Encoder) error {
	p, size := piece{Table: t.name}, 0
	err := c.query(`SELECT * FROM ` + t.name + backedUp[t.name]).eachRaw(func(r rawRow) error {
		if !s.isSound(t, r) {
			return damagedRow(t.name)
		}
		p.Width, p.Values = len(r.values), append(p.Values, r.values...)
		for _, value := range r.values {
			bytes, _ := value.([]byte)
			size += len(bytes)
		}
		if size < pieceBytes && len(p.Values) < pieceRows*p.Width {
			return nil
		}
		err := out.Encode(p)
		p.Values, size = p.Values[:0], 0
		return err
	})
	if err != nil || len(p.Values) == 0 {
		return err
	}
	return out.Encode(p)
}

// Restore reads a backup, from either kind of database, into one that has no
// site yet: all of it, or nothing. Encrypted form values need the same key.
func (s *Store) Restore(ctx context.Context, r io.Reader) error {
	packed, err := zstd.NewReader(r)
	if err != nil {
		return err
	}
	defer packed.Close()
	magic := make([]byte, len(backupMagic))
	if _, err := io.ReadFull(packed, magic); err != nil || string(magic) != backupMagic {
		return site.Errorf(site.ErrInvalid, "this is not an Usher backup, or it is cut short")
	}
	in := gob.NewDecoder(packed)
	var version int64
	if err := in.Decode(&version); err != nil {
		return damagedBackup(err)
	}
	if err = checkVersion(version); err == nil {
		err = s.writeWithKey(ctx, func(c conn) error {
			if err := load(c, in, version); err != nil {
				return err
			}
			// The checksum comes last.
			_, err := io.Copy(io.Discard, packed)
			return damagedBackup(err)
		})
	}
	if errors.Is(err, errWrongFormKey) {
		// Open bound the empty database to the wrong key, which would refuse the right one.
		err = errors.Join(err, s.db.write(ctx, func(c conn) error {
			return c.exec(`DELETE FROM form_key WHERE NOT EXISTS (SELECT 1 FROM sites)`)
		}))
	}
	if err != nil {
		return fmt.Errorf("cannot restore the backup: %w", err)
	}
	return nil
}

func load(c conn, in *gob.Decoder, version int64) error {
	sites, err := list[string](c.query(`SELECT name FROM sites ORDER BY name`))
	if err != nil {
		return err
	}
	if len(sites) > 0 {
		return site.Errorf(site.ErrInvalid, "%s is not empty (it has site %q); restore into a new database", c.db.name, sites[0])
	}
	if err := c.exec(`DELETE FROM form_key`); err != nil {
		return err
	}
	for {
		var p piece
		if err := in.Decode(&p); err != nil || p.Table == "" {
			return damagedBackup(err)
		}
		if !slices.ContainsFunc(tables(), func(t table) bool { return t.name == p.Table }) || p.Width < 1 || len(p.Values)%p.Width != 0 {
			return damagedBackup(errors.New("it holds an unknown table"))
		}
		if version < checksumsVersion {
			p.addChecksums()
		}
		if _, err := c.insert(`INSERT INTO `+p.Table+` VALUES %s`, p.Width, p.Values); err != nil {
			return err
		}
	}
}

func damagedBackup(err error) error {
	if err == nil {
		return nil
	}
	return site.Errorf(site.ErrInvalid, "it is damaged or cut short: %v", err)
}
