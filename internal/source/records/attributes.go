package records

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/table"
)

// A dump of a site's users has these columns, which Usher has no business keeping.
var credentialName = regexp.MustCompile(`password|passwd|^(user)?(pwd|pass)$|^salt$|secret$|token$|apikey$`)

// attributeColumns are the owner's own columns in a table of users.
type attributeColumns struct {
	admitted map[string]bool // by name
}

func (a *attributeColumns) admit(name string) bool {
	admitted, known := a.admitted[name]
	if !known {
		if a.admitted == nil {
			a.admitted = map[string]bool{}
		}
		admitted = !credentialName.MatchString(table.Key(name))
		a.admitted[name] = admitted
	}
	return admitted
}

// A column maps each distinct value of an attribute to how it will be stored.
type column map[string]string

// mostly reports whether so many values are of one kind that the rest are strays, such as "unknown".
func (c column) mostly(values int) bool { return 2*values > len(c) }

// normalize writes dates as 2006-01-02 and numbers with a decimal point, in the
// columns that consist of them.
func (a *attributeColumns) normalize(users []site.User, o table.Options, separator byte) (notices []string, err error) {
	columns := map[string]column{}
	for name := range a.admitted {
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
		if !a.admitted[name] {
			notices = append(notices, fmt.Sprintf("column %q looks like a credential, and was left out", name))
		} else if numbers, ok := readNumbers(columns[name]); ok {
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

// marks is a set of decimal marks.
type marks uint8

const (
	decimalPoint marks = 1 << iota
	decimalComma
)

// A number is a cell as each decimal mark would have it; "" where it cannot be read so.
type number struct{ byPoint, byComma string }

type numberColumn struct {
	numbers map[string]number
	marks   marks // that some value proves
}

var (
	amount     = regexp.MustCompile(`^([-+−]?)(\p{Sc}?)\p{Zs}?(-?)([\d.,](?:[\d.,'’\p{Zs}]*\d)?)\p{Zs}?([\p{Sc}%]?)$`)
	withPoint  = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[,'’\p{Zs}]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`)
	withComma  = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[.'’\p{Zs}]\d{3})+)(?:,(\d+))?$`)
	digitsOnly = regexp.MustCompile(`^\d+$`)
)

// readNumbers takes signs, grouped thousands and one unit, such as € or %, for the whole column.
func readNumbers(c column) (numbers numberColumn, ok bool) {
	numbers.numbers = map[string]number{}
	unit, others := "", 0
	for value := range c {
		var n number
		if digitsOnly.MatchString(value) {
			n = number{value, value}
		} else if parts := amount.FindStringSubmatch(value); parts != nil {
			own := parts[2] + parts[5]
			if unit = cmp.Or(unit, own); own != "" && own != unit {
				return numberColumn{}, false
			}
			sign := strings.Replace(parts[1]+parts[3], "−", "-", 1)
			n = number{plainNumber(sign, withPoint, parts[4]), plainNumber(sign, withComma, parts[4])}
		}
		switch {
		case n == number{}:
			if others++; c.mostly(others) {
				return numberColumn{}, false
			}
			continue
		case n.byComma == "":
			numbers.marks |= decimalPoint
		case n.byPoint == "":
			numbers.marks |= decimalComma
		}
		numbers.numbers[value] = n
	}
	return numbers, c.mostly(len(numbers.numbers))
}

func plainNumber(sign string, form *regexp.Regexp, text string) string {
	parts := form.FindStringSubmatch(text)
	if parts == nil {
		return ""
	}
	whole := strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, parts[1])
	return strings.TrimSuffix(sign+cmp.Or(whole, "0")+"."+parts[2], ".")
}

// normalize reads 1,234 as the rest of its column has it, or else the rest of the
// file. Where neither tells, it goes by the separator, and says so.
func (numbers numberColumn) normalize(c column, fileMarks marks, separator byte) (notice string) {
	mark := cmp.Or(numbers.marks, fileMarks)
	if numbers.marks == 0 && separator == 0 { // JSON and workbooks write their numbers with a point
		mark = decimalPoint
	}
	guessed := mark != decimalPoint && mark != decimalComma
	comma := mark == decimalComma || guessed && separator == ';'
	for value, n := range numbers.numbers {
		if c[value] = cmp.Or(n.byPoint, n.byComma); comma {
			c[value] = cmp.Or(n.byComma, n.byPoint)
		}
		if guessed && n.byPoint != n.byComma && n.byPoint != "" && n.byComma != "" && (c[value] != value || comma) {
			notice = "nothing shows which mark is the decimal one, so 1,234 was read as 1234"
			if comma {
				notice = "nothing shows which mark is the decimal one, so 1,234 was read as 1.234, and 1.234 as 1234"
			}
		}
	}
	return notice
}
