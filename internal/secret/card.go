package secret

import (
	"regexp"
	"strings"
	"unicode"

	"example.com/usher/internal/fieldname"
)

const minCardDigits, maxCardDigits, maxPhoneDigits = 13, 19, 15

var (
	digitGroups = regexp.MustCompile(`\d+(?:[\s\p{Pd}]{1,3}\d+|\.\d{3,})*`)
	phoneStart  = regexp.MustCompile(`(^|[^\pL\d])\+ ?$`)

	// majorCard is a number of one of the international schemes, at its usual length.
	majorCard = regexp.MustCompile(`^((4\d|5[1-5]|2[2-7]|35|6[02457])\d{14}|3[47]\d{13})$`)
	// National schemes have 16 digits under almost any prefix. American Express has 15.
	commonCard = regexp.MustCompile(`^(\d{16}|3[47]\d{13})$`)
	rareCard   = regexp.MustCompile(`^(` + strings.Join([]string{
		`4(\d{12}|\d{17,18})`,           // Visa
		`(5[06-9]|6\d)\d{11,17}`,        // Maestro, Discover, UnionPay, Verve
		`3[0689]\d{12,17}`,              // Diners Club
		`(1\d{3}|2014|2131|2149)\d{11}`, // UATP, enRoute, early JCB
		`(220|3[15]\d|81\d)\d{14,16}`,   // Mir, T-Union, JCB, UnionPay
		`7\d{16,18}|9\d{18}`,            // fuel cards, national schemes
	}, "|") + `)$`)
	// cardGrouping matches the lengths of all groups but the last: 4-4-4-4-3, 4-6-4, 6-13, 4-5-6, 4-3-3-3.
	cardGrouping = regexp.MustCompile(`^([468]*|45|433)$`)
	// cardSequel matches what people write after a card's number: its expiry date, its security code, or both.
	cardSequel = regexp.MustCompile(`^\D+((0?[1-9]|1[0-2])\D{0,3}(20)?[2-4]\d(\D+\d{3,4})?|\d{3}(\D+\d\d\D{1,3}\d{2,4})?)(\D{4}|\D*$)`)
)

// A subject is what a field's name or the words around a number say that it is.
type subject uint8

const (
	anything subject = iota
	paymentCard
	otherNumber // an account, a parcel, an order
)

var (
	cardWords = regexp.MustCompile(`(?i)(^|\PL)((credit|debit|bank|master|kredit|pay)?(card|karte|carte|carta|cartao|tarjeta|kaart)(s|n|no|nr|num)?|visa|amex|maestro|diners|cc)(\PL|$)`)

	otherNumberWords = regexp.MustCompile(`(?i)(^|\PL)(acc(t|ount\pL*)?|iban|bban|konto\pL*|compte|cuenta|conto|rekening\pL*|` +
		`parcel|track\pL*|shipment|consignment|waybill|awb|sendung\pL*|colis|order|invoice|policy|meter|serial|imei|barcode|customer|phone|tel)(\PL|$)`)
)

func subjectOf(text string) subject {
	switch {
	case cardWords.MatchString(text):
		return paymentCard
	case otherNumberWords.MatchString(text):
		return otherNumber
	}
	return anything
}

// holdsCardNumber reports whether a text holds a card number. A run of digit groups
// is judged as a whole, since one in ten parts of any long number passes Luhn's
// check. Only where cards are spoken of is any such part enough.
func holdsCardNumber(text string, about subject) bool {
	if fieldname.CountDigits(text) < minCardDigits {
		return false
	}
	text = withoutIBANs(text)
	inProse := about != otherNumber && strings.ContainsFunc(text, unicode.IsLetter)
	for _, at := range digitGroups.FindAllStringIndex(text, -1) {
		run := text[at[0]:at[1]]
		isPhone := phoneStart.MatchString(text[max(at[0]-3, 0):at[0]]) && fieldname.CountDigits(run) <= maxPhoneDigits
		groups := strings.FieldsFunc(run, func(r rune) bool { return !fieldname.IsDigit(r) })
		start := at[0]
		for i := range groups {
			start += strings.IndexFunc(text[start:], fieldname.IsDigit)
			number, end := "", start
			for j := i + 1; j <= len(groups) && len(number)+len(groups[j-1]) <= maxCardDigits; j++ {
				number += groups[j-1]
				end += strings.IndexFunc(text[end:], fieldname.IsDigit) + len(groups[j-1])
				switch {
				case !passesLuhn(number):
				case about == paymentCard:
					return true
				case j-i == len(groups) || j-i == 1:
					if isCard(number, groups[i:j], about, isPhone) {
						return true
					}
				case majorCard.MatchString(number) && standsApart(groups, i, j, text[end:], inProse):
					return true
				}
			}
			start += len(groups[i])
		}
	}
	return false
}

// standsApart reports whether groups[i:j] read as a number of their own within a
// longer run: they are grouped as on a card, and what is around them is not.
func standsApart(groups []string, i, j int, after string, inProse bool) bool {
	const usual = 4
	starts := i == 0 || len(groups[i-1]) != usual && inProse
	ends := j == len(groups) || len(groups[j]) != usual && inProse || cardSequel.MatchString(after)
	return starts && ends && groupedAsCard(groups[i:j])
}

// isCard judges a whole number that passes Luhn's check.
func isCard(number string, groups []string, about subject, isPhone bool) bool {
	if about == otherNumber {
		return majorCard.MatchString(number) // people do type their card where an account is asked for
	}
	return commonCard.MatchString(number) || !isPhone && isRareCard(number, groups)
}

func groupedAsCard(groups []string) bool {
	var lengths []byte
	for _, group := range groups[:len(groups)-1] {
		lengths = append(lengths, '0'+byte(min(len(group), 9)))
	}
	return cardGrouping.Match(lengths)
}

// isRareCard knows the lengths that few cards have and many other numbers do.
// So the issuer and the grouping must both fit, and it must be no article number.
func isRareCard(number string, groups []string) bool {
	isArticle := len(number) == 13 && len(groups) == 1 && number[0] == '4' && passesEAN(number)
	return rareCard.MatchString(number) && groupedAsCard(groups) && !isArticle
}

// passesEAN is the check of a 13-digit article number, whose digits weigh 1 and 3 in turn.
func passesEAN(digits string) bool {
	sum := 0
	for i, digit := range digits {
		sum += int(digit-'0') * (1 + i%2*2)
	}
	return sum%10 == 0
}

// passesLuhn checks the length and the check digit. No issuer's numbers start with 0.
func passesLuhn(digits string) bool {
	if len(digits) < minCardDigits || digits[0] == '0' {
		return false
	}
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}
