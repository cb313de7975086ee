// Package catalogue holds a site's pages by number: their addresses, what the
// owner imported about them, and who may be told of which. It knows nothing of
// their text, so a change to one page costs little.
package catalogue

import (
	"slices"
	"strings"
	"unique"

	"example.com/usher/internal/site"
)

// A Catalogue may be asked about any page, even NoPage. Changing it needs
// exclusive access. Callers must not change what it returns.
type Catalogue struct {
	index   *site.PageIndex
	pages   []*Page // by number; nil where never imported
	viewers []site.Viewers
	public  []bool // enough people viewed it, and its address is plain
	listed  int

	items        map[string]site.PageID // by the owner's id
	attributes   map[typedName]int      // how many pages have each
	typesVersion int

	// What has happened since the catalogue was made.
	changed, added []site.PageID
}

// A Page is what is kept of an imported page. It is replaced, never changed.
type Page struct {
	ID                    string // the owner's own
	Title, Summary, Image string
	Language              string
	Kind                  site.PageKind // empty where the page does not say
	Published             site.Time
	Listed                bool // neither noindex nor gone
	Gone, NoPrefetch      bool
	Links                 []site.PageID // those in its text first, in order
	TextLinks             int           // how many of them are in its text
	Categories            []string      // as the owner or the page declared them
	Attributes            site.PageAttributes
	Digest                uint64 // of all that a model reads as text
}

// Menus lists the pages that only its menus link to.
func (p *Page) Menus() []site.PageID { return p.Links[p.TextLinks:] }

// absent stands for any page that was never imported.
var absent Page

// New takes over an index, with the viewers of its pages, and adds imported pages.
func New(index *site.PageIndex, viewers []site.Viewers, imported []site.Page) *Catalogue {
	c := &Catalogue{items: map[string]site.PageID{}, attributes: map[typedName]int{}}
	c.Extend(index, viewers)
	for i := range imported {
		c.set(c.index.Add(imported[i].URL), c.read(&imported[i]))
	}
	return c
}

// Extend takes over an index that begins with the catalogue's own pages, and the viewers of all.
func (c *Catalogue) Extend(index *site.PageIndex, viewers []site.Viewers) {
	c.index, c.viewers, c.public = index, viewers, make([]bool, len(viewers))
	for id, v := range viewers {
		c.public[id] = v.Wide && !site.IsPrivate(index.Address(site.PageID(id)))
	}
}

// Len counts the pages that have a number, imported or not.
func (c *Catalogue) Len() int { return c.index.Len() }

// Size counts the listed pages.
func (c *Catalogue) Size() int { return c.listed }

// ID returns an address's number, or NoPage.
func (c *Catalogue) ID(address string) site.PageID { return c.index.ID(address) }

// Address is the inverse of ID.
func (c *Catalogue) Address(id site.PageID) string { return c.index.Address(id) }

// Page is empty for a page that was never imported.
func (c *Catalogue) Page(id site.PageID) *Page {
	if !c.Imported(id) {
		return &absent
	}
	return c.pages[id]
}

// Imported is true of noindex and gone pages too.
func (c *Catalogue) Imported(id site.PageID) bool {
	return uint(id) < uint(len(c.pages)) && c.pages[id] != nil
}

// Put adds, replaces or retires a page.
func (c *Catalogue) Put(source *site.Page) site.PageID {
	id := c.index.Add(source.URL)
	if source.InCatalogue() && !c.Page(id).Listed {
		c.added = append(c.added, id)
	}
	c.set(id, c.read(source))
	c.changed = append(c.changed, id)
	return id
}

// Added lists the pages that Put has newly listed, oldest first.
func (c *Catalogue) Added() []site.PageID { return c.added }

func (c *Catalogue) read(source *site.Page) *Page {
	if source.Gone {
		return &Page{ID: strings.Clone(source.ID), Gone: true}
	}
	// Copies, since these may be slices of a buffer that holds the whole text.
	p := &Page{
		Title: strings.Clone(source.Title), Summary: strings.Clone(source.Summary), Image: strings.Clone(source.Image),
		Language: strings.Clone(source.Language), Kind: source.Kind, Published: source.Published,
		Listed: source.InCatalogue(), NoPrefetch: source.NoPrefetch,
		ID: strings.Clone(source.ID), Attributes: ownCopy(source.Attributes), Digest: digest(source),
	}
	for _, name := range source.Categories {
		p.Categories = append(p.Categories, unique.Make(name).Value())
	}
	linked := make(map[string]bool, len(source.Links)+len(source.MenuLinks))
	for i, link := range slices.Concat(source.Links, source.MenuLinks) {
		if link != source.URL && !linked[link] {
			linked[link], p.Links = true, append(p.Links, c.index.Add(link))
		}
		if i < len(source.Links) {
			p.TextLinks = len(p.Links)
		}
	}
	return p
}

func (c *Catalogue) set(id site.PageID, p *Page) {
	if c.Page(id).Listed {
		c.listed--
	}
	if p.Listed {
		c.listed++
	}
	c.reindex(id, c.Page(id), p)
	c.pages = site.Pad(c.pages, int(id)+1)
	c.pages[id] = p
}
