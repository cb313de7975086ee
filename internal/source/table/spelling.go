package table

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A clock is a time of day.
type clock struct{ hour, minute, second, nanosecond int }

var (
	clockAlone = regexp.MustCompile(`^[\d:.,]+[\pL\p{Zs}.]*([+-][\d:]+)?$`)
	basicTime  = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d)`)
	dottedTime = regexp.MustCompile(`^(\S{8,10} \d\d?)\.(\d\d)\.(\d\d)$`)
)

// cutClock finds the time of day in a text. Without one, all of the text is before it.
func cutClock(text string) (before string, c clock, after string) {
	colon := strings.IndexByte(text, ':')
	if colon < 0 && len(text) >= len("20060102T150405") {
		text = dottedTime.ReplaceAllString(basicTime.ReplaceAllString(text, "$1-$2-$3 $4:$5:$6"), "$1:$2:$3")
		colon = strings.IndexByte(text, ':')
	}
	start := colon
	for start > 0 && isDigit(text[start-1]) {
		start--
	}
	if colon-start == 4 { // a year, as in 05/Mar/2025:10:00:00
		start = colon + 1
	}
	if colon < 0 {
		return text, clock{}, ""
	}
	hour, digits, rest := leadingNumber(text[start:])
	if digits == 0 || digits > 2 || !strings.HasPrefix(rest, ":") {
		return "", clock{}, ""
	}
	c.hour = hour
	if c.minute, digits, rest = leadingNumber(rest[1:]); digits == 2 && strings.HasPrefix(rest, ":") {
		c.second, digits, rest = leadingNumber(rest[1:])
		if len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') && isDigit(rest[1]) {
			var places int
			for c.nanosecond, places, rest = leadingNumber(rest[1:]); places < 9; places++ {
				c.nanosecond *= 10
			}
		}
	}
	if digits != 2 || c.hour > 23 || c.minute > 59 || c.second > 60 {
		return "", clock{}, ""
	}
	return text[:start], c, rest
}

// IsClock reports whether text is a time of day without a date.
func IsClock(text string) bool {
	return len(text) >= 4 && (text[1] == ':' || text[2] == ':') && clockAlone.MatchString(text)
}

func isDigit(b byte) bool { return b-'0' <= 9 }

// leadingNumber counts all the digits that text starts with, and gives the value of the first nine.
func leadingNumber(text string) (n, digits int, rest string) {
	for ; digits < len(text) && isDigit(text[digits]); digits++ {
		if digits < 9 {
			n = n*10 + int(text[digits]-'0')
		}
	}
	return n, digits, text[digits:]
}

// applyHalf moves the hour into the morning ('a') or the afternoon ('p').
func (c *clock) applyHalf(half byte) (ok bool) {
	if half == 'p' && c.hour < 12 {
		c.hour += 12
	} else if half == 'a' && c.hour == 12 {
		c.hour = 0
	}
	return half != 'a' || c.hour < 12
}

// A spelling is what a text says apart from its clock. The year is 0 if that is no date.
type spelling struct {
	year, first, second int
	ordered             bool // first is known to be the month
	half                byte
	zone                *time.Location
	abbreviation        string // of a zone that is not known
}

var (
	// After the clock: AM or PM, a zone's letters, an offset, the zone's name again, the rest of the date.
	afterClock = regexp.MustCompile(`^[\s\p{Zs}]*(?:([ap])\.? ?m\b\.?)?\s*([a-z]{1,5}\b)?\s*(?:([+-])(\d\d?):?(\d\d)?\b(?: [a-z]{3,5}$)?)?\s*(?:[(\[].*[)\]])?(.*)$`)
	dateParts  = regexp.MustCompile(`\d+|\pL+`)
	// Three numbers need one kind of mark between them; 1.2.10 is a version.
	numericDate = regexp.MustCompile(`\d/ ?\d+/ ?\d|\d-\d+-\d|\d{4}\. ?\d+\. ?\d|\d\. ?\d+\. ?\d{4}|\d\d\.\d\d\.\d\d|\d[年년]`)
)

// Hours east of Greenwich, for the abbreviations that have one common meaning.
var zoneHours = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "jst": 9, "kst": 9,
	"aest": 10, "aedt": 11, "est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7,
}

// Each month in English, German, French, Spanish, Italian, Portuguese and Dutch.
var monthNames = [12]string{
	"january januar jänner janvier enero gennaio janeiro januari",
	"february februar février febrero febbraio fevereiro februari",
	"march märz mrz mars marzo março maart mrt",
	"april avril abril aprile",
	"may mai mayo maggio maio mei",
	"june juni juin junio giugno junho",
	"july juli juillet julio luglio julho",
	"august août agosto augustus",
	"september septembre septiembre settembre setembro",
	"october oktober octobre octubre ottobre outubro",
	"november novembre noviembre novembro",
	"december dezember décembre diciembre dicembre dezembro",
}

const (
	weekdays    = "monday tuesday wednesday thursday friday saturday sunday"
	fillerWords = " t st nd rd th at of de um à 年 月 日 년 월 일 "
)

// abbreviates reports whether word is three or more of the first letters of one of the names.
func abbreviates(word, names string) bool {
	return len(word) >= 3 && strings.Contains(" "+names, " "+word)
}

func readSpelling(before, after string, lastYear int) (s spelling) {
	const longest = 100
	if len(before)+len(after) > longest {
		return spelling{}
	}
	tail := afterClock.FindStringSubmatch(strings.ToLower(after))
	if tail == nil {
		return spelling{}
	}
	if tail[1] != "" {
		s.half = tail[1][0]
	}
	hours, known := zoneHours[tail[2]]
	if sign := tail[3]; sign != "" {
		hours, _ := strconv.Atoi(sign + tail[4])
		minutes, _ := strconv.Atoi(sign + tail[5])
		if hours < -14 || hours > 14 || minutes < -59 || minutes > 59 {
			return spelling{}
		}
		s.zone = time.FixedZone("", hours*3600+minutes*60)
	} else if known {
		s.zone = time.FixedZone("", hours*3600)
	} else {
		s.abbreviation = tail[2]
	}
	if !s.readDate(strings.ToLower(before)+" "+tail[6], lastYear) {
		return spelling{}
	}
	return s
}

func (s *spelling) readDate(text string, lastYear int) (ok bool) {
	var numbers []string
	month := 0
	for _, part := range dateParts.FindAllString(text, -1) {
		named := 1 + slices.IndexFunc(monthNames[:], func(names string) bool { return abbreviates(part, names) })
		switch {
		case isDigit(part[0]):
			numbers = append(numbers, part)
		case named > 0 && month == 0 && part != "jui": // juin or juillet
			month = named
		case !abbreviates(part, weekdays) && !strings.Contains(fillerWords, " "+part+" "):
			return false
		}
	}
	if month > 0 && len(numbers) != 2 || month == 0 && (len(numbers) != 3 || !numericDate.MatchString(text)) {
		return false
	}
	year, others := numbers[len(numbers)-1], numbers[:len(numbers)-1]
	if s.ordered = len(numbers[0]) == 4; s.ordered {
		year, others = numbers[0], numbers[1:]
	}
	if len(year) != 2 && len(year) != 4 || len(others[0]) > 2 || len(others[len(others)-1]) > 2 {
		return false
	}
	s.year, _ = strconv.Atoi(year)
	s.first, _ = strconv.Atoi(others[0])
	s.second, _ = strconv.Atoi(others[len(others)-1])
	if month > 0 {
		s.first, s.ordered = month, true
	}
	if len(year) == 2 {
		s.year = lastYear - (lastYear-s.year)%100
	}
	return true
}
