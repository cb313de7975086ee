package format

import (
	"bytes"
	"cmp"
	"strings"
	"sync"
	"time"
)

// builtIn describes the formats with fixed fields, in nginx's notation.
// $_ is a field of no interest, $client_addr an address with its port, and $clock a part of the time.
var builtIn = sync.OnceValue(func() (layouts []*Layout) {
	for _, format := range []struct {
		name, layout, time string
	}{
		{"HAProxy", `$client_addr [$time] $_ $_ $_/$_ $status $_ $_ $_ $_ $_/$_ $haproxy_captures"$request"`, ""},
		{"AWS load balancer", `$_ $time $_ $client_addr $_ $_ $_ $_ $status $_ $_ $_ "$request" "$http_user_agent"`, ""},
		{"AWS classic load balancer", `$time $_ $client_addr $_ $_ $_ $_ $status $_ $_ $_ "$request" "$http_user_agent"`, ""},
		{"Amazon S3", `$_ $host [$time] $remote_addr $_ $_ $_ $_ "$request" $status $_ $_ $_ $_ $_ "$http_referer" "$http_user_agent"`, ""},
		{"Caddy console", "$time\t$_\t$_\t$_\t$json_object", ""},
		{"Istio", `[$time] "$request" $status $_" $_ "$http_x_forwarded_for" "$http_user_agent" "$_" "$host" "$_" $_ $_ $_ $client_addr $_`, ""},
		{"Envoy", `[$time] "$request" $status $_ "$http_x_forwarded_for" "$http_user_agent" "$_" "$host" "$_"`, ""},
		{"Nginx Proxy Manager", `[$time] $_ $_ $status - $method $_ $host "$request_uri" [Client $remote_addr] $_ "$http_user_agent" "$http_referer"`, ""},
		{iis, iisLayout, "1/2/2006 15:04:05"},
		{iis, iisLayout, "1/2/06 15:04:05"},
		{iis, iisLayout, "2.1.2006 15:04:05"},
	} {
		layouts = append(layouts, &Layout{
			name: format.name, steps: nginxSteps(format.layout), timeLayout: format.time, hasPort: strings.Contains(format.layout, "$client_addr"),
		})
	}
	return layouts
})

const (
	iis       = "IIS"
	iisLayout = `$remote_addr, $_, $clock, $clock, $_, $_, $_, $_, $_, $_, $status, $_, $method, $uri, $args,`
)

// A Parser reads lines one at a time. What it makes of a line depends on no
// earlier one but for Columns, so a file can be split among parsers at will.
type Parser struct {
	Columns *Columns // from the latest W3C header, if any

	layout   *Layout
	meanings map[string]meaning
	clock    timeParser
	values   values
	scratch  []byte
}

// NewParser makes a parser that tries layout, if not nil, before the formats
// that it knows. Times written without a zone are in zone, or else in UTC.
func NewParser(layout *Layout, zone *time.Location) *Parser {
	return &Parser{layout: layout, meanings: meanings(), clock: timeParser{zone: cmp.Or(zone, time.UTC)}}
}

// Parse reads a line, without its ending, into r and reports whether it could.
func (p *Parser) Parse(line []byte, r *Request) bool {
	const deepest = 4 // a container's line, in syslog, in JSON, is three
	p.scratch = p.scratch[:0]
	return p.parse(line, r, deepest)
}

func (p *Parser) parse(line []byte, r *Request, wrappers int) bool {
	if len(line) == 0 {
		return false
	}
	if inner := unwrap(line); inner != nil && wrappers > 0 && p.parse(inner, r, wrappers-1) {
		return true
	}
	if p.layout != nil && p.parseLayout(p.layout, line, r) {
		return true
	}
	if line[0] == '{' {
		p.values = values{logsAgent: true} // a header that was not sent leaves no key
		if !p.collectJSON(line) {
			return false
		}
		if p.values.w3c {
			p.decodeW3C(true)
		}
		return p.assembleJSON(r, "JSON") || wrappers > 0 && p.parse(trimEnding(p.values.text[message]), r, wrappers-1)
	}
	if p.Columns != nil && p.parseColumns(line, r) || p.parseNCSA(line, r) {
		return true
	}
	for _, layout := range builtIn() {
		if p.parseLayout(layout, line, r) {
			return true
		}
	}
	return p.parseBareTime(line, r)
}

// spare is empty room for a value that the line does not hold as it stands.
// Append to it, then keep the result. Room grows until a line needs no more.
func (p *Parser) spare() []byte { return p.scratch[len(p.scratch):] }

func (p *Parser) keep(value []byte) []byte {
	p.scratch = append(p.scratch, value...)
	return p.scratch[len(p.scratch)-len(value) : len(p.scratch) : len(p.scratch)]
}

func (p *Parser) join(first []byte, separator byte, second []byte) []byte {
	return p.keep(append(append(append(p.spare(), first...), separator), second...))
}

// replace returns text itself if it lacks old.
func (p *Parser) replace(text []byte, old, with string) []byte {
	before, rest, found := bytes.Cut(text, []byte(old))
	if !found {
		return text
	}
	out := p.spare()
	for ; found; before, rest, found = bytes.Cut(rest, []byte(old)) {
		out = append(append(out, before...), with...)
	}
	return p.keep(append(out, before...))
}

func trimEnding(line []byte) []byte {
	for len(line) > 0 && (line[len(line)-1] == '\n' || line[len(line)-1] == '\r') {
		line = line[:len(line)-1]
	}
	return line
}
