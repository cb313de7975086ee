package engine

import (
	"slices"

	"example.com/usher/internal/model/content"
	"example.com/usher/internal/site"
)

// CategoriesOf names the categories that a page declares, with each of their levels, and those that training put it in.
func (e *Engine) CategoriesOf(address string) []string {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	id := e.pages.ID(e.pages.Resolve(address, Owner))
	names := content.Levels(e.pages.Page(id).Categories)
	for _, category := range e.categories.Of(id) {
		if name := e.categories.List()[category].Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// LanguageOf is that of a catalogue page, without its region, or "".
func (e *Engine) LanguageOf(address string) string {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	if page := e.pages.Page(e.pages.ID(address)); page.Listed {
		return site.BaseLanguage(page.Language)
	}
	return ""
}

// Languages counts the catalogue's pages by language, leaving out those whose language is unknown.
func (e *Engine) Languages() map[string]int {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	counts := map[string]int{}
	for id := range site.PageID(e.pages.Len()) {
		if page := e.pages.Page(id); page.Listed && page.Language != "" {
			counts[site.BaseLanguage(page.Language)]++
		}
	}
	return counts
}
