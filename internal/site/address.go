package site

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// AddressRules give each page of a site one address. They are immutable.
type AddressRules struct {
	pageParameters   []string
	searchParameters []string
	patterns         [][]string // each split at its slashes
	origins
}

// AddressRules compiles the settings that bear on addresses.
func (s *Settings) AddressRules() *AddressRules {
	r := &AddressRules{pageParameters: s.Addresses.PageParameters, searchParameters: s.Addresses.SearchParameters, origins: newOrigins(&s.Site)}
	for _, pattern := range s.Addresses.Patterns {
		r.patterns = append(r.patterns, strings.Split(strings.TrimSuffix(pattern, "/"), "/"))
	}
	return r
}

// Canonical turns a path or a URL of this site into its page's address, and the
// words searched for, if it carries any. The address has no fragment, session id,
// index file or unlisted parameter, and one way of percent-encoding. It has a host
// only on a separate origin.
func (r *AddressRules) Canonical(raw string) (page, search string, err error) {
	raw = strings.TrimSpace(raw)
	if raw == "" {
		return "", "", Errorf(ErrInvalid, "the page address is empty")
	}
	host, raw := SplitHost(raw)
	raw, _, _ = strings.Cut(raw, "#")
	raw, query, _ := strings.Cut(raw, "?")
	page = cleanPath(raw)
	if query != "" {
		query, search = r.splitQuery(query)
	}
	if pooled, ok := r.pool(page); ok {
		page = pooled
	} else if query != "" {
		page += "?" + query
	}
	if host != "" && len(r.separate) > 0 {
		page = r.OnHost(BareHost(host), page)
	}
	if n := max(len(page), len(search)); n > MaxAddressBytes {
		return "", "", Errorf(ErrInvalid, "the page address is %d bytes long; the limit is %d", n, MaxAddressBytes)
	}
	return page, search, nil
}

// Local is the page that a referrer or link leads to, or "" where that is not on
// this site. A URL is on it if it has one of the site's hosts, or the host of
// current, the address at which it was found. A path is on the host of current.
func (r *AddressRules) Local(raw, current string) string {
	if strings.HasPrefix(raw, "//") {
		raw = "https:" + raw
	}
	host, rest := SplitHost(raw)
	if host != "" {
		if host = BareHost(host); host != HostOf(current) && !slices.Contains(r.hosts, host) {
			return ""
		}
	} else if !strings.HasPrefix(rest, "/") {
		return ""
	}
	page, _, _ := r.Canonical(raw)
	if host == "" && len(r.separate) > 0 {
		return r.OnHost(HostOf(current), page)
	}
	return page
}

var indexFiles = []string{"index.html", "index.htm", "index.php", "index.shtml", "default.htm", "default.asp", "default.aspx"}

// Respell writes a path with its query as Canonical would, but drops no parameter.
func Respell(address string) string {
	end := strings.IndexAny(address+"?", "?;")
	return cleanPath(address[:end]) + address[end:]
}

func cleanPath(p string) string {
	if !strings.HasPrefix(p, "/") {
		p = "/" + p
	}
	if semicolon := strings.IndexByte(p, ';'); semicolon >= 0 {
		if name, _, ok := strings.Cut(strings.ToLower(p[semicolon:]), "="); ok && (strings.Contains(name, "sess") || name == ";sid") {
			p = p[:semicolon]
		}
	}
	p = normalizeEscapes(p)
	if strings.Contains(p, "//") || strings.Contains(p, "/.") {
		folder := strings.HasSuffix(p, "/")
		if p = path.Clean(p); folder && p != "/" {
			p += "/"
		}
	}
	folder, file := path.Split(p)
	if slices.ContainsFunc(indexFiles, func(index string) bool { return len(file) == len(index) && strings.EqualFold(file, index) }) {
		return folder
	}
	return p
}

// plainInPath holds the bytes that stand for themselves in a path (RFC 3986,
// section 3.3), and the braces of a pattern.
var plainInPath = func() (plain [256]bool) {
	for _, b := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&'()*+,;=:@/{}") {
		plain[b] = true
	}
	return plain
}()

// normalizeEscapes encodes exactly the bytes that need it, in upper case. An
// encoded slash or semicolon stays so, since decoding it changes the path.
func normalizeEscapes(p string) string {
	i := 0
	for i < len(p) && plainInPath[p[i]] {
		i++
	}
	if i == len(p) {
		return p
	}
	const hex = "0123456789ABCDEF"
	out := append(make([]byte, 0, len(p)+8), p[:i]...)
	for ; i < len(p); i++ {
		b, encoded := p[i], false
		if b == '%' && i+2 < len(p) {
			if decoded, err := url.PathUnescape(p[i : i+3]); err == nil {
				b, encoded = decoded[0], true
				i += 2
			}
		}
		if plainInPath[b] && !(encoded && (b == '/' || b == ';')) {
			out = append(out, b)
		} else {
			out = append(out, '%', hex[b>>4], hex[b&15])
		}
	}
	return string(out)
}

// splitQuery keeps the parameters that identify a page, sorted, and finds the search.
func (r *AddressRules) splitQuery(query string) (kept, search string) {
	var pairs []string
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		identifies, searches := slices.Contains(r.pageParameters, name), slices.Contains(r.searchParameters, name)
		if value == "" || !identifies && !searches {
			continue
		}
		if decoded, err := url.QueryUnescape(value); err == nil {
			value = decoded
		}
		if identifies {
			pairs = append(pairs, name+"="+url.QueryEscape(value))
		} else if search == "" && !isShareCode(value) {
			search = CleanQuery(value)
		}
	}
	slices.Sort(pairs)
	return strings.Join(slices.Compact(pairs), "&"), search
}

// isShareCode knows the "?s=20" that some apps add to the links they share.
func isShareCode(value string) bool {
	return len(value) == 2 && strings.Trim(value, "0123456789") == ""
}

// CleanQuery gives equal searches equal words: lower case, single spaces.
func CleanQuery(words string) string {
	words = strings.ReplaceAll(strings.ToValidUTF8(words, " "), "\x00", " ")
	return strings.Join(strings.Fields(strings.ToLower(words)), " ")
}

// Pool applies the patterns to an address that is canonical already.
func (r *AddressRules) Pool(address string) string {
	rest := PathOf(address)
	p, _, _ := strings.Cut(rest, "?")
	if pooled, ok := r.pool(p); ok {
		return address[:len(address)-len(rest)] + pooled
	}
	return address
}

// pool applies the first pattern that matches the start of p. A part in braces
// matches any one part, and what follows the pattern is kept. A pattern
// without braces is an exception to those after it.
func (r *AddressRules) pool(p string) (string, bool) {
	if len(r.patterns) == 0 {
		return "", false
	}
	parts := strings.Split(p, "/")
	for _, pattern := range r.patterns {
		if len(parts) >= len(pattern) && slices.EqualFunc(pattern, parts[:len(pattern)], func(want, got string) bool {
			return want == got || got != "" && strings.HasPrefix(want, "{")
		}) {
			copy(parts, pattern)
			pooled := strings.Join(parts, "/")
			return pooled, strings.Contains(pooled, "/{")
		}
	}
	return "", false
}
