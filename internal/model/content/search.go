package content

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

const (
	maxQueryKeys   = 32  // bounds the work of one search
	stopWordRarity = 0.3 // a term on half of the pages has 0.7

	// BM25's usual k1 and b.
	saturation   = 1.2
	lengthEffect = 0.75
	// directoryText scales a directory's text score, since an index has the words of all that it lists.
	directoryText = 0.5

	// Text scores up to 1, and so do the words of a title. These come on top.
	phraseBonus  = 0.5 // the title has the whole query, in order
	literalBonus = 0.5 // and is that, letter for letter
	bestScore    = 2 + phraseBonus + literalBonus
)

// stats are what a search must know of each page that it meets. They lie side
// by side, where looking at the documents themselves would miss the cache each time.
type stats struct {
	norm, length float32
	titleKeys    int32
	language     int16 // its place in languages
	directory    bool
}

// A searchQuery is a search's words as each of the site's languages reads them.
type searchQuery struct {
	words   string
	phrases [][]key         // by language
	senses  map[key][]sense // each by language
}

// A sense is what a key amounts to in one language's reading of a query.
type sense struct {
	weight float32 // its share of the query's rarity
	share  float32 // of the query's terms
	uses   int32
}

func (t *Texts) readQuery(words string) searchQuery {
	q := searchQuery{words: strings.Join(strings.Fields(words), " "), senses: map[key][]sense{}}
	for i, language := range t.languages {
		phrase := t.vocabulary.keys(words, language)
		phrase = phrase[:min(len(phrase), maxQueryKeys)]
		q.phrases = append(q.phrases, phrase)
		var rarities, termCount float32
		for _, k := range phrase {
			if rarities += t.keyRarity(k); k >= 0 {
				termCount++
			}
		}
		for _, k := range phrase {
			if q.senses[k] == nil {
				q.senses[k] = make([]sense, len(t.languages))
			}
			s := &q.senses[k][i]
			*s = sense{s.weight + t.keyRarity(k)/rarities, s.share + 1/max(termCount, 1), s.uses + 1}
		}
	}
	return q
}

func (t *Texts) keyRarity(k key) float32 {
	if k < 0 {
		return stopWordRarity
	}
	return t.vocabulary.rarity(k)
}

// A hit is what one page has of a query.
type hit struct {
	text, share float32 // BM25, and the share of the query's terms
	title       float32 // the share of the query's rarity
	titleKeys   int32   // of the query's
}

// hits are those of one search, by page. Between searches all are zero.
type hits struct {
	byPage []hit
	pages  []int32
}

func (h *hits) of(page int32) *hit {
	if h.byPage[page] == (hit{}) {
		h.pages = append(h.pages, page)
	}
	return &h.byPage[page]
}

// Search finds the listed pages that have the words, among those that allow
// accepts (nil accepts all). Each page is matched with the words as its own
// language reads them. Its score, at most 1, adds how well its title matches to
// the BM25 of its text (Robertson and Zaragoza, 2009). The cost is that of
// reading the words' postings once. Of a page's versions, only the best that matches is found.
func (t *Texts) Search(words string, limit int, allow func(site.PageID) bool) []site.ScoredPage {
	q, s := t.readQuery(words), t.borrow()
	defer t.scratch.Put(s)
	if len(s.hits.byPage) < len(t.documents) {
		s.hits.byPage = make([]hit, len(t.documents))
	}
	for _, k := range slices.Sorted(maps.Keys(q.senses)) {
		t.match(k, q.senses[k], &s.hits)
	}
	s.candidates.Reset(len(t.documents))
	for _, id := range s.hits.pages {
		s.candidates.AddAt(id, t.relevance(id, s.hits.byPage[id], &q))
		s.hits.byPage[id] = hit{}
	}
	s.hits.pages = s.hits.pages[:0]
	found := func(id site.PageID) bool { return s.candidates.At(int32(id)) > 0 && (allow == nil || allow(id)) }
	shown := func(id int32) bool { return found(site.PageID(id)) && !t.superseded(site.PageID(id), found) }
	// Mostly all the best may be shown, and then no others need be asked about.
	if s.entries = s.candidates.Top(limit, nil, s.entries); slices.ContainsFunc(s.entries, func(e sparse.Entry) bool { return !shown(e.ID) }) {
		s.entries = s.candidates.Top(limit, shown, s.entries)
	}
	return scored(s.entries)
}

// Finds reports whether a search has any result.
func (t *Texts) Finds(words string) bool { return len(t.Search(words, 1, nil)) > 0 }

// match credits the pages that have a key.
func (t *Texts) match(k key, senses []sense, hits *hits) {
	for _, id := range t.titles[k] {
		if l := &t.stats[id]; senses[l.language].uses > 0 {
			h := hits.of(int32(id))
			h.title += senses[l.language].weight
			h.titleKeys += senses[l.language].uses
		}
	}
	if k < 0 {
		return
	}
	commonness := 1 / t.vocabulary.rarity(k)
	perTerm := saturation * lengthEffect * float32(float64(t.catalogue.Size())/t.totalLength) // of a page's length
	for _, posting := range t.index.Postings(k) {
		if l := &t.stats[posting.ID]; senses[l.language].uses > 0 {
			root := posting.Weight * l.norm * commonness // of the term's count, by undoing its weighing
			h := hits.of(posting.ID)
			h.text += senses[l.language].weight * root * root / (root*root + saturation*(1-lengthEffect) + perTerm*l.length)
			h.share += senses[l.language].share
		}
	}
}

func (t *Texts) relevance(id int32, h hit, q *searchQuery) float32 {
	l := &t.stats[id]
	phrase := q.phrases[l.language]
	hasAll := int(h.titleKeys) == len(phrase)
	if h.share == 0 && !hasAll {
		return 0 // some stop words are no match
	}
	score := h.text * h.share
	if l.directory {
		score *= directoryText
	}
	if h.titleKeys > 0 {
		// A title counts for little unless it has most of the query, and for more if it has little else.
		filled, squared := min(float32(h.titleKeys)/float32(l.titleKeys), 1), h.title*h.title
		score += squared * squared * (1 + filled) / 2
	}
	if hasAll && (len(phrase) == 1 || hasPhrase(t.documents[id].TitleKeys, phrase)) {
		score += phraseBonus
		if h.titleKeys == l.titleKeys && strings.EqualFold(t.catalogue.Page(site.PageID(id)).Title, q.words) {
			score += literalBonus
		}
	}
	return score / bestScore
}
