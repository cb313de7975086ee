package content

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/terms"
)

// spellings holds, by term, how listed pages write it. Nobody is ever shown a stem.
type spellings []spelling

type spelling struct {
	Word        string // the most used, or "" where there is no plain word for the term
	Uses, Leads int
}

// minRunUses is how often a run of Han characters must recur to be taken for a word.
const minRunUses = 3

func (r *reader) spellings() spellings {
	all := make(spellings, r.vocabulary.size())
	for _, words := range r.words {
		for text, w := range words {
			if w.uses == 0 || !terms.IsPlain(text) {
				continue
			}
			for _, term := range w.terms {
				if best := all[term]; w.uses > best.Uses || w.uses == best.Uses && cmp.Or(cmp.Compare(text, best.Word), w.leads-best.Leads) > 0 {
					all[term] = spelling{text, w.uses, w.leads}
				}
			}
		}
	}
	// Chinese marks no word's end, but most of its words are one pair of characters.
	for id, term := range r.vocabulary.list() {
		if first, _ := utf8.DecodeRuneInString(term); all[id].Uses < minRunUses && unicode.Is(unicode.Han, first) && terms.IsPlain(term) {
			all[id].Word = term
		}
	}
	return all
}

// standalone is 1 for a term that often ends a phrase, as nouns do, and falls
// to a half for one that never does, such as "foreign".
func (s spelling) standalone() float32 {
	return min(1.5-float32(s.Leads)/float32(max(s.Uses, 1)), 1)
}

const shownKeywords = 10

// keywords spells a vector's heaviest terms.
func (s spellings) keywords(v sparse.Vector) (keywords []string) {
	for _, e := range v {
		if word := s[e.ID].Word; word != "" && len(keywords) < shownKeywords && !slices.Contains(keywords, word) {
			keywords = append(keywords, word)
		}
	}
	return keywords
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
