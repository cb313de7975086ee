package format

import (
	"bytes"
	"encoding/hex"
	"slices"
	"strings"
)

// Columns are the fields that a W3C log's header names. They are immutable.
type Columns struct {
	meanings  []meaning
	localTime bool // there is only IIS's time-local
	hasStem   bool
}

const fieldsDirective = "#Fields:"

// ParseColumns reads a "#Fields:" line, and returns nil for any other.
func ParseColumns(line []byte) *Columns {
	names, ok := bytes.CutPrefix(line, []byte(fieldsDirective))
	if !ok {
		return nil
	}
	columns := strings.Fields(strings.ToLower(string(names)))
	c := &Columns{localTime: !slices.Contains(columns, "time"), hasStem: slices.Contains(columns, "cs-uri-stem")}
	for _, name := range columns {
		if strings.HasSuffix(name, "-local") && !c.localTime {
			name = ""
		}
		c.meanings = append(c.meanings, meaningOf(name))
	}
	return c
}

// ColumnsAfter returns the columns in force after lines, given those in force before.
func ColumnsAfter(lines []byte, c *Columns) *Columns {
	for from := 0; ; {
		at := bytes.Index(lines[from:], []byte(fieldsDirective))
		if at < 0 {
			return c
		}
		at += from
		line, _, _ := bytes.Cut(lines[at:], []byte("\n"))
		if before := bytes.TrimSuffix(lines[:at], []byte("\uFEFF")); len(before) == 0 || before[len(before)-1] == '\n' {
			c = ParseColumns(line)
		}
		from = at + len(line)
	}
}

// parseColumns reads fields separated by tabs (CloudFront) or spaces (IIS).
func (p *Parser) parseColumns(line []byte, r *Request) bool {
	tabs := bytes.IndexByte(line, '\t') >= 0
	p.values = values{localTime: p.Columns.localTime}
	for _, m := range p.Columns.meanings {
		if len(line) == 0 {
			return false
		}
		var value []byte
		switch {
		case line[0] == '"':
			value, _, line, _ = cutWord(line)
		case tabs:
			value, line, _ = bytes.Cut(line, []byte("\t"))
		default:
			value, line, _ = bytes.Cut(line, []byte(" "))
		}
		p.values.set(m, value)
	}
	if p.decodeW3C(tabs); !tabs && p.Columns.hasStem { // IIS writes a space as a plus sign
		p.values.text[target] = p.replace(p.values.text[target], "+", "%20")
	}
	return p.assemble(r, "W3C")
}

// decodeW3C undoes what keeps spaces out of the values. CloudFront also encodes what was encoded already.
func (p *Parser) decodeW3C(cloudFront bool) {
	text := &p.values.text
	for _, f := range [...]field{agent, forwarded} {
		if text[f] != nil {
			text[f] = p.decodeSpaces(text[f], !cloudFront)
		}
	}
	if cloudFront {
		for _, f := range [...]field{target, query, referrer} {
			text[f] = p.replace(text[f], "%25", "%")
		}
	}
}

// decodeSpaces undoes percent-encoding, also where it was applied twice, and IIS's plus signs.
func (p *Parser) decodeSpaces(value []byte, plusIsSpace bool) []byte {
	out := p.spare()
	for i := 0; i < len(value); i++ {
		b := [1]byte{value[i]}
		if b[0] == '+' && plusIsSpace {
			b[0] = ' '
		}
		for b[0] == '%' && i+2 < len(value) {
			if _, err := hex.Decode(b[:], value[i+1:i+3]); err != nil {
				break
			}
			i += 2
		}
		out = append(out, b[0])
	}
	return p.keep(out)
}
