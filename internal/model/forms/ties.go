package forms

import (
	"regexp"
	"slices"
	"strings"
)

// minCompanions is with how many different values of a typed field a value must have
// been submitted to count as the user's own rather than as belonging to one of them.
const minCompanions = 3

// ties returns the typed values that a value must have been submitted with, and
// whether it has been. That is all of them, unless no submission agrees with all
// of them: then a value is let off those that it is independent of. A new shop
// gets the user's usual cost centre, and a new amount the payee's account.
func (s *situation) ties(c *column, id valueID) (ties []typedValue, ok bool) {
	ties = s.typed
	if !s.familiar() {
		ties = slices.DeleteFunc(slices.Clone(ties), func(t typedValue) bool { return independent(c, id, t) })
	}
	for row, held := range slices.Backward(c.cells) {
		if held == id && agrees(ties, row) {
			return ties, true
		}
	}
	return nil, false
}

// independent reports whether a value has gone with several values of a typed field.
// That is not enough where an account could meet the wrong name, since one payee
// may have been spelled in several ways, or have had several accounts.
func independent(c *column, id valueID, t typedValue) bool {
	if identifies(t.field, t.text) || identifies(c.field, c.texts[id]) && !quantity.MatchString(t.text) {
		return false
	}
	companions := make([]valueID, 0, minCompanions)
	for row, held := range c.cells {
		if other := t.cells[row]; held == id && other != empty && !slices.Contains(companions, other) {
			if companions = append(companions, other); len(companions) == minCompanions {
				return true
			}
		}
	}
	return false
}

// quantity matches an amount or a date.
var quantity = regexp.MustCompile(`^-?(\d{1,5}|[\d,.' ]+[.,]\d\d?)$|^\d{4}-\d\d-\d\d$|^\d\d?[./]\d\d?[./]\d{4}$`)

var accountWords = strings.Fields("iban account acct konto compte cuenta conto rekening")

// identifies reports whether a field's name or value is like that of an account
// number, a phone number or a mail address.
func identifies(field, text string) bool {
	digits := countDigits(text)
	return containsAny(strings.ToLower(field), accountWords) || strings.Contains(text, "@") ||
		digits >= 6 && 3*digits > len(text) && !quantity.MatchString(text)
}
