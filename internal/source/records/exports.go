package records

import (
	"bytes"
	"iter"
	"strings"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/mapping"
	"example.com/usher/internal/source/table"
)

// mappableSchema also takes the header of an export, or one that the owner's mapping is for.
func mappableSchema(own *mapping.Mapping) *table.Schema {
	s, chooser := eventSchema(), mapping.Chooser{Own: own}
	s.Knows, s.Headless = chooser.Knows, chooser.Header
	return s
}

// LooksLikeExport reports whether the start of a file is a table that is read by a mapping.
func LooksLikeExport(head []byte, own *mapping.Mapping) bool {
	s := mappableSchema(own)
	rows, err := table.Open(bytes.NewReader(asciiOf(head)), s, table.Options{})
	if err != nil {
		return false
	}
	defer rows.Close()
	return rows.Headless || s.Knows(rows.Header())
}

// applyMapping has an export's rows rewritten as those of a plain table, and returns its mapping. A plain table has none.
func applyMapping(f *file[site.Event], o EventOptions) (*mapping.Mapping, error) {
	plain := map[string]string{}
	for field := range mapping.Skipped {
		if column := f.ColumnName(int(field)); column != "" {
			plain[field.String()] = column
		}
	}
	m, err := mapping.Chooser{Own: o.Mapping}.Choose(f.Header(), plain, strings.HasPrefix(f.Format, "json"))
	if m == nil {
		return nil, err
	}
	if m.Name != mapping.Plain {
		f.report.Format += ", " + m.Name
	}
	if m.Notice != "" && (o.Table.Zone == nil || o.Table.Zone == time.UTC) {
		f.report.Notice("%s", m.Notice)
	}
	f.Select(m.Selection())
	f.rows = mappedRows(f.rows, m.NewMapper(), f.schema.OwnLayout())
	return m, nil
}

// mappedRows yields a row for each event of an export's rows.
func mappedRows(rows iter.Seq2[*table.Row, error], mapper *mapping.Mapper, layout *table.Layout) iter.Seq2[*table.Row, error] {
	return func(yield func(*table.Row, error) bool) {
		var mapped table.Row
		for row, err := range rows {
			if err != nil || row.Problem != "" {
				if !yield(row, err) {
					return
				}
				continue
			}
			events := mapper.Map(row)
			for i := range events {
				if mapped = row.With(layout, events[i][:]); !yield(&mapped, nil) {
					return
				}
			}
		}
	}
}

// searchPairs finds the searches that an export has twice: as a view of their results, and as an event.
type searchPairs map[search]sighting

type search struct {
	site.Person
	words string
}

type sighting struct {
	time   site.Time
	asView bool
}

func (s searchPairs) completes(e *site.Event, asView bool) bool {
	const apart, remembered = 30 * site.Second, 1 << 16
	key := search{e.Person, e.Name}
	if other, ok := s[key]; ok && other.asView != asView && max(e.Time-other.time, other.time-e.Time) <= apart {
		delete(s, key)
		return true
	}
	if len(s) == remembered {
		clear(s)
	}
	s[key] = sighting{e.Time, asView}
	return false
}
