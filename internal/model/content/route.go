package content

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

// A route is a page's path, as names.
type route struct {
	names []string // its parts that could be a category's name
	words []string // the words of its last part
	views int
}

// routeOf reads an address's path. A query's values never make a name.
func routeOf(address string) (r route) {
	_, address = site.SplitHost(address)
	address, _, _ = strings.Cut(address, "?")
	address = strings.TrimSuffix(address, path.Ext(address))
	for part := range strings.SplitSeq(address, "/") {
		if plain, err := url.PathUnescape(part); err == nil && utf8.ValidString(plain) {
			part = plain
		}
		words := strings.FieldsFunc(strings.ToLower(part), func(r rune) bool { return strings.ContainsRune("-_+ ", r) })
		if len(words) == 0 {
			continue
		}
		name := strings.Join(words, " ")
		if len(words) <= maxNameWords && isSectionName(name) {
			r.names = append(r.names, name)
		}
		r.words = words
		if isPeopleFolder(name) {
			break
		}
	}
	r.words = slices.DeleteFunc(r.words, func(word string) bool { return !isSectionName(word) || terms.IsStopWord(word) })
	slices.Sort(r.words)
	r.words = slices.Compact(r.words)
	return r
}

// isPeopleFolder reports whether what comes next in an address is somebody's name.
func isPeopleFolder(name string) bool {
	return slices.Contains([]string{"author", "user", "member", "profile", "account", "customer", "people", "u"}, strings.TrimSuffix(name, "s"))
}

// isSectionName leaves out ids, years, language codes, patterns such as {id},
// people's home folders and the words that are only a site's plumbing.
func isSectionName(name string) bool {
	isLocale := len(name) == len("en us") && name[2] == ' ' && terms.LanguageOf(name[:2]).IsKnown()
	if len(name) < 3 || len(name) > maxNameBytes || isLocale {
		return false
	}
	if strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && !unicode.IsLetter(r) && !unicode.IsMark(r) }) {
		return false
	}
	return !site.IsListingFolder(name) && !slices.Contains([]string{"index", "default", "html", "cgi bin", "htbin", "wp content", "node", "www"}, name)
}
