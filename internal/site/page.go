package site

import "slices"

// A Page is what the owner imported about one address.
type Page struct {
	URL        string   `json:"url"`          // canonical; absolute only on a separate origin, or another site
	ID         string   `json:"id,omitempty"` // the owner's own, by which events may name it
	Title      string   `json:"title,omitempty"`
	Text       string   `json:"text,omitempty"` // without menus and footers
	Summary    string   `json:"summary,omitempty"`
	Image      string   `json:"image,omitempty"`
	Language   string   `json:"language,omitempty"` // a BCP 47 tag
	Published  Time     `json:"published,omitempty"`
	Kind       PageKind `json:"kind,omitempty"`
	Categories []string `json:"categories,omitempty"`
	Links      []string `json:"links,omitempty"`      // canonical, in the text's order
	MenuLinks  []string `json:"menu_links,omitempty"` // canonical, outside the text
	NoIndex    bool     `json:"noindex,omitempty"`
	NoPrefetch bool     `json:"no_prefetch,omitempty"` // its response showed that fetching it may do something
	Gone       bool     `json:"gone,omitempty"`

	Attributes PageAttributes `json:"attributes,omitempty"`

	// Source is the folder, site, sitemap or feed that the page is read again from.
	Source string `json:"source,omitempty"`
	// Version lets that source tell whether the page has changed since.
	Version string `json:"version,omitempty"`
	// Layers holds what each source says, where several describe the page, so that none undoes or loses another's word.
	Layers []Page `json:"layers,omitempty"`
	// Keeps, in a change to a page, names the parts that stay as its source gave them before.
	Keeps PagePart `json:"-"`
}

// InCatalogue reports whether the page may be named to anyone.
func (p *Page) InCatalogue() bool { return !p.NoIndex && !p.Gone }

// PageKind tells pages that are read from pages that list others.
type PageKind string

const (
	Article   PageKind = "article"
	Directory PageKind = "directory"
)

// A PageID numbers an address within one model.
type PageID int32

// NoPage stands where there is no page, or one that the model does not know.
const NoPage PageID = -1

// Unlisted is the address under which a model pools the views of pages that it
// does not keep. No request can name it.
const Unlisted = "{unlisted}"

// Addresses lists the pages' own addresses, and then those that they link to.
func Addresses(pages []Page) []string {
	index := NewPageIndex()
	for i := range pages {
		index.Add(pages[i].URL)
	}
	for i := range pages {
		for _, link := range slices.Concat(pages[i].Links, pages[i].MenuLinks) {
			index.Add(link)
		}
	}
	return index.Addresses()
}

// A ScoredPage is a page with a weight, a similarity or a probability.
type ScoredPage struct {
	Page  PageID
	Score float32
}

// ByScore orders pages by falling score, and equal ones by number.
func ByScore(a, b ScoredPage) int {
	switch {
	case a.Score > b.Score:
		return -1
	case a.Score < b.Score:
		return 1
	}
	return int(a.Page - b.Page)
}

// A PageIndex numbers addresses from 0, in the order in which they are added.
type PageIndex struct {
	addresses []string
	ids       map[string]PageID
}

// NewPageIndex numbers the given addresses.
func NewPageIndex(addresses ...string) *PageIndex {
	x := &PageIndex{ids: make(map[string]PageID, len(addresses))}
	for _, address := range addresses {
		x.Add(address)
	}
	return x
}

// Add returns the address's number, giving it the next one if it has none.
func (x *PageIndex) Add(address string) PageID {
	id, ok := x.ids[address]
	if !ok {
		id = PageID(len(x.addresses))
		x.ids[address] = id
		x.addresses = append(x.addresses, address)
	}
	return id
}

// ID returns the address's number, or NoPage.
func (x *PageIndex) ID(address string) PageID {
	if id, ok := x.ids[address]; ok {
		return id
	}
	return NoPage
}

// Forget has ID no longer find an address. If it is added again, it gets a new number.
func (x *PageIndex) Forget(address string) { delete(x.ids, address) }

// Address is the inverse of ID.
func (x *PageIndex) Address(id PageID) string { return x.addresses[id] }

// Addresses lists every address by number. The caller must not change it.
func (x *PageIndex) Addresses() []string { return x.addresses }

// Len is the number of addresses.
func (x *PageIndex) Len() int { return len(x.addresses) }

// Pad extends a list with zeros to a length of at least n, as lists by page number often need.
func Pad[T any](list []T, n int) []T {
	if n <= len(list) {
		return list
	}
	longer := slices.Grow(list, n-len(list))[:n]
	clear(longer[len(list):])
	return longer
}
