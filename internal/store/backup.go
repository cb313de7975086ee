package store

import (
	"context"
	"database/sql"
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

// A piece is some rows of a table, one after another. Each value is an int64, a
// string or a []byte, which both kinds of database hold alike.
type piece struct {
	Table  string
	Width  int
	Values []any
}

func backupTables() []string {
	return []string{"sites", "blocks", "links", "forms", "form_key", "tombstones", "users", "pages", "settings", "keys", "models", "notes", "mailed"}
}

// Backup writes all sites as they stand at one moment, and holds up no writer.
// Encrypted form values stay encrypted.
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
		for _, table := range backupTables() {
			if err := c.query(`SELECT * FROM ` + table).rows(func(rows *sql.Rows) error { return dump(table, rows, out) }); err != nil {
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

func dump(table string, rows *sql.Rows, out *gob.Encoder) error {
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	p := piece{Table: table, Width: len(columns)}
	row, fields := make([]any, p.Width), make([]any, p.Width)
	for i := range row {
		fields[i] = &row[i]
	}
	for size := 0; rows.Next(); {
		if err := rows.Scan(fields...); err != nil {
			return err
		}
		p.Values = append(p.Values, row...)
		for _, value := range row {
			bytes, _ := value.([]byte)
			size += len(bytes)
		}
		if size >= pieceBytes || len(p.Values) >= pieceRows*p.Width {
			if err := out.Encode(p); err != nil {
				return err
			}
			p.Values, size = p.Values[:0], 0
		}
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
			if err := load(c, in); err != nil {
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

func load(c conn, in *gob.Decoder) error {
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
		if !slices.Contains(backupTables(), p.Table) || p.Width < 1 || len(p.Values)%p.Width != 0 {
			return damagedBackup(errors.New("it holds an unknown table"))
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
