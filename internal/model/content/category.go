package content

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

// Categories are the topics of a site, and say which pages are in which.
type Categories struct {
	texts     *Texts
	groups    []category
	addresses []address // by page

	named     map[string]int // by nameKey
	shown     []Category
	exemplars []*atomic.Pointer[nearestPages] // by category, the pages nearest to its keywords
}

// An address is what training found of a page, imported or not.
type address struct {
	Views      int32
	Directory  bool
	Categories []int
}

func (m *Categories) address(id site.PageID) address {
	if uint(id) >= uint(len(m.addresses)) {
		return address{}
	}
	return m.addresses[id]
}

// KindOf is the kind that a page was imported with, or else the one that its address and its traffic suggest.
func (m *Categories) KindOf(id site.PageID) site.PageKind {
	if kind := m.texts.catalogue.Page(id).Kind; kind != "" {
		return kind
	}
	if m.address(id).Directory {
		return site.Directory
	}
	return site.Article
}

// A Category is a topic of the site.
type Category struct {
	Name     string
	Keywords []string
	Pages    int    // a category that has none left is not to be shown
	Origin   string // one of the From constants
	Edited   bool   // it was found without the owner, who then changed its keywords
}

// Where a category came from.
const (
	FromPages   = "pages"   // the pages declare it
	FromOwner   = "owner"   // a keyword list in the settings
	FromText    = "text"    // derived from what the pages say
	FromAddress = "address" // derived from their addresses
	FromReaders = "readers" // pages that the same people read
)

type category struct {
	Name, Origin string
	Keywords     []string
	Terms        sparse.Vector // its keywords, over which an interest in it is spread
	Added        sparse.Vector // those that only the owner gave it, which draw pages in beside its own
	Edited       bool
	Members      []site.PageID // those that may be named, newest first
	Listings     []site.PageID // those of them that are directories, which would be slow to find among the rest
}

// isFromLog reports whether a category was made without reading any page.
func (c *category) isFromLog() bool { return c.Origin == FromAddress || c.Origin == FromReaders }

const (
	maxCategories = 50 // beside the owner's
	categoryTerms = 48
	exemplarCount = 48
)

// List lists the categories. A category's number is its place here. The list may be kept.
func (m *Categories) List() []Category { return m.shown }

// Named finds a category's number, without regard to case.
func (m *Categories) Named(name string) (int, bool) {
	c, ok := m.named[nameKey(name)]
	return c, ok
}

func nameKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// SameName reports whether two names are those of one category.
func SameName(a, b string) bool { return nameKey(a) == nameKey(b) }

// Of lists the categories of a page, imported or not.
func (m *Categories) Of(id site.PageID) []int { return m.address(id).Categories }

// Newest lists a category's pages, newest first, and by views where they have
// no dates. They are listed pages, except in a category made from addresses
// or readers, which also has those that enough people viewed.
func (m *Categories) Newest(category int) []site.PageID { return m.groups[category].Members }

// Directories lists those of Newest that are directories.
func (m *Categories) Directories(category int) []site.PageID { return m.groups[category].Listings }

func (m *Categories) newer(a, b site.PageID) int {
	pages := m.texts.catalogue
	return cmp.Or(cmp.Compare(pages.Page(b).Published, pages.Page(a).Published), cmp.Compare(m.address(b).Views, m.address(a).Views), cmp.Compare(a, b))
}

// queryResults is how many pages speak for a query that has no category's keywords.
const queryResults = 5

// OfQuery lists the categories that a search is about: the one that
// it names, those whose keywords it has, or else those of the pages it finds.
func (m *Categories) OfQuery(words string) []int {
	if c, ok := m.Named(words); ok {
		return []int{c}
	}
	s := m.texts.borrow()
	defer m.texts.scratch.Put(s)
	if found := m.closestToWords(words, s); found != nil {
		return found
	}
	votes := make([]float32, len(m.groups))
	for _, result := range m.texts.Search(words, queryResults, nil) {
		for _, c := range m.Of(result.Page) {
			votes[c] += result.Score
		}
	}
	return leaders(votes)
}

const (
	minAffinity = 0.03 // the cosine with a category's keywords below which nothing belongs to it
	nearlyBest  = 0.7  // of the best cosine: such a category is a page's too
	maxLeaders  = 3
)

// closest lists the categories whose terms, as termsOf picks them, are nearest to a vector.
func (m *Categories) closest(vector sparse.Vector, termsOf func(category) sparse.Vector, s *scratch) []int {
	if len(vector) == 0 || !slices.ContainsFunc(m.groups, func(c category) bool { return len(termsOf(c)) > 0 }) {
		return nil
	}
	s.page.Reset(m.texts.vocabulary.size())
	s.page.Add(vector, 1)
	cosines := make([]float32, len(m.groups))
	for i, c := range m.groups {
		if cosine := s.page.Dot(termsOf(c)); cosine >= minAffinity {
			cosines[i] = cosine
		}
	}
	return leaders(cosines)
}

func allTerms(c category) sparse.Vector   { return c.Terms }
func addedTerms(c category) sparse.Vector { return c.Added }

func termsFrom(origin string) func(category) sparse.Vector {
	return func(c category) sparse.Vector {
		if c.Origin != origin {
			return nil
		}
		return c.Terms
	}
}

func (m *Categories) closestToWords(words string, s *scratch) []int {
	return m.closest(m.texts.vocabulary.query(words, m.texts.languages...), allTerms, s)
}

// leaders lists the places of the best score and of those close to it, best first.
func leaders(scores []float32) (places []int) {
	var best float32
	for _, score := range scores {
		best = max(best, score)
	}
	for i, score := range scores {
		if score > 0 && score >= nearlyBest*best {
			places = append(places, i)
		}
	}
	slices.SortStableFunc(places, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return places[:min(len(places), maxLeaders)]
}

// classify finds an imported page's categories.
func (m *Categories) classify(source *site.Page, p *document, s *scratch) []int {
	found := m.declaredCategories(source)
	if found == nil && slices.ContainsFunc(source.Categories, isDeclaredName) {
		found = m.closest(p.Terms, termsFrom(FromPages), s) // its own were too small to keep
	}
	if found == nil {
		found = m.closest(p.Terms, termsFrom(FromText), s)
	}
	switch {
	case found != nil:
	case source.Gone || m.isReadTogether(p.ID):
		found = m.classifyAddress(p.ID, source.URL, s)
	default:
		found = m.sectionsOf(source.URL)
	}
	return m.withOwners(found, p.Terms, s)
}

// addCategory adds a category, unless there is one of that name.
func (m *Categories) addCategory(c category) {
	if _, taken := m.Named(c.Name); !taken {
		c.Name = strings.Clone(c.Name)
		m.groups = append(m.groups, c)
		m.reindex()
	}
}

func (m *Categories) reindex() {
	m.named, m.shown = make(map[string]int, len(m.groups)), make([]Category, len(m.groups))
	for i, c := range m.groups {
		m.named[nameKey(c.Name)] = i
		m.shown[i] = Category{Name: c.Name, Keywords: c.Keywords, Pages: len(c.Members), Origin: c.Origin, Edited: c.Edited}
	}
	for len(m.exemplars) < len(m.groups) {
		m.exemplars = append(m.exemplars, new(atomic.Pointer[nearestPages]))
	}
}

// exemplarsOf lists the pages nearest to a category's keywords.
func (m *Categories) exemplarsOf(category int) []site.ScoredPage {
	return m.texts.nearest(m.exemplars[category], m.groups[category].Terms, exemplarCount, nil)
}

// put classifies a page that is new or has changed, and moves it between its categories' members.
func (m *Categories) put(source *site.Page, d *document) {
	s := m.texts.borrow()
	defer m.texts.scratch.Put(s)
	m.adoptCategories(source, d)
	for _, c := range m.Of(d.ID) {
		for _, list := range []*[]site.PageID{&m.groups[c].Members, &m.groups[c].Listings} {
			if at := slices.Index(*list, d.ID); at >= 0 {
				*list = slices.Delete(*list, at, at+1)
			}
		}
	}
	m.addresses = site.Pad(m.addresses, int(d.ID)+1)
	m.addresses[d.ID].Categories = m.classify(source, d, s)
	join := func(list []site.PageID) []site.PageID {
		at, _ := slices.BinarySearchFunc(list, d.ID, m.newer)
		return slices.Insert(list, at, d.ID)
	}
	for _, c := range m.Of(d.ID) {
		if group := &m.groups[c]; d.Listed {
			if group.Members = join(group.Members); d.Directory {
				group.Listings = join(group.Listings)
			}
		}
	}
	m.reindex()
}
