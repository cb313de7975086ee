package site

import (
	"regexp"
	"strings"
)

const (
	gateNames = `admin|administrator|wp-admin|wp-login|phpmyadmin|cpanel|log[-_]?(in|on|out|off)|sign[-_]?(in|on|out|off)|(reset|forgot)[-_]?password`
	script    = `(\.(php|aspx?|jsp|cgi|do|action))?`
	partEnd   = `($|[/?&;])`
)

var (
	gatePart    = regexp.MustCompile(`(?i)^(/[^/]+)?/(` + gateNames + `)` + script + partEnd)
	privatePart = regexp.MustCompile(`(?i)[/=](` + gateNames + `|wp-json|xmlrpc|sso|saml|oauth2?|auth|password([-_]?reset)?|preview|api|graphql)` +
		script + `(\.html?)?` + partEnd)
	uuid = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
)

// IsPrivate reports whether an address is for admin, sign-in, preview or an
// API, or holds a long random token. Views alone never make such a page public.
func IsPrivate(address string) bool {
	address = PathOf(address)
	return privatePart.MatchString(address) || HasToken(address)
}

// IsGate reports whether an address is surely a site's own admin or sign-in
// page, and not a page about one. Crawls and folders leave it out.
func IsGate(address string) bool { return gatePart.MatchString(PathOf(address)) }

// HasToken reports whether any part of an address looks drawn at random.
func HasToken(address string) bool {
	for part := range strings.FieldsFuncSeq(address, func(r rune) bool { return strings.ContainsRune("/?&=.;", r) }) {
		if len(part) >= 16 && !strings.Contains(part, "%") && (uuid.MatchString(part) || looksRandom(part)) {
			return true
		}
	}
	return false
}

// looksRandom tells a token from a slug by its runs: words and dates keep to
// one class of character for several characters, and random text does not.
func looksRandom(part string) bool {
	for piece := range strings.FieldsFuncSeq(part, func(r rune) bool { return r == '-' || r == '_' }) {
		if len(piece) >= 16 && strings.Trim(piece, "0123456789abcdefABCDEF") == "" {
			return true
		}
		if len(piece) >= 16 && classChanges(piece) >= 5 && strings.ToLower(piece) == piece {
			return true
		}
	}
	return classChanges(part)*3 >= len(part)
}

// classChanges counts the moves between digits, capitals and small letters,
// leaving out the one from a capital to a small letter that starts any word.
func classChanges(text string) (changes int) {
	const other, digit, capital, small = 0, 1, 2, 3
	previous := other
	for _, b := range []byte(text) {
		class := other
		switch {
		case '0' <= b && b <= '9':
			class = digit
		case 'A' <= b && b <= 'Z':
			class = capital
		case 'a' <= b && b <= 'z':
			class = small
		}
		if class != previous && class != other && previous != other && !(previous == capital && class == small) {
			changes++
		}
		previous = class
	}
	return changes
}
