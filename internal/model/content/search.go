package content

import (
	"maps"
	"slices"
	"strings"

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

// A shelf is what a search must know of each page that it meets. Shelves lie
// side by side, where looking at the pages themselves would miss the cache each time.
type shelf struct {
	norm, length      float32
	titleKeys         int32
	language          int16 // its place in Languages
	recent, directory bool
}

// shelve notes a page of a model that is not yet in use.
func (m *Model) shelve(p *page) {
	m.search.totalLength += float64(p.Length) - float64(m.search.shelves[p.ID].length)
	m.search.shelves[p.ID] = shelf{
		norm: p.Norm, length: float32(p.Length), titleKeys: int32(len(p.TitleKeys)), recent: p.recent,
		language: int16(slices.Index(m.Languages, p.Language)), directory: m.KindOf(p.ID) == site.Directory,
	}
}

// An inquiry is a search's words as each of the site's languages reads them.
type inquiry struct {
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

func (m *Model) readQuery(words string) inquiry {
	q := inquiry{words: strings.Join(strings.Fields(words), " "), senses: map[key][]sense{}}
	for i, language := range m.Languages {
		phrase := m.vocabulary.keys(words, language)
		phrase = phrase[:min(len(phrase), maxQueryKeys)]
		q.phrases = append(q.phrases, phrase)
		var rarities, termCount float32
		for _, k := range phrase {
			if rarities += m.keyRarity(k); k >= 0 {
				termCount++
			}
		}
		for _, k := range phrase {
			if q.senses[k] == nil {
				q.senses[k] = make([]sense, len(m.Languages))
			}
			s := &q.senses[k][i]
			*s = sense{s.weight + m.keyRarity(k)/rarities, s.share + 1/max(termCount, 1), s.uses + 1}
		}
	}
	return q
}

func (m *Model) keyRarity(k key) float32 {
	if k < 0 {
		return stopWordRarity
	}
	return m.vocabulary.rarity(k)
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
func (m *Model) Search(words string, limit int, allow func(site.PageID) bool) []site.ScoredPage {
	q, s := m.readQuery(words), m.borrow()
	defer m.scratch.Put(s)
	if len(s.hits.byPage) < len(m.pages) {
		s.hits.byPage = make([]hit, len(m.pages))
	}
	for _, k := range slices.Sorted(maps.Keys(q.senses)) {
		m.match(k, q.senses[k], false, &s.hits)
		if m.search.recent != nil {
			m.match(k, q.senses[k], true, &s.hits)
		}
	}
	s.candidates.Reset(len(m.pages))
	for _, id := range s.hits.pages {
		s.candidates.AddAt(id, m.relevance(id, s.hits.byPage[id], &q))
		s.hits.byPage[id] = hit{}
	}
	s.hits.pages = s.hits.pages[:0]
	found := func(id site.PageID) bool { return s.candidates.At(int32(id)) > 0 && (allow == nil || allow(id)) }
	s.entries = s.candidates.Top(limit, func(id int32) bool { return found(site.PageID(id)) && !m.superseded(site.PageID(id), found) }, s.entries)
	return scored(s.entries)
}

// match credits the pages that have a key, from the trained indexes or the recent ones.
func (m *Model) match(k key, senses []sense, recent bool, hits *hits) {
	texts, titles := m.search.trained, m.search.trainedTitles
	if recent {
		texts, titles = m.search.recent, m.search.recentTitles
	}
	for _, pair := range titles.with(k) {
		if l := &m.search.shelves[int32(pair)]; l.recent == recent && senses[l.language].uses > 0 {
			h := hits.of(int32(pair))
			h.title += senses[l.language].weight
			h.titleKeys += senses[l.language].uses
		}
	}
	if k < 0 {
		return
	}
	commonness := 1 / m.vocabulary.rarity(k)
	perTerm := saturation * lengthEffect * float32(float64(m.listed)/m.search.totalLength) // of a page's length
	for _, posting := range texts.Postings(k) {
		if l := &m.search.shelves[posting.ID]; l.recent == recent && senses[l.language].uses > 0 {
			root := posting.Weight * l.norm * commonness // of the term's count, by undoing its weighing
			h := hits.of(posting.ID)
			h.text += senses[l.language].weight * root * root / (root*root + saturation*(1-lengthEffect) + perTerm*l.length)
			h.share += senses[l.language].share
		}
	}
}

func (m *Model) relevance(id int32, h hit, q *inquiry) float32 {
	l := &m.search.shelves[id]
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
	if hasAll && (len(phrase) == 1 || hasPhrase(m.pages[id].TitleKeys, phrase)) {
		score += phraseBonus
		if h.titleKeys == l.titleKeys && strings.EqualFold(m.pages[id].Card.Title, q.words) {
			score += literalBonus
		}
	}
	return score / bestScore
}
