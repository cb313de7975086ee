package store

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

func (*sqliteDialect) isDamage(err error) bool { return errors.Is(err, sqlite3.CORRUPT) }

func (*sqliteDialect) faults(c conn) ([]string, error) {
	faults, err := list[string](c.query(`PRAGMA integrity_check(20)`))
	if errors.Is(err, ErrDamaged) {
		return append(faults, "SQLite's own check could not finish"), nil
	}
	return slices.DeleteFunc(faults, func(fault string) bool { return fault == "ok" }), err
}

// rebuild makes every table and index anew from the rows that can still be read.
func (d *sqliteDialect) rebuild(ctx context.Context, db *database) error {
	err := db.write(ctx, func(c conn) error {
		c.pool = nil
		for _, t := range tables() {
			if err := rebuildTable(c, &t); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return d.compact(ctx, db) // which leaves the old tables' pages behind
}

// rebuildTable reads the old table on another connection, which still sees it.
// It is struck from the schema rather than dropped, since that would walk its pages.
func rebuildTable(c conn, t *table) error {
	definitions, err := list[string](c.query(`SELECT sql FROM sqlite_schema WHERE tbl_name = $1 AND sql NOT NULL ORDER BY type DESC`, t.name))
	if err != nil || len(definitions) == 0 {
		return errors.Join(err, damaged("the schema"))
	}
	strike := []string{`PRAGMA writable_schema = on`, `DELETE FROM sqlite_schema WHERE tbl_name = '` + t.name + `'`, `PRAGMA writable_schema = reset`}
	for _, statement := range append(strike, definitions...) {
		if err := c.exec(statement); err != nil {
			return err
		}
	}
	copyRows := func(order string) error {
		return c.db.reader(c.ctx).query(`SELECT * FROM ` + t.name + order).eachRaw(func(r rawRow) error {
			_, err := c.insert(`INSERT OR IGNORE INTO `+t.name+` VALUES %s`, len(r.values), r.values)
			return err
		})
	}
	// Without these two, the other tables' rows would mean nothing.
	if err := copyRows(` NOT INDEXED`); !errors.Is(err, ErrDamaged) || t.name == "sites" || t.name == "form_key" {
		return err
	}
	// What lies beyond a broken page is reached from the other end.
	key := []string{"rowid"}
	if strings.Contains(definitions[0], "WITHOUT ROWID") {
		key = t.key
	}
	if err := copyRows(` ORDER BY ` + strings.Join(key, " DESC, ") + ` DESC`); !errors.Is(err, ErrDamaged) {
		return err
	}
	return nil
}
