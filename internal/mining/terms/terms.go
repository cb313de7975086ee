// Package terms turns text into the terms that an index holds: the stems of its
// words without the stop words, and pairs of characters in scripts that put no
// spaces between words.
package terms

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/clipperhouse/uax29/v2/words"
	"golang.org/x/text/unicode/norm"
)

// maxWordBytes leaves out hashes and encoded data, which nobody searches for.
const maxWordBytes = 64

const softHyphen = "\u00ad"

// Words yields text's words as they are written, each with its offset. Where a
// script has no spaces, a word is a whole run of that script.
func Words(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		runStart, run := 0, spaced
		for tokens := words.FromString(text); tokens.Next(); {
			token := tokens.Value()
			first, _ := utf8.DecodeRuneInString(token)
			script := scriptOf(first)
			if script != run {
				if run != spaced && !yield(runStart, text[runStart:tokens.Start()]) {
					return
				}
				runStart, run = tokens.Start(), script
			}
			isWord := script == spaced && len(token)-len(softHyphen)*strings.Count(token, softHyphen) <= maxWordBytes && (isAlphanumeric(first) || first == '_')
			if isWord && !yield(tokens.Start(), token) {
				return
			}
		}
		if run != spaced {
			yield(runStart, text[runStart:])
		}
	}
}

// Append appends the terms of one of Words' words. A stop word has none, and an
// identifier such as os.path has itself and its parts.
func (l Language) Append(terms []string, word string) []string {
	word = normalize(word)
	if IsUnspaced(word) {
		return appendPairs(terms, word)
	}
	if strings.ContainsAny(word, "._") {
		terms = append(terms, word)
		if !strings.ContainsFunc(word, unicode.IsLetter) {
			return terms
		}
	}
	rules := l.rules()
	for part := range strings.FieldsFuncSeq(word, isJoiner) {
		if utf8.RuneCountInString(part) < 2 || rules.stop[part] {
			continue
		}
		if rules.stem != nil {
			env := snowballstem.NewEnv(part)
			rules.stem(env)
			part = env.Current()
		}
		terms = append(terms, withoutAccents(part))
	}
	return terms
}

// normalize also drops the marks that only guide layout, such as soft hyphens and joiners.
func normalize(word string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(word))
}

// Characters yields the characters of a longer word that may be words by
// themselves: each one in Chinese, and the first in Korean, where particles follow
// a noun. They are the terms that a query of one character has.
func Characters(word string) iter.Seq[string] {
	return func(yield func(string) bool) {
		first, size := utf8.DecodeRuneInString(word)
		if script := scriptOf(first); size < len(word) && (script == han || script == hangul) {
			for _, r := range normalize(word) {
				if !grammaticalPairs[string(r)] && !yield(string(r)) || script == hangul {
					return
				}
			}
		}
	}
}

// IsUnspaced reports whether a word is in a script whose terms are pairs of characters.
func IsUnspaced(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return scriptOf(first) != spaced
}

// IsPlain reports whether a word could stand alone as a label: it is made of
// letters, and is neither a fragment nor, without spaces, a whole clause.
func IsPlain(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	length := utf8.RuneCountInString(word)
	switch script := scriptOf(first); {
	case strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsMark(r) }), script == hiragana:
		return false
	case script == han:
		return length >= 2 && length <= 6
	case script != spaced:
		return length >= 2 && length <= 16
	}
	return length >= 3 || length == 2 && word == strings.ToUpper(word)
}

func appendPairs(terms []string, run string) []string {
	characters := []rune(run)
	if len(characters) == 1 && scriptOf(characters[0]) != hiragana && !grammaticalPairs[run] {
		return append(terms, run)
	}
	for i := 1; i < len(characters); i++ {
		if pair := string(characters[i-1 : i+1]); !grammaticalPairs[pair] {
			terms = append(terms, pair)
		}
	}
	return terms
}

// withoutAccents lets a search find a word whichever way it was typed.
func withoutAccents(term string) string {
	return strings.Map(func(r rune) rune {
		if '\u0300' <= r && r <= '\u036f' {
			return -1
		}
		return r
	}, norm.NFD.String(term))
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func isJoiner(r rune) bool { return strings.ContainsRune("._:'’", r) }

type script uint8

const (
	spaced script = iota
	han
	hiragana
	katakana
	hangul // has spaces, but joins its particles to its nouns
	thai
)

func scriptOf(r rune) script {
	switch {
	case r < '\u0e00':
		return spaced
	case unicode.Is(unicode.Han, r):
		return han
	case unicode.Is(unicode.Hiragana, r):
		return hiragana
	case unicode.Is(unicode.Katakana, r):
		return katakana
	case unicode.Is(unicode.Hangul, r):
		return hangul
	case unicode.Is(unicode.Thai, r):
		return thai
	}
	return spaced
}

// Capitalized begins a text with a capital letter.
func Capitalized(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return strings.ToTitle(text[:size]) + text[size:]
}
