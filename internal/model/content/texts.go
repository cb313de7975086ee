package content

import (
	"sync"
	"sync/atomic"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/mining/minhash"
	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/site"
)

// Texts finds and compares the imported pages by their terms.
type Texts struct {
	catalogue  *catalogue.Catalogue
	documents  []*document // by page; nil where never imported
	vocabulary vocabulary
	languages  []terms.Language // the usual one first
	editions   []edition        // by page; nil where the site has no manual in several versions
	// These are kept only for the next training's Reading.
	digest    uint64
	spellings spellings

	index       *sparse.Index // of the listed pages
	titles      titleIndex
	stats       []stats // by page
	totalLength float64 // of all pages, in terms
	// Neighbours are found when first asked for, and then follow the changes.
	neighbours []*atomic.Pointer[nearestPages]
	changed    []site.PageID // since the index was built
	scratch    *sync.Pool
}

// A document is what is kept of an imported page's text.
type document struct {
	ID        site.PageID
	Listed    bool
	Directory bool
	Language  terms.Language
	Terms     sparse.Vector
	Norm      float32 // the length that Terms had before it was scaled
	Length    int32   // of the title and text, in terms
	TitleKeys []key
	Wording   minhash.Sketch
}

func (d *document) isArticle() bool { return len(d.Terms) > 0 && !d.Directory }

// absent stands for any page that was never imported. It is never written to.
var absent document

func (t *Texts) document(id site.PageID) *document {
	if uint(id) >= uint(len(t.documents)) || t.documents[id] == nil {
		return &absent
	}
	return t.documents[id]
}

func (t *Texts) borrow() *scratch { return t.scratch.Get().(*scratch) }

// Fits reports whether a candidate may be suggested on the current page: it is
// in the same language and version, as far as is known, and is no near-duplicate.
func (t *Texts) Fits(current, candidate site.PageID) bool {
	return t.sameLanguage(current, candidate) && t.sameVersion(current, candidate) && !t.Duplicates(current, candidate)
}

func (t *Texts) sameLanguage(a, b site.PageID) bool {
	first, second := t.document(a).Language, t.document(b).Language
	return first == second || first == "" || second == ""
}

// The shares of their wording from which two pages are near-duplicates.
const (
	sameWording    = 0.75
	sameUnderTitle = 0.4 // two versions of one page may have drifted far apart
)

// Duplicates reports whether two pages say nearly the same in the same words.
func (t *Texts) Duplicates(a, b site.PageID) bool {
	p, q := t.document(a), t.document(b)
	if p == &absent || q == &absent {
		return false
	}
	shared := p.Wording.Resemblance(&q.Wording)
	return shared >= sameWording || shared >= sameUnderTitle && t.catalogue.Page(a).Title == t.catalogue.Page(b).Title
}
