package store

import (
	"database/sql"

	"github.com/go-json-experiment/json"
)

// Pages and users are records: JSON under a key, with the revision that last changed it.

// upsert writes rows of site, key, revision and data, less those whose data is
// stored already. If any is left, it advances the revision.
func upsert(c conn, table, key string, args []any, revision *int64) (changed int64, err error) {
	changed, err = c.put(`INSERT INTO `+table+` VALUES %s ON CONFLICT (site, `+key+`)
		DO UPDATE SET revision = excluded.revision, data = excluded.data, checksum = excluded.checksum WHERE `+table+`.data <> excluded.data`, 4, args...)
	*revision += min(changed, 1)
	return changed, err
}

// changedAfter selects a table's changed rows, in order of their key.
func changedAfter(c conn, table, key string, siteID, revision int64) query {
	if revision == 0 {
		return c.query(`SELECT * FROM `+table+` WHERE site = $1 ORDER BY `+key, siteID)
	}
	// Sorting by an expression keeps the planner on the revisions' index.
	return c.query(`SELECT * FROM `+table+` WHERE site = $1 AND revision > $2 ORDER BY `+key+` || ''`, siteID, revision)
}

func eachJSON[T any](q query, table string, each func(T) error) error {
	var data sql.RawBytes
	return q.eachSound(table, func() error {
		var value T
		if json.Unmarshal(data, &value) != nil {
			return damagedRow(table)
		}
		return each(value)
	}, new(int64), new(string), new(int64), &data)
}

// lastOfEach copies the values, less those that a later one with the same key replaces.
func lastOfEach[T any](values []T, key func(*T) string) (kept []T) {
	indexes := make(map[string]int, len(values))
	for i := range values {
		if index, ok := indexes[key(&values[i])]; ok {
			kept[index] = values[i]
		} else {
			indexes[key(&values[i])] = len(kept)
			kept = append(kept, values[i])
		}
	}
	return kept
}
