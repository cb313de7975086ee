package secret

import (
	"regexp"
	"strings"

	"example.com/usher/internal/fieldname"
)

var ibanStart = regexp.MustCompile(`[A-Za-z]{2}\d\d`)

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
		case !fieldname.IsDigit(r) && (r < 'A' || r > 'Z'):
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
		if fieldname.IsDigit(r) {
			remainder = (remainder*10 + r - '0') % 97
		} else {
			remainder = (remainder*100 + r - 'A' + 10) % 97
		}
	}
	return remainder
}
