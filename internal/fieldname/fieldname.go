// Package fieldname reads the names of form fields as words.
package fieldname

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Quantities name an amount, a count or a date.
var Quantities = Set(Fold(`amount sum total price quantity qty count units nights guests fee anzahl date day when betrag datum menge montant importe importo valor fecha cantidad bedrag kwota сумма 金額 金额`))

// Words returns the folded words of a name such as user[newPIN2], card.CVCCode or mot-de-passe.
func Words(field string) []string {
	name := []rune(norm.NFKC.String(field))
	var spaced strings.Builder
	for i, r := range name {
		if i > 0 && startsWord(name[i-1], r, name[min(i+1, len(name)-1)]) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
	}
	return strings.FieldsFunc(Fold(spaced.String()), func(r rune) bool { return !unicode.IsLetter(r) && !IsDigit(r) && !unicode.IsMark(r) })
}

func startsWord(before, r, after rune) bool {
	cased := func(r rune) bool { return unicode.IsLower(r) || unicode.IsUpper(r) }
	return IsDigit(before) != IsDigit(r) || cased(before) != cased(r) ||
		unicode.IsUpper(r) && (unicode.IsLower(before) || unicode.IsLower(after))
}

// Fold drops case and accents, since names are written with and without them.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		switch r = unicode.ToLower(r); {
		case r > unicode.MaxASCII && unicode.Is(unicode.Mn, r):
			return -1
		case r == 'ł': // a stroke is no accent to Unicode
			return 'l'
		}
		return r
	}, norm.NFKD.String(text))
}

// Set holds the words of a text.
func Set(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// HoldsWord reports whether any of the words is in the set.
func HoldsWord(words []string, set map[string]bool) bool {
	return slices.ContainsFunc(words, func(word string) bool { return set[word] })
}

// ContainsAny reports whether any of the parts is in the text.
func ContainsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// IsDigit knows only ASCII digits.
func IsDigit(r rune) bool { return '0' <= r && r <= '9' }

// CountDigits counts those.
func CountDigits(text string) (digits int) {
	for _, r := range text {
		if IsDigit(r) {
			digits++
		}
	}
	return digits
}
