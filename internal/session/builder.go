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
	links   site.Links
	pages   *pageTable
	names   *site.PageIndex // of actions
	amounts []amount
	// orders holds the most trusted source that reported each order. Only its lines count.
	orders map[orderPart]site.Source
	// People are spread by key, so that buckets are sorted side by side and
	// freed one by one.
	buckets [256][]record
	loose   []record // events by nobody
	overCap []record // views that can only bear out a log's lines

	spans        [sources]span
	reported     Sources
	logReferrers int
}

// A record is an event in 32 bytes.
type record struct {
	key       site.PersonKey // 0 for nobody
	time      site.Time
	page      site.PageID
	referrer  site.PageID // for a goal or feedback its place among the amounts, and for another action the number of its name
	order     uint32      // of the input, which settles ties
	kind      site.EventType
	source    site.Source
	frequency site.Frequency
	flags     flags
}

// An amount is the rest of a goal or of feedback.
type amount struct {
	order           site.OrderKey
	value, quantity float32
	name            site.PageID
}

type orderPart struct {
	order    site.OrderKey
	kind     site.EventType
	returned bool
}

// trusted orders the sources of an order's lines.
var trusted = [sources]int{site.FromBackEnd: 3, site.FromTable: 2, site.FromBrowser: 1}

type flags uint8

const (
	marked    flags = 1 << iota // a log's client did what only robots do
	suspect                     // a log's client behaved like a robot
	discarded                   // a prefetch, or another source's record stands for it
	vouches                     // although discarded, it is the owner's word that the page was viewed
)

func (r *record) is(f flags) bool { return r.flags&f != 0 }

// maxNameBytes bounds what anyone can make a training hold by searching.
const maxNameBytes = 128

// NewBuilder numbers site.Addresses(pages) first. Other pages follow in the
// order in which they were first viewed.
func NewBuilder(pages []site.Page, links site.Links) *Builder {
	return &Builder{links: links, pages: newPageTable(pages), names: site.NewPageIndex(), orders: map[orderPart]site.Source{}}
}

// Add takes one event, and keeps no reference to it.
func (b *Builder) Add(e *site.Event) {
	b.reported[e.Source].add(e)
	if e.Type == site.Impression && e.Name == site.MailSlot {
		return // clicks in mail are not known, so it would look like a slot that nobody uses
	}
	r := record{time: e.Time, order: uint32(e.Position), kind: e.Type, source: e.Source, frequency: e.Frequency}
	if !e.Nobody() {
		r.key = b.links.Owner(e).Key()
	} else if e.Type.IsFeedback() {
		r.key = e.Buyer()
	}
	if e.Type != site.View {
		if (r.key != 0 || !e.Type.IsFeedback()) && e.Frequency != site.OverCap {
			b.addAction(r, e)
		}
		return
	}
	r.page, r.referrer = b.pages.number(e.Page), b.pages.number(e.Referrer)
	if e.Source == site.FromLog && e.Referrer != "" {
		b.logReferrers++
	}
	if e.Frequency == site.OverCap {
		b.overCap = append(b.overCap, r)
		return
	}
	b.pages.viewed(r.page, e.Page)
	b.keep(r)
}

func (b *Builder) addAction(r record, e *site.Event) {
	r.page, r.referrer = b.pages.number(e.Page), b.name(e.Name)
	if e.Type.IsFeedback() {
		b.pages.viewed(r.page, e.Page)
	}
	if r.hasAmount() {
		a := amount{e.OrderKey(), float32(e.Value), cmp.Or(e.Quantity, 1), r.referrer}
		r.referrer, b.amounts = site.PageID(len(b.amounts)), append(b.amounts, a)
		if part := a.part(e.Type); a.order != 0 && trusted[e.Source] > trusted[b.orders[part]] {
			b.orders[part] = e.Source
		}
	}
	b.keep(r)
}

func (r *record) hasAmount() bool { return r.kind == site.Goal || r.kind.IsFeedback() }

func (a amount) part(kind site.EventType) orderPart { return orderPart{a.order, kind, a.quantity < 0} }

func (b *Builder) keep(r record) {
	b.spans[r.source].add(r.time)
	if r.key == 0 {
		b.loose = append(b.loose, r)
	} else {
		b.buckets[r.key>>56] = append(b.buckets[r.key>>56], r)
	}
}

func (b *Builder) name(text string) site.PageID {
	if text == "" {
		return site.NoPage
	}
	if len(text) > maxNameBytes {
		text = strings.ToValidUTF8(text[:maxNameBytes], "")
	}
	if id := b.names.ID(text); id != site.NoPage {
		return id
	}
	return b.names.Add(strings.Clone(text))
}

// Finish returns the history. The builder can't be used afterwards.
func (b *Builder) Finish() *History {
	h := &History{Sources: b.reported}
	b.sort()
	b.flagRobots()
	if b.overlaps() {
		h.Clocks = b.matchSources()
		b.sort() // a prefetched page has moved to the time of its view
	}
	h.People = make([]Person, 0, b.dropRobots(h))
	pages := b.numberPages(h)
	for i, bucket := range b.buckets {
		steps := make(site.Trail, 0, len(bucket)) // one allocation for the bucket's trails
		for records := range byPerson(bucket) {
			person := b.person(records, pages, steps)
			steps = person.Trail[len(person.Trail):]
			if person.Trail = slices.Clip(person.Trail); len(person.Trail)+len(person.Actions)+len(person.Feedback) > 0 {
				h.People = append(h.People, person)
			}
		}
		b.buckets[i] = nil
	}
	h.shuffle()
	var nobody Person
	for _, r := range b.loose {
		if r.is(discarded) {
			continue
		}
		if r.kind != site.View {
			b.act(&nobody, r, pages.of(r.page, r.time))
			continue
		}
		step := site.Step{Time: r.time, Page: pages.of(r.page, r.time), From: pages.of(r.referrer, r.time), Muted: r.frequency == site.Repeated}
		if step.From == step.Page {
			step.From = site.NoPage
		}
		h.Loose = append(h.Loose, step)
	}
	h.LooseActions = nobody.Actions
	return h
}

// groups are the buckets, and then the events by nobody.
func (b *Builder) groups() [][]record { return append(b.buckets[:], b.loose) }

func (b *Builder) sort() {
	var sorting errgroup.Group
	sorting.SetLimit(runtime.GOMAXPROCS(0))
	for _, records := range b.groups() {
		sorting.Go(func() error {
			slices.SortFunc(records, inOrder)
			return nil
		})
	}
	sorting.Wait()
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
	return runs(records, func(a, b *record) bool { return a.key == b.key })
}

// runs cuts a list wherever an element is not together with the first of its run.
func runs[T any](list []T, together func(a, b *T) bool) iter.Seq[[]T] {
	return func(yield func([]T) bool) {
		start := 0
		for end := 1; end <= len(list); end++ {
			if end == len(list) || !together(&list[start], &list[end]) {
				if !yield(list[start:end]) {
					return
				}
				start = end
			}
		}
	}
}

// person turns one person's records into a trail, which it appends to the empty steps.
func (b *Builder) person(records []record, pages *renumbering, steps site.Trail) Person {
	p := Person{Key: records[0].key, FromLog: true, Trail: steps}
	for _, r := range records {
		if r.is(discarded) {
			continue
		}
		p.FromLog = p.FromLog && r.source == site.FromLog
		page := pages.of(r.page, r.time)
		if r.kind != site.View {
			b.act(&p, r, page)
			continue
		}
		before := len(p.Trail)
		if p.Trail = p.Trail.Extend(r.time, page, pages.of(r.referrer, r.time)); len(p.Trail) > before {
			p.Trail[before].Muted = r.frequency == site.Repeated
		} else {
			p.Reloads = append(p.Reloads, r.time)
		}
	}
	return p
}

// act adds a record that is no view to a person's actions or feedback.
func (b *Builder) act(p *Person, r record, page site.PageID) {
	a, repeated := amount{name: r.referrer}, r.frequency == site.Repeated
	if r.hasAmount() {
		a = b.amounts[r.referrer]
	}
	switch {
	case r.kind == site.Mark, r.kind == site.Identify:
	case a.order != 0 && b.orders[a.part(r.kind)] != r.source:
	case r.kind.IsFeedback():
		p.Feedback = append(p.Feedback, site.Interaction{Time: r.time, Order: a.order, Page: page, Value: a.value, Quantity: a.quantity, Type: r.kind, Muted: repeated})
	case a.name == site.NoPage:
		p.Actions = append(p.Actions, Action{Time: r.time, Type: r.kind, Page: page, Value: a.value, Repeated: repeated})
	default:
		p.Actions = append(p.Actions, Action{Time: r.time, Type: r.kind, Page: page, Name: b.names.Address(a.name), Value: a.value, Repeated: repeated})
	}
}
