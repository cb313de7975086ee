package format

import (
	"bytes"
	"encoding/hex"
)

// Columns are the fields that a W3C log's header names. They are immutable.
type Columns struct{ meanings []meaning }

const fieldsDirective = "#Fields:"

// ParseColumns reads a "#Fields:" line, and returns nil for any other.
func ParseColumns(line []byte) *Columns {
	names, ok := bytes.CutPrefix(line, []byte(fieldsDirective))
	if !ok {
		return nil
	}
	c := new(Columns)
	for name := range bytes.FieldsSeq(names) {
		c.meanings = append(c.meanings, meaningOf(string(name)))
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
	p.values = values{}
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
		switch m.field {
		case agent, forwarded:
			value = p.decodeSpaces(value, !tabs)
		case target, query, referrer:
			if tabs && bytes.Contains(value, []byte("%25")) { // CloudFront encodes what was encoded already
				value = bytes.ReplaceAll(value, []byte("%25"), []byte("%"))
			}
		}
		p.values.set(m, value)
	}
	return p.assemble(r, "W3C")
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
