// Package records turns the rows of tables into events, users, form entries and pages.
package records

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

const (
	batchSize = 4096
	// maxHeldRows may wait for a date that tells day from month.
	maxHeldRows = 1 << 20
)

// A file is a table being read into records of type T.
type file[T any] struct {
	*table.Reader
	name   string
	schema *table.Schema
	report source.Report
	batch  []T
	emit   func([]T) error // whose slice is used again
	rows   iter.Seq2[*table.Row, error]
}

func open[T any](name string, r io.Reader, s *table.Schema, o table.Options, emit func([]T) error) (*file[T], error) {
	rows, err := table.Open(r, s, o)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	report := source.Report{Format: rows.Format, Skipped: map[string]int{}, Notices: rows.Notices}
	return &file[T]{Reader: rows, name: name, schema: s, report: report, emit: emit, rows: rows.Rows()}, nil
}

// each visits the rows that could be split into cells.
func (f *file[T]) each(visit func(*table.Row) error) error {
	for row, err := range f.rows {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", f.name, err)
		case row.Problem != "":
			f.refuse(row, row.Problem)
		default:
			if err := visit(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *file[T]) keep(record *T) error {
	f.report.Keep()
	if f.batch = append(f.batch, *record); len(f.batch) < batchSize {
		return nil
	}
	full := f.batch
	f.batch = f.batch[:0]
	return f.emit(full)
}

func (f *file[T]) refuse(row *table.Row, why string) {
	text := ""
	if !f.schema.Open {
		text = row.Text()
	}
	f.report.SkipUnreadable(row.Line, text, why)
}

// finish emits the last records, unless reading ended in err.
func (f *file[T]) finish(err error) (source.Report, error) {
	switch {
	case err != nil:
	case len(f.batch) > 0:
		err = f.emit(f.batch)
	case f.report.Events == 0 && len(f.report.Unreadable) > 0:
		bad, shown := f.report.Unreadable[0], ""
		if bad.Text != "" {
			shown = fmt.Sprintf(", %q", bad.Text)
		}
		err = site.Errorf(site.ErrInvalid, "%s: no row can be read. Line %d%s: %s (%s)", f.name, bad.Number, shown, bad.Why, f.schema.Expected())
	case f.report.Lines == 0:
		f.report.Notice("the table has a header and no rows")
	}
	return f.report, err
}

// readDated reads a table with a column of times. From the first date that may
// have either day or month first, rows wait until a later one settles it.
// convert gets the time 0 for an empty cell, and an empty record to fill.
func (f *file[T]) readDated(column int, o table.Options, now site.Time, convert func(*table.Row, site.Time, *T) error) error {
	dates, err := table.NewDates(o, now)
	if err != nil {
		return err
	}
	var held []*table.Row
	var record, empty T
	add := func(row *table.Row, t site.Time, problem error) error {
		if record = empty; problem == nil {
			problem = convert(row, t, &record)
		}
		if problem == nil {
			return f.keep(&record)
		}
		if reason, ok := errors.AsType[source.SkipReason](problem); ok {
			f.report.Skip(string(reason))
		} else {
			f.refuse(row, problem.Error())
		}
		return nil
	}
	stop := func(row *table.Row, why error) error {
		return site.Errorf(site.ErrInvalid, "%s: line %d has %q: %v", f.name, row.Line, timeCell(row, column), why)
	}
	err = f.each(func(row *table.Row) error {
		t, problem := readTime(dates, row, column)
		switch {
		case problem == table.ErrMixedOrder:
			return stop(row, problem)
		case len(held) == maxHeldRows:
			return stop(held[0], table.ErrAmbiguous)
		case problem == table.ErrAmbiguous || held != nil && !dates.Settled():
			held = append(held, row.Clone())
			return nil
		}
		for _, earlier := range held {
			t, problem := readTime(dates, earlier, column)
			if err := add(earlier, t, problem); err != nil {
				return err
			}
		}
		held = nil
		return add(row, t, problem)
	})
	if err == nil && held != nil {
		return stop(held[0], table.ErrAmbiguous)
	}
	if dates.Serials {
		f.report.Notice("times such as 45721.5 were read as a spreadsheet's count of days")
	}
	return err
}

func readTime(dates *table.Dates, row *table.Row, column int) (site.Time, error) {
	text := timeCell(row, column)
	if isNull(text) {
		return 0, nil
	}
	return dates.Time(text)
}

// timeCell joins a time of day to the date in a column of its own.
func timeCell(row *table.Row, column int) string {
	if name, date := dateOfClock(row, column); name != "" {
		return date + " " + row.Cell(column)
	}
	return row.Cell(column)
}

func dateOfClock(row *table.Row, column int) (name, date string) {
	if table.IsClock(row.Cell(column)) {
		for name, date := range row.Others() {
			if key := table.Key(name); key == "date" || key == "day" {
				return name, date
			}
		}
	}
	return "", ""
}

func isNull(cell string) bool { return table.IsNull(cell) }

// filled is a cell's text, or "" for any spelling of null.
func filled(row *table.Row, column int) string {
	if text := row.Cell(column); !isNull(text) {
		return text
	}
	return ""
}

var errNoTime = errors.New("the time is missing")

// columns splits each column's names at their spaces.
func columns(names ...string) [][]string {
	split := make([][]string, len(names))
	for i := range names {
		split[i] = strings.Fields(names[i])
	}
	return split
}

// The names of the columns that several kinds of table have.
const (
	timeNames = "time timestamp datetime eventtime eventtimestamp ts occurredat submittedat viewedat visitedat createdat created " +
		"timeutc timestamputc timestampms timems epoch unixtime visittime servertime submitted when date eventdate day"
	userIDNames     = "user userid uid customerid memberid accountid subscriberid"
	userNames       = userIDNames + " customer member username"
	registeredNames = userIDNames + " id clientid customernumber " + userNames + " login"
	visitorNames    = "visitor visitorid anonymousid clientid userpseudoid deviceid cookieid distinctid fullvisitorid browserid vid cookie sessionid session visitid"
	formNames       = "form formname formid"
	typeNames       = "type eventtype event eventname"
	queryNames      = "query searchquery searchterm searchterms search"
	goalNames       = "goal goalname conversion"
	agentNames      = "useragent httpuseragent contextuseragent requestuseragent csuseragent clientrequestuseragent agent ua"
	referrerNames   = "referrer referer referrerurl refererurl pagereferrer httpreferer previouspage ref propertiesreferrer"
	pageNames       = plainPageNames + " " + vaguePageNames
	plainPageNames  = "pageurl pagepath pagelocation path pathname uri requesturi permalink"
	vaguePageNames  = "link href location address" // which a person has too
)
