package store

import (
	"fmt"
	"slices"
	"strings"
)

// checksumsVersion is the schema that gave every row a checksum.
const checksumsVersion = 2

// addChecksums fills in the column that its migration has just added.
func addChecksums(c conn) error {
	present, err := c.db.dialect.tables(c)
	if err != nil {
		return err
	}
	for _, t := range tables() {
		if !slices.Contains(present, t.name) {
			continue
		}
		if _, ok := c.db.dialect.(postgresDialect); ok {
			// Or a node of the old version, until it notices, could add rows without one.
			if err := c.exec(`ALTER TABLE ` + t.name + ` ALTER checksum DROP DEFAULT`); err != nil {
				return err
			}
		}
		if err := addChecksumsTo(c, &t); err != nil {
			return err
		}
	}
	return nil
}

func addChecksumsTo(c conn, t *table) error {
	const rowsAtOnce = 128
	key := strings.Join(t.key, ", ")
	var where string
	var after []any
	for {
		var values []any
		var last rawRow
		err := c.query(fmt.Sprintf(`SELECT * FROM %s %s ORDER BY %s LIMIT %d`, t.name, where, key, rowsAtOnce), after...).eachRaw(func(r rawRow) error {
			values, last = append(values, r.values[:len(r.values)-1]...), r
			return nil
		})
		if err != nil || len(values) == 0 {
			return err
		}
		_, err = c.put(`INSERT INTO `+t.name+` VALUES %s ON CONFLICT (`+key+`) DO UPDATE SET checksum = excluded.checksum`, len(last.values)-1, values...)
		if err != nil {
			return err
		}
		where, after = `WHERE (`+key+`) > `+placeholders(1, len(t.key)), last.pick(t.key)
	}
}

// addChecksums does to a piece of an older backup what the migration does to a database.
func (p *piece) addChecksums() {
	const erasures = 10 // the column of sites
	if p.Table == "sites" && p.Width > erasures {
		var values []any
		for row := range slices.Chunk(p.Values, p.Width) {
			values = append(append(values, row...), row[erasures], row[erasures])
		}
		p.Width, p.Values = p.Width+2, values
	}
	p.Width, p.Values = p.Width+1, withChecksums(p.Width, p.Values)
}
