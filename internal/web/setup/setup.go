// Package setup writes what an owner pastes into their site, for the command line and the dashboard alike.
package setup

import (
	"html"
	"regexp"
	"strings"
)

// TagLine is the script element that puts Usher, reached at base, on a page.
func TagLine(base, publicKey string) string {
	src := strings.TrimSuffix(base, "/") + "/usher.js"
	return `<script src="` + html.EscapeString(src) + `" data-key="` + html.EscapeString(publicKey) + `" async></script>`
}

// NginxLines put a server that listens on address under /usher/ of a site.
func NginxLines(address string) string {
	return `location /usher/ {
    proxy_pass http://` + address + `/;
    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    proxy_set_header X-Forwarded-Proto $scheme;
    client_max_body_size 5m;
}`
}

var plainWord = regexp.MustCompile(`^[\w./@:=,+%-]+$`)

// ShellWord quotes text for a command line that the owner is to paste, where it needs that.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
