package engine

import (
	"cmp"
	"slices"

	"example.com/usher/internal/site"
)

// Search finds catalogue pages by their text. Of the request it takes the limit, the prefix and the filter.
func (e *Engine) Search(words string, r *Request) (Search, error) {
	if err := cmp.Or(r.Check(), site.CheckText("the query", words, site.MaxAddressBytes)); err != nil {
		return Search{}, err
	}
	q, err := e.beginSelected(r, &Profile{}, "")
	if err != nil {
		return Search{}, err
	}
	defer q.end()
	q.words = words
	return Search{words, q.show(&searchResults)}, nil
}

// A Category is a content category, as a questionnaire offers it.
type Category struct {
	Name  string `json:"name"`
	Pages int    `json:"pages"`
}

// Categories lists the content categories that the access may know of.
func (e *Engine) Categories(access Access) []Category {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	var categories []Category
	for i, c := range e.categories.List() {
		if e.mayNameCategory(i, access) {
			categories = append(categories, Category{c.Name, c.Pages})
		}
	}
	return categories
}

// mayNameCategory keeps from browsers the categories that only a log's addresses gave.
func (e *Engine) mayNameCategory(category int, access Access) bool {
	return slices.ContainsFunc(e.categories.Newest(category), func(page site.PageID) bool { return e.pages.MayName(page, access) })
}

// categoryNamed finds a category's number, which is -1 for no name.
func (e *Engine) categoryNamed(name string) (int, error) {
	if name == "" {
		return -1, nil
	}
	if category, ok := e.categories.Named(name); ok {
		return category, nil
	}
	return 0, site.Errorf(site.ErrInvalid, "the site has no category %q; GET /v1/categories lists them", name)
}
