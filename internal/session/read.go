package session

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sort"
	"sync"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/site"
	"example.com/usher/internal/version"
)

// Events are a site's events as of one moment. Both ends of a span belong to it.
type Events interface {
	// Survey bounds how many a span has, without reading them. While the digest stays the same, so do they.
	Survey(from, to site.Time) (least, most int, digest uint64)
	Read(ctx context.Context, from, to site.Time, each func([]site.Event) error) error
}

// Checkpoints keep numbered parts under an id, from one training to the next.
type Checkpoints interface {
	// Get returns one part of each checkpoint, or nil where there is none.
	Get(ctx context.Context, part int, ids []int64) ([][]byte, error)
	// Put stores the first part last.
	Put(ctx context.Context, id int64, parts [][]byte) error
	KeepOnly(ctx context.Context, ids []int64) error
}

// Input is what Read makes a history of.
type Input struct {
	Events      Events
	Checkpoints Checkpoints // nobody else may change them while the history is in use
	Pages       []site.Page
	Links       site.Links
	// Bound is about how many events are sorted at once, and how many the history holds.
	Bound int
}

// allTime is some centuries, and a power of two long.
var allTime = span{-1 << 43, 1<<43 - 1}

const (
	shortestPeriod = 1 << 16 // about a minute
	// maxMargin takes in all the events that could be matched with a period's own.
	maxMargin  = maxOffset + site.Hour
	maxReaders = 3
	// format changes with what a checkpoint holds. A new release makes its own in any case.
	format = 2
)

// Read makes the history of any number of events in bounded memory. It halves all
// time until each period is within the bound, and keeps each as a checkpoint, so
// that it reads a period's events again only once they have changed. A site that
// is within the bound has one period, and no checkpoint.
func Read(ctx context.Context, in Input) (*History, error) {
	a, err := readPeriods(ctx, in, newCensus(in.Pages), nil)
	if err == nil {
		err = in.Checkpoints.KeepOnly(ctx, a.used)
	}
	if err != nil {
		return nil, err
	}
	return a.history(ctx, in.Bound)
}

// formatOf names all that shapes a checkpoint, but for its events.
func formatOf(bound int) string { return fmt.Sprintln(format, version.String(), bound) }

// readPeriods covers all time. It takes over those of the known periods that have not changed.
func readPeriods(ctx context.Context, in Input, pages *census, known []*period) (*archive, error) {
	a := &archive{checkpoints: in.Checkpoints, census: pages}
	r := &reader{Input: in, known: known, archive: a, turns: make(chan *buffers, min(runtime.GOMAXPROCS(0), maxReaders))}
	for range cap(r.turns) {
		r.turns <- new(buffers)
	}
	for visitor, link := range in.Links {
		r.links = append(r.links, visitorLink{visitor, link, xxhash.Sum64String(visitor) ^ mix(xxhash.Sum64String(link.User)+uint64(link.Time))})
	}
	slices.SortFunc(r.links, func(a, b visitorLink) int { return cmp.Compare(a.Time, b.Time) })
	if err := r.cover(ctx, allTime); err != nil {
		return nil, err
	}
	slices.SortFunc(a.periods, byTime)
	if len(a.used) > 0 {
		a.link(in.Links)
	}
	return a, nil
}

type reader struct {
	Input
	known []*period
	links []visitorLink // by time
	turns chan *buffers // whoever holds one may read a period

	mu      sync.Mutex
	archive *archive
}

// buffers go from one period to the next. Growing them again for each would take a quarter of the time.
type buffers struct {
	buckets [buckets][]record
	moves   []Move
}

// keep leaves out the buckets that one busy client has swollen, or each period could add another.
func (b *buffers) keep(used *[buckets][]record, most int) {
	for i, bucket := range used {
		if b.buckets[i] = nil; cap(bucket) <= most {
			b.buckets[i] = bucket[:0]
		}
	}
}

type visitorLink struct {
	visitor string
	site.Link
	hash uint64
}

// cover adds the periods that make up a span. Which those are depends only on the events' times.
func (r *reader) cover(ctx context.Context, own span) error {
	if _, most, _ := r.Events.Survey(own.from, own.to); most == 0 {
		return nil
	}
	half := (own.to - own.from + 1) / 2
	wide, bound := span{own.from - min(half, maxMargin), own.to + min(half, maxMargin)}, r.Bound
	least, most, digest := r.Events.Survey(wide.from, wide.to)
	if 2*half <= shortestPeriod {
		bound = most
	}
	if least <= bound {
		if fits, err := r.add(ctx, own, wide, digest, bound); fits || err != nil {
			return err
		}
	}
	halves, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	halves.Go(func() error { return r.cover(ctx, span{own.from, own.from + half - 1}) })
	halves.Go(func() error { return r.cover(ctx, span{own.from + half, own.to}) })
	return halves.Wait()
}

// add makes one period of a span, or takes it from its checkpoint, unless it has too many events.
func (r *reader) add(ctx context.Context, own, wide span, digest uint64, bound int) (fits bool, err error) {
	spare := <-r.turns
	defer func() { r.turns <- spare }()
	// Later links are applied as the periods are merged, or each sign-in would outdate many checkpoints.
	links := r.links[sort.Search(len(r.links), func(i int) bool { return r.links[i].Time >= wide.from }):]
	links = links[:sort.Search(len(links), func(i int) bool { return links[i].Time > wide.to })]
	for _, l := range links {
		digest += l.hash
	}
	var p *period
	if own == allTime {
		p, err = r.build(ctx, own, wide, links, bound, spare)
	} else {
		id := int64(xxhash.Sum64(fmt.Append(nil, formatOf(r.Bound), own, digest)))
		if p, err = r.load(ctx, id, own); p == nil && err == nil {
			if p, err = r.build(ctx, own, wide, links, bound, spare); err == nil {
				spare.moves = p.moves(spare.moves[:0])
				p.parts[movesPart] = encodeMoves(spare.moves)
				err = r.save(ctx, id, p)
			}
		}
	}
	if err != nil {
		return false, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if own != allTime {
		r.archive.used = append(r.archive.used, p.id)
	}
	r.archive.admit(p)
	return !p.TooLarge, nil
}

var errTooLarge = errors.New("the period has too many events")

func (r *reader) build(ctx context.Context, own, wide span, links []visitorLink, bound int, spare *buffers) (*period, error) {
	b := NewBuilder(nil, make(site.Links, len(links)))
	b.own, b.buckets = own, spare.buckets
	defer spare.keep(&b.buckets, 4*r.Bound/buckets)
	for _, l := range links {
		b.links[l.visitor] = l.Link
	}
	err := r.Events.Read(ctx, wide.from, wide.to, func(events []site.Event) error {
		if bound -= len(events); bound < 0 {
			return errTooLarge
		}
		for i := range events {
			b.Add(&events[i])
		}
		return nil
	})
	switch {
	case errors.Is(err, errTooLarge):
		return &period{summary: summary{TooLarge: true}, parts: make([][]byte, parts)}, nil
	case err != nil:
		return nil, err
	}
	return b.seal(), nil
}

// load returns nil if there is no such checkpoint.
func (r *reader) load(ctx context.Context, id int64, own span) (*period, error) {
	if i := slices.IndexFunc(r.known, func(p *period) bool { return p.id == id }); i >= 0 {
		return r.known[i], nil
	}
	stored, err := r.Checkpoints.Get(ctx, summaryPart, []int64{id})
	if err != nil || stored[0] == nil {
		return nil, err
	}
	p := &period{id: id, span: own}
	return p, gob.NewDecoder(bytes.NewReader(stored[0])).Decode(&p.summary)
}

func (r *reader) save(ctx context.Context, id int64, p *period) error {
	for i, part := range p.parts {
		p.Has[i] = len(part) > 0
	}
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(&p.summary); err != nil {
		return err
	}
	p.parts[summaryPart] = encoded.Bytes()
	err := r.Checkpoints.Put(ctx, id, p.parts)
	p.id, p.parts = id, nil
	return err
}
