package format

import (
	"bytes"
	"strings"

	"example.com/usher/internal/site"
)

// A Layout is a compiled format string. It is immutable.
type Layout struct {
	name       string
	steps      []step
	timeLayout string // for the clock fields, joined by spaces
	hasPort    bool
	json       bool // values have JSON's escapes
}

// A step is a field and the text that ends it. The first step has text alone.
type step struct {
	meaning
	least int // bytes that the field has for certain, and that may look like its end
	until []byte
	keep  bool // until belongs to the next field
}

// Compile reads an Apache LogFormat or an nginx log_format, bare or as the whole
// directive. It returns nil for no format, and for the nicknames of those that need none.
func Compile(directive string) (*Layout, error) {
	text := bareFormat(directive)
	l := &Layout{name: "custom", json: strings.HasPrefix(text, "{") || strings.Contains(directive, "escape=json")}
	switch {
	case text == "" || text == "common" || text == "combined" || text == "vhost_combined":
		return nil, nil
	case strings.Count(text, "$") > strings.Count(text, "%"):
		l.steps = nginxSteps(text)
	default:
		var err error
		if l.steps, l.timeLayout, err = apacheSteps(text); err != nil {
			return nil, err
		}
	}
	var has [fieldCount]bool
	for i, s := range l.steps {
		has[s.field] = true
		if i > 0 && i < len(l.steps)-1 && len(s.until) == 0 {
			return nil, site.Errorf(site.ErrInvalid, "--log-format has nothing between its fields %d and %d, so they cannot be told apart", i, i+1)
		}
	}
	var missing []string
	for _, need := range []struct {
		met  bool
		what string
	}{
		{has[address] || has[forwarded], "the client's address (%h or $remote_addr)"},
		{has[moment] || has[clock], "the time (%t or $time_local)"},
		{has[requestLine] || has[target], "the request (%r or $request)"},
		{has[status], "the status (%>s or $status)"},
	} {
		if !need.met {
			missing = append(missing, need.what)
		}
	}
	if missing != nil {
		return nil, site.Errorf(site.ErrInvalid, "--log-format lacks %s", strings.Join(missing, " and "))
	}
	return l, nil
}

// A stepList builds steps from a format's texts and fields in turn.
type stepList []step

func newStepList() stepList { return stepList{{}} }

func (l stepList) text(text string) {
	last := &l[len(l)-1]
	last.until = append(last.until, text...)
}

// field adds a field, and settles the usual cases of two that touch.
func (l *stepList) field(s step) {
	if last := &(*l)[len(*l)-1]; len(*l) > 1 && len(last.until) == 0 {
		switch {
		case last.field == target && (s.field == query || s.field == ignored), last.field == ignored && s.field == ignored:
			return // as in %U%q and $uri$is_args$args
		case s.field == target:
			last.until, last.keep = []byte("/"), true // as in $host$request_uri
		}
	}
	*l = append(*l, s)
}

// parseLayout ends each field at the first place where its text follows. More may follow the last text.
func (p *Parser) parseLayout(l *Layout, line []byte, r *Request) bool {
	line, ok := bytes.CutPrefix(line, l.steps[0].until)
	if !ok {
		return false
	}
	p.values = values{timeLayout: l.timeLayout}
	for i := 1; i < len(l.steps); i++ {
		s := &l.steps[i]
		end := s.end(line)
		if end < 0 {
			return false
		}
		value := line[:end]
		if line = line[end:]; !s.keep {
			line = line[len(s.until):]
		}
		switch {
		case s.field == ignored:
		case s.field == object:
			if p.values.logsAgent = true; !p.collectJSON(value) {
				return false
			}
		case s.field == clock && p.values.text[clock] != nil:
			p.values.text[clock] = p.join(p.values.text[clock], ' ', value)
		case s.field == address && bytes.IndexByte(value, ' ') >= 0 && bytes.IndexByte(value, ',') < 0:
			return false
		case s.field == address && l.hasPort && !endsInPort(value): // or another format's fields would pass for this one's
			return false
		case l.json:
			p.values.set(s.meaning, p.unescape(value))
		default:
			p.values.set(s.meaning, value)
		}
	}
	if l.name == iis {
		p.values.text[target] = p.replace(p.values.text[target], "+", "%20")
	}
	ok = p.assembleJSON(r, l.name)
	r.HasPort = l.hasPort
	return ok
}

// end finds where the step's field ends in text, or -1.
func (s *step) end(text []byte) int {
	if len(s.until) == 0 {
		return len(text)
	}
	for from := s.least; from < len(text); {
		var at int
		if s.until[0] == '"' {
			if at = closingQuote(text, from); at < 0 {
				return -1
			}
			if bytes.HasPrefix(text[at:], s.until) {
				return at
			}
		} else {
			if at = bytes.Index(text[from:], s.until); at < 0 {
				return -1
			}
			// A space after a comma is inside a list of addresses or times.
			if at += from; at == 0 || len(s.until) > 1 || s.until[0] != ' ' || text[at-1] != ',' {
				return at
			}
		}
		from = at + 1
	}
	return -1
}
