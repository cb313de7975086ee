// Package report tells the owner what a model learned. It names no page that may be someone's private one.
package report

import (
	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// A Report reads the model of one engine.
type Report struct{ engine *engine.Engine }

// Of returns the report on an engine's model.
func Of(e *engine.Engine) Report { return Report{e} }

// A PageName is a page as reports show it.
type PageName struct {
	Page  string `json:"page"`
	Title string `json:"title,omitzero"`
}

// Name names a page, unless it may be someone's private one.
func (r Report) Name(page site.PageID) (name PageName, ok bool) {
	live := r.engine.Model.Live
	live.RLock()
	defer live.RUnlock()
	if !live.Catalogue.MayName(page, engine.Owner) {
		return PageName{}, false
	}
	return PageName{live.Catalogue.Address(page), live.Catalogue.Page(page).Title}, true
}

// Names names those of the pages that Name does.
func (r Report) Names(pages []site.PageID) []PageName {
	names := []PageName{}
	for _, page := range pages {
		if name, ok := r.Name(page); ok {
			names = append(names, name)
		}
	}
	return names
}

// Find looks up a page that Name would name, by a path or a URL.
func (r Report) Find(address string) (site.PageID, bool) {
	canonical, _, err := r.engine.Rules.Canonical(address)
	live := r.engine.Model.Live
	live.RLock()
	defer live.RUnlock()
	page := live.Catalogue.ID(canonical)
	return page, err == nil && live.Catalogue.MayName(page, engine.Owner)
}
