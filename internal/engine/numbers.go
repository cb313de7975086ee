package engine

import (
	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/site"
)

// pageNumbers are the model's numbers as one caller may know them. A page that
// is kept from the caller is then exactly like one that does not exist.
//
// That holds for the person's own pages too, since anyone can report a view of
// any address. Each gets a number that lasts for one request, and has no counts.
type pageNumbers struct {
	catalogue *catalogue.Catalogue
	access    Access
	own       []string
	ownIDs    map[string]site.PageID
}

func (n *pageNumbers) reset(c *catalogue.Catalogue, access Access) {
	n.catalogue, n.access, n.own = c, access, n.own[:0]
	clear(n.ownIDs)
}

// id returns an address's number, or NoPage. The caller holds the read lock.
func (n *pageNumbers) id(address string) site.PageID {
	if page := n.catalogue.ID(n.catalogue.Resolve(address, n.access)); n.catalogue.MayUse(page, n.access) {
		return page
	}
	if page, ok := n.ownIDs[address]; ok {
		return page
	}
	return site.NoPage
}

func (n *pageNumbers) address(page site.PageID) string {
	pages := n.catalogue
	if own := int(page) - pages.Len(); own >= 0 {
		return n.own[own]
	}
	return pages.Address(page)
}

// appendTrail turns the person's views into steps.
func (n *pageNumbers) appendTrail(trail site.Trail, views []View) site.Trail {
	for _, v := range views {
		referrer := site.NoPage
		if v.Referrer != "" {
			referrer = n.id(v.Referrer)
		}
		trail = trail.Extend(v.Time, n.idOrOwn(v.Page), referrer)
	}
	return trail
}

// idOrOwn numbers an address that the person knows of anyway.
func (n *pageNumbers) idOrOwn(address string) site.PageID {
	if page := n.id(address); page != site.NoPage {
		return page
	}
	if n.ownIDs == nil {
		n.ownIDs = map[string]site.PageID{}
	}
	page := site.PageID(n.catalogue.Len() + len(n.own))
	n.own, n.ownIDs[address] = append(n.own, address), page
	return page
}
