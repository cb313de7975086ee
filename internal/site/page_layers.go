package site

import (
	"cmp"
	"reflect"
	"slices"
)

// ByOwner is the Source of what came by a table or the API.
const ByOwner = ""

// A PagePart is a set of the parts of a page that the owner can give.
type PagePart uint16

const (
	PartID PagePart = 1 << iota
	PartTitle
	PartText
	PartSummary
	PartImage
	PartLanguage
	PartPublished
	PartKind
	PartCategories
	PartLinks
	PartNoIndex
	PartGone
	PartOtherAttributes // those that the page does not name
)

// takeParts copies some parts of another page.
func (p *Page) takeParts(parts PagePart, from *Page) {
	take(parts&PartID, &p.ID, from.ID)
	take(parts&PartTitle, &p.Title, from.Title)
	take(parts&PartText, &p.Text, from.Text)
	take(parts&PartSummary, &p.Summary, from.Summary)
	take(parts&PartImage, &p.Image, from.Image)
	take(parts&PartLanguage, &p.Language, from.Language)
	take(parts&PartPublished, &p.Published, from.Published)
	take(parts&PartKind, &p.Kind, from.Kind)
	take(parts&PartCategories, &p.Categories, from.Categories)
	take(parts&PartLinks, &p.Links, from.Links)
	take(parts&PartNoIndex, &p.NoIndex, from.NoIndex)
	take(parts&PartGone, &p.Gone, from.Gone)
	if parts&PartOtherAttributes != 0 {
		p.Attributes = p.Attributes.Over(from.Attributes)
	}
}

func take[T any](part PagePart, into *T, value T) {
	if part != 0 {
		*into = value
	}
}

// layers lists what each source says of a stored page, the latest to change first.
func (p *Page) layers() []Page {
	if p.Layers == nil && p.URL != "" {
		return []Page{*p}
	}
	return slices.Clone(p.Layers)
}

// From returns what one source says of a stored page.
func (p *Page) From(source string) (Page, bool) {
	for _, layer := range p.layers() {
		if layer.Source == source {
			return layer, true
		}
	}
	return Page{}, false
}

// With returns a stored page, which may be empty, after its source has said something new of it.
// What the other sources said stays, unless one that is no longer read said that the page is gone.
func (p *Page) With(news Page, isRead func(source string) bool) Page {
	old, _ := p.From(news.Source)
	// The owner's full word on a page lists it again, whatever the site said.
	lists := news.Source == ByOwner && news.Keeps&(PartTitle|PartText) == 0
	news.takeParts(news.Keeps, &old)
	news.Attributes, news.Keeps = news.Attributes.Over(nil), 0

	layers := slices.DeleteFunc(p.layers(), func(l Page) bool {
		return l.Source != ByOwner && l.Source != news.Source && l.Gone && (lists || !isRead(l.Source))
	})
	if !sameLayer(old, news) {
		layers = slices.Insert(slices.DeleteFunc(layers, func(l Page) bool { return l.Source == news.Source }), 0, news)
	}
	return combine(layers)
}

// sameLayer does not tell an empty list from none.
func sameLayer(a, b Page) bool {
	same := slices.Equal(a.Attributes, b.Attributes) && slices.Equal(a.Categories, b.Categories) && slices.Equal(a.Links, b.Links) && slices.Equal(a.MenuLinks, b.MenuLinks)
	b.Attributes, b.Categories, b.Links, b.MenuLinks = a.Attributes, a.Categories, a.Links, a.MenuLinks
	return same && reflect.DeepEqual(a, b)
}

// Without returns a stored page less what one source said. It is gone unless another one describes it.
func (p *Page) Without(source string) Page {
	layers := slices.DeleteFunc(p.layers(), func(l Page) bool { return l.Source == source })
	if !slices.ContainsFunc(layers, func(l Page) bool { return l.Title != "" || l.Text != "" }) {
		layers = append(layers, Page{URL: p.URL, Gone: true, Source: "(dropped)"})
	}
	return combine(layers)
}

// combine puts the owner's word first. After that, an attribute is from the source that
// changed last, and any other part from the one with the longest text. Any source can hide the page.
func combine(layers []Page) Page {
	if len(layers) == 1 {
		return layers[0]
	}
	p := Page{URL: layers[0].URL, Layers: layers}
	ownerFirst := func(a, b Page) int { return min(len(a.Source), 1) - min(len(b.Source), 1) }
	ordered := slices.SortedStableFunc(slices.Values(layers), ownerFirst)
	for _, l := range ordered {
		p.Attributes = p.Attributes.Over(l.Attributes)
	}
	slices.SortStableFunc(ordered, func(a, b Page) int { return cmp.Or(ownerFirst(a, b), len(b.Text)-len(a.Text)) })
	for _, l := range ordered {
		p.ID, p.Title, p.Text, p.Summary = cmp.Or(p.ID, l.ID), cmp.Or(p.Title, l.Title), cmp.Or(p.Text, l.Text), cmp.Or(p.Summary, l.Summary)
		p.Image, p.Language, p.Published, p.Kind = cmp.Or(p.Image, l.Image), cmp.Or(p.Language, l.Language), cmp.Or(p.Published, l.Published), cmp.Or(p.Kind, l.Kind)
		p.Categories, p.Links, p.MenuLinks = orList(p.Categories, l.Categories), orList(p.Links, l.Links), orList(p.MenuLinks, l.MenuLinks)
		p.NoIndex, p.NoPrefetch, p.Gone = p.NoIndex || l.NoIndex, p.NoPrefetch || l.NoPrefetch, p.Gone || l.Gone
		p.Source = cmp.Or(p.Source, l.Source)
	}
	return p
}

func orList(a, b []string) []string {
	if len(a) > 0 {
		return a
	}
	return b
}
