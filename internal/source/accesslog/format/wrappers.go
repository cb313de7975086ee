package format

import "bytes"

// unwrap strips one prefix that syslog, a container runtime or their tools put
// before a line, and returns nil if there is none. The caller falls back on the
// whole line, so a wrong guess does no harm.
func unwrap(line []byte) []byte {
	if len(line) < len("2006-01-02T15:04:05") {
		return nil
	}
	switch {
	case line[0] == '<': // syslog's priority
		_, rest, _ := bytes.Cut(line, []byte(">"))
		if version5424, ok := bytes.CutPrefix(rest, []byte("1 ")); ok {
			return afterStructuredData(skipWords(version5424, 5))
		}
		return rest
	case isLetter(line[0]) && line[3] == ' ' && (line[8] == ':' || line[9] == ':'): // Mar  5 10:00:00
		return afterTag(skipWords(line[8:], 1))
	case line[4] == '-' && line[10] == 'T':
		rest := skipWords(line, 1)
		if bytes.HasPrefix(rest, []byte("stdout F ")) || bytes.HasPrefix(rest, []byte("stderr F ")) { // CRI
			return skipWords(rest, 2)
		}
		return afterTag(rest)
	case bytes.HasPrefix(line, []byte("[pod/")): // kubectl logs --prefix
		return skipWords(line, 1)
	case isLetter(line[0]): // docker compose logs
		if rest, ok := bytes.CutPrefix(bytes.TrimLeft(skipWords(line, 1), " "), []byte("| ")); ok {
			return rest
		}
	}
	return nil
}

// afterTag skips syslog's "host program[pid]: ", of which either part may be missing.
func afterTag(text []byte) []byte {
	rest := text
	for range 3 { // some daemons add the facility
		var word []byte
		word, rest, _ = bytes.Cut(rest, []byte(" "))
		if bytes.HasSuffix(word, []byte(":")) && !bytes.HasSuffix(word, []byte("::")) && bytes.IndexByte(word, '"') < 0 {
			return bytes.TrimLeft(rest, " ")
		}
	}
	return text
}

// afterStructuredData skips RFC 5424's "-" or [id name="value"] elements.
func afterStructuredData(text []byte) []byte {
	if bytes.HasPrefix(text, []byte("[")) {
		_, text, _ = bytes.Cut(text, []byte("] "))
	} else {
		text = skipWords(text, 1)
	}
	return bytes.TrimLeft(text, " \uFEFF")
}

func skipWords(text []byte, n int) []byte {
	for range n {
		_, text, _ = bytes.Cut(text, []byte(" "))
	}
	return text
}
