package format

import "bytes"

// guess files a field that has no name by its look, or name=value by its name.
// The first of each kind stays, since an upstream's name and address come late.
func (r *Request) guess(word []byte) {
	kind := ignored
	if bytes.HasPrefix(word, []byte("Mozilla/")) {
		kind = agent
	} else if name, value, named := bytes.Cut(word, []byte("=")); named {
		var buffer [32]byte
		kind, word = meanings()[string(appendName(buffer[:0], name))].field, present(bytes.Trim(value, `"`))
	} else if isAddressList(word) && (!hasPort(word) || bytes.IndexByte(word, ',') >= 0) {
		kind = forwarded
	} else if isHostName(word) {
		kind = host
	} else if bytes.HasPrefix(word, []byte("prefetch")) {
		kind = purpose
	}
	switch {
	case kind == forwarded && r.Forwarded == nil:
		r.Forwarded = word
	case kind == host && r.Host == nil:
		r.Host = word
	case kind == agent && r.Agent == nil:
		r.Agent = word
	case kind == purpose:
		r.Purpose = word
	}
}

// setCaptures reads HAProxy's "{request|headers} {response|headers}", after any other fields.
func (r *Request) setCaptures(text []byte) {
	_, text, _ = bytes.Cut(text, []byte("{"))
	text, _, _ = bytes.Cut(text, []byte("}"))
	for header := range bytes.SplitSeq(text, []byte("|")) {
		switch {
		case bytes.HasPrefix(header, []byte("http://")) || bytes.HasPrefix(header, []byte("https://")):
			r.Referrer = header
		case r.Agent == nil && isAgent(header):
			r.Agent = header
		default:
			r.guess(header)
		}
	}
}

// isAgent looks for a product and its version, as in Mozilla/5.0.
func isAgent(text []byte) bool {
	slash := bytes.IndexByte(text, '/')
	return slash > 0 && slash+1 < len(text) && isLetter(text[0]) && isDigit(text[slash+1])
}

// isAddressList reports whether text looks like IP addresses, judging by the last.
func isAddressList(text []byte) bool {
	text = bytes.TrimSpace(text[bytes.LastIndexByte(text, ',')+1:])
	text, _, _ = bytes.Cut(text, []byte("%"))
	dots, colons, letters := 0, 0, 0
	for _, b := range text {
		switch {
		case b == '.':
			dots++
		case b == ':':
			colons++
		case 'a' <= b|0x20 && b|0x20 <= 'f':
			letters++
		case !isDigit(b) && b != '[' && b != ']':
			return false
		}
	}
	return dots == 3 && letters == 0 || colons >= 7 || bytes.Contains(text, []byte("::"))
}

func hasPort(address []byte) bool {
	return bytes.Count(address, []byte(":")) == 1 || bytes.Contains(address, []byte("]:"))
}

func endsInPort(address []byte) bool {
	colon := bytes.LastIndexByte(address, ':')
	return colon > 0 && address[0] != '/' && isDigits(address[colon+1:])
}

// isHostName wants a dotted name that ends in letters, with a web server's port if any.
func isHostName(text []byte) bool {
	name, port, hasPort := bytes.Cut(text, []byte(":"))
	if hasPort && string(port) != "80" && string(port) != "443" {
		return false
	}
	lastDot := bytes.LastIndexByte(name, '.')
	for i, b := range name {
		if !isLetter(b) && (i > lastDot || !isDigit(b) && b != '-' && b != '.') {
			return false
		}
	}
	return lastDot > 0 && len(name)-lastDot > 2
}

func isDigits(text []byte) bool {
	_, ok := number(text)
	return ok
}
