package engine

import (
	"slices"

	"example.com/usher/internal/site"
)

// Search finds catalogue pages by their text.
func (e *Engine) Search(query string, limit int) (Search, error) {
	limit, err := listLength(limit)
	if err != nil {
		return Search{}, err
	}
	if err := site.CheckText("the query", query, site.MaxAddressBytes); err != nil {
		return Search{}, err
	}
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	return e.search(query, limit), nil
}

func (e *Engine) search(query string, limit int) Search {
	found := Search{Query: query}
	for _, hit := range e.Content.Search(query, limit, e.Content.Listed) {
		found.Results = append(found.Results, e.recommendation(hit.Page, hit.Score, "Matches the search"))
	}
	return found
}

// A Category is a content category, as a questionnaire offers it.
type Category struct {
	Name  string `json:"name"`
	Pages int    `json:"pages"`
}

// Categories lists the content categories that the access may know of.
func (e *Engine) Categories(access Access) []Category {
	var categories []Category
	for i, c := range e.Content.Categories() {
		if e.canNameCategory(i, access) {
			categories = append(categories, Category{c.Name, c.Pages})
		}
	}
	return categories
}

// canNameCategory keeps from browsers the categories that only a log's addresses gave.
func (e *Engine) canNameCategory(category int, access Access) bool {
	return e.Content.Categories()[category].Pages > 0 &&
		(access == Owner || slices.ContainsFunc(e.Content.Newest(category), e.Content.Listed))
}
