package segments

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/model/segments/attribute"
)

const (
	// A word that is in this share of a group's requests is its subject, and needs no more words.
	subjectShare = 1.0 / 3
	phraseTitles = 3 // the fewest that have a phrase
	phraseWords  = 4 // the most
	// A folder's name of so few letters is likely an abbreviation, which means nothing by itself.
	shortFolder = 3
)

func isOneWord(text string) bool { return !strings.ContainsAny(text, " -") }

// complete makes a lone word fit for a name. One from titles, such as "holder", gives
// way to the phrase in which the group usually meets it, such as "candle holder".
func (p *portrait) complete(c *trait, everyone *portrait) {
	switch f := &p.vocabulary.features[c.feature]; {
	case f.facet != byWords || !isOneWord(f.text):
	case f.section:
		if utf8.RuneCountInString(f.text) <= shortFolder && !terms.IsUnspaced(f.text) {
			c.noun = " section"
		}
	case p.features[c.feature].Sum < subjectShare*float64(p.sampled):
		if phrase := p.usualPhrase(c.feature, everyone); phrase != "" {
			c.label, c.text = terms.Capitalized(phrase), fmt.Sprintf("%s, as in %q", c.text, phrase)
		}
	}
}

// usualPhrase returns the phrase with a word in it that a group asks for most beyond what everyone does, or "".
// One that is in more titles says more of the group, and of phrases that are nearly as good it takes the longest.
func (p *portrait) usualPhrase(word int32, everyone *portrait) string {
	type count struct {
		phrase string // as it is written
		titles int
		excess float64
	}
	v, counts := p.vocabulary, map[string]count{}
	for _, page := range slices.Sorted(maps.Keys(p.viewers)) {
		if p.viewers[page] < attribute.Few || !v.has(v.itemOf(want{page: page}), word) {
			continue
		}
		excess := share(p.viewers[page], p.sampled) - share(everyone.viewers[page], everyone.sampled)
		for _, phrase := range phrasesAround(v.features[word].text, p.vocabulary.Wording(page).Name) {
			key := strings.ToLower(phrase)
			counts[key] = count{cmp.Or(counts[key].phrase, phrase), counts[key].titles + 1, counts[key].excess + excess}
		}
	}
	worth := func(c count) float64 { return c.excess * math.Log(float64(c.titles)) }
	phrases := slices.DeleteFunc(slices.Collect(maps.Values(counts)), func(c count) bool { return c.titles < phraseTitles || c.excess <= 0 })
	if len(phrases) == 0 {
		return ""
	}
	byWorth := func(a, b count) int { return cmp.Compare(worth(a), worth(b)) }
	least := fragmentShare * worth(slices.MaxFunc(phrases, byWorth))
	phrases = slices.DeleteFunc(phrases, func(c count) bool { return worth(c) < least })
	return slices.MinFunc(phrases, func(a, b count) int {
		return cmp.Or(strings.Count(b.phrase, " ")-strings.Count(a.phrase, " "), byWorth(b, a), cmp.Compare(a.phrase, b.phrase))
	}).phrase
}

// phrasesAround lists a title's runs of several words that hold the given one.
// None has a number or punctuation in it, or begins or ends with a stop word.
func phrasesAround(word, title string) (phrases []string) {
	words := strings.Fields(title)
	at := slices.IndexFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
	isEdge := func(w string) bool {
		return utf8.RuneCountInString(strings.Trim(w, "-'")) > 1 && !terms.IsStopWord(strings.ToLower(w))
	}
	isBreak := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsMark(r) && !strings.ContainsRune(" -'’", r)
	}
	for first := max(0, at-phraseWords+1); first <= at; first++ {
		for last := max(at, first+1); last < min(len(words), first+phraseWords); last++ {
			phrase := strings.Join(words[first:last+1], " ")
			if isEdge(words[first]) && isEdge(words[last]) && !strings.ContainsFunc(phrase, isBreak) && !strings.Contains(phrase, " - ") && printable(phrase) {
				phrases = append(phrases, phrase)
			}
		}
	}
	return phrases
}
