package outbox

import (
	"fmt"
	"net/mail"
	"os"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
)

// withASCIIDomain spells an international domain as the DNS does, which every relay takes.
func withASCIIDomain(a *mail.Address) (*mail.Address, error) {
	domain := domainOf(a)
	if isASCII(domain) {
		return a, nil
	}
	spelled, err := idna.Lookup.ToASCII(domain)
	if err != nil {
		return nil, fmt.Errorf("%q is not a domain name", domain)
	}
	return &mail.Address{Name: a.Name, Address: strings.TrimSuffix(a.Address, domain) + spelled}, nil
}

func domainOf(a *mail.Address) string { return a.Address[strings.LastIndexByte(a.Address, '@')+1:] }

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// greeting is the name for EHLO, which must be fully qualified (RFC 5321, section 2.3.5).
// A container or a laptop has no such name, so the sender's domain stands in.
func greeting(from *mail.Address) string {
	if name, _ := os.Hostname(); strings.Contains(name, ".") && isASCII(name) {
		return name
	}
	return domainOf(from)
}
