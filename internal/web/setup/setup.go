// Package setup writes what an owner pastes into their site, for the command line and the dashboard alike.
package setup

import (
	"html"
	"regexp"
	"strings"
)

// loader runs the tag only once it has arrived, because a page's load event waits for
// any script that it has asked for, however long the server hangs, and not for a fetch.
const loader = `(u=>fetch(u).then(r=>r.blob()).then(()=>import(u)).catch(()=>{}))(document.currentScript.dataset.src)`

// TagLine is the script element that puts Usher, reached at base, on a page.
func TagLine(base, publicKey string) string {
	return `<script data-` + tagAttributes(base, publicKey) + `>` + loader + `</script>`
}

// PlainTagLine does so with no inline script, for pages whose security policy is not known.
func PlainTagLine(base, publicKey string) string {
	return `<script ` + tagAttributes(base, publicKey) + ` async></script>`
}

func tagAttributes(base, publicKey string) string {
	return `src="` + html.EscapeString(strings.TrimSuffix(base, "/")+"/usher.js") + `" data-key="` + html.EscapeString(publicKey) + `"`
}

// ConsentLine is what a page runs once its visitor has agreed to be recognized.
const ConsentLine = `(window.usherCalls ||= []).push(["consent", true]);`

// NginxLines put a server that listens on address under /usher/ of a site, but for its dashboard.
func NginxLines(address string) string {
	return `location /usher/ {
    proxy_pass http://` + address + `/;
    proxy_set_header Host $http_host;
    proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
    proxy_set_header X-Forwarded-Proto $scheme;
    client_max_body_size 5m;
}
location /usher/dashboard { return 404; }`
}

var plainWord = regexp.MustCompile(`^[\w./@:=,+%-]+$`)

// ShellWord quotes text for a command line that the owner is to paste, where it needs that.
func ShellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
