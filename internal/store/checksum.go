package store

import (
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
)

// ErrDamaged means that something stored is not as it was written. Store.Check says what.
var ErrDamaged = errors.New("stored data is damaged")

func damaged(what string) error {
	return site.Errorf(ErrDamaged, "%s is damaged; run `usher check`", what)
}

// checksum hashes the columns of a row, given as values or as the pointers that
// they were scanned into. The result is stored, so it never changes.
func checksum(columns []any) int64 {
	var d xxhash.Digest
	d.Reset()
	number := func(kind byte, n int64) {
		b := [9]byte{kind}
		binary.LittleEndian.PutUint64(b[1:], uint64(n))
		d.Write(b[:])
	}
	text := func(s string) { number('t', int64(len(s))); d.WriteString(s) }
	bytes := func(b []byte) { number('b', int64(len(b))); d.Write(b) }
	for _, column := range columns {
		switch v := column.(type) {
		case int64:
			number('n', v)
		case *int64:
			number('n', *v)
		case int:
			number('n', int64(v))
		case *int:
			number('n', int64(*v))
		case string:
			text(v)
		case *string:
			text(*v)
		case []byte:
			bytes(v)
		case *[]byte:
			bytes(*v)
		case *sql.RawBytes:
			bytes(*v)
		default: // only damage gives a column another type
			number('?', 0)
		}
	}
	return int64(d.Sum64())
}

// withChecksums ends each row of the given width with its checksum.
func withChecksums(width int, values []any) []any {
	rows := make([]any, 0, len(values)+len(values)/width)
	for row := range slices.Chunk(values, width) {
		rows = append(append(rows, row...), checksum(row))
	}
	return rows
}

// put is insert for rows that lack only their checksums. Every row is written by it.
func (c conn) put(text string, width int, values ...any) (changed int64, err error) {
	return c.insert(text, width+1, withChecksums(width, values))
}

// eachSound is each for a query of whole rows of a table. The fields are for all
// its columns but the checksum, and a row that does not match that is an error.
func (q query) eachSound(table string, row func() error, fields ...any) error {
	var stored int64
	return q.rows(func(rows *sql.Rows) error {
		for all := append(slices.Clip(fields), &stored); rows.Next(); {
			if err := rows.Scan(all...); err != nil && q.ctx.Err() != nil {
				return q.ctx.Err()
			} else if err != nil || stored != checksum(fields) {
				return damagedRow(table)
			}
			if err := row(); err != nil {
				return err
			}
		}
		return nil
	})
}

// oneSound is to eachSound as one is to each.
func (q query) oneSound(table string, fields ...any) error {
	result := site.ErrNotFound
	if err := q.eachSound(table, func() error { result = nil; return nil }, fields...); err != nil {
		return err
	}
	return result
}

func damagedRow(table string) error { return damaged(fmt.Sprintf("a row of the table %q", table)) }
