package format

import (
	"bytes"
	"strings"
	"time"

	"example.com/usher/internal/site"
)

// A timeParser reads the usual ways of writing a time. It remembers the last
// minute that it met, since the calendar is the costly part.
type timeParser struct {
	zone *time.Location

	minuteText, zoneText []byte
	minute               site.Time
}

const (
	ncsaMinute = len("02/Jan/2006:15:04")
	isoMinute  = len("2006-01-02T15:04")
)

func (t *timeParser) parse(text []byte) (site.Time, bool) {
	if len(text) > 2 && text[0] == '[' && text[len(text)-1] == ']' {
		text = text[1 : len(text)-1]
	}
	var split int
	switch {
	case len(text) >= ncsaMinute+3 && text[2] == '/' && text[ncsaMinute] == ':':
		split = ncsaMinute
	case len(text) >= isoMinute+3 && text[isoMinute] == ':':
		split = isoMinute
	default:
		return parseEpoch(text)
	}
	seconds, ok := number(text[split+1 : split+3])
	if !ok || seconds > 60 {
		return 0, false
	}
	milliseconds, zone := cutFraction(text[split+3:])
	if !bytes.Equal(text[:split], t.minuteText) || !bytes.Equal(zone, t.zoneText) {
		minute, ok := t.parseMinute(text[:split], zone)
		if !ok {
			return 0, false
		}
		t.minute, t.minuteText, t.zoneText = minute, append(t.minuteText[:0], text[:split]...), append(t.zoneText[:0], zone...)
	}
	return t.minute + site.Time(seconds*1000+milliseconds), true
}

func (t *timeParser) parseMinute(text, zone []byte) (site.Time, bool) {
	valid := true
	part := func(from, to, least, most int) int {
		n, ok := number(text[from:to])
		valid = valid && ok && least <= n && n <= most
		return n
	}
	var year, month, day int
	if len(text) == ncsaMinute {
		at := strings.Index("JanFebMarAprMayJunJulAugSepOctNovDec", string(text[3:6]))
		valid = at%3 == 0
		year, month, day = part(7, 11, 0, 9999), at/3+1, part(0, 2, 1, 31)
	} else {
		year, month, day = part(0, 4, 0, 9999), part(5, 7, 1, 12), part(8, 10, 1, 31)
	}
	hour, minute := part(len(text)-5, len(text)-3, 0, 23), part(len(text)-2, len(text), 0, 59)
	location, offset := t.zone, site.Time(0)
	if zone = bytes.TrimPrefix(zone, []byte(" ")); len(zone) > 0 {
		var ok bool
		offset, ok = parseOffset(zone)
		location, valid = time.UTC, valid && ok
	}
	moment := time.Date(year, time.Month(month), day, hour, minute, 0, 0, location)
	return site.TimeOf(moment) - offset, valid && moment.Day() == day
}

// parseOffset reads Z, UTC, GMT, +01, +0100 or +01:00.
func parseOffset(zone []byte) (site.Time, bool) {
	switch string(zone) {
	case "Z", "UTC", "GMT":
		return 0, true
	}
	if len(zone) < 3 || len(zone) > 6 || zone[0] != '+' && zone[0] != '-' {
		return 0, false
	}
	hours, ok := number(zone[1:3])
	minutes := 0
	if ok && len(zone) > 3 {
		minutes, ok = number(bytes.TrimPrefix(zone[3:], []byte(":")))
	}
	offset := site.Time(hours)*site.Hour + site.Time(minutes)*site.Minute
	if zone[0] == '-' {
		offset = -offset
	}
	return offset, ok && hours < 24 && minutes < 60
}

// cutFraction reads ".123456" from the start of text, if it is there, as milliseconds.
func cutFraction(text []byte) (milliseconds int, rest []byte) {
	if len(text) == 0 || text[0] != '.' && text[0] != ',' {
		return 0, text
	}
	rest = text[1:]
	for scale := 100; len(rest) > 0 && isDigit(rest[0]); scale, rest = scale/10, rest[1:] {
		milliseconds += scale * int(rest[0]-'0')
	}
	return milliseconds, rest
}

// parseEpoch tells seconds, milliseconds, microseconds and nanoseconds by the number of digits.
func parseEpoch(text []byte) (site.Time, bool) {
	whole, _, _ := bytes.Cut(text, []byte("."))
	milliseconds, rest := cutFraction(text[len(whole):])
	n, ok := number(whole[:min(len(whole), 13)])
	switch len(whole) {
	case 9, 10:
		return site.Time(n*1000 + milliseconds), ok && len(rest) == 0
	case 13, 16, 19:
		return site.Time(n), ok && len(rest) == 0
	}
	return 0, false
}

// parseLayout reads a time in a layout of package time.
func (t *timeParser) parseLayout(layout string, text []byte) (site.Time, bool) {
	moment, err := time.ParseInLocation(layout, string(text), t.zone)
	return site.TimeOf(moment), err == nil
}
