package session

import (
	"cmp"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A Builder makes a History from events that come in any order.
type Builder struct {
	pages   *site.PageIndex
	links   site.Links
	people  map[site.PersonKey]*draft
	loose   []view
	actions map[site.PersonKey][]Action
	names   map[string]string // one copy of each action's name
	days    DayCounts
}

// A draft is a person whose views are not yet in order.
type draft struct {
	views  []view
	marked bool
}

type view struct {
	time           site.Time
	page, referrer site.PageID
	order          uint32 // of the input, which settles ties
	source         site.Source
}

// NewBuilder numbers the catalogue's addresses first, in the order given.
func NewBuilder(catalogue []string, links site.Links) *Builder {
	return &Builder{
		pages: site.NewPageIndex(catalogue...), links: links,
		people: map[site.PersonKey]*draft{}, actions: map[site.PersonKey][]Action{},
		names: map[string]string{}, days: DayCounts{},
	}
}

// Add takes one event, and keeps no reference to it.
func (b *Builder) Add(e *site.Event) {
	if e.Nobody() {
		if e.Type == site.View {
			b.loose = append(b.loose, b.view(e))
		}
		return
	}
	key := b.links.Owner(e).Key()
	person := b.people[key]
	if person == nil {
		person = &draft{}
		b.people[key] = person
	}
	switch e.Type {
	case site.View:
		person.views = append(person.views, b.view(e))
	case site.Mark:
		person.marked = true
	default:
		name, ok := b.names[e.Name]
		if !ok {
			name = strings.Clone(e.Name)
			b.names[name] = name
		}
		b.actions[key] = append(b.actions[key], Action{e.Time, e.Type, b.page(e.Page), name})
	}
}

func (b *Builder) view(e *site.Event) view {
	return view{e.Time, b.page(e.Page), b.page(e.Referrer), uint32(e.Position), e.Source}
}

func (b *Builder) page(address string) site.PageID {
	if address == "" {
		return site.NoPage
	}
	if id := b.pages.ID(address); id != site.NoPage {
		return id
	}
	return b.pages.Add(strings.Clone(address))
}

// Finish returns the history. The builder can't be used afterwards.
func (b *Builder) Finish() *History {
	h := &History{Pages: b.pages, Audience: make([]site.Audience, b.pages.Len())}
	for key, d := range b.people {
		slices.SortFunc(d.views, byTime)
		p := Person{Key: key, Actions: b.actions[key]}
		for _, v := range d.views {
			h.Audience[v.page].Add(v.source, key)
			p.Trail = p.Trail.Extend(v.time, v.page, v.referrer)
			h.Start, h.End = min(cmp.Or(h.Start, v.time), v.time), max(h.End, v.time)
		}
		h.People = append(h.People, p)
	}
	slices.SortFunc(h.People, func(a, b Person) int { return cmp.Compare(a.Key, b.Key) })
	return h
}

func byTime(a, b view) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.order, b.order)) }

type DayCounts map[int]int
