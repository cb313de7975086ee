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
	accounted  = regexp.MustCompile(`^(?:\((.+)\)|(.+)-)$`)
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
		} else if parts := amount.FindStringSubmatch(accounted.ReplaceAllString(width.Narrow.String(value), "-$1$2")); parts != nil {
			own := parts[2] + parts[6]
			if unit = cmp.Or(unit, own); own != "" && own != unit {
				return numberColumn{}, false
			}
			sign := strings.Replace(cmp.Or(parts[3], parts[1]), "−", "-", 1)
			n = number{plainNumber(withPoint, sign, parts[4], parts[5]), plainNumber(withComma, sign, parts[4], parts[5])}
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
		if guessed && n.byPoint != n.byComma && n.byPoint != "" && n.byComma != "" && (c[value] != value || comma) {
			notice = "nothing shows which mark is the decimal one, so 1,234 was read as 1234"
			if comma {
				notice = "nothing shows which mark is the decimal one, so 1,234 was read as 1.234, and 1.234 as 1234"
			}
		}
	}
	return notice
}
