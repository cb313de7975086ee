package content

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/terms"
)

// spellings holds, by term, the word that listed pages most often write it as,
// or "" where they have no plain word for it. Nobody is ever shown a stem.
type spellings []string

func (r *reader) spellings() spellings {
	best, uses := make(spellings, r.vocabulary.size()), make([]int, r.vocabulary.size())
	for _, words := range r.words {
		for spelling, w := range words {
			if w.uses == 0 || !terms.IsPlain(spelling) {
				continue
			}
			for _, term := range w.terms {
				if w.uses > uses[term] || w.uses == uses[term] && spelling > best[term] {
					best[term], uses[term] = spelling, w.uses
				}
			}
		}
	}
	return best
}

const shownKeywords = 10

// keywords spells a vector's heaviest terms.
func (s spellings) keywords(v sparse.Vector) (keywords []string) {
	for _, e := range v {
		if word := s[e.ID]; word != "" && len(keywords) < shownKeywords && !slices.Contains(keywords, word) {
			keywords = append(keywords, word)
		}
	}
	return keywords
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func capitalized(name string) string {
	first, size := utf8.DecodeRuneInString(name)
	return string(unicode.ToTitle(first)) + name[size:]
}
