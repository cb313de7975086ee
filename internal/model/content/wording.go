package content

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

// A Wording is what a page is called, and the parts of that which might name a group of pages.
type Wording struct {
	Address  string
	Name     string   // its title, or else the words of its address; empty if it has neither
	Phrases  []string // of the name
	Sections []string // its folders, each alone and with its parent, where it has no title
	Titled   bool
}

// WordingOf reads a page's title, or its address where it has none.
func WordingOf(address string, page *catalogue.Page) Wording {
	w := Wording{Address: address, Titled: page.Title != ""}
	if w.Name, _, _ = strings.Cut(page.Title, " | "); w.Name == "" {
		w.Name, w.Sections = readAddress(address)
	}
	for phrase := range phrasesOf(w.Name, terms.LanguageOf(page.Language)) {
		if !formalName.MatchString(phrase) {
			w.Phrases = append(w.Phrases, phrase)
		}
	}
	return w
}

// readAddress returns the words of an address's last part, and of each folder before that. Unlike
// routeOf it keeps them in order, and keeps a number that goes with a word, as in apollo-13.
func readAddress(address string) (name string, sections []string) {
	_, address = site.SplitHost(address)
	address, _, hasQuery := strings.Cut(address, "?")
	isFolder, parent := strings.HasSuffix(address, "/"), ""
	enter := func() {
		if name != "" {
			if sections = append(sections, name); parent != "" && !strings.Contains(parent+name, " ") {
				sections = append(sections, parent+" "+name)
			}
		}
		parent = name
	}
	for part := range strings.SplitSeq(strings.Trim(strings.TrimSuffix(address, path.Ext(address)), "/"), "/") {
		if plain, err := url.PathUnescape(part); err == nil && utf8.ValidString(plain) {
			part = plain
		}
		enter()
		words := strings.FieldsFunc(strings.ToLower(part), func(r rune) bool { return strings.ContainsRune("-_+ .", r) })
		for i, word := range words {
			if acronym.MatchString(word) {
				words[i] = strings.ToUpper(word)
			}
		}
		if name = strings.Join(words, " "); isPeopleFolder(name) {
			return "", sections
		}
		if plain := strings.Fields(strings.ToLower(name)); !slices.ContainsFunc(plain, isSectionName) || slices.ContainsFunc(plain, isCode) || name == "cgi bin" || site.IsListingFolder(name) {
			name = ""
		}
	}
	if isFolder {
		enter() // a folder's own page is one of its pages
	}
	if hasQuery {
		name = "" // it is shared by all the pages that the query tells apart
	}
	return name, sections
}

// acronym is a short word without a vowel, such as dns.
var acronym = regexp.MustCompile(`^[b-df-hj-np-tv-xz]{2,4}$`)

// isCode reports whether a word is an id such as 87a99ad922 or 4471203, and not one such as s3 or 2016.
func isCode(word string) bool {
	digits := 0
	for _, r := range word {
		if unicode.IsDigit(r) {
			digits++
		}
	}
	return digits > 4 || digits > 1 && len(word) > 8
}
