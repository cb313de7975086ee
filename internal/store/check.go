package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"example.com/usher/internal/site"
)

// namedRows of each Damage are described.
const namedRows = 20

// Findings are the result of a check.
type Findings struct {
	Rows   int       `json:"rows"` // that were read
	Damage []*Damage `json:"damage"`
	// Faults are in the structure of a SQLite file, such as an index that disagrees with its table.
	Faults []string `json:"faults"`
}

// Sound reports whether nothing is wrong.
func (f *Findings) Sound() bool { return len(f.Damage)+len(f.Faults) == 0 }

// A Damage is the damaged rows of one site and table.
type Damage struct {
	Site  string   `json:"site"` // empty if they belong to none, or that is what is damaged
	Table string   `json:"table"`
	Holds string   `json:"holds"`
	Count int      `json:"count"`
	Which []string `json:"which"` // the first few, as far as they can still be read
	Loss  string   `json:"loss"`  // what to do once they are set aside

	table  *table
	siteID int64
	rows   []rawRow
}

// Check reads every row of every site, and changes nothing.
func (s *Store) Check(ctx context.Context) (f Findings, err error) {
	err = s.db.snapshot(ctx, func(c conn) error {
		if f.Faults, err = s.db.dialect.faults(c); err != nil {
			return err
		}
		names := map[int64]string{}
		for _, t := range tables() {
			err := c.query(`SELECT * FROM ` + t.name).eachRaw(func(r rawRow) error {
				var siteID int64
				if t.name == "sites" {
					siteID = column[int64](r, "id")
					names[siteID] = column[string](r, "name")
				} else if slices.Contains(t.key, "site") {
					siteID = column[int64](r, "site")
				}
				if f.Rows++; !s.isSound(&t, r) {
					f.add(&t, siteID, names[siteID], r)
				}
				return nil
			})
			if errors.Is(err, ErrDamaged) {
				f.Faults = append(f.Faults, fmt.Sprintf("the table %q cannot be read to its end", t.name))
			} else if err != nil {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, ErrDamaged) && len(f.Faults) > 0 {
		err = nil // SQLite repeats it when the transaction ends
	}
	return f, pastMending(err)
}

func (f *Findings) add(t *table, siteID int64, siteName string, r rawRow) {
	at := slices.IndexFunc(f.Damage, func(d *Damage) bool { return d.Table == t.name && d.siteID == siteID })
	if at < 0 {
		at = len(f.Damage)
		f.Damage = append(f.Damage, &Damage{Site: siteName, Table: t.name, Holds: t.holds, Loss: t.loss, table: t, siteID: siteID})
	}
	d := f.Damage[at]
	d.Count, d.rows = d.Count+1, append(d.rows, r)
	if which := t.describe(r); which != "" && len(d.Which) < namedRows {
		d.Which = append(d.Which, which)
	}
}

// WriteRows writes each damaged row as a line of JSON, with its bytes in base64.
func (f *Findings) WriteRows(w io.Writer) error {
	type line struct {
		Table   string   `json:"table"`
		Columns []string `json:"columns"`
		Values  []any    `json:"values"`
	}
	for _, d := range f.Damage {
		for _, r := range d.rows {
			values := slices.Clone(r.values)
			for i, value := range values {
				switch value.(type) {
				case int64, []byte:
				default: // damaged text need not be UTF-8
					values[i] = strings.ToValidUTF8(fmt.Sprint(value), "\uFFFD")
				}
			}
			text, err := json.Marshal(line{d.Table, r.columns, values})
			if err == nil {
				_, err = w.Write(append(text, '\n'))
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// SetAside takes the damaged rows out of the database, and has every process read its sites anew.
func (s *Store) SetAside(ctx context.Context, f *Findings) error {
	if len(f.Faults) > 0 {
		if err := s.db.dialect.rebuild(ctx, s.db); err != nil {
			return pastMending(err)
		}
		if left, err := s.db.dialect.faults(s.db.reader(ctx)); err != nil || len(left) > 0 {
			return pastMending(cmp.Or(err, ErrDamaged))
		}
	}
	return s.db.write(ctx, func(c conn) error {
		var sites []rawRow
		if err := c.query(`SELECT * FROM sites ORDER BY id FOR UPDATE`).eachRaw(func(r rawRow) error {
			sites = append(sites, r)
			return nil
		}); err != nil {
			return err
		}
		modelLost := map[int64]bool{}
		for _, d := range f.Damage {
			if slices.Contains([]string{"sites", "models", "erasures"}, d.Table) {
				modelLost[d.siteID] = true
			}
			if d.Table == "sites" {
				continue
			}
			// A row that has been written again since the check has another checksum.
			columns := append(slices.Clip(d.table.key), "checksum")
			for _, r := range d.rows {
				err := c.exec(fmt.Sprintf(`DELETE FROM %s WHERE (%s) = %s`, d.Table, strings.Join(columns, ", "), placeholders(1, len(columns))), r.pick(columns)...)
				if err != nil {
					return err
				}
			}
		}
		for _, r := range sites {
			if err := renewSite(c, r, modelLost[column[int64](r, "id")]); err != nil {
				return err
			}
		}
		return nil
	})
}

// pastMending words an error for one who has already run the check that ErrDamaged sends them to.
func pastMending(err error) error {
	if !errors.Is(err, ErrDamaged) {
		return err
	}
	return site.Errorf(ErrDamaged, "the file is damaged in a part that the rest depends on; restore a backup, or import into a new database")
}

// renewSite raises a site's revisions, and makes its counters cover what is stored, in case they were damaged.
func renewSite(c conn, r rawRow, modelLost bool) error {
	id := column[int64](r, "id")
	var row siteRow
	for i, counter := range row.counters() {
		stored, _ := r.values[firstCounter+i].(int64)
		*counter = max(stored, 0)
	}
	for _, floor := range []struct {
		counter *int64
		of      string
	}{
		{(*int64)(&row.Position), `last_position), 0) FROM blocks`}, {(*int64)(&row.Position), `position), 0) FROM forms`},
		{&row.lastBlock, `id), 0) FROM blocks`}, {&row.Pages, `revision), 0) FROM pages`},
		{&row.Users, `revision), 0) FROM users`}, {&row.Erasures, `revision), 0) FROM erasures`},
	} {
		var highest int64
		if err := c.query(`SELECT coalesce(max(`+floor.of+` WHERE site = $1`, id).one(&highest); err != nil {
			return err
		}
		*floor.counter = max(*floor.counter, highest)
	}
	for _, revision := range []*int64{&row.Settings, &row.Keys, &row.Imports, &row.tombstones, &row.removals} {
		*revision++
	}
	row.LastModel = max(row.LastModel, row.Model)
	if modelLost {
		row.Model, row.ErasuresInModel = 0, 0
		if err := c.exec(`DELETE FROM models WHERE site = $1`, id); err != nil {
			return err
		}
	}
	row.Site = strings.ToValidUTF8(column[string](r, "name"), "?")
	return row.write(c, id, column[[]byte](r, "secret"))
}
