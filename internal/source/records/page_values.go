package records

import (
	"cmp"
	"path"
	"regexp"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/table"
)

// Value reads text from a web page as a value of some type. It is the zero Value if it cannot be read so.
func Value(text string, as site.ValueType) site.Value {
	dates, _ := table.NewDates(table.Options{}, site.Now()) // only an order can be wrong
	return (&valueReader{dates: dates}).read(strings.TrimSpace(text), as)
}

// A valueReader reads the cells of one column.
type valueReader struct {
	amounts amounts
	dates   *table.Dates
}

func (r *valueReader) read(cell string, as site.ValueType) site.Value {
	if cell == "" {
		return site.Value{}
	}
	switch as {
	case site.NumberType:
		if n, err := r.amounts.read("", cell); err == nil {
			return site.NumberValue(n)
		}
	case site.BoolType:
		if truth, known := truths[table.Key(path.Base(cell))]; known {
			return site.BoolValue(truth)
		}
	case site.TimeType:
		if t, err := r.dates.Time(cell); err == nil {
			return site.TimeValue(t)
		}
	case site.ListType:
		return site.ListValue(table.List(cell)...)
	case site.TextType:
		return site.TextOrTime(strings.Clone(cell))
	}
	return site.Value{}
}

// truths has the states of stock too, as schema.org, Open Graph and Google Merchant name them. What can be ordered is available.
var truths = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq("true t yes y 1 x wahr vrai ja oui instock available availablefororder preorder presale backorder onbackorder " +
		"limitedavailability onlineonly instoreonly madetoorder buildtoorder") {
		words[word] = true
	}
	for word := range strings.FieldsSeq("false f no n 0 falsch faux nein non outofstock oos soldout unavailable discontinued reserved") {
		words[word] = false
	}
	return words
}()

var (
	isoCurrency   = regexp.MustCompile(`\b[A-Z]{3}\b`)
	currencySigns = map[rune]string{'€': "EUR", '£': "GBP", '₹': "INR"} // others stand for several
)

// currencyOf finds the currency in a price such as "12.99 USD".
func currencyOf(price string) string {
	code := isoCurrency.FindString(price)
	for _, sign := range price {
		code = cmp.Or(code, currencySigns[sign])
	}
	return code
}
