package engine

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"example.com/usher/internal/catalogue"
	expression "example.com/usher/internal/filter"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/site"
)

// A subject is a page as a filter sees it.
type subject struct {
	engine  *Engine
	id      site.PageID
	address string
	page    *catalogue.Page
	now     site.Time
}

// pageFields are the names that filters have beside the attributes.
var pageFields = map[string]struct {
	valueType site.ValueType
	of        func(s subject) site.Value
}{
	"url":        {site.TextType, func(s subject) site.Value { return site.TextValue(s.address) }},
	"title":      {site.TextType, func(s subject) site.Value { return textIfAny(s.page.Title) }},
	OwnID:        {site.TextType, func(s subject) site.Value { return textIfAny(s.page.ID) }},
	"language":   {site.TextType, func(s subject) site.Value { return textIfAny(s.page.Language) }},
	"categories": {site.ListType, subject.categories},
	"now":        {site.TimeType, func(s subject) site.Value { return site.TimeValue(s.now) }},
	"published":  {site.TimeType, func(s subject) site.Value { return s.ifDated(site.TimeValue(s.page.Published)) }},
	"age": {site.NumberType, func(s subject) site.Value {
		return s.ifDated(site.NumberValue(float64(s.now-s.page.Published) / float64(site.Day)))
	}},
	site.Available: {site.BoolType, func(s subject) site.Value { return site.BoolValue(s.page.Available()) }},
}

// OwnID is kept from browsers as an attribute is.
const OwnID = "id"

// inAttributes starts the second name of each attribute, which no field can hide.
const inAttributes = "attributes."

func (s subject) value(name string) site.Value {
	if field, ok := pageFields[name]; ok {
		return field.of(s)
	}
	return s.page.Attributes.Get(strings.TrimPrefix(name, inAttributes))
}

func textIfAny(text string) site.Value {
	if text == "" {
		return site.Value{}
	}
	return site.TextValue(text)
}

func (s subject) ifDated(v site.Value) site.Value {
	if s.page.Published == 0 {
		return site.Value{}
	}
	return v
}

// categories are those that the page declares, with each of their levels, and those that training put it in.
func (s subject) categories() site.Value {
	names := content.Levels(s.page.Categories)
	if e := s.engine; s.page.Listed {
		e.Model.Live.RLock()
		for _, category := range e.categories.Of(s.id) {
			if name := e.categories.List()[category].Name; !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		e.Model.Live.RUnlock()
	}
	return site.ListValue(names...)
}

// IsPublic reports whether browsers may see an attribute, and filter by it.
func (e *Engine) IsPublic(name string) bool {
	return site.IsPlain(name) || slices.Contains(e.Settings.Content.PublicAttributes, name)
}

func (e *Engine) maySee(name string, access Access) bool { return access == Owner || e.IsPublic(name) }

// filterNames lists the names that a filter may use, given the types of some attributes.
func filterNames(types site.AttributeTypes) expression.Names {
	names := expression.Names{}
	for name, valueType := range types {
		names[name], names[inAttributes+name] = valueType, valueType
	}
	for name, field := range pageFields {
		names[name] = field.valueType
	}
	return names
}

// A selectionKey holds all that decides which pages a request may be shown.
type selectionKey struct {
	prefix         string
	filter, owners string // the request's, and that of the owner's list
	access         Access
	types          int       // the catalogue's version of them
	now            site.Time // only where a filter goes by the time
}

// A selection is the pages that pass a request's prefix and filters.
type selection struct {
	*catalogue.Selection
	prefix  string
	filters []*expression.Filter
	now     site.Time
}

func (s *selection) uses(name string) bool {
	return s != nil && slices.ContainsFunc(s.filters, func(f *expression.Filter) bool { return f.Uses(name) || f.Uses(inAttributes+name) })
}

func (s *selection) passes(page subject) bool {
	if page.now = s.now; !page.page.Listed {
		page.page = new(catalogue.Page)
	}
	return strings.HasPrefix(page.address, s.prefix) && !slices.ContainsFunc(s.filters, func(f *expression.Filter) bool { return !f.Match(page.value) })
}

// selection finds the pages that pass a request's prefix and filter, and another filter that is
// the owner's. It returns nil where there is none of those. The caller must not hold the lock.
func (e *Engine) selection(r *Request, owners string) (*selection, *roaring.Bitmap, error) {
	key := selectionKey{prefix: r.Prefix, filter: strings.TrimSpace(r.Filter), owners: owners}
	if key == (selectionKey{}) {
		return nil, nil, nil
	}
	e.Model.Live.RLock()
	key.access, key.types = r.Access, e.pages.TypesVersion()
	size := e.pages.Len()
	e.Model.Live.RUnlock()

	s, err := e.cachedSelection(key)
	if err == nil && (s.uses("age") || s.uses("now")) {
		key.now = r.now() - r.now()%site.Minute
		s, err = e.cachedSelection(key)
	}
	if err != nil {
		return nil, nil, err
	}
	if r.Charge != nil && s.IsNew() {
		for _, f := range s.filters {
			r.Charge(size * f.Terms())
		}
	}
	return s, s.Pages(e.pages, e.Model.Live.RLocker()), nil
}

func (e *Engine) cachedSelection(key selectionKey) (*selection, error) {
	if s, ok := e.selections.GetIfPresent(key); ok {
		return s, nil
	}
	e.Model.Live.RLock()
	types := e.pages.Types()
	e.Model.Live.RUnlock()
	s := &selection{prefix: key.prefix, now: key.now}
	if key.owners != "" {
		f, err := expression.Compile(key.owners, filterNames(types))
		if err != nil && key.access == Browser { // the message names private attributes
			return nil, site.Errorf(site.ErrInvalid, "the list's filter does not fit the site's pages; `usher recommend` says why")
		} else if err != nil {
			return nil, fmt.Errorf("in the list's settings, %w", err)
		}
		s.filters = append(s.filters, f)
	}
	if key.filter != "" {
		maps.DeleteFunc(types, func(name string, _ site.ValueType) bool { return !e.maySee(name, key.access) })
		names := filterNames(types)
		if !e.maySee(OwnID, key.access) {
			delete(names, OwnID)
		}
		f, err := expression.Compile(key.filter, names)
		if err != nil {
			return nil, err
		}
		s.filters = append(s.filters, f)
	}
	s.Selection = catalogue.NewSelection(func(id site.PageID, address string, page *catalogue.Page) bool {
		return s.passes(subject{engine: e, id: id, address: address, page: page})
	})
	first, _ := e.selections.SetIfAbsent(key, s)
	return first, nil
}

// beginSelected is begin for a request that may have a prefix or a filter.
func (e *Engine) beginSelected(r *Request, p *Profile, ownersFilter string) (*query, error) {
	s, pages, err := e.selection(r, ownersFilter)
	if err != nil {
		return nil, err
	}
	q := e.begin(r, p)
	q.selection, q.selected = s, pages
	return q, nil
}

// isSelected applies the request's prefix and filters. A page that has a number only for this request has no more than its address.
func (q *query) isSelected(page site.PageID) bool {
	if q.selection != nil && int(page) >= q.engine.pages.Len() {
		return q.selection.passes(subject{address: q.pages.address(page), page: q.engine.pages.Page(page)})
	}
	return q.selection == nil || q.selected.Contains(uint32(page))
}

// onOffer is false of a page that is gone, and of one that is unavailable or has expired, unless a filter speaks of just that.
func (q *query) onOffer(id site.PageID) bool {
	page := q.engine.pages.Page(id)
	if page.Gone {
		return false
	}
	return len(page.Attributes) == 0 || !page.Listed || (page.Available() || q.selection.uses(site.Available)) && (!page.Expired(q.now) || q.selection.uses(site.Expires))
}

// facts returns what the caller may see of a page's id and attributes.
func (q *query) facts(page *catalogue.Page) (id string, attributes site.PageAttributes) {
	if q.engine.maySee(OwnID, q.request.Access) {
		id = page.ID
	}
	return id, page.Attributes.Only(func(a site.Attribute) bool { return q.engine.maySee(a.Name, q.request.Access) })
}

// now is the request's time, if it has one.
func (r *Request) now() site.Time { return cmp.Or(r.Time, site.Now()) }
