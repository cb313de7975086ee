package format

import (
	"bytes"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// collectJSON gathers the known fields of an object, however deep, and reports
// whether the object is whole. It is laxer than JSON, because nginx without
// escape=json writes \x22 in strings and nothing at all for an empty number.
func (p *Parser) collectJSON(text []byte) bool {
	const deepest = 8
	var keys [deepest + 1][]byte // keys[d] is the latest at depth d
	depth, wantKey := 0, false
	var inArray [deepest + 1]bool
	for i := 0; i < len(text); {
		var value []byte
		switch b := text[i]; b {
		case '{', '[':
			if depth++; depth > deepest {
				return false
			}
			inArray[depth], wantKey, keys[depth] = b == '[', b == '{', nil
			i++
			continue
		case '}', ']':
			if depth--; depth <= 0 {
				return depth == 0
			}
			i++
			continue
		case ',':
			wantKey = !inArray[depth]
			i++
			continue
		case ':', ' ', '\t':
			i++
			continue
		case '"':
			end := closingQuote(text, i+1)
			if end < 0 {
				return false
			}
			value, i = text[i+1:end], end+1
		default:
			start := i
			for i++; i < len(text) && text[i] != ',' && text[i] != '}' && text[i] != ']' && text[i] != ' '; i++ {
			}
			if value = text[start:i]; string(value) == "null" {
				value = nil
			}
		}
		if wantKey {
			keys[depth], wantKey = value, false
			continue
		}
		at := depth
		if inArray[at] {
			at--
		}
		if at > 0 {
			if m := p.meaningOfKey(keys[at-1], keys[at]); m.field != ignored {
				p.values.set(m, p.unescape(value))
			}
		}
	}
	return false
}

// meaningOfKey looks a key up with its parent's name, and alone where the parent is about the request.
func (p *Parser) meaningOfKey(parent, key []byte) meaning {
	var buffer [64]byte
	prefix := appendName(buffer[:0], parent)
	name := appendName(prefix, key)
	if m, ok := p.meanings[string(name)]; ok || len(prefix) == 0 {
		return m
	}
	switch string(prefix) {
	case "request", "req", "headers", "requestheaders", "http", "httprequest", "nginx", "access", "fields", "log", "message", "jsonpayload":
		return p.meanings[string(name[len(prefix):])]
	}
	return meaning{}
}

func (p *Parser) assembleJSON(r *Request, format string) bool {
	// At debug level, Caddy's handlers log each request a second time.
	return !bytes.HasPrefix(p.values.text[logger], []byte("http.handlers")) && p.assemble(r, format)
}

// unescape undoes JSON's escapes, and leaves others as they are.
func (p *Parser) unescape(text []byte) []byte {
	if bytes.IndexByte(text, '\\') < 0 {
		return text
	}
	out := p.spare()
	for {
		plain, rest, _ := bytes.Cut(text, []byte(`\`))
		if out = append(out, plain...); len(rest) == 0 {
			return p.keep(out)
		}
		text = rest[1:]
		if at := bytes.IndexByte([]byte(`"\/nrt`), rest[0]); at >= 0 {
			out = append(out, "\"\\/\n\r\t"[at])
		} else if r, length := unescapeRune(rest); length > 0 {
			out, text = utf8.AppendRune(out, r), rest[length:]
		} else {
			out = append(out, '\\', rest[0])
		}
	}
}

// unescapeRune reads u0026, or a surrogate pair; the length is 0 if text starts with neither.
func unescapeRune(text []byte) (r rune, length int) {
	unit := func(at int) (rune, bool) {
		if len(text) < at+5 || text[at] != 'u' {
			return 0, false
		}
		n, err := strconv.ParseUint(string(text[at+1:at+5]), 16, 16)
		return rune(n), err == nil
	}
	r, ok := unit(0)
	if !ok {
		return 0, 0
	}
	if low, ok := unit(6); ok && utf16.IsSurrogate(r) {
		return utf16.DecodeRune(r, low), 11
	}
	return r, 5
}
