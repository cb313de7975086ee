package content

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"example.com/usher/internal/mining/minhash"
	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

const (
	// titleWeight is added to the square root of the count of a term that is in the title.
	titleWeight = 2
	// attributeCount makes an attribute's value weigh a little less than a word of the title.
	attributeCount                       = 4
	maxAttributeTerms, maxAttributeBytes = 32, 64
	maxKnownWords                        = 1_000_000 // of one language
	maxLiveWords                         = 50_000    // kept between changes to a trained model
)

// A reader turns imported pages into a model's, and adds to its vocabulary.
type reader struct {
	vocabulary *vocabulary
	words      wordCache
	sequence   []int32
	characters []int32 // of the page at hand, apart from the sequence since they add nothing to its wording
	counts     sparse.Sum
}

// A wordCache holds each language's words by spelling, since stemming is slow.
type wordCache map[terms.Language]map[string]*word

func (c wordCache) size() (n int) {
	for _, words := range c {
		n += len(words)
	}
	return n
}

// A word is one spelling in one language.
type word struct {
	terms      []int32
	characters []int32 // the terms of those that are words by themselves
	uses       int     // on listed pages
	leads      int     // those of its uses that run straight on into another term
}

func newReader(v *vocabulary) *reader {
	return &reader{vocabulary: v, words: wordCache{}}
}

// read leaves the document's Terms as frequencies, for the vocabulary to weigh.
func (r *reader) read(source *site.Page, usual terms.Language) *document {
	if source.Gone {
		return new(document)
	}
	language := cmp.Or(languageOf(source), usual)
	p := &document{Language: language, Listed: source.InCatalogue()}
	r.characters = r.characters[:0]
	title := r.appendTerms(r.sequence[:0], source.Title, language, p.Listed)
	r.sequence = r.appendTerms(title, cmp.Or(source.Text, source.Summary), language, p.Listed)
	r.sequence = r.appendTerms(r.sequence, source.Attributes.Get(site.Brand).Text, language, p.Listed)
	p.Length, p.TitleKeys = int32(len(r.sequence)), r.vocabulary.keys(source.Title, language)
	p.Wording = minhash.Of(r.sequence)

	attributes := r.attributeTerms(source.Attributes)
	r.counts.Reset(r.vocabulary.size())
	inTitle := 0 // a Sum lists its entries as they first came, so the title's lead
	for i, term := range r.sequence {
		if i < len(title) && r.counts.At(term) == 0 {
			inTitle++
		}
		r.counts.AddAt(term, 1)
	}
	for _, term := range r.characters {
		r.counts.AddAt(term, 1)
	}
	for _, term := range attributes {
		r.counts.AddAt(term, attributeCount)
	}
	p.Terms = r.counts.Entries(nil)
	for i, e := range p.Terms {
		p.Terms[i].Weight = float32(math.Sqrt(float64(e.Weight)))
		if i < inTitle {
			p.Terms[i].Weight += titleWeight
		}
	}
	return p
}

// attributeTerms has a term for each short text of a page's attributes, such as its colour or author.
// No search can spell such a term, so a private attribute stays private.
func (r *reader) attributeTerms(attributes site.PageAttributes) (ids []int32) {
	for _, a := range attributes {
		for text := range a.Texts() {
			if a.Name != site.Currency && a.Name != site.Variants && len(text) <= maxAttributeBytes && len(ids) < maxAttributeTerms {
				ids = append(ids, r.vocabulary.add("\x00"+a.Name+"\x00"+strings.ToLower(text)))
			}
		}
	}
	return ids
}

// appendTerms appends a text's terms in order. Only public text may show how they are spelled.
func (r *reader) appendTerms(sequence []int32, text string, language terms.Language, public bool) []int32 {
	words := r.words[language]
	if words == nil {
		words = map[string]*word{}
		r.words[language] = words
	}
	var previous *word
	end := 0
	for start, spelling := range terms.Words(text) {
		w := words[spelling]
		if w == nil {
			w = new(word)
			for _, term := range language.Append(nil, spelling) {
				w.terms = append(w.terms, r.vocabulary.add(term))
			}
			for character := range terms.Characters(spelling) {
				w.characters = append(w.characters, r.vocabulary.add(character))
			}
			// A clause of Chinese is one spelling, and will not come again.
			if len(words) < maxKnownWords && (!terms.IsUnspaced(spelling) || terms.IsPlain(spelling)) {
				words[strings.Clone(spelling)] = w
			}
		}
		if public {
			w.uses++
			if previous != nil && w.terms != nil && text[end:start] == " " {
				previous.leads++
			}
		}
		previous, end = w, start+len(spelling)
		sequence, r.characters = append(sequence, w.terms...), append(r.characters, w.characters...)
	}
	return sequence
}

// languageOf is the language that a page declares, or else the one that its words show, if any.
func languageOf(p *site.Page) terms.Language {
	if declared := terms.LanguageOf(p.Language); declared != "" {
		return declared
	}
	return cmp.Or(terms.Guess(cmp.Or(p.Text, p.Summary)), terms.Guess(p.Title))
}

// FillLanguages gives each page that declares no language the one that its words show, or else
// the site's usual one. It returns the site's languages: the known ones, then any new ones by falling use.
func FillLanguages(pages []site.Page, known []terms.Language) []terms.Language {
	uses := map[terms.Language]int{}
	for i := range pages {
		language := languageOf(&pages[i])
		if pages[i].Language = cmp.Or(pages[i].Language, string(language)); language != "" && !slices.Contains(known, language) {
			uses[language]++
		}
	}
	languages := slices.Concat(known, slices.SortedFunc(maps.Keys(uses), func(a, b terms.Language) int {
		return cmp.Or(cmp.Compare(uses[b], uses[a]), cmp.Compare(a, b))
	}))
	if len(languages) == 0 {
		languages = []terms.Language{""}
	}
	for i := range pages {
		pages[i].Language = cmp.Or(pages[i].Language, string(languages[0]))
	}
	return languages
}
