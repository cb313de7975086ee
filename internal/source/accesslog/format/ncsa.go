package format

import "bytes"

// parseNCSA reads the family of
//
//	[host] address ident user [time] "request" status bytes ["referrer" "agent"] [more...]
//
// Owners add fields before and after the standard ones. These have no names, so they are told by their look.
func (p *Parser) parseNCSA(line []byte, r *Request) bool {
	who, when, rest := cutAtTime(line)
	return len(who) > 0 && p.parseAround(who, when, rest, r)
}

// parseBareTime reads the same family where the time has no brackets. It may then come first.
func (p *Parser) parseBareTime(line []byte, r *Request) bool {
	const mostBefore, longest = 6, 3 // words
	rest := line
	for range mostBefore {
		for words := longest; words > 0; words-- {
			after := skipWords(rest, words)
			when := bytes.Trim(rest[:len(rest)-len(after)], `" `)
			if _, ok := p.clock.parse(when); !ok {
				continue
			}
			who := line[:len(line)-len(rest)]
			if quote := bytes.IndexByte(after, '"'); len(who) == 0 && quote > 0 {
				who, after = after[:quote], after[quote:]
			}
			return p.parseAround(who, when, after, r) && (isAddressList(r.Address) || isHostName(r.Address))
		}
		rest = skipWords(rest, 1)
	}
	return false
}

func (p *Parser) parseAround(who, when, rest []byte, r *Request) bool {
	*r = Request{Format: "common"}
	var ok bool
	if r.Time, ok = p.clock.parse(when); !ok {
		return false
	}

	const mostBeforeRequest = 3 // formats with more are not of this family
	var word []byte
	for i := 0; ; i++ {
		var quoted bool
		if word, quoted, rest, ok = cutWord(rest); !ok || i > mostBeforeRequest {
			return false
		}
		if quoted && (len(rest) == 0 || rest[0] != '"' || bytes.IndexByte(word, ' ') >= 0) {
			break
		}
		r.guess(word)
	}
	r.setRequestLine(word)
	word, _, rest, _ = cutWord(rest)
	if r.Status, ok = parseStatus(word); !ok {
		return false
	}
	return r.setWho(who) && r.setTail(rest)
}

// cutAtTime splits a line around its first brackets that can hold a time.
func cutAtTime(line []byte) (before, when, after []byte) {
	const shortest, longest = len("2006-01-02T15:04:05"), len("2006-01-02T15:04:05.999999999 +00:00")
	for from := 0; ; {
		open := bytes.IndexByte(line[from:], '[')
		if open < 0 {
			return nil, nil, nil
		}
		from += open + 1
		inside := line[from:min(len(line), from+longest+1)]
		if end := bytes.IndexByte(inside, ']'); end >= shortest && (inside[2] == '/' || inside[4] == '-') {
			return line[:from-1], inside[:end], bytes.TrimPrefix(line[from+end+1:], []byte(" "))
		}
	}
}

// setWho reads what comes before the time.
func (r *Request) setWho(who []byte) bool {
	if only, ok := bytes.CutSuffix(who, []byte(" - - ")); ok && bytes.IndexByte(only, ' ') < 0 {
		r.Address = present(bytes.Trim(only, `"`))
		return r.Address != nil
	}
	const most = 8
	var words [most][]byte
	n := 0
	for ; len(who) > 0; n++ {
		var ok bool
		if n == most {
			return false
		}
		if words[n], _, who, ok = cutWord(who); !ok {
			return false
		}
	}
	if n >= 3 {
		n-- // the user
	}
	var first, second []byte
	for i, word := range words[:n] {
		word = present(bytes.Trim(word, "()"))
		switch {
		case word == nil:
		case first == nil:
			first = word
		case second == nil && (i < n-1 || isAddressList(word) || isHostName(word)): // else the ident, or part of the user
			second = word
		}
	}
	switch firstIsAddress := isAddressList(first); {
	case second == nil:
		r.Address = first
	case firstIsAddress && isAddressList(second):
		// A host given as an address, or a list beside the peer. Reading from the right sorts out either.
		r.Host, r.Address = first, second
		if !hasPort(first) {
			r.Forwarded = first
		}
		if bytes.IndexByte(first, ',') >= 0 {
			r.Host = nil
		}
	case firstIsAddress && !hasPort(first):
		if r.Address = first; isHostName(second) {
			r.Host = second
		}
	default:
		r.Host, r.Address = first, second
	}
	return r.Address != nil
}

// setTail reads what follows the status. The first two quoted fields are the referrer and the agent.
func (r *Request) setTail(rest []byte) bool {
	quotes, more := 0, 0
	var word []byte
	for len(rest) > 0 {
		var quoted, ok bool
		if word, quoted, rest, ok = cutWord(rest); !ok {
			return quotes >= 2 // a line cut short within the agent would make up a visitor
		}
		switch {
		case quoted && quotes == 0 && !isDigits(word):
			r.Referrer, quotes = present(word), 1
		case quoted && quotes == 1:
			r.Format, r.Agent, r.LogsAgent, quotes = "combined", present(word), true, 2
		case len(word) > 0 && !isDigits(word):
			r.guess(word)
			more++
		}
	}
	switch {
	case quotes == 1 && isAgent(r.Referrer):
		r.Referrer, r.Agent = nil, r.Referrer
	case quotes == 1 && isAddressList(r.Referrer):
		r.Referrer, r.Forwarded = nil, r.Referrer
	case more > 0 && bytes.HasSuffix(word, []byte("ms")):
		r.LogsAgent = r.Agent != nil // Traefik writes "-" unless told to keep headers
	}
	return true
}

// cutWord takes one field: quoted, or up to the next space that does not follow a comma.
// It fails on a quote that is never closed.
func cutWord(text []byte) (word []byte, quoted bool, rest []byte, ok bool) {
	if len(text) > 0 && text[0] == '"' {
		for from := 1; ; {
			end := closingQuote(text, from)
			switch {
			case end < 0:
				return nil, true, nil, false
			case end == len(text)-1:
				return text[1:end], true, nil, true
			case text[end+1] == ' ' || text[end+1] == '\t':
				return text[1:end], true, text[end+2:], true
			}
			from = end + 1 // old servers did not escape quotes
		}
	}
	inQuotes := false // as in name="a b"
	for i, b := range text {
		if b == '"' {
			inQuotes = !inQuotes
		} else if (b == ' ' || b == '\t') && !inQuotes && (i == 0 || text[i-1] != ',') {
			return text[:i], false, text[i+1:], true
		}
	}
	return text, false, nil, len(text) > 0
}

// closingQuote finds the first quote in text[from:] that no backslash escapes, or -1.
func closingQuote(text []byte, from int) int {
	for start := from; ; {
		at := bytes.IndexByte(text[from:], '"')
		if at < 0 {
			return -1
		}
		at += from
		backslashes := 0
		for at-backslashes > start && text[at-backslashes-1] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
		from = at + 1
	}
}
