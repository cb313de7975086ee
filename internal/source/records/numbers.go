package records

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/text/width"
)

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
	amount = regexp.MustCompile(`^([-+−]?)(\p{Sc}?)\p{Zs}?(-?)([\d.,](?:[\d.,'’\p{Zs}]*\d)?)([eE][-+]\d\d)?\p{Zs}?([\p{Sc}%]?)$`)
	// As accountants write a negative amount: (12.50) or 12.50-.
	accounted    = regexp.MustCompile(`^(?:\((.+)\)|(.+)-)$`)
	withPoint    = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[,'’\p{Zs}]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`)
	withComma    = regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[.'’\p{Zs}]\d{3})+)(?:,(\d+))?$`)
	currencyCode = regexp.MustCompile(`^[A-Z]{3}\p{Zs}|\p{Zs}[A-Z]{3}$`)
	digitsOnly   = regexp.MustCompile(`^\d+$`)
)

// readNumbers takes signs, grouped thousands and one unit, such as € or %, for the whole column.
func readNumbers(c column) (numbers numberColumn, ok bool) {
	numbers.numbers = map[string]number{}
	unit, others := "", 0
	for value := range c {
		n, own := readNumber(value)
		if unit = cmp.Or(unit, own); own != "" && own != unit {
			return numberColumn{}, false
		}
		if n == (number{}) {
			if others++; c.mostly(others) {
				return numberColumn{}, false
			}
			continue
		}
		numbers.marks |= n.proves()
		numbers.numbers[value] = n
	}
	return numbers, c.mostly(len(numbers.numbers))
}

func readNumber(value string) (n number, unit string) {
	if digitsOnly.MatchString(value) {
		return number{value, value}, ""
	}
	parts := amount.FindStringSubmatch(accounted.ReplaceAllString(width.Narrow.String(value), "-$1$2"))
	if parts == nil {
		return number{}, ""
	}
	sign := strings.Replace(cmp.Or(parts[3], parts[1]), "−", "-", 1)
	return number{plainNumber(withPoint, sign, parts[4], parts[5]), plainNumber(withComma, sign, parts[4], parts[5])}, parts[2] + parts[6]
}

// proves returns the decimal mark that n can only be read with, if there is one.
func (n number) proves() marks {
	switch {
	case n.byComma == "" && n.byPoint != "":
		return decimalPoint
	case n.byPoint == "" && n.byComma != "":
		return decimalComma
	}
	return 0
}

func (n number) isAmbiguous() bool { return n.byPoint != n.byComma && n.proves() == 0 }

func plainNumber(form *regexp.Regexp, sign, text, exponent string) string {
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
	return strings.TrimSuffix(sign+cmp.Or(whole, "0")+"."+parts[2], ".") + exponent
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
		if guessed && n.isAmbiguous() && (c[value] != value || comma) {
			notice = guessNotice(comma)
		}
	}
	return notice
}

func guessNotice(comma bool) string {
	if comma {
		return "nothing shows which mark is the decimal one, so 1,234 was read as 1.234, and 1.234 as 1234"
	}
	return "nothing shows which mark is the decimal one, so 1,234 was read as 1234"
}
