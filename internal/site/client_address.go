package site

import (
	"maps"
	"net/netip"
	"regexp"
	"strings"
	"unicode"
)

// ErrAddressID refuses a visitor or a user who is named by an IP address.
var ErrAddressID = Errorf(ErrInvalid, "the id is a client's address, which is never stored")

// IsClientAddress knows an IP address, also with a port or a prefix length, or at the start of a forwarded-for list.
func IsClientAddress(text string) bool {
	if strings.Count(text, ".") < 3 && strings.Count(text, ":") < 2 {
		return false
	}
	text, _, _ = strings.Cut(text, ",")
	text, _, _ = strings.Cut(text, "/")
	_, notBare := netip.ParseAddr(strings.Trim(text, "[]"))
	_, notWithPort := netip.ParseAddrPort(text)
	return (notBare == nil || notWithPort == nil) && strings.ContainsAny(text, "0123456789")
}

var (
	addressField = regexp.MustCompile(`(?i:(^|[^a-z])ip(v[46]|_?addr(ess)?)?($|[^a-z])|remote_?addr|forwarded)|[a-z]I[Pp]($|[^a-z])`)
	// An address as a database keeps it: a decimal or hexadecimal number, or with a part masked.
	encodedAddress = regexp.MustCompile(`^-?[\da-fA-F\\xX*.:]{7,}$`)
	versionField   = regexp.MustCompile(`(?i)version|build|release|firmware`)
)

// DropClientAddresses deletes the fields that hold an IP address anywhere in their value.
func DropClientAddresses[M ~map[string]string](fields M) M {
	maps.DeleteFunc(fields, HoldsClientAddress)
	return fields
}

// HoldsClientAddress reports whether a field has an IP address anywhere in its value.
func HoldsClientAddress(field, value string) bool {
	if encodedAddress.MatchString(value) && addressField.MatchString(field) {
		return true
	}
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`,;|="'()[]{}<>`, r) }) {
		label, labelled, _ := strings.Cut(word, ":")
		if IsClientAddress(strings.TrimRight(word, ".")) || label != "" && IsClientAddress(labelled) {
			return !versionField.MatchString(field) // 10.2.0.1 may be one
		}
	}
	return false
}
