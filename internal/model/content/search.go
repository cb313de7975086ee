package content

import (
	"maps"
	"slices"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

// maxQueryTerms bounds the work of one search.
const maxQueryTerms = 32

// A sense is what a term amounts to in a query, as one language reads it.
type sense struct {
	language      int32 // its place in Languages
	weight, share float32
}

// A shelf is what a search must know of each page that it meets. Shelves lie
// side by side, where looking at the pages themselves would miss the cache each time.
type shelf struct {
	language int32
	recent   bool
}

// shelve notes a page of a model that is not yet in use.
func (m *Model) shelve(p *page) {
	m.search.shelves[p.ID] = shelf{int32(slices.Index(m.Languages, p.Language)), p.recent}
}

// Search finds the listed pages that have the words, among those that allow
// accepts (nil accepts all). Each page is matched with the words as its own
// language reads them. Its score is their cosine, times the square of the share
// of their terms that it has, so that pages with all of them tend to come first.
func (m *Model) Search(words string, limit int, allow func(site.PageID) bool) []site.ScoredPage {
	senses := map[int32][]sense{}
	for number, language := range m.Languages {
		query, count := m.vocabulary.query(words, language)
		for _, term := range query.Head(maxQueryTerms) {
			senses[term.ID] = append(senses[term.ID], sense{int32(number), term.Weight, 1 / float32(count)})
		}
	}
	s := m.borrow()
	defer m.scratch.Put(s)
	s.candidates.Reset(len(m.pages))
	s.matched.Reset(len(m.pages))
	for _, term := range slices.Sorted(maps.Keys(senses)) {
		m.match(m.search.trained.Postings(term), false, senses[term], s)
		if m.search.recent != nil {
			m.match(m.search.recent.Postings(term), true, senses[term], s)
		}
	}
	s.entries = s.candidates.Entries(s.entries)
	s.candidates.Reset(len(m.pages))
	for _, e := range s.entries {
		share := s.matched.At(e.ID)
		s.candidates.AddAt(e.ID, e.Weight*share*share)
	}
	return scored(s.candidates.Top(limit, func(id int32) bool { return allow == nil || allow(site.PageID(id)) }, s.entries))
}

// match credits the pages that have a term, from the trained index or the recent one.
func (m *Model) match(postings []sparse.Entry, recent bool, senses []sense, s *scratch) {
	for _, posting := range postings {
		shelf := m.search.shelves[posting.ID]
		for _, sense := range senses {
			if shelf.recent == recent && shelf.language == sense.language {
				s.candidates.AddAt(posting.ID, sense.weight*posting.Weight)
				s.matched.AddAt(posting.ID, sense.share)
			}
		}
	}
}
