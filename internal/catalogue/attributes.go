package catalogue

import (
	"math"
	"strings"
	"unique"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
)

// Price is 0 for a page that has none.
func (p *Page) Price() float64 { return p.Attributes.Get(site.Price).Number }

// Brand is empty for a page that has none.
func (p *Page) Brand() string { return p.Attributes.Get(site.Brand).Text }

// Available is true unless the page says otherwise.
func (p *Page) Available() bool { return p.Attributes.Get(site.Available) != site.BoolValue(false) }

// Expired reports whether the page was meant to be shown only until some time before now.
func (p *Page) Expired(now site.Time) bool {
	expires := p.Attributes.Get(site.Expires)
	return expires.Type == site.TimeType && expires.Time() <= now
}

// Resolve turns an item's address, /item/ID, into that of the page with this id. Any other address stays.
func (c *Catalogue) Resolve(address string, access Access) string {
	id := site.ItemOf(address)
	if id == "" {
		return address
	}
	page, ok := c.items[id]
	if !ok || c.Page(c.ID(address)).Listed || access != Owner && !c.pages[page].Listed {
		return address
	}
	return c.Address(page)
}

// TypesVersion changes whenever an attribute comes into use or goes out of it.
func (c *Catalogue) TypesVersion() int { return c.typesVersion }

// Types lists the plain attributes and those that some page has. The caller may change the result.
func (c *Catalogue) Types() site.AttributeTypes {
	types := site.PlainTypes()
	for a, pages := range c.attributes {
		// Two nodes may each have admitted another type at the same moment.
		known := typedName{a.name, types[a.name]}
		if others := c.attributes[known]; !site.IsPlain(a.name) && (pages > others || pages == others && a.valueType < known.valueType) {
			types[a.name] = a.valueType
		}
	}
	return types
}

// PagesWith counts the pages that have an attribute.
func (c *Catalogue) PagesWith(name string, valueType site.ValueType) int {
	return c.attributes[typedName{name, valueType}]
}

type typedName struct {
	name      string
	valueType site.ValueType
}

// reindex moves the counts of attributes, and the ids, from a page's old version to its new one.
func (c *Catalogue) reindex(page site.PageID, old, p *Page) {
	for _, a := range p.Attributes {
		key := typedName{a.Name, a.Type}
		if c.attributes[key]++; c.attributes[key] == 1 {
			c.typesVersion++
		}
	}
	for _, a := range old.Attributes {
		key := typedName{a.Name, a.Type}
		if c.attributes[key]--; c.attributes[key] == 0 {
			delete(c.attributes, key)
			c.typesVersion++
		}
	}
	for _, id := range site.ItemIDs(old.ID, old.Attributes) {
		if c.items[id] == page {
			delete(c.items, id)
		}
	}
	for _, id := range site.ItemIDs(p.ID, p.Attributes) {
		if _, taken := c.items[id]; !taken || p.Listed {
			c.items[id] = page
		}
	}
}

// SameText reports whether a page differs from the one that the catalogue has at most in
// its id, and in attributes that are no texts, as after a change of price or stock.
func (c *Catalogue) SameText(source *site.Page) bool {
	p := c.Page(c.ID(source.URL))
	return p.Listed && source.InCatalogue() && p.Digest == digest(source) && (source.Language == "" || source.Language == p.Language)
}

// digest leaves out the language, which training fills in.
func digest(p *site.Page) uint64 {
	h := xxhash.New()
	write := func(texts ...string) {
		for _, text := range texts {
			h.WriteString(text)
			h.WriteString("\x00")
		}
		h.WriteString("\x01")
	}
	write(p.Title, p.Summary, p.Text, string(p.Kind), p.Published.String())
	write(p.Categories...)
	write(p.Links...)
	for _, a := range p.Attributes {
		if a.Text != "" {
			write(a.Name, a.Text)
		}
	}
	return h.Sum64()
}

// ownCopy shares the names, which most pages repeat.
func ownCopy(attributes site.PageAttributes) site.PageAttributes {
	own := append(site.PageAttributes(nil), attributes...)
	for i, a := range own {
		own[i].Name, own[i].Text = unique.Make(a.Name).Value(), strings.Clone(a.Text)
	}
	return own
}

// Closeness compares the numbers and truth values that two pages both have. It is 1 if all are equal, and 0 if there are none.
func (p *Page) Closeness(other *Page) float32 {
	var sum, shared float64
	for _, a := range p.Attributes {
		if a.Type != site.NumberType && a.Type != site.BoolType || a.Name == site.Available {
			continue
		}
		if b := other.Attributes.Get(a.Name); b.Type == a.Type {
			sum, shared = sum+1-math.Abs(a.Number-b.Number)/max(math.Abs(a.Number)+math.Abs(b.Number), 1e-9), shared+1
		}
	}
	return float32(sum / max(shared, 1))
}
