package terms

import (
	"maps"
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/arabic"
	"github.com/blevesearch/snowballstem/danish"
	"github.com/blevesearch/snowballstem/dutch"
	"github.com/blevesearch/snowballstem/english"
	"github.com/blevesearch/snowballstem/finnish"
	"github.com/blevesearch/snowballstem/french"
	"github.com/blevesearch/snowballstem/german"
	"github.com/blevesearch/snowballstem/hungarian"
	"github.com/blevesearch/snowballstem/irish"
	"github.com/blevesearch/snowballstem/italian"
	"github.com/blevesearch/snowballstem/norwegian"
	"github.com/blevesearch/snowballstem/portuguese"
	"github.com/blevesearch/snowballstem/romanian"
	"github.com/blevesearch/snowballstem/russian"
	"github.com/blevesearch/snowballstem/spanish"
	"github.com/blevesearch/snowballstem/swedish"
	"github.com/blevesearch/snowballstem/tamil"
	"github.com/blevesearch/snowballstem/turkish"
)

// A Language is the first part of a BCP 47 tag, in lower case. The empty one is
// unknown, and is read as English.
type Language string

// LanguageOf reads a tag such as pt-BR or en_US.
func LanguageOf(tag string) Language {
	first, _, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(tag), "_", "-"), "-")
	switch first = strings.ToLower(first); first {
	case "nb", "nn":
		return "no"
	case "und", "mul":
		return ""
	}
	if len(first) < 2 || len(first) > 3 {
		return ""
	}
	return Language(strings.Clone(first))
}

type rules struct {
	stem func(*snowballstem.Env) bool
	stop map[string]bool
}

var languages = map[Language]rules{
	"ar": {arabic.Stem, setOf(arabicStopWords)},
	"da": {danish.Stem, setOf(danishStopWords)},
	"de": {german.Stem, setOf(germanStopWords)},
	"en": {english.Stem, setOf(englishStopWords)},
	"es": {spanish.Stem, setOf(spanishStopWords)},
	"fi": {finnish.Stem, setOf(finnishStopWords)},
	"fr": {french.Stem, setOf(frenchStopWords)},
	"ga": {irish.Stem, setOf(irishStopWords)},
	"hu": {hungarian.Stem, setOf(hungarianStopWords)},
	"it": {italian.Stem, setOf(italianStopWords)},
	"nl": {dutch.Stem, setOf(dutchStopWords)},
	"no": {norwegian.Stem, setOf(norwegianStopWords)},
	"pt": {portuguese.Stem, setOf(portugueseStopWords)},
	"ro": {romanian.Stem, setOf(romanianStopWords)},
	"ru": {russian.Stem, setOf(russianStopWords)},
	"sv": {swedish.Stem, setOf(swedishStopWords)},
	"ta": {tamil.Stem, setOf(tamilStopWords)},
	"tr": {turkish.Stem, setOf(turkishStopWords)},
	"pl": {nil, setOf(polishStopWords)},
}

func (l Language) rules() rules {
	switch l {
	case "", "ja", "ko", "th", "zh": // those have English words among their own
		return languages["en"]
	}
	return languages[l]
}

// IsKnown reports whether there are rules for reading l.
func (l Language) IsKnown() bool { return l.rules().stop != nil }

// IsStopWord reports whether a word in lower case is a stop word of any language.
func IsStopWord(word string) bool { return stopWordUsers[word] != nil }

// stopWordUsers lists, for each stop word, the languages that have it.
var stopWordUsers = func() map[string][]Language {
	users := map[string][]Language{}
	for language, rules := range languages {
		for word := range rules.stop {
			users[word] = append(users[word], language)
		}
	}
	return users
}()

const (
	guessWords = 300 // how many of a text's first words Guess reads
	guessVotes = 3   // the fewest different stop words that it goes by
)

// Guess tells a text's language by its script or its stop words. It returns the
// unknown language unless one clearly leads.
func Guess(text string) Language {
	votes, met := map[Language]int{}, map[string]bool{}
	var scripts [thai + 1]int
	read := 0
	for _, word := range Words(text) {
		first, _ := utf8.DecodeRuneInString(word)
		scripts[scriptOf(first)]++
		// Single letters are as likely to be labels or variables.
		if word = strings.ToLower(word); len(word) > 1 && IsStopWord(word) {
			met[word] = true
			for _, language := range stopWordUsers[word] {
				votes[language]++
			}
		}
		if read++; read == guessWords {
			break
		}
	}
	if unspaced := read - scripts[spaced]; unspaced*5 > read {
		switch {
		case scripts[hangul]*2 > unspaced:
			return "ko"
		case scripts[thai]*2 > unspaced:
			return "th"
		case (scripts[hiragana]+scripts[katakana])*10 > unspaced:
			return "ja"
		}
		return "zh"
	}
	var leader Language
	var most, second int
	for language, n := range votes {
		if n > most {
			leader, most, second = language, n, most
		} else {
			second = max(second, n)
		}
	}
	maps.DeleteFunc(met, func(word string, _ bool) bool { return !languages[leader].stop[word] })
	if len(met) < guessVotes || most*10 < read || most*5 < second*6 {
		return ""
	}
	return leader
}
