package content

import (
	"slices"
	"sync/atomic"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

const (
	neighbourCount = 32
	// gistTerms is how many of a page's heaviest terms stand for it where speed
	// matters more than the last decimal.
	gistTerms = 64
)

// A searcher finds listed pages by their terms. Pages that came by With are in
// a small index of their own, so that the large one and its results are kept.
type searcher struct {
	trained, recent             *sparse.Index // recent is nil until With
	trainedTitles, recentTitles titleIndex
	// Neighbours are found when first asked for: among the trained pages, and among all.
	trainedNeighbours, neighbours []atomic.Pointer[[]site.ScoredPage]
	shelves                       []shelf             // by page
	totalLength                   float64             // of all pages, in terms
	exemplars                     [][]site.ScoredPage // by category, the pages nearest to its keywords
}

func (m *Model) indexPages() {
	cache := make([]atomic.Pointer[[]site.ScoredPage], len(m.pages))
	m.search = searcher{trainedNeighbours: cache, neighbours: cache, shelves: make([]shelf, len(m.pages))}
	for _, p := range m.pages {
		if p != nil {
			m.shelve(p)
		}
	}
	m.search.trained, m.search.trainedTitles = m.indexOf(false), m.titlesOf(false)
	s := m.borrow()
	defer m.scratch.Put(s)
	for _, c := range m.Groups {
		m.search.exemplars = append(m.search.exemplars, m.nearest(c.Terms, exemplarCount, nil, s))
	}
}

func (m *Model) indexOf(recent bool) *sparse.Index {
	documents := make([]sparse.Vector, len(m.pages))
	for id, shelf := range m.search.shelves {
		if p := m.pages[id]; shelf.recent == recent && p != nil && p.Card.Listed {
			documents[id] = p.Terms
		}
	}
	return sparse.NewIndex(documents)
}

// nearest returns the k listed pages nearest to a query. allow may be nil.
func (m *Model) nearest(query sparse.Vector, k int, allow func(int32) bool, s *scratch) []site.ScoredPage {
	return m.withRecent(scored(m.search.trained.Nearest(query, k, allow, &s.search)), query, k, allow, s)
}

// withRecent brings an earlier result for a query up to date.
func (m *Model) withRecent(found []site.ScoredPage, query sparse.Vector, k int, allow func(int32) bool, s *scratch) []site.ScoredPage {
	if m.search.recent == nil {
		return found
	}
	all := m.search.recent.Nearest(query, k, allow, &s.search)
	for _, f := range found {
		if !m.pages[f.Page].recent {
			all = append(all, sparse.Entry{ID: int32(f.Page), Weight: f.Score})
		}
	}
	slices.SortFunc(all, sparse.Heavier)
	return scored(all.Head(k))
}

func scored(entries []sparse.Entry) []site.ScoredPage {
	pages := make([]site.ScoredPage, len(entries))
	for i, e := range entries {
		pages[i] = site.ScoredPage{Page: site.PageID(e.ID), Score: e.Weight}
	}
	return pages
}

func entries(pages []site.ScoredPage) sparse.Vector {
	v := make(sparse.Vector, len(pages))
	for i, p := range pages {
		v[i] = sparse.Entry{ID: int32(p.Page), Weight: p.Score}
	}
	return v
}

// Neighbours lists the listed pages whose text is most like a page's, best
// first, with their cosines. Other versions of a manual would crowd out the rest, and are left out.
func (m *Model) Neighbours(id site.PageID) []site.ScoredPage {
	p := m.page(id)
	if len(p.Terms) == 0 {
		return nil
	}
	if known := m.search.neighbours[id].Load(); known != nil {
		return *known
	}
	s := m.borrow()
	defer m.scratch.Put(s)
	other := func(page int32) bool { return page != int32(id) && m.sameVersion(id, site.PageID(page)) }
	var found []site.ScoredPage
	if p.recent {
		found = m.nearest(p.Terms, neighbourCount, other, s)
	} else {
		trained := m.search.trainedNeighbours[id].Load()
		if trained == nil {
			trained = new(scored(m.search.trained.Nearest(p.Terms, neighbourCount, other, &s.search)))
			m.search.trainedNeighbours[id].Store(trained)
		}
		found = m.withRecent(*trained, p.Terms, neighbourCount, other, s)
	}
	m.search.neighbours[id].Store(&found)
	return found
}

// Similarities sets out[i] to the cosine between to[i] and the weighted sum of
// from. Only each page's heaviest terms count, so it is a little low for long pages.
func (m *Model) Similarities(from []site.ScoredPage, to []site.PageID, out []float32) {
	s := m.borrow()
	defer m.scratch.Put(s)
	s.page.Reset(m.vocabulary.size())
	for _, f := range from {
		s.page.Add(m.page(f.Page).Terms.Head(2*gistTerms), f.Score)
	}
	factor := s.page.UnitFactor()
	if factor == 0 {
		clear(out[:len(to)])
		return
	}
	s.gists = s.gists[:0]
	for _, id := range to {
		s.gists = append(s.gists, m.page(id).Terms.Head(gistTerms))
	}
	for i, dot := range s.page.Dots(s.gists) {
		out[i] = factor * dot
	}
}
