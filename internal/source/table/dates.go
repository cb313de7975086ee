package table

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
	"time"

	"example.com/usher/internal/site"
)

// The ways in which a date fails. Their messages hold nothing of the cell.
var (
	ErrNoDate     = errors.New("the time is not a date such as 2025-03-05T10:00:00Z, nor an epoch time")
	ErrAmbiguous  = errors.New("the dates can be read day first or month first; say which with --date-order dmy or --date-order mdy")
	ErrMixedOrder = errors.New("some dates have the day first and others the month; say which are right with --date-order dmy or --date-order mdy")
	errZone       = errors.New("the time zone's abbreviation does not name one zone; give it with --timezone")
)

const maxSpellings = 1 << 14

// Dates reads one column of dates or times. The first that can only be read day
// first, or only month first, settles the order for the column.
type Dates struct {
	Serials bool // whether any was a spreadsheet's count of days

	order    string
	told     bool // the order is the owner's word
	zone     *time.Location
	local    bool // epoch times are in the zone too
	lastYear int  // that two digits can stand for

	// What surrounds the clock repeats from row to row, and is the slow part.
	spellings map[[2]string]spelling
	lastKey   [2]string
	last      spelling
}

// NewDates starts a column. Years of two digits end at the one after now.
func NewDates(o Options, now site.Time) (*Dates, error) {
	order := strings.ToLower(o.DateOrder)
	if order != "" && order != "dmy" && order != "mdy" {
		return nil, site.Errorf(site.ErrInvalid, "--date-order is %q; it must be dmy or mdy", o.DateOrder)
	}
	return &Dates{
		order: order, told: order != "", zone: cmp.Or(o.Zone, time.UTC), local: o.LocalEpoch, lastYear: now.UTC().Year() + 1,
		spellings: map[[2]string]spelling{},
	}, nil
}

// Settled reports whether the order of day and month is known.
func (d *Dates) Settled() bool { return d.order != "" }

// Time reads a date, a date with a time of day, or a number that counts time.
// After ErrAmbiguous, try again once the column is Settled.
func (d *Dates) Time(text string) (site.Time, error) {
	if t, ok := d.count(text); ok {
		return site.TimeOf(t), nil
	}
	t, err := d.Written(text)
	return site.TimeOf(t), err
}

// Written is Time without the numbers. The result is in the zone of the text.
func (d *Dates) Written(text string) (time.Time, error) {
	before, c, after := cutClock(text)
	s := d.spelling(before, after)
	if s.year == 0 || !c.applyHalf(s.half) {
		return time.Time{}, ErrNoDate
	}
	month, day, err := d.monthAndDay(s)
	if err != nil {
		return time.Time{}, err
	}
	t := time.Date(s.year, time.Month(month), day, c.hour, c.minute, c.second, c.nanosecond, cmp.Or(s.zone, d.zone))
	if s.abbreviation != "" {
		if name, _ := t.Zone(); !strings.EqualFold(name, s.abbreviation) {
			return time.Time{}, errZone
		}
	}
	return t, nil
}

func (d *Dates) spelling(before, after string) spelling {
	key := [2]string{before, after}
	if key == d.lastKey {
		return d.last
	}
	s, known := d.spellings[key]
	if !known {
		if len(d.spellings) == maxSpellings {
			clear(d.spellings)
		}
		if s = readSpelling(before, after, d.lastYear); s.year != 0 {
			d.spellings[[2]string{strings.Clone(before), strings.Clone(after)}] = s
		}
	}
	d.lastKey, d.last = key, s
	return s
}

func (d *Dates) monthAndDay(s spelling) (month, day int, err error) {
	monthFirst, dayFirst := exists(s.year, s.first, s.second), !s.ordered && exists(s.year, s.second, s.first)
	switch {
	case !monthFirst && !dayFirst:
		return 0, 0, ErrNoDate
	case s.ordered || s.first == s.second:
		return s.first, s.second, nil
	case d.order == "" && monthFirst && dayFirst:
		return 0, 0, ErrAmbiguous
	case d.order != "dmy" && monthFirst:
		d.order = "mdy"
		return s.first, s.second, nil
	case d.order != "mdy" && dayFirst:
		d.order = "dmy"
		return s.second, s.first, nil
	case d.told:
		return 0, 0, errors.New("the date does not fit --date-order " + d.order)
	}
	return 0, 0, ErrMixedOrder
}

func exists(year, month, day int) bool {
	return month >= 1 && month <= 12 && day >= 1 && (day <= 28 || day <= time.Date(year, time.Month(month+1), 0, 0, 0, 0, 0, time.UTC).Day())
}

// count reads a bare number. From 1990 to 2100 the ranges of its possible
// meanings do not overlap, so its size tells which it has.
func (d *Dates) count(text string) (time.Time, bool) {
	if len(text) < 5 || text[4] == '-' || text[0] < '1' || text[0] > '9' || strings.IndexByte(text, ':') >= 0 {
		return time.Time{}, false
	}
	if exponent := strings.IndexAny(text, "eE"); exponent >= 0 && exponent < len("1.741168800") {
		return time.Time{}, false // rounded by a spreadsheet
	}
	n, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err != nil {
		return time.Time{}, false
	}
	const firstSecond, lastSecond = float64(site.Dawn / site.Second), 4102444800
	for perSecond := 1.0; perSecond <= 1e9; perSecond *= 1000 {
		if seconds := n / perSecond; seconds >= firstSecond && seconds < lastSecond {
			t := time.UnixMicro(int64(math.Round(seconds * 1e6)))
			if d.local {
				t = d.inZone(t)
			}
			return t, true
		}
	}
	const epochSerial = 25569 // days from 30 December 1899 to 1970
	if seconds := math.Round((n - epochSerial) * 86400); seconds >= firstSecond && seconds < lastSecond {
		d.Serials = true
		return d.inZone(time.Unix(int64(seconds), 0)), true
	}
	if len(text) <= len(compactLayout) && len(text) >= len("20060102") {
		t, err := time.ParseInLocation(compactLayout[:len(text)], text, d.zone)
		return t, err == nil
	}
	return time.Time{}, false
}

// inZone moves what a clock in UTC shows at t to the column's zone.
func (d *Dates) inZone(t time.Time) time.Time {
	t = t.UTC()
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), t.Nanosecond(), d.zone)
}

const compactLayout = "20060102150405"
