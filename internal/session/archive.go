package session

import (
	"cmp"
	"context"
	"slices"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/site"
)

// An archive merges periods into whole people, one bucket at a time.
type archive struct {
	periods     []*period // oldest first
	checkpoints Checkpoints
	census      *census
	links       map[site.PersonKey]keyLink // by visitor
	used        []int64                    // checkpoints, also those of spans that were too large or had nothing
}

type keyLink struct {
	User site.PersonKey
	Time site.Time
}

// admit adds a period, unless nothing was reported in it.
func (a *archive) admit(p *period) {
	if p.Sources == (Sources{}) {
		return
	}
	p.numbers = slices.Grow(p.numbers, len(p.Pages))
	for _, page := range p.Pages {
		p.numbers = append(p.numbers, a.census.number(page))
	}
	a.periods, p.Pages = append(a.periods, p), nil
}

func (a *archive) events() (total int) {
	for _, p := range a.periods {
		total += p.Events
	}
	return total
}

func (a *archive) link(links site.Links) {
	a.links = make(map[site.PersonKey]keyLink, len(links))
	for visitor, link := range links {
		a.links[site.Person{Visitor: visitor}.Key()] = keyLink{site.Person{User: link.User}.Key(), link.Time}
	}
}

// read returns one part of each of some periods.
func (a *archive) read(ctx context.Context, part int, periods []*period) ([]chunk, error) {
	chunks := make([]chunk, len(periods))
	var ids []int64
	for i, p := range periods {
		if chunks[i].period = p; p.parts != nil {
			chunks[i].data = p.parts[part]
		} else if p.Has[part] {
			ids = append(ids, p.id)
		}
	}
	if len(ids) == 0 {
		return chunks, ctx.Err()
	}
	stored, err := a.checkpoints.Get(ctx, part, ids)
	if err != nil {
		return nil, err
	}
	for i, p := range periods {
		if !p.Has[part] {
			continue
		}
		if chunks[i].data, stored = stored[0], stored[1:]; chunks[i].data == nil {
			return nil, cmp.Or(a.checkpoints.KeepOnly(ctx, nil), site.Errorf(site.ErrBusy, "a checkpoint went missing during the training; the next one makes it again"))
		}
	}
	return chunks, nil
}

// A crowd is the events of some people, one after another.
type crowd struct {
	events []event
	keys   []site.PersonKey
	ends   []int
}

// each passes on the events of one person after another, oldest first, until visit
// returns false. Last come those of nobody, a few at a time, with the key 0.
// The next people are read on another goroutine meanwhile.
func (a *archive) each(ctx context.Context, visit func(site.PersonKey, []event) bool) error {
	const crowdEvents, crowdsAhead = 4096, 64 // enough to bridge the reading of a bucket
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ahead, spare := make(chan *crowd, crowdsAhead), make(chan *crowd, crowdsAhead+2)
	reading, ctx := parallel.NewGroup(ctx, 1)
	reading.Go(func() error {
		defer close(ahead)
		c := new(crowd)
		err := a.merge(ctx, func(key site.PersonKey, events []event) {
			c.events = append(c.events, events...)
			if c.keys, c.ends = append(c.keys, key), append(c.ends, len(c.events)); len(c.events) >= crowdEvents {
				ahead <- c
				select {
				case c = <-spare:
				default:
					c = new(crowd)
				}
			}
		})
		ahead <- c
		return err
	})
	stopped := false
	for c := range ahead {
		for i, start := 0, 0; i < len(c.keys) && !stopped; i, start = i+1, c.ends[i] {
			if stopped = !visit(c.keys[i], c.events[start:c.ends[i]]); stopped {
				cancel()
			}
		}
		c.events, c.keys, c.ends = c.events[:0], c.keys[:0], c.ends[:0]
		spare <- c
	}
	if err := reading.Wait(); !stopped {
		return err
	}
	return nil
}

// merge joins the periods' pieces one bucket at a time, and then passes on each period's pieces of nobody.
func (a *archive) merge(ctx context.Context, each func(site.PersonKey, []event)) error {
	m := merger{links: a.links, each: each}
	for part := firstBucket; part < parts; part++ {
		chunks, err := a.read(ctx, part, a.periods)
		if err != nil {
			return err
		}
		m.merge(part, chunks)
	}
	return a.mergeLoose(ctx, a.periods, &m)
}

func (a *archive) mergeLoose(ctx context.Context, periods []*period, m *merger) error {
	for one := range slices.Chunk(periods, 1) {
		chunks, err := a.read(ctx, loosePart, one)
		if err != nil {
			return err
		}
		m.merge(loosePart, chunks)
	}
	return nil
}

// A merger is given the buckets in order, and passes on whole people.
type merger struct {
	links map[site.PersonKey]keyLink
	each  func(site.PersonKey, []event)

	credited [parts][]piece // visitors' events that wait for their users' buckets
	pieces   []piece
	people   joiner
}

func (m *merger) merge(part int, chunks []chunk) {
	if m.pieces = appendPieces(m.pieces[:0], chunks); len(m.credited[part]) > 0 {
		m.pieces, m.credited[part] = append(m.credited[part], m.pieces...), nil
		slices.SortStableFunc(m.pieces, byKey)
	}
	for key, events := range m.people.join(m.pieces) {
		if link, ok := m.links[key]; ok && events[0].time <= link.Time {
			n := 1
			for n < len(events) && events[n].time <= link.Time {
				n++
			}
			to := &m.credited[partOf(link.User)]
			*to, events = append(*to, piece{key: link.User, data: appendEvents(nil, events[:n])}), events[n:]
		}
		if len(events) > 0 {
			m.each(key, events)
		}
	}
	clear(m.pieces) // which would hold on to the chunks
}
