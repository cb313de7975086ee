package records

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/table"
)

// attributeColumns is the set of the owner's own columns.
type attributeColumns map[string]bool

// A column maps each distinct value of an attribute to how it will be stored.
type column map[string]string

// mostly reports whether so many values are of one kind that the rest are strays, such as "unknown".
func (c column) mostly(values int) bool { return 2*values > len(c) }

// normalize writes dates as 2006-01-02 and numbers with a decimal point, in the
// columns that consist of them.
func (a attributeColumns) normalize(users []site.User, o table.Options, separator byte) (notices []string, err error) {
	columns := map[string]column{}
	for name := range a {
		columns[name] = column{}
	}
	for _, u := range users {
		for name, value := range u.Attributes {
			columns[name][value] = value
		}
	}
	names := slices.Sorted(maps.Keys(columns))
	numeric := map[string]numberColumn{}
	var fileMarks marks
	for _, name := range names {
		if numbers, ok := readNumbers(columns[name]); ok {
			numeric[name] = numbers
			fileMarks |= numbers.marks
		} else if err := columns[name].normalizeDates(o); err != nil {
			return nil, site.Errorf(site.ErrInvalid, "column %q: %v", name, err)
		}
	}
	for _, name := range names {
		if notice := numeric[name].normalize(columns[name], fileMarks, separator); notice != "" {
			notices = append(notices, fmt.Sprintf("column %q: %s", name, notice))
		}
	}
	for _, u := range users {
		for name, value := range u.Attributes {
			u.Attributes[name] = columns[name][value]
		}
	}
	return notices, nil
}

func (c column) normalizeDates(o table.Options) error {
	dates, err := table.NewDates(o, site.Now())
	if err != nil {
		return err
	}
	// The first pass settles the order of day and month.
	count, others := 0, 0
	for value := range c {
		if _, err := dates.Written(value); err != table.ErrNoDate {
			count++
		} else if others++; c.mostly(others) {
			return nil
		}
	}
	if !c.mostly(count) {
		return nil
	}
	for value := range c {
		switch t, err := dates.Written(value); err {
		case nil:
			c[value] = t.Format(time.DateOnly)
		case table.ErrAmbiguous, table.ErrMixedOrder:
			return err
		}
	}
	return nil
}
