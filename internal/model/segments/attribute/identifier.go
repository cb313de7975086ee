package attribute

import (
	"math"
	"regexp"
	"slices"
	"strings"
)

var (
	wordStart    = regexp.MustCompile(`([a-z])([A-Z])`)
	notWord      = regexp.MustCompile(`[^a-z]+`)
	personalName = regexp.MustCompile(`^(name|nome|nom|nombre|first|last|login|handle)$|` +
		`\b((first|last|full|given|family|middle|maiden|sur|fore|nick|user|display|screen|customer|contact|[fl]) ?name|` +
		`cognome|vorname|nachname|apellidos?|prenom)\b`)
	personalDetail = regexp.MustCompile(`\b(e ?mail|mail|(tele|cell)?phone|tel|mobile|fax|address|street|ip|` +
		`iban|ssn|passport|password|token|uuid|guid|id|number|no)$`)
	codeName = regexp.MustCompile(`\b(id|zip|(zip|post)?code|postal|plz)$`)

	address = regexp.MustCompile(`\S@\S|://|^/|(?i)\bwww\.|\b\d{1,3}(\.\d{1,3}){3}\b|(?i)^\d+\w? .*\b(street|st|road|rd|avenue|ave|lane|drive)\b`)
	phone   = regexp.MustCompile(`^(\+|\(|0)[\d ()./-]{7,}$|^\d{2,4}([ .-]\d{2,4}){2,}$`)
)

// words spells a column's name as plain words: "firstName2" as "first name".
func words(name string) string {
	return strings.TrimSpace(notWord.ReplaceAllString(strings.ToLower(wordStart.ReplaceAllString(name, "$1 $2")), " "))
}

// isCode reports whether a column's digits, such as a postcode's, are no quantity.
func isCode(name string) bool { return codeName.MatchString(words(name)) }

// IsAddress reports whether text is a way to reach someone or something: a
// mail, web, network or street address, or a phone number.
func IsAddress(text string) bool { return address.MatchString(text) || isPhone(text) }

func isPhone(text string) bool {
	return phone.MatchString(text) && math.IsNaN(Date.parse(text)) &&
		(math.IsNaN(Number.parse(text)) || !strings.Contains(text, "."))
}

// identifier says why the column seems to identify people, or returns "".
func (c column) identifier(distinct int) string {
	const looks = 200
	sample := c.cells[:min(len(c.cells), looks)]
	most := func(is func(string) bool) bool {
		return 2*len(slices.DeleteFunc(slices.Clone(sample), is)) < len(sample)
	}
	unique := distinct*10 >= len(c.cells)*9
	switch name := words(c.name); {
	case personalName.MatchString(name):
		return "people's names"
	case most(address.MatchString):
		return "addresses"
	case most(isPhone) && distinct*Few > len(c.cells):
		return "phone numbers or the like"
	case personalDetail.MatchString(name) && distinct*Few > len(c.cells) && distinct > 2:
		return "its name suggests a personal detail, and few users share a value"
	case unique && c.serial():
		return "serial numbers"
	}
	return ""
}

// serial reports whether the cells are whole numbers that either nearly fill
// their range, or are all equally and very long.
func (c column) serial() bool {
	const enough, long = 50, 8
	values := c.parse(Number)
	if len(values) < len(c.cells) || slices.ContainsFunc(values, func(x float64) bool { return x != math.Trunc(x) }) {
		return false
	}
	width := len(c.cells[0])
	return len(values) >= enough && slices.Max(values)-slices.Min(values) < 2*float64(len(values)) ||
		width >= long && !slices.ContainsFunc(c.cells, func(text string) bool { return len(text) != width })
}
