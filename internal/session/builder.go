package session

import (
	"cmp"
	"context"
	"iter"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/usher/internal/site"
)

// A Builder sorts the events of one period, which come in any order, by person.
// It matches the sources' reports, and leaves out the robots.
type Builder struct {
	own     span // events outside it only help to judge those inside
	links   site.Links
	listed  []site.Page // for Finish
	pages   *pageTable
	names   *site.PageIndex // of actions
	amounts []amount
	// orders holds the most trusted source that reported each order. Only its lines count.
	orders map[orderPart]site.Source
	// People are spread by key, so that buckets are sorted side by side.
	buckets [buckets][]record
	loose   []record // events by nobody
	overCap []record // views that can only bear out a log's lines

	spans                  [sources]span
	reported               Sources
	logViews, logReferrers int
}

// Users have the later half of the buckets.
const buckets, bucketBits = 256, 7

func bucketOf(key site.PersonKey) int { return int(key&1<<bucketBits | key>>(64-bucketBits)) }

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
	margin                      // it is another period's
)

func (r *record) is(f flags) bool { return r.flags&f != 0 }

// maxNameBytes bounds what anyone can make a training hold by searching.
const maxNameBytes = 128

// NewBuilder is for events that fit in memory. The history numbers site.Addresses(pages)
// first, and then other pages in the order in which they were first viewed.
func NewBuilder(pages []site.Page, links site.Links) *Builder {
	return &Builder{own: allTime, links: links, listed: pages, pages: newPageTable(), names: site.NewPageIndex(), orders: map[orderPart]site.Source{}}
}

// Add takes one event, and keeps no reference to it.
func (b *Builder) Add(e *site.Event) {
	r := record{time: e.Time, order: uint32(e.Position), kind: e.Type, source: e.Source, frequency: e.Frequency}
	if b.own.from <= e.Time && e.Time <= b.own.to {
		b.reported[e.Source].add(e)
	} else {
		r.flags = margin
	}
	if e.Type == site.Impression && e.Name == site.MailSlot {
		return // clicks in mail are not known, so it would look like a slot that nobody uses
	}
	if !e.Nobody() {
		r.key = b.links.Owner(e).Key()
	} else if e.Type.IsFeedback() {
		r.key = e.Buyer()
	}
	if e.Type != site.View {
		if e.Frequency != site.OverCap {
			b.addAction(r, e)
		}
		return
	}
	r.page, r.referrer = b.pages.number(e.Page), b.pages.number(e.Referrer)
	if e.Source == site.FromLog {
		if b.logViews++; e.Referrer != "" {
			b.logReferrers++
		}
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
	if hasAmount(e.Type) {
		a := amount{e.OrderKey(), float32(e.Value), cmp.Or(e.Quantity, 1), r.referrer}
		r.referrer, b.amounts = site.PageID(len(b.amounts)), append(b.amounts, a)
		if part := a.part(e.Type); a.order != 0 && trusted[e.Source] > trusted[b.orders[part]] {
			b.orders[part] = e.Source
		}
	}
	b.keep(r)
}

func hasAmount(kind site.EventType) bool { return kind == site.Goal || kind.IsFeedback() }

func (a amount) part(kind site.EventType) orderPart { return orderPart{a.order, kind, a.quantity < 0} }

func (b *Builder) keep(r record) {
	b.spans[r.source].add(r.time)
	if r.key == 0 {
		b.loose = append(b.loose, r)
	} else {
		b.buckets[bucketOf(r.key)] = append(b.buckets[bucketOf(r.key)], r)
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
	a := &archive{census: newCensus(b.listed)}
	a.admit(b.seal())
	h, _ := a.history(context.Background(), math.MaxInt) // only checkpoints can fail
	return h
}

// groups are the buckets, and then the events by nobody.
func (b *Builder) groups() [][]record { return append(b.buckets[:], b.loose) }

func (b *Builder) sort() {
	var sorting errgroup.Group
	sorting.SetLimit(runtime.GOMAXPROCS(0))
	for _, records := range b.groups() {
		sorting.Go(func() error {
			sortRecords(records)
			return nil
		})
	}
	sorting.Wait()
}

func sortRecords(records []record) {
	const eventsPerPerson = 4 // roughly
	unsorted := slices.Clone(records)
	each := func(visit func(site.PersonKey, record)) {
		for _, r := range unsorted {
			visit(r.key, r)
		}
	}
	sortByBins(records[:0], each, len(records)/eventsPerPerson, func(bin []record) { slices.SortFunc(bin, inOrder) })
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
