package forms

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/usher/internal/site"
)

// Scrub returns the values that may be remembered, less the space around them. It
// drops what is empty, what the rule does not list, and, whatever the rule lists,
// passwords, one-time codes, PINs, card details, a page's hidden material and files.
// A secret goes under any other name too, as where a password is typed twice.
func Scrub(values site.Values, rule site.FormRule) site.Values {
	kept, secrets := site.Values{}, map[string]bool{}
	for field, value := range values {
		if value = strings.TrimSpace(value); value == "" {
			continue
		}
		switch words := splitName(field); {
		case namesSecret(words) || secretValue(field, value) || isCardID(words, value) && holdsCard(values):
			secrets[value] = len(value) > 2 && !switchWords[strings.ToLower(value)]
		case listed(rule, field) && !hiddenOrFile(field, words):
			kept[field] = value
		}
	}
	maps.DeleteFunc(kept, func(_, value string) bool { return secrets[value] })
	return kept
}

// switchWords are what a field such as show_password holds, and other fields by chance.
var switchWords = setOf("true false yes off none null")

// isCardID knows American Express's name for the security code. Away from a card, it is a customer or a campaign.
func isCardID(words []string, value string) bool {
	return slices.Contains(words, "cid") && (len(value) == 3 || len(value) == 4) && countDigits(value) == len(value)
}

func holdsCard(values site.Values) bool {
	for field, value := range values {
		if cardWords.MatchString(field) || holdsCardNumber(norm.NFKC.String(value), false) {
			return true
		}
	}
	return false
}

func listed(rule site.FormRule, field string) bool {
	return len(rule.Fields) == 0 || slices.Contains(rule.Fields, field)
}

// fileStarts are what browsers and libraries make of a file, in lower case.
var fileStarts = []string{`c:\fakepath\`, "data:image/", "data:application/", "data:text/", "data:audio/", "data:video/",
	"blob:http", "[object file", "[object blob"}

// codeNames hold a one-time code if they hold a few digits, and otherwise anything, such as a voucher.
var codeNames = setOf("code codigo codice kod")

func secretValue(field, value string) bool {
	start := strings.ToLower(value[:min(len(value), 20)])
	isFile := slices.ContainsFunc(fileStarts, func(prefix string) bool { return strings.HasPrefix(start, prefix) })
	// Both the header and the claims of a JWT start with {" in Base64.
	isKey := strings.Contains(value, ".eyJ") && strings.Count(value, "eyJ") >= 2 || strings.Contains(value, "PRIVATE KEY-----")
	digits := countDigits(value)
	isCode := 4 <= digits && digits <= 8 && strings.Trim(value, "0123456789 -") == "" && codeNames[fold(innermost(field))]
	value = norm.NFKC.String(value)
	isCard := countDigits(value) >= minCardDigits && holdsCardNumber(value, cardWords.MatchString(field+" "+value))
	return isFile || isKey || isCode || isCard
}

// innermost is the last part of a nested name, such as user[login][code] or login.code.
func innermost(field string) string {
	return strings.TrimRight(field[strings.LastIndexAny(field, "[.")+1:], "]")
}
