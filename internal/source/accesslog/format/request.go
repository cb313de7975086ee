// Package format finds the request in a line of an access log, whichever server wrote it.
//
// There are four parsers: for the NCSA family (common, combined and their
// relatives), for layouts written as nginx or Apache format strings, for W3C
// columns and for JSON. The last three share one table of field names, so a
// further format is a row in that table or in the table of layouts.
package format

import (
	"bytes"

	"example.com/usher/internal/site"
)

// A Request is what one line says. Its slices point into the line or the
// Parser, and hold until the next line is parsed. What the line lacks is empty.
type Request struct {
	Format      string
	Time        site.Time
	Status      int
	Address     []byte // the peer; perhaps with a port, or a forwarded-for list that ends with it
	HasPort     bool   // Address ends in a port for certain
	Forwarded   []byte
	Host        []byte
	Method      []byte // empty where the request was not HTTP
	Target      []byte // a path with its query, or a URL
	Referrer    []byte
	Agent       []byte
	LogsAgent   bool   // the format has a place for the agent, so an empty one was not sent
	Purpose     []byte // Sec-Purpose and its forerunners
	Destination []byte // Sec-Fetch-Dest
	ContentType []byte // of the response
}

// A field is a part of a request that formats know by various names.
type field uint8

const (
	ignored field = iota
	address
	forwarded
	host
	moment
	date  // where the day and the time of day are apart
	clock // a piece of a time in a layout of the owner's
	requestLine
	method
	target
	query
	status
	referrer
	agent
	purpose
	destination
	contentType
	captures // HAProxy's captured headers, which have no names
	object   // JSON that holds further fields
	message  // a whole line, wrapped in JSON
	logger
	fieldCount
)

// values collects a line's fields. Where several names give one field, the best ranked stays.
type values struct {
	text       [fieldCount][]byte
	rank       [fieldCount]uint8
	logsAgent  bool
	hidesAgent bool
	w3c        bool
	localTime  bool   // W3C's date and time are not in UTC
	timeLayout string // of the clock field
}

// redacted is what Traefik writes for a header whose value it was told not to keep.
const redacted = "REDACTED"

func (v *values) set(m meaning, text []byte) {
	v.logsAgent, v.w3c = v.logsAgent || m.field == agent, v.w3c || m.w3c
	v.hidesAgent = v.hidesAgent || m.field == agent && string(text) == redacted
	if text = present(text); text != nil && m.rank >= v.rank[m.field] {
		v.text[m.field], v.rank[m.field] = text, m.rank
	}
}

// present is nil for the ways in which logs write "nothing".
func present(text []byte) []byte {
	if len(text) == 0 || len(text) == 1 && text[0] == '-' || string(text) == redacted {
		return nil
	}
	return text
}

// assemble turns the collected values into r, if they make a request.
func (p *Parser) assemble(r *Request, format string) bool {
	text := &p.values.text
	*r = Request{
		Format: format, Address: text[address], Forwarded: text[forwarded], Host: text[host],
		Referrer: text[referrer], Agent: text[agent], LogsAgent: p.values.logsAgent && !p.values.hidesAgent,
		Purpose: text[purpose], Destination: text[destination], ContentType: text[contentType],
	}
	if r.Address == nil {
		r.Address = r.Forwarded
	}
	var ok bool
	if r.Status, ok = parseStatus(text[status]); !ok || r.Address == nil {
		return false
	}
	switch {
	case text[clock] != nil && p.values.timeLayout != "":
		r.Time, ok = p.clock.parseLayout(p.values.timeLayout, text[clock])
	case len(text[moment]) > 2 && text[moment][2] == ':': // W3C's date and time
		when := p.join(text[date], ' ', text[moment])
		if !p.values.localTime {
			when = p.join(when, 'Z', nil)
		}
		r.Time, ok = p.clock.parse(when)
	case text[moment] != nil:
		r.Time, ok = p.clock.parse(text[moment])
	default:
		r.Time, ok = p.clock.parse(text[date])
	}
	if !ok {
		return false
	}
	if line := text[requestLine]; len(line) > 0 && line[0] == '/' && text[target] == nil {
		text[target] = line // some JSON logs call the path "request"
	} else {
		r.setRequestLine(line)
	}
	if r.Target == nil && text[target] != nil {
		r.Method, r.Target = text[method], text[target]
		if r.Method == nil {
			r.Method = p.keep([]byte("GET"))
		}
		if text[query] != nil && bytes.IndexByte(r.Target, '?') < 0 {
			r.Target = p.join(r.Target, '?', bytes.TrimPrefix(text[query], []byte("?")))
		}
	}
	r.setCaptures(text[captures])
	return r.Target != nil || r.Status < 200 || r.Status >= 400
}

// setRequestLine splits "GET /path HTTP/1.1". The protocol may be missing, and the path may hold spaces.
func (r *Request) setRequestLine(line []byte) {
	space := bytes.IndexByte(line, ' ')
	if space <= 0 {
		return
	}
	rest := line[space+1:]
	if last := bytes.LastIndexByte(rest, ' '); last >= 0 && bytes.HasPrefix(rest[last:], []byte(" HTTP/")) {
		rest = rest[:last]
	}
	r.Method, r.Target = line[:space], present(rest)
}

// parseStatus reads three digits, or what servers write for a request that got no answer.
func parseStatus(text []byte) (int, bool) {
	if len(text) == 3 {
		return number(text)
	}
	return 0, string(text) == "0" || string(text) == "-1"
}

// number reads up to 18 digits.
func number(digits []byte) (n int, ok bool) {
	for _, b := range digits {
		if !isDigit(b) {
			return 0, false
		}
		n = n*10 + int(b-'0')
	}
	return n, len(digits) > 0 && len(digits) <= 18
}

func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
