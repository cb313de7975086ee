package catalogue

import (
	"strings"
	"unique"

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

// WithID returns the page that has the owner's id, or NoPage.
func (c *Catalogue) WithID(id string) site.PageID {
	if page, ok := c.items[id]; ok {
		return page
	}
	return site.NoPage
}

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

type typedName struct {
	name      string
	valueType site.ValueType
}

// reindex moves the counts of attributes, and the id, from a page's old version to its new one.
func (c *Catalogue) reindex(id site.PageID, old, p *Page) {
	for _, a := range p.Attributes {
		c.attributes[typedName{a.Name, a.Type}]++
	}
	for _, a := range old.Attributes {
		key := typedName{a.Name, a.Type}
		if c.attributes[key]--; c.attributes[key] == 0 {
			delete(c.attributes, key)
		}
	}
	if c.WithID(old.ID) == id {
		delete(c.items, old.ID)
	}
	if p.ID != "" {
		c.items[p.ID] = id
	}
}

// ownCopy shares the names, which most pages repeat.
func ownCopy(attributes site.PageAttributes) site.PageAttributes {
	own := append(site.PageAttributes(nil), attributes...)
	for i, a := range own {
		own[i].Name, own[i].Text = unique.Make(a.Name).Value(), strings.Clone(a.Text)
	}
	return own
}
