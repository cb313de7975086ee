package records

import (
	"io"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

const (
	formTime = iota
	formUser
	formName
)

// Forms reads a table of form entries, with a column for each field. Values stay
// as written, secrets too: the caller scrubs them. An empty cell is no value.
func Forms(name string, r io.Reader, o table.Options, now site.Time, emit func([]site.Event) error) (source.Report, error) {
	f, err := open(name, r, &table.Schema{
		Name:    "forms",
		Columns: columns(timeNames, userNames, formNames),
		Needs:   [][]int{{formTime}, {formUser}, {formName}},
		Open:    true, Verbatim: true,
	}, o, emit)
	if err != nil {
		return source.Report{}, err
	}
	defer f.Close()
	return f.finish(f.readDated(formTime, o, now, func(row *table.Row, t site.Time, e *site.Event) (err error) {
		if t == 0 {
			return errNoTime
		}
		*e = site.Event{Time: t, Type: site.Form, Source: site.FromTable, Name: row.Cell(formName), Values: site.Values{}}
		if e.User, err = readID(row.Cell(formUser)); err != nil {
			return err
		}
		dateColumn, _ := dateOfClock(row, formTime)
		for field, value := range row.Others() {
			if f.report.Events == 0 {
				f.report.Fields = append(f.report.Fields, field)
			}
			if value != "" && field != dateColumn && (field != "type" || value != "form") { // the last as in the API's events
				e.Values[field] = value
			}
		}
		return e.Check(now)
	}))
}
