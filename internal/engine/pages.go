package engine

import "example.com/usher/internal/site"

// These ask the catalogue under its lock.

// AttributeTypes lists the site's attributes. The caller may change the result.
func (e *Engine) AttributeTypes() site.AttributeTypes {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	return e.pages.Types()
}

// Resolve turns an item's address into that of the page with its id, if there is one.
func (e *Engine) Resolve(address string, access Access) string {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	return e.pages.Resolve(address, access)
}

// Imported reports whether the owner imported a page, listed or not.
func (e *Engine) Imported(address string) bool {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	return e.pages.Imported(e.pages.ID(address))
}

// Listed returns the addresses of the catalogue's pages.
func (e *Engine) Listed() (addresses []string) {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	for id := range site.PageID(e.pages.Len()) {
		if e.pages.Page(id).Listed {
			addresses = append(addresses, e.pages.Address(id))
		}
	}
	return addresses
}
