package forms

import (
	"regexp"
	"strings"
)

const minCardDigits, maxCardDigits, maxPhoneDigits = 13, 19, 15

var (
	digitGroups = regexp.MustCompile(`\d+(?:[\s\p{Pd}]{1,3}\d+|\.\d{3,})*`)
	ibanStart   = regexp.MustCompile(`[A-Za-z]{2}\d\d`)
	phoneStart  = regexp.MustCompile(`(^|[^\pL\d])\+ ?$`)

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
)

// holdsCardNumber reports whether any neighbouring groups of digits in text make a
// card number, so that an expiry date beside one does not hide it. Where cards
// are spoken of, Luhn's check alone decides.
func holdsCardNumber(text string, spokenOf bool) bool {
	if countDigits(text) < minCardDigits {
		return false
	}
	text = withoutIBANs(text)
	for _, at := range digitGroups.FindAllStringIndex(text, -1) {
		run := text[at[0]:at[1]]
		isPhone := phoneStart.MatchString(text[max(at[0]-3, 0):at[0]]) && countDigits(run) <= maxPhoneDigits
		groups := strings.FieldsFunc(run, func(r rune) bool { return !isDigit(r) })
		for i := range groups {
			number := ""
			for n, group := range groups[i:] {
				if number += group; len(number) > maxCardDigits {
					break
				}
				if !passesLuhn(number) {
					continue
				}
				if spokenOf || commonCard.MatchString(number) || !isPhone && isRareCard(number, groups[i:i+n+1]) {
					return true
				}
			}
		}
	}
	return false
}

// isRareCard knows the lengths that few cards have and many other numbers do.
// So the issuer and the grouping must both fit, and it must be no article number.
func isRareCard(number string, groups []string) bool {
	var lengths []byte
	for _, group := range groups[:len(groups)-1] {
		lengths = append(lengths, '0'+byte(min(len(group), 9)))
	}
	isArticle := len(number) == 13 && len(groups) == 1 && number[0] == '4' && passesEAN(number)
	return rareCard.MatchString(number) && cardGrouping.Match(lengths) && !isArticle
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

// withoutIBANs cuts out valid IBANs, since many hold digits that pass Luhn's check by chance.
func withoutIBANs(text string) string {
	var rest strings.Builder
	done := 0
	for _, match := range ibanStart.FindAllStringIndex(text, -1) {
		if start := match[0]; start >= done {
			if length := ibanLength(text[start:]); length > 0 {
				rest.WriteString(text[done:start] + "/")
				done = start + length
			}
		}
	}
	return rest.String() + text[done:]
}

// ibanCountries lists the countries whose IBANs have each length.
var ibanCountries = map[int]string{
	15: "NO", 16: "BE", 18: "DK FI FK FO GL NL SD", 19: "MK SI", 20: "AT BA EE KZ LT LU MN XK",
	21: "CH HR LI LV", 22: "BG BH CR DE GB GE IE ME RS VA", 23: "AE GI IL IQ OM SO TL",
	24: "AD CZ ES MD PK RO SA SE SK TN VG", 25: "LY PT ST", 26: "IS TR", 27: "BI DJ FR GR IT MC MR SM",
	28: "AL AZ BY CY DO GT HN HU LB NI PL SV", 29: "BR EG PS QA UA", 30: "JO KW MU YE", 31: "MT SC", 32: "LC", 33: "RU",
}

// ibanLength is the length in bytes of the IBAN that text starts with, or 0.
func ibanLength(text string) int {
	var iban []rune
	for i, r := range text {
		switch {
		case r == ' ' || r == '-':
			continue
		case 'a' <= r && r <= 'z':
			r += 'A' - 'a'
		case !isDigit(r) && (r < 'A' || r > 'Z'):
			return 0
		}
		iban = append(iban, r)
		if len(iban) > 4 && strings.Contains(ibanCountries[len(iban)], string(iban[:2])) {
			if mod97(append(iban[4:], iban[:4]...)) == 1 {
				return i + 1
			}
			return 0
		}
		if len(iban) == maxIBAN {
			break
		}
	}
	return 0
}

const maxIBAN = 34

// mod97 is the check of ISO 7064, in which the letters stand for 10 to 35.
func mod97(text []rune) (remainder rune) {
	for _, r := range text {
		if isDigit(r) {
			remainder = (remainder*10 + r - '0') % 97
		} else {
			remainder = (remainder*100 + r - 'A' + 10) % 97
		}
	}
	return remainder
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func countDigits(text string) (digits int) {
	for _, r := range text {
		if isDigit(r) {
			digits++
		}
	}
	return digits
}
