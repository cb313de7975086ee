// Package secret finds what must never be stored among the values of a form:
// passwords, one-time codes, card details, hidden fields and files.
package secret

import (
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/usher/internal/fieldname"
	"example.com/usher/internal/site"
)

// Scrub returns the values that may be remembered, less the space around them. It
// drops what is empty, what the rule does not list, and, whatever the rule lists,
// passwords, one-time codes, PINs, card details, a page's hidden material and files.
// A secret goes under any other name too, as where a password is typed twice.
func Scrub(values site.Values, rule site.FormRule) site.Values {
	kept, secrets := site.Values{}, map[string]bool{}
	for _, in := range judge(values) {
		switch {
		case in.secret:
			secrets[in.value] = len(in.value) > 2 && !switchWords[strings.ToLower(in.value)]
		case in.value != "" && rule.Lists(in.name) && !hiddenOrFile(in.name, in.words):
			kept[in.name] = in.value
		}
	}
	maps.DeleteFunc(kept, func(_, value string) bool { return secrets[value] })
	return kept
}

// switchWords are what a field such as show_password holds, and other fields by chance.
var switchWords = fieldname.Set("true false yes off none null")

// Fields lists those of a form's fields whose names show that they hold
// secrets, so that a browser need never send their values.
func Fields(fields []string) (secret []string) {
	for _, in := range judge(site.BlankValues(fields)) {
		if in.secret {
			secret = append(secret, in.name)
		}
	}
	slices.Sort(secret)
	return secret
}

// An input is one field of an entry.
type input struct {
	name, value string
	words       []string // of the name
	plain       string   // the value with full-width digits and the like made plain
	secret      bool
}

// judge finds the secrets of an entry: each field by itself, and then beside the others.
func judge(values site.Values) []input {
	inputs, hasCard := make([]input, 0, len(values)), false
	for name, value := range values {
		value = strings.TrimSpace(value)
		in := input{name: name, value: value, words: fieldname.Words(name), plain: norm.NFKC.String(value)}
		isCard := namesCardDetail(in.words) ||
			fieldname.CountDigits(in.plain) >= minCardDigits && holdsCardNumber(in.plain, subjectOf(strings.Join(in.words, " ")+" "+in.plain))
		in.secret, hasCard = isCard || namesSecret(in.words) || secretValue(name, value), hasCard || isCard
		inputs = append(inputs, in)
	}
	hasCard = markCardBoxes(inputs) || hasCard
	for i := range inputs {
		inputs[i].secret = inputs[i].secret || inputs[i].completesCard(hasCard)
	}
	return inputs
}

// fileStarts are what browsers and libraries make of a file, in lower case.
var fileStarts = []string{`c:\fakepath\`, "data:image/", "data:application/", "data:text/", "data:audio/", "data:video/",
	"blob:http", "[object file", "[object blob"}

// codeNames hold a one-time code if they hold a few digits, and otherwise anything, such as a voucher.
var codeNames = fieldname.Set("code codigo codice kod")

func secretValue(field, value string) bool {
	start := strings.ToLower(value[:min(len(value), 20)])
	isFile := slices.ContainsFunc(fileStarts, func(prefix string) bool { return strings.HasPrefix(start, prefix) })
	// Both the header and the claims of a JWT start with {" in Base64.
	isKey := strings.Contains(value, ".eyJ") && strings.Count(value, "eyJ") >= 2 || strings.Contains(value, "PRIVATE KEY-----")
	digits := fieldname.CountDigits(value)
	isCode := 4 <= digits && digits <= 8 && strings.Trim(value, "0123456789 -") == "" && codeNames[fieldname.Fold(innermost(field))]
	return isFile || isKey || isCode
}

// innermost is the last part of a nested name, such as user[login][code] or login.code.
func innermost(field string) string {
	return strings.TrimRight(field[strings.LastIndexAny(field, "[.")+1:], "]")
}
