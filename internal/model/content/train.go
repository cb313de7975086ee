package content

import (
	"context"
	"slices"
	"sync/atomic"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Input is what a model is trained from.
type Input struct {
	Pages    []site.Page      // every stored page, by URL; Train clears their texts and links
	History  *session.History // its index already numbers the pages and their links
	Users    []site.User
	Settings site.ContentSettings
	Former   []Category // the last model's, if any: derived categories tend to keep these names
}

// A trainer holds what Train needs and a model does not keep.
type trainer struct {
	*Model
	Input
	reader  *reader
	sources map[site.PageID]*site.Page
}

// Train builds a model. It works without pages, without traffic and without users.
//
// It clears the Text, Summary, Links and MenuLinks of each of in.Pages as soon as
// it has read them, so that the model grows into the memory that they held.
func Train(ctx context.Context, in Input) (*Model, error) {
	if in.History == nil {
		in.History = &session.History{Pages: site.NewPageIndex()}
	}
	m := &Model{vocabulary: vocabulary{}.fork(), scratch: newScratchPool()}
	t := &trainer{Model: m, Input: in, reader: newReader(&m.vocabulary), sources: map[site.PageID]*site.Page{}}
	if err := t.readPages(ctx); err != nil {
		return nil, err
	}
	for _, step := range []func(){t.readAddresses, t.findVersions, t.categorize, t.indexPages, t.clusterTastes, t.tune} {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step()
	}
	m.vocabulary.trained, m.vocabulary.added = m.vocabulary.added, nil
	return m, nil
}

func (t *trainer) readPages(ctx context.Context) error {
	ofPage, ofSite := languagesOf(t.Pages, nil)
	t.Languages = ofSite
	for i := range t.Pages {
		if err := ctx.Err(); err != nil {
			return err
		}
		if p := t.reader.read(&t.Pages[i], ofPage[i], t.History.Pages); p.ID != site.NoPage {
			t.put(p)
			t.sources[p.ID] = &t.Pages[i]
		}
		source := &t.Pages[i]
		source.Text, source.Summary, source.Links, source.MenuLinks = "", "", nil, nil
	}
	pagesWithTerm := make([]int32, t.vocabulary.size())
	for _, p := range t.pages {
		if p != nil && p.Card.Listed {
			for _, e := range p.Terms {
				pagesWithTerm[e.ID]++
			}
		}
	}
	t.vocabulary.weighting = newWeighting(pagesWithTerm, t.listed)
	for _, p := range t.pages {
		if p != nil {
			t.vocabulary.weigh(p)
		}
	}
	return nil
}

// put adds or replaces a page of a model that is not yet in use.
func (m *Model) put(p *page) {
	if missing := int(p.ID) + 1 - len(m.pages); missing > 0 {
		m.pages = append(m.pages, make([]*page, missing)...)
	}
	if m.Listed(p.ID) {
		m.listed--
	}
	if p.Card.Listed {
		m.listed++
	}
	m.pages[p.ID] = p
}

// With returns a model in which these pages are added, changed or gone. The
// index must number their URLs and links. Terms keep the rarity that training
// found and categories keep their numbers, so train again once much has changed.
func (m *Model) With(pages []site.Page, index *site.PageIndex) *Model {
	next := *m
	next.pages, next.Groups, next.vocabulary = slices.Clone(m.pages), slices.Clone(m.Groups), m.vocabulary.fork()
	ofPage, ofSite := languagesOf(pages, m.Languages)
	next.Languages = ofSite
	reader := newReader(&next.vocabulary)
	s := m.borrow()
	defer m.scratch.Put(s)

	var changed []site.PageID
	for i := range pages {
		p := reader.read(&pages[i], ofPage[i], index)
		if p.ID == site.NoPage {
			continue
		}
		p.recent = true
		next.vocabulary.weigh(p)
		next.adoptCategories(&pages[i], p)
		p.Categories = next.classify(&pages[i], p, s)
		next.put(p)
		changed = append(changed, p.ID)
	}
	next.moveMembers(m, changed)

	next.search.shelves = make([]shelf, len(next.pages))
	copy(next.search.shelves, m.search.shelves)
	for _, id := range changed {
		next.shelve(next.pages[id])
	}
	next.search.recent, next.search.recentTitles = next.indexOf(true), next.titlesOf(true)
	next.search.neighbours = make([]atomic.Pointer[[]site.ScoredPage], len(next.pages))
	next.search.exemplars = make([][]site.ScoredPage, len(next.Groups))
	copy(next.search.exemplars, m.search.exemplars)
	for i, c := range next.Groups {
		next.search.exemplars[i] = next.withRecent(next.search.exemplars[i], c.Terms, exemplarCount, nil, s)
	}
	return &next
}
