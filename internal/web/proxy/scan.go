package proxy

import (
	"bytes"
	"strings"

	"golang.org/x/net/html/atom"
)

// A scanner finds where HTML's tags begin and end, by the rules of the HTML
// standard, section 13.2.5. It copies and decodes nothing, and skips text and
// values by searching, which makes it several times as fast as a full tokenizer.
type scanner struct {
	rawText atom.Atom // the open element whose content is not markup, if any
}

type tokenKind uint8

const (
	incomplete tokenKind = iota // more bytes are needed
	text
	comment
	doctype
	startTag
	endTag
)

// next reads the token at the start of data, which must not be empty.
func (s *scanner) next(data []byte) (kind tokenKind, length int, element atom.Atom) {
	if s.rawText != 0 {
		if length = rawTextLength(data, s.rawText); length < 0 {
			return incomplete, 0, 0
		}
		s.rawText = 0
		return text, length, 0
	}
	if data[0] != '<' {
		if length = bytes.IndexByte(data, '<'); length < 0 {
			length = len(data)
		}
		return text, length, 0
	}
	switch {
	case len(data) < 3:
	case isLetter(data[1]):
		if length, element = readTag(data, 1); length == 0 {
			break
		}
		switch element {
		case atom.Script, atom.Style, atom.Title, atom.Textarea, atom.Noscript, atom.Iframe, atom.Noembed, atom.Noframes, atom.Xmp, atom.Plaintext:
			s.rawText = element
		}
		return startTag, length, element
	case data[1] == '/' && isLetter(data[2]):
		if length, element = readTag(data, 2); length > 0 {
			return endTag, length, element
		}
	case data[1] != '!' && data[1] != '?' && data[1] != '/':
		return text, 1, 0
	case hasPrefixFold(data, "<!--"):
		if length = commentLength(data); length > 0 {
			return comment, length, 0
		}
	default:
		if length = bytes.IndexByte(data, '>') + 1; length == 0 {
			break
		}
		if hasPrefixFold(data, "<!doctype") {
			return doctype, length, 0
		}
		return comment, length, 0
	}
	return incomplete, 0, 0
}

// readTag measures a tag whose name starts at data[start]; 0 if it is incomplete.
func readTag(data []byte, start int) (length int, element atom.Atom) {
	var lower [16]byte // longer than the name of any element that matters here
	i := start
	for ; i < len(data) && !endsName(data[i]); i++ {
		if i-start < len(lower) {
			lower[i-start] = data[i] | 0x20
		}
	}
	name := lower[:min(i-start, len(lower))]
	rest := data[i:]
	for len(rest) > 0 && rest[0] != '>' {
		_, _, rest = cutAttribute(rest)
	}
	if len(rest) == 0 {
		return 0, 0
	}
	return len(data) - len(rest) + 1, atom.Lookup(name)
}

// cutAttribute reads the next attribute of a tag, with its value still escaped.
// What it leaves is empty if the tag is incomplete.
func cutAttribute(data []byte) (name, value, rest []byte) {
	i := 0
	for i < len(data) && (isSpace(data[i]) || data[i] == '/') {
		i++
	}
	start := i
	for i < len(data) && !endsName(data[i]) && (data[i] != '=' || i == start) {
		i++
	}
	name, rest = data[start:i], skipSpace(data[i:])
	if len(rest) == 0 || rest[0] != '=' {
		return name, nil, rest
	}
	if rest = skipSpace(rest[1:]); len(rest) > 0 && (rest[0] == '"' || rest[0] == '\'') {
		end := bytes.IndexByte(rest[1:], rest[0])
		if end < 0 {
			return name, nil, nil
		}
		return name, rest[1 : end+1], rest[end+2:]
	}
	for i = 0; i < len(rest) && !isSpace(rest[i]) && rest[i] != '>'; {
		i++
	}
	return name, rest[:i], rest[i:]
}

// commentLength is 0 for an incomplete comment.
func commentLength(data []byte) int {
	for i := len("<!--"); ; {
		n := bytes.IndexByte(data[i:], '>')
		if n < 0 {
			return 0
		}
		i += n + 1
		if bytes.HasSuffix(data[:i], []byte("-->")) || bytes.HasSuffix(data[len("<!--"):i], []byte("--!>")) {
			return i
		}
	}
}

// rawTextLength finds the element's end tag, or returns -1. In a script, a
// script element that is written inside <!-- and --> takes one end tag for itself.
func rawTextLength(data []byte, element atom.Atom) int {
	commented, nested := false, false
	for i := 0; element != atom.Plaintext; i++ {
		n := bytes.IndexByte(data[i:], '<')
		if n < 0 {
			break
		}
		if commented && bytes.Contains(data[i:i+n], []byte("-->")) {
			commented, nested = false, false
		}
		i += n
		switch rest := data[i+1:]; {
		case hasPrefixFold(rest, "/") && startsWithName(rest[1:], element):
			if !nested {
				return i
			}
			nested = false
		case element == atom.Script && hasPrefixFold(rest, "!--"):
			commented = true
		case commented && startsWithName(rest, element):
			nested = true
		}
	}
	return -1
}

func startsWithName(data []byte, element atom.Atom) bool {
	name := element.String()
	return len(data) > len(name) && hasPrefixFold(data, name) && endsName(data[len(name)])
}

func hasPrefixFold(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && strings.EqualFold(string(data[:len(prefix)]), prefix)
}

func skipSpace(data []byte) []byte {
	for len(data) > 0 && isSpace(data[0]) {
		data = data[1:]
	}
	return data
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }
func isSpace(b byte) bool {
	return b <= ' ' && (b == ' ' || b == '\n' || b == '\t' || b == '\r' || b == '\f')
}
func endsName(b byte) bool { return b <= '>' && (b == '>' || b == '/' || isSpace(b)) }
