package forms

import (
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/usher/internal/site"
)

// Scrub returns the values that may be remembered, less the space around them. It
// drops what is empty, what the rule does not list, and, whatever the rule lists,
// passwords, one-time codes, PINs, card details, a page's hidden material and files.
func Scrub(values site.Values, rule site.FormRule) site.Values {
	kept := site.Values{}
	for field, value := range values {
		value = strings.TrimSpace(value)
		if value != "" && listed(rule, field) && !secretName(field) && !secretValue(field, value) {
			kept[field] = value
		}
	}
	return kept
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
	return isFile || isKey || isCode || holdsCardNumber(norm.NFKC.String(value))
}

// innermost is the last part of a nested name, such as user[login][code] or login.code.
func innermost(field string) string {
	return strings.TrimRight(field[strings.LastIndexAny(field, "[.")+1:], "]")
}
