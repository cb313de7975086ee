// Package content is what Usher makes of the text of a site's pages: their terms,
// their categories, and which of them suit a page and a person's interests.
package content

import (
	"sync"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

// A Model may be asked about any page, even NoPage. Put needs exclusive access
// to it and to its catalogue. Callers must not change the slices that it returns.
type Model struct {
	Texts      *Texts
	Categories *Categories
	Formula    *Formula

	reader *reader // of the latest changes
}

func newModel(pages *catalogue.Catalogue) *Model {
	texts := &Texts{catalogue: pages, vocabulary: newVocabulary(nil, weighting{}), scratch: &sync.Pool{New: func() any { return new(scratch) }}}
	categories := &Categories{texts: texts}
	return &Model{Texts: texts, Categories: categories, Formula: &Formula{texts: texts, categories: categories}}
}

// A scratch is the reusable memory of one call.
type scratch struct {
	page, reading, answers, interests sparse.Sum // over terms
	candidates, seen                  sparse.Sum // over pages
	entries                           []sparse.Entry
	read                              [readingPages]site.ScoredPage
	gists                             []sparse.Vector
	search                            sparse.Workspace
	hits                              hits
}

// A Change is some pages whose text has been read, which is most of the work of putting them.
type Change struct {
	documents  []*document
	vocabulary vocabulary
	languages  []terms.Language
	reader     *reader
}

// Read prepares a change, and gives a language to the pages that lack one. It
// needs no lock, but no other change may be put until this one is.
func (m *Model) Read(pages []site.Page) *Change {
	c := &Change{vocabulary: m.Texts.vocabulary.fork(), languages: FillLanguages(pages, m.Texts.languages)}
	// A reader's words may have terms that only this change has, so it is handed on only once they are put.
	if c.reader, m.reader = m.reader, nil; c.reader == nil || c.reader.words.size() >= maxLiveWords {
		c.reader = newReader(nil)
	}
	c.reader.vocabulary = &c.vocabulary
	for i := range pages {
		d := c.reader.read(&pages[i], c.languages[0])
		c.vocabulary.weigh(d)
		c.documents = append(c.documents, d)
	}
	return c
}

// Put takes in the ith page of a change, which the catalogue has just been given. Terms keep the
// rarity that training found and categories keep their numbers, so train again once much has changed.
func (m *Model) Put(c *Change, i int, source *site.Page, id site.PageID) {
	m.Texts.vocabulary.absorb(&c.vocabulary)
	m.Texts.languages, m.reader = c.languages, c.reader
	d := c.documents[i]
	d.ID, d.Directory = id, m.Categories.KindOf(id) == site.Directory
	m.Texts.replace(d)
	m.Categories.put(source, d)
}

// Tags stand for what a page has in common with others: its categories and its chief terms.
func (m *Model) Tags(id site.PageID) (tags []uint64) {
	const chiefTerms = 4
	for _, category := range m.Categories.Of(id) {
		tags = append(tags, 1<<32|uint64(category))
	}
	// A term that few pages have would need a mean of its own, and lend it to nobody.
	for _, term := range m.Texts.document(id).Terms.Head(4 * chiefTerms) {
		if pages := len(m.Texts.index.Postings(term.ID)); pages >= max(3, len(m.Texts.documents)/2000) && len(tags) < 2*chiefTerms {
			tags = append(tags, uint64(term.ID))
		}
	}
	return tags
}
