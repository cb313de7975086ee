package records

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// amounts reads the money, quantities and ratings of one table as they come.
type amounts struct {
	separator byte
	marks     marks // that the rows so far prove
	guessed   marks // that were taken before any was proven
	spelled   map[string]number
}

func (a *amounts) read(name, cell string) (float64, error) {
	const remembered = 1 << 14
	// Without a separator it is JSON or a workbook, whose numbers have a point.
	if point := strings.IndexByte(cell, '.'); isDigit(cell[len(cell)-1]) && !strings.ContainsAny(cell, "xX_") &&
		(point < 0 || a.separator == 0 || len(cell)-point != len(".000")) {
		if n, err := strconv.ParseFloat(cell, 64); err == nil {
			if point >= 0 {
				a.marks |= decimalPoint
			}
			return n, nil
		}
	}
	n, known := a.spelled[cell]
	if !known && len(cell) < 64 {
		if a.spelled == nil || len(a.spelled) == remembered {
			a.spelled = map[string]number{}
		}
		cell = strings.Clone(cell)
		n, _ = readNumber(currencyCode.ReplaceAllString(cell, ""))
		a.spelled[cell] = n
	}
	a.marks |= n.proves()
	mark := a.marks
	if mark != decimalPoint && mark != decimalComma && n.isAmbiguous() {
		if mark = decimalPoint; a.separator == ';' {
			mark = decimalComma
		}
		if mark == decimalComma || strings.Contains(cell, ",") {
			a.guessed = mark
		}
	}
	text := cmp.Or(n.byPoint, n.byComma)
	if mark == decimalComma {
		text = cmp.Or(n.byComma, n.byPoint)
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, fmt.Errorf("the %s is not a number", name)
	}
	return value, nil
}

// notice owns up to a guess that later rows did not bear out.
func (a *amounts) notice() string {
	if a.guessed == 0 || a.guessed == a.marks {
		return ""
	}
	return guessNotice(a.guessed == decimalComma)
}
