package engine

import (
	"maps"
	"slices"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/site"
)

// A ListedPage is a page of the catalogue, as its owner sees it.
type ListedPage struct {
	Address string
	*catalogue.Page
	Found   []string // the categories that training put it in
	OnOffer bool     // to a list with the same filter
}

// Browse returns a stretch of the catalogue's pages that pass a filter, and counts them all.
func (e *Engine) Browse(filter string, offset, limit int) (pages []ListedPage, total int, err error) {
	q, err := e.beginSelected(&Request{Access: Owner, Filter: filter}, &Profile{}, "")
	if err != nil {
		return nil, 0, err
	}
	defer q.end()
	for id := range site.PageID(e.pages.Len()) {
		if !e.pages.Page(id).Listed || !q.isSelected(id) {
			continue
		}
		if total++; total > offset && len(pages) < limit {
			page := ListedPage{Address: e.pages.Address(id), Page: e.pages.Page(id), OnOffer: q.mayShow(&recommendations, id)}
			for _, category := range e.categories.Of(id) {
				page.Found = append(page.Found, e.categories.List()[category].Name)
			}
			pages = append(pages, page)
		}
	}
	return pages, total, nil
}

// An AttributeUse says how many pages have an attribute, and whether browsers may see it.
type AttributeUse struct {
	Name   string
	Type   site.ValueType
	Pages  int
	Public bool
}

// AttributeUses lists the attributes that any page has, by name.
func (e *Engine) AttributeUses() (uses []AttributeUse) {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	types := e.pages.Types()
	for _, name := range slices.Sorted(maps.Keys(types)) {
		if pages := e.pages.PagesWith(name, types[name]); pages > 0 {
			uses = append(uses, AttributeUse{name, types[name], pages, e.IsPublic(name)})
		}
	}
	return uses
}

// Matching counts the pages that one of the owner's pins, boosts or exclusions
// is about, of those that the owner may be told of, and those of them that can be recommended.
func (e *Engine) Matching(written string) (known, recommended int) {
	q := e.begin(&Request{Access: Owner}, &Profile{})
	defer q.end()
	pattern := newPattern(written, e.Rules)
	count := func(id site.PageID) {
		if e.pages.MayName(id, Owner) && pattern.matches(e.pages.Address(id)) {
			if known++; q.mayShow(&recommendations, id) && linkable(q, id) {
				recommended++
			}
		}
	}
	if !pattern.prefix {
		count(e.pages.ID(pattern.address))
		return known, recommended
	}
	for id := range site.PageID(e.pages.Len()) {
		count(id)
	}
	return known, recommended
}
