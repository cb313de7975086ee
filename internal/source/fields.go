package source

import (
	"net/url"
	"strings"

	"golang.org/x/text/language"

	"example.com/usher/internal/site"
)

// WebURL returns raw without its fragment and credentials if it is an http or
// https URL within the limit, and otherwise "". It is how another site's page is named.
func WebURL(raw string) string {
	u, err := url.Parse(strings.TrimSpace(raw))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ""
	}
	u.User, u.Fragment, u.RawFragment = nil, "", ""
	if raw = u.String(); site.CheckText("", raw, site.MaxAddressBytes) != nil {
		return ""
	}
	return raw
}

// Language spells a tag such as "pt_br" as BCP 47 does. Anything else gives "".
func Language(tag string) string {
	parsed, err := language.Parse(strings.TrimSpace(tag))
	if err != nil || parsed == language.Und {
		return ""
	}
	return parsed.String()
}
