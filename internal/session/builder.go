package session

import (
	"cmp"
	"iter"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/usher/internal/site"
)

// A Builder makes a History from events that come in any order.
type Builder struct {
	links     site.Links
	catalogue int // how many of the first pages are kept whether or not viewed
	pages     *site.PageIndex
	names     *site.PageIndex // of actions
	// People are spread by key, so that buckets are sorted side by side and
	// freed one by one.
	buckets [256][]record
	loose   []record

	logViews, logReferrers int
}

// A record is an event in 32 bytes.
type record struct {
	key      site.PersonKey
	time     site.Time
	page     site.PageID
	referrer site.PageID // for an action, the number of its name
	order    uint32      // of the input, which settles ties
	kind     site.EventType
	source   site.Source
}

// NewBuilder numbers the catalogue's addresses first, in the order given.
// Other pages follow in the order in which they were first viewed.
func NewBuilder(catalogue []string, links site.Links) *Builder {
	pages := site.NewPageIndex(catalogue...)
	return &Builder{links: links, catalogue: pages.Len(), pages: pages, names: site.NewPageIndex()}
}

// Add takes one event, and keeps no reference to it.
func (b *Builder) Add(e *site.Event) {
	if e.Type == site.Impression && e.Name == site.MailSlot {
		return // clicks in mail are not known, so it would look like a slot that nobody uses
	}
	r := record{time: e.Time, page: number(b.pages, e.Page), order: uint32(e.Position), kind: e.Type, source: e.Source}
	if e.Type == site.View {
		r.referrer = number(b.pages, e.Referrer)
	} else {
		r.referrer = number(b.names, e.Name)
	}
	if e.Type == site.View && e.Source == site.FromLog {
		b.logViews++
		if e.Referrer != "" {
			b.logReferrers++
		}
	}
	switch {
	case !e.Nobody():
		r.key = b.links.Owner(e).Key()
		b.buckets[r.key>>56] = append(b.buckets[r.key>>56], r)
	case e.Type == site.View:
		b.loose = append(b.loose, r)
	}
}

func number(index *site.PageIndex, text string) site.PageID {
	if text == "" {
		return site.NoPage
	}
	if id := index.ID(text); id != site.NoPage {
		return id
	}
	return index.Add(strings.Clone(text))
}

// Finish returns the history. The builder can't be used afterwards.
func (b *Builder) Finish() *History {
	var sorting errgroup.Group
	sorting.SetLimit(runtime.GOMAXPROCS(0))
	for _, records := range append(b.buckets[:], b.loose) {
		sorting.Go(func() error {
			slices.SortFunc(records, inOrder)
			return nil
		})
	}
	sorting.Wait()

	h := &History{Sources: Sources{}}
	people := b.dropRobots(h)
	renumbered := b.numberPages(h)
	h.Audience = make([]site.Audience, h.Pages.Len())
	h.People = make([]Person, 0, people)
	for i, bucket := range b.buckets {
		steps := make(site.Trail, 0, len(bucket)) // one allocation for the bucket's trails
		for records := range byPerson(bucket) {
			person := b.person(h, records, renumbered, steps)
			steps = person.Trail[len(person.Trail):]
			if person.Trail = slices.Clip(person.Trail); len(person.Trail)+len(person.Actions) > 0 {
				h.People = append(h.People, person)
			}
		}
		b.buckets[i] = nil
	}
	for _, r := range b.loose {
		if page := renumbered.of(r.page); page != site.NoPage && h.Sources[day(r.time)].uses(r.source) {
			step := site.Step{Time: r.time, Page: page, From: site.NoPage}
			if r.referrer != r.page {
				step.From = renumbered.of(r.referrer)
			}
			h.Loose = append(h.Loose, step)
		}
	}
	return h
}

func inOrder(a, b record) int {
	switch {
	case a.key != b.key:
		return cmp.Compare(a.key, b.key)
	case a.time != b.time:
		return cmp.Compare(a.time, b.time)
	}
	return cmp.Compare(a.order, b.order)
}

// byPerson cuts sorted records where the key changes.
func byPerson(records []record) iter.Seq[[]record] {
	return func(yield func([]record) bool) {
		start := 0
		for end := 1; end <= len(records); end++ {
			if end == len(records) || records[end].key != records[start].key {
				if !yield(records[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// dropRobots keeps the latest records of each client that is no robot, and counts those people.
func (b *Builder) dropRobots(h *History) (people int) {
	referrers := b.logReferrers*20 > b.logViews
	for i, bucket := range b.buckets {
		kept := bucket[:0]
		for records := range byPerson(bucket) {
			if isRobot(records, referrers) {
				h.countRobot(records)
				continue
			}
			people++
			kept = append(kept, records[max(0, len(records)-site.MaxPersonEvents):]...)
		}
		b.buckets[i] = kept
	}
	return people
}

func (h *History) countRobot(records []record) {
	before := h.RobotViews
	for _, r := range records {
		if r.kind == site.View {
			h.RobotViews++
		}
	}
	if h.RobotViews > before {
		h.Robots++
	}
}

// person turns one person's records into a trail, which it appends to the empty steps.
func (b *Builder) person(h *History, records []record, pages renumbering, steps site.Trail) Person {
	p := Person{Key: records[0].key, FromLog: records[0].source == site.FromLog, Trail: steps}
	for _, r := range records {
		page := pages.of(r.page)
		if r.kind == site.View && page != site.NoPage {
			h.Audience[page].Add(r.source, r.key)
		}
		// Only the tag reports goals and clicks, so those count on any day.
		if (r.kind == site.View || r.kind == site.Query) && !h.Sources[day(r.time)].uses(r.source) {
			continue
		}
		switch {
		case r.kind == site.View && page != site.NoPage:
			p.Trail = p.Trail.Extend(r.time, page, pages.of(r.referrer))
		case r.kind != site.View && r.kind != site.Mark && r.kind != site.Identify:
			action := Action{Time: r.time, Type: r.kind, Page: page}
			if r.referrer != site.NoPage {
				action.Name = b.names.Address(r.referrer)
			}
			p.Actions = append(p.Actions, action)
		}
	}
	return p
}
