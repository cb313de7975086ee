package mapping

import (
	"math"
	"strconv"
)

// addPartialReturn adds the units of a purchased line that its export says were taken back, at the line's price.
func (m *Mapper) addPartialReturn(line Event) {
	units, isTold := number(m.get(returned))
	left, isLeft := number(m.get(kept))
	if !isTold && !isLeft {
		return
	}
	bought, _ := number(line[Quantity])
	if !isTold {
		units = max(bought-left, 0)
	}
	if units = min(math.Abs(units), bought); units <= 0 { // WooCommerce counts them as negative
		return
	}
	total, hasTotal := number(line[Value])
	line[Type], line[Quantity], line[Value] = Return, strconv.FormatFloat(units, 'f', -1, 64), ""
	if hasTotal {
		line[Value] = strconv.FormatFloat(total*units/bought, 'f', 2, 64)
	}
	m.events = append(m.events, line)
}

func number(cell string) (n float64, ok bool) {
	if cell == "" {
		return 0, false // without the cost of an error
	}
	n, err := strconv.ParseFloat(cell, 64)
	return n, err == nil
}
