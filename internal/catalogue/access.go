package catalogue

import "example.com/usher/internal/site"

// Access says who will see an answer. An address may itself be private, as
// /orders/4471 is, so that decides which pages the answer may name or draw on.
type Access uint8

const (
	Browser Access = iota // also the proxy and mail
	Owner                 // the secret key, the command line and the dashboard
)

// MayName reports whether someone who has not viewed a page may be told of it.
func (c *Catalogue) MayName(id site.PageID, access Access) bool {
	if c.Imported(id) {
		return c.pages[id].Listed
	}
	return access == Owner && uint(id) < uint(len(c.public)) && c.public[id]
}

// MayUse reports whether an answer may draw on what is known of a page that the
// request names. If not, it must be as if the page did not exist.
func (c *Catalogue) MayUse(id site.PageID, access Access) bool {
	return id != site.NoPage && (access == Owner || c.Page(id).Listed || int(id) < len(c.viewers) && (c.viewers[id].Wide || c.viewers[id].Shared))
}

// Personal lists the addresses that match and are only a few people's. Pages
// that the owner imported, or that many people viewed, are nobody's own.
func (c *Catalogue) Personal(matches func(address string) bool) (addresses []string) {
	for i, address := range c.index.Addresses() {
		if id := site.PageID(i); !c.Imported(id) && !c.MayUse(id, Browser) && matches(address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// Forget takes addresses' numbers away.
func (c *Catalogue) Forget(addresses []string) {
	for _, address := range addresses {
		c.index.Forget(address)
	}
}

// Observe returns the number of a view's page, and counts its person toward
// those who make that page public. A browser's word adds no page.
func (c *Catalogue) Observe(e *site.Event) site.PageID {
	id := c.index.ID(e.Page)
	if id == site.NoPage {
		if e.Source == site.FromBrowser || c.Len() >= site.MaxModelPages {
			return c.index.Add(site.Unlisted)
		}
		id = c.index.Add(e.Page)
	}
	c.viewers, c.public = site.Pad(c.viewers, int(id)+1), site.Pad(c.public, int(id)+1)
	viewers := &c.viewers[id]
	switch {
	case viewers.Wide || e.Nobody():
		return id
	case e.Links():
		viewers.Add(e.Source, e.Key(), site.Person{Visitor: e.Visitor}.Key())
	default:
		viewers.Add(e.Source, e.Key())
	}
	c.public[id] = viewers.Wide && !site.IsPrivate(e.Page)
	return id
}
