// Package content is what Usher knows of a site's pages: their terms, their
// categories, and which of them suit a page and a person's interests.
package content

import (
	"sync"

	"example.com/usher/internal/mining/kprototypes"
	"example.com/usher/internal/mining/minhash"
	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

// A Model never changes, and is safe for concurrent use. Any page may be asked
// about, even NoPage. Callers must not change the slices that it returns.
type Model struct {
	facts
	pages      []*page // by PageID; nil where never imported
	vocabulary vocabulary

	listed  int
	named   map[string]int // categories, by nameKey
	shown   []Category
	search  searcher
	scratch *sync.Pool
}

// facts are the parts of a model that are stored as they are.
type facts struct {
	Languages  []terms.Language // the usual one first
	Addresses  []address        // by PageID, for the pages of the history
	Editions   []edition        // by PageID; nil where the site has no manual in several versions
	Groups     []category
	Tastes     kprototypes.Clustering // of questionnaire answers
	Parameters Tuning
}

// A Card is what is shown of a page.
type Card struct {
	Title, Summary, Image string
	Language              string // as declared, or else as guessed
	Kind                  site.PageKind
	Published             site.Time
	Listed                bool // in the catalogue
	NoPrefetch            bool
}

// A page is what is kept of an imported page, which is never its text.
type page struct {
	ID         site.PageID
	Card       Card
	Language   terms.Language
	Terms      sparse.Vector
	Norm       float32 // the length that Terms had before it was scaled
	Length     int32   // of the title and text, in terms
	TitleKeys  []key
	Wording    minhash.Sketch
	Links      []site.PageID
	Categories []int

	recent bool // came by With, so the trained index knows nothing true of it
}

// An address is what the history says of a page, imported or not.
type address struct {
	Views      int32
	Directory  bool
	Categories []int // only where it was not imported, or is grouped by its readers
}

// absent stands for any page that was never imported. It is never written to.
var absent page

func (m *Model) page(id site.PageID) *page {
	if id < 0 || int(id) >= len(m.pages) || m.pages[id] == nil {
		return &absent
	}
	return m.pages[id]
}

func (m *Model) address(id site.PageID) address {
	if id < 0 || int(id) >= len(m.Addresses) {
		return address{}
	}
	return m.Addresses[id]
}

// Card describes a page, and reports whether it was ever imported.
func (m *Model) Card(id site.PageID) (Card, bool) {
	p := m.page(id)
	if p == &absent {
		return Card{}, false
	}
	card := p.Card
	card.Kind = m.KindOf(id)
	return card, true
}

// Listed reports whether a page is in the catalogue.
func (m *Model) Listed(id site.PageID) bool { return m.page(id).Card.Listed }

// CatalogueSize counts the listed pages.
func (m *Model) CatalogueSize() int { return m.listed }

// Links lists the pages that a page links to: those in its text first, in order.
func (m *Model) Links(id site.PageID) []site.PageID { return m.page(id).Links }

// Published is a page's date, or 0.
func (m *Model) Published(id site.PageID) site.Time { return m.page(id).Card.Published }

// KindOf is the kind that a page was imported with, or else the one that its
// address and its traffic suggest.
func (m *Model) KindOf(id site.PageID) site.PageKind {
	if kind := m.page(id).Card.Kind; kind != "" {
		return kind
	}
	if m.address(id).Directory {
		return site.Directory
	}
	return site.Article
}

// IsIndex reports whether a page is surely a directory, where KindOf may guess.
func (m *Model) IsIndex(id site.PageID) bool { return m.page(id).Card.Kind == site.Directory }

// Fits reports whether a candidate may be suggested on the current page: it is
// in the same language and version, as far as is known, and is no near-duplicate.
func (m *Model) Fits(current, candidate site.PageID) bool {
	return m.sameLanguage(current, candidate) && m.sameVersion(current, candidate) && !m.Duplicates(current, candidate)
}

func (m *Model) sameLanguage(a, b site.PageID) bool {
	first, second := m.page(a).Language, m.page(b).Language
	return first == second || first == "" || second == ""
}

// The shares of their wording from which two pages are near-duplicates.
const (
	sameWording    = 0.75
	sameUnderTitle = 0.4 // two versions of one page may have drifted far apart
)

// Duplicates reports whether two pages say nearly the same in the same words.
func (m *Model) Duplicates(a, b site.PageID) bool {
	p, q := m.page(a), m.page(b)
	if p == &absent || q == &absent {
		return false
	}
	shared := p.Wording.Resemblance(&q.Wording)
	return shared >= sameWording || shared >= sameUnderTitle && p.Card.Title == q.Card.Title
}

// A scratch is the reusable memory of one call.
type scratch struct {
	page, reading, answers, interests sparse.Sum // over terms
	candidates, seen                  sparse.Sum // over pages
	entries                           []sparse.Entry
	gists                             []sparse.Vector
	search                            sparse.Workspace
	hits                              hits
}

func newScratchPool() *sync.Pool { return &sync.Pool{New: func() any { return new(scratch) }} }

func (m *Model) borrow() *scratch { return m.scratch.Get().(*scratch) }
