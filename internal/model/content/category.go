package content

import (
	"cmp"
	"slices"
	"strings"

	"example.com/usher/internal/mining/sparse"
	"example.com/usher/internal/site"
)

// A Category is a topic of the site.
type Category struct {
	Name     string
	Keywords []string
	Pages    int    // a category that has none left is not to be shown
	Origin   string // one of the From constants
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
	Members      []site.PageID // those that may be named, newest first
}

// isFromLog reports whether a category was made without reading any page.
func (c *category) isFromLog() bool { return c.Origin == FromAddress || c.Origin == FromReaders }

const (
	maxCategories = 50 // beside the owner's
	categoryTerms = 48
	exemplarCount = 48
)

// Categories lists the categories. A category's number is its place here.
func (m *Model) Categories() []Category { return m.shown }

// CategoryNamed finds a category's number, without regard to case.
func (m *Model) CategoryNamed(name string) (int, bool) {
	c, ok := m.named[nameKey(name)]
	return c, ok
}

func nameKey(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// CategoriesOf lists the categories of a page, imported or not.
func (m *Model) CategoriesOf(id site.PageID) []int {
	if p := m.page(id); p != &absent {
		return p.Categories
	}
	return m.address(id).Categories
}

// Newest lists a category's pages, newest first, and by views where they have
// no dates. They are listed pages, except in a category made from addresses
// or readers, which also has those that enough people viewed.
func (m *Model) Newest(category int) []site.PageID {
	if category < 0 || category >= len(m.Groups) {
		return nil
	}
	return m.Groups[category].Members
}

func (m *Model) newer(a, b site.PageID) int {
	return cmp.Or(cmp.Compare(m.Published(b), m.Published(a)), cmp.Compare(m.address(b).Views, m.address(a).Views), cmp.Compare(a, b))
}

// queryResults is how many pages speak for a query that has no category's keywords.
const queryResults = 5

// CategoriesOfQuery lists the categories that a search is about: the one that
// it names, those whose keywords it has, or else those of the pages it finds.
func (m *Model) CategoriesOfQuery(words string) []int {
	if c, ok := m.CategoryNamed(words); ok {
		return []int{c}
	}
	s := m.borrow()
	defer m.scratch.Put(s)
	if found := m.closestToWords(words, s); found != nil {
		return found
	}
	votes := make([]float32, len(m.Groups))
	for _, result := range m.Search(words, queryResults, nil) {
		for _, c := range m.CategoriesOf(result.Page) {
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

// closest lists the categories of one origin, or of any for "", whose keywords are nearest to a vector.
func (m *Model) closest(vector sparse.Vector, origin string, s *scratch) []int {
	if len(vector) == 0 || !slices.ContainsFunc(m.Groups, func(c category) bool { return origin == "" || c.Origin == origin }) {
		return nil
	}
	s.page.Reset(m.vocabulary.size())
	s.page.Add(vector, 1)
	cosines := make([]float32, len(m.Groups))
	for i, c := range m.Groups {
		if origin == "" || c.Origin == origin {
			if cosine := s.page.Dot(c.Terms); cosine >= minAffinity {
				cosines[i] = cosine
			}
		}
	}
	return leaders(cosines)
}

func (m *Model) closestToWords(words string, s *scratch) []int {
	return m.closest(m.vocabulary.query(words, m.Languages...), "", s)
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
func (m *Model) classify(source *site.Page, p *page, s *scratch) []int {
	found := m.declaredCategories(source)
	if found == nil && slices.ContainsFunc(source.Categories, isDeclaredName) {
		found = m.closest(p.Terms, FromPages, s) // its own were too small to keep
	}
	for _, c := range m.closest(p.Terms, FromOwner, s) {
		if !slices.Contains(found, c) {
			found = append(found, c)
		}
	}
	if found == nil {
		found = m.closest(p.Terms, FromText, s)
	}
	switch {
	case found != nil:
		return found
	case m.isReadTogether(p.ID):
		return m.address(p.ID).Categories
	case source.Gone:
		return m.classifyAddress(source.URL, s)
	}
	return m.sectionsOf(source.URL)
}

// addCategory adds a category to a model that is not yet in use, unless it has one of that name.
func (m *Model) addCategory(c category) {
	if _, taken := m.CategoryNamed(c.Name); !taken {
		c.Name = strings.Clone(c.Name)
		m.Groups = append(m.Groups, c)
		m.indexCategories()
	}
}

func (m *Model) indexCategories() {
	m.named, m.shown = make(map[string]int, len(m.Groups)), make([]Category, len(m.Groups))
	for i, c := range m.Groups {
		m.named[nameKey(c.Name)] = i
		m.shown[i] = Category{Name: c.Name, Keywords: c.Keywords, Pages: len(c.Members), Origin: c.Origin}
	}
}

// moveMembers updates the categories that the changed pages have left or joined since the former model.
func (m *Model) moveMembers(former *Model, changed []site.PageID) {
	slices.Sort(changed)
	changed = slices.Compact(changed)
	joining := map[int][]site.PageID{} // has every category that changes
	for _, id := range changed {
		for _, c := range former.CategoriesOf(id) {
			if _, ok := joining[c]; !ok {
				joining[c] = nil
			}
		}
		for _, c := range m.CategoriesOf(id) {
			if m.Listed(id) {
				joining[c] = append(joining[c], id)
			}
		}
	}
	for c, joined := range joining {
		members := slices.DeleteFunc(slices.Clone(m.Groups[c].Members), func(id site.PageID) bool {
			_, found := slices.BinarySearch(changed, id)
			return found
		})
		for _, id := range joined {
			at, _ := slices.BinarySearchFunc(members, id, m.newer)
			members = slices.Insert(members, at, id)
		}
		m.Groups[c].Members = members
	}
	m.indexCategories()
}
