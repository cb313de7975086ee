package content

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/usher/internal/mining/terms"
)

const (
	maxLabels     = 800
	minLabelPages = 3
	leadingTerms  = 8 // a page bears the phrases of its title, and this many of its heaviest terms
	// maxLabelShare of the pages may bear a label; more, and it is the site's name or subject.
	maxLabelShare = 0.4
	// A label is a fragment if this share of the titles that have it go on in the same way.
	fragmentShare = 0.75
	// titleSpelling is how many uses in text one use in a title outvotes.
	titleSpelling = 10
	// On a site of some size, a word with less rarity than this is on two pages in three.
	subjectRarity, subjectPages = 0.4, 100
)

// A label is a word or a short phrase that might name a category.
type label struct {
	key       string // its terms, as text
	terms     []int32
	words     int
	pages     []int32 // places in the sample
	titles    int     // how many of those have it in the title
	spellings map[string]int
	familiar  bool // people know it as a category already
}

// labelsOf lists the labels that are borne by the most pages, but not by too many.
func (t *trainer) labelsOf(pages []*document, spellings spellings) []*label {
	byKey := map[string]*label{}
	for i, p := range pages {
		bear := func(phrase string, words int, inTitle bool) {
			ids := t.reader.appendTerms(nil, phrase, p.Language, false)
			if len(ids) == 0 || formalName.MatchString(phrase) || p.Language == "en" && participle.MatchString(phrase) {
				return
			}
			key := fmt.Sprint(ids)
			if byKey[key] == nil {
				byKey[key] = &label{key: key, terms: ids, words: words, spellings: map[string]int{}}
			}
			byKey[key].add(int32(i), phrase, inTitle)
		}
		for phrase, words := range phrasesOf(t.catalogue.Page(p.ID).Title, p.Language) {
			bear(phrase, words, true)
		}
		for _, e := range p.Terms.Head(leadingTerms) {
			bear(spellings[e.ID].Word, 1, false)
		}
	}
	t.markFamiliar(byKey)
	fragments := fragmentsOf(byKey)
	// On a small site, one title is enough.
	leastTitles, most := min(1+len(pages)/50, minLabelPages), max(int(maxLabelShare*float64(len(pages))), 1)
	maps.DeleteFunc(byKey, func(_ string, l *label) bool {
		tooRare := len(l.pages) < minLabelPages && l.titles < leastTitles
		tooCommon := len(l.pages) > most || len(pages) >= subjectPages && len(l.terms) == 1 && t.vocabulary.rarity(l.terms[0]) < subjectRarity
		return !l.familiar && (fragments[l] || tooRare || tooCommon)
	})
	labels := slices.SortedFunc(maps.Values(byKey), func(a, b *label) int {
		return cmp.Or(cmp.Compare(b.appeal()*float32(len(b.pages)), a.appeal()*float32(len(a.pages))), cmp.Compare(a.key, b.key))
	})
	return labels[:min(len(labels), maxLabels)]
}

func (l *label) add(page int32, spelling string, inTitle bool) {
	if len(l.pages) > 0 && l.pages[len(l.pages)-1] == page {
		return
	}
	l.pages = append(l.pages, page)
	if inTitle {
		l.titles++
		l.spellings[spelling] += titleSpelling
	} else {
		l.spellings[spelling]++
	}
}

// markFamiliar marks the last model's names, and those that questionnaires
// answer to, and keeps their spelling. They still need a listed page to bear them.
func (t *trainer) markFamiliar(byKey map[string]*label) {
	answered := map[string]bool{}
	for _, user := range t.Users {
		for name := range user.Interests {
			answered[nameKey(name)] = true
		}
	}
	for _, l := range byKey {
		for _, spelling := range slices.Sorted(maps.Keys(l.spellings)) {
			if answered[nameKey(spelling)] {
				l.familiar, l.spellings = true, map[string]int{spelling: 1}
			}
		}
	}
	for _, former := range t.Former {
		for _, language := range t.languages {
			l := byKey[fmt.Sprint(t.reader.appendTerms(nil, former.Name, language, false))]
			if l != nil && former.Origin == FromText {
				l.familiar, l.spellings = true, map[string]int{former.Name: 1}
			}
		}
	}
}

// fragmentsOf finds the labels that mostly occur within a longer one, as
// "foreign data" does in "foreign data wrapper".
func fragmentsOf(byKey map[string]*label) map[*label]bool {
	fragments := map[*label]bool{}
	for _, whole := range byKey {
		for cut := 1; cut < len(whole.terms) && whole.words > 1; cut++ {
			for _, ids := range [][]int32{whole.terms[:cut], whole.terms[cut:]} {
				if part := byKey[fmt.Sprint(ids)]; part != nil && float64(len(whole.pages)) >= fragmentShare*float64(len(part.pages)) {
					fragments[part] = true
				}
			}
		}
	}
	return fragments
}

// name is the label's most frequent spelling. Capitals count for more in a short
// word, which may be an acronym, and for less in a long one.
func (l *label) name() (name string) {
	const acronymBytes = 4
	most := 0
	for spelling, n := range l.spellings {
		if capitals := spelling == strings.ToUpper(spelling); capitals == (len(spelling) <= acronymBytes) {
			n *= 2 * titleSpelling
		}
		if n > most || n == most && spelling > name {
			name, most = spelling, n
		}
	}
	return terms.Capitalized(name)
}

// appeal prefers what authors put in titles to what they only write, a phrase
// to a word, and a name in use to a new one.
func (l *label) appeal() float32 {
	appeal := 0.35 + 0.65*float32(min(l.titles, 3))/float32(min(len(l.pages), 3))
	if l.words > 1 {
		appeal *= 1.2
	}
	if l.familiar {
		appeal *= 4
	}
	return appeal
}

var (
	// numbering is how titles such as "Chapter 5. " and "第5章 " begin.
	numbering    = regexp.MustCompile(`^(\pL+[\pZ]?([0-9]+|[A-Z]|[IVXL]+)[.:]|\p{Han}+[0-9A-Z]+\p{Han}?)\pZ`)
	romanNumeral = regexp.MustCompile(`^[IVX]+$`)
	participle   = regexp.MustCompile(`[a-z]{2}[^e]ed$`)
	// formalName is a part of any book or site, and no subject.
	formalName = regexp.MustCompile(`(?i)^(` +
		`preface|foreword|introduction|overview|appendix|chapter|contents|index|home|page|examples?|using|usage|miscellaneous|notes?|` +
		`prefazione|introduzione|appendice|capitolo|indice|préface|annexe|chapitre|sommaire|vorwort|einleitung|anhang|kapitel|inhalt|` +
		`prefacio|prefácio|introducción|introdução|apéndice|apêndice|capítulo|índice|序章|序文|概要|付録|補遺|目次|索引|前言|序言|附录|目录)$`)
)

// phrasesOf yields a title's runs of up to three plain words, each with its
// number of words. None begins or ends with a stop word or at a hyphen.
func phrasesOf(title string, language terms.Language) iter.Seq2[string, int] {
	title = numbering.ReplaceAllString(title, "")
	const cannotBegin = -1
	return func(yield func(string, int) bool) {
		var starts []int // of the words since the last break
		end := 0
		for start, word := range terms.Words(title) {
			gap := title[end:start]
			if !slices.Contains([]string{"", " ", "-", "/"}, gap) {
				starts = starts[:0]
			}
			end = start + len(word)
			switch {
			case len(language.Append(nil, word)) == 0 && hasLetter(word):
				starts = append(starts, cannotBegin)
				continue
			case !terms.IsPlain(word) || romanNumeral.MatchString(word):
				starts = starts[:0]
			case gap == "-":
				starts = append(starts, cannotBegin)
			default:
				starts = append(starts, start)
			}
			for words := 1; words <= min(maxNameWords, len(starts)) && !strings.HasPrefix(title[end:], "-"); words++ {
				if first := starts[len(starts)-words]; first != cannotBegin && !yield(title[first:end], words) {
					return
				}
			}
		}
	}
}
