package content

import (
	"slices"
	"sync/atomic"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/topk"
	"example.com/usher/internal/site"
)

const (
	neighbourCount = 32
	// gistTerms is how many of a page's heaviest terms stand for it where speed
	// matters more than the last decimal.
	gistTerms = 64
)

func (t *Texts) buildIndex() {
	vectors := make([]sparse.Vector, len(t.documents))
	t.titles = titleIndex{}
	for id, d := range t.documents {
		if d != nil {
			vectors[id] = d.indexed()
			t.note(&absent, d)
		}
	}
	t.index = sparse.NewIndex(vectors)
}

// replace adds or replaces a document. One whose text is as it was costs nothing more.
func (t *Texts) replace(d *document) {
	old := t.document(d.ID)
	t.documents = site.Pad(t.documents, int(d.ID)+1)
	t.documents[d.ID] = d
	t.note(old, d)
	if !slices.Equal(old.Terms, d.Terms) || old.Listed != d.Listed {
		t.index.Replace(int32(d.ID), d.indexed())
		t.neighbours[d.ID].Store(nil)
		t.changed = append(t.changed, d.ID)
	}
}

// note keeps what a search needs of a document that has replaced another.
func (t *Texts) note(old, d *document) {
	t.stats, t.neighbours = site.Pad(t.stats, int(d.ID)+1), site.Pad(t.neighbours, int(d.ID)+1)
	t.stats[d.ID] = stats{
		norm: d.Norm, length: float32(d.Length), titleKeys: int32(len(d.TitleKeys)),
		language: int16(max(0, slices.Index(t.languages, d.Language))), directory: d.Directory,
	}
	t.totalLength += float64(d.Length - old.Length)
	t.titles.replace(old, d)
	if t.neighbours[d.ID] == nil {
		t.neighbours[d.ID] = new(atomic.Pointer[nearestPages])
	}
}

func (d *document) indexed() sparse.Vector {
	if !d.Listed {
		return nil
	}
	return d.Terms
}

// nearestPages is the result of a search, as of some number of changes.
type nearestPages struct {
	pages   []site.ScoredPage
	changes int
	similar atomic.Pointer[[]site.ScoredPage] // made from pages when first asked for
}

// nearest returns the k listed pages nearest to a query, among those that allow
// accepts. Where the cache has an earlier result, it only tries the pages changed since.
func (t *Texts) nearest(cache *atomic.Pointer[nearestPages], query sparse.Vector, k int, allow func(int32) bool) []site.ScoredPage {
	const maxTried = 256 // more cost as much as a search
	known := cache.Load()
	if known != nil && known.changes == len(t.changed) {
		return known.pages
	}
	s := t.borrow()
	defer t.scratch.Put(s)
	found := &nearestPages{changes: len(t.changed)}
	hasChanged := func(p site.ScoredPage) bool { return slices.Contains(t.changed[known.changes:], p.Page) }
	if known == nil || len(t.changed)-known.changes > maxTried || slices.ContainsFunc(known.pages, hasChanged) {
		found.pages = scored(t.index.Nearest(query, k, allow, &s.search))
	} else {
		found.pages = slices.Clone(known.pages)
		s.page.Reset(t.vocabulary.size())
		s.page.Add(query, 1)
		for _, id := range slices.Compact(slices.Sorted(slices.Values(t.changed[known.changes:]))) {
			if cosine := s.page.Dot(t.documents[id].indexed()); cosine > 0 && (allow == nil || allow(int32(id))) {
				found.pages = append(found.pages, site.ScoredPage{Page: id, Score: cosine})
			}
		}
		found.pages = topk.First(found.pages, k, site.ByScore)
	}
	cache.Store(found)
	return found.pages
}

func scored(entries []sparse.Entry) []site.ScoredPage {
	pages := make([]site.ScoredPage, len(entries))
	for i, e := range entries {
		pages[i] = site.ScoredPage{Page: site.PageID(e.ID), Score: e.Weight}
	}
	return pages
}

// Neighbours lists the listed pages whose text is most like a page's, best
// first, with their cosines. Other versions of a manual would crowd out the rest, and are left out.
func (t *Texts) Neighbours(id site.PageID) []site.ScoredPage {
	d := t.document(id)
	if len(d.Terms) == 0 {
		return nil
	}
	if known := t.neighbours[id].Load(); known != nil && known.changes == len(t.changed) {
		return known.pages // without making the closure below
	}
	return t.nearest(t.neighbours[id], d.Terms, neighbourCount, t.other(id))
}

// other accepts the pages that may be a page's neighbours.
func (t *Texts) other(id site.PageID) func(page int32) bool {
	return func(page int32) bool { return page != int32(id) && t.sameVersion(id, site.PageID(page)) }
}
