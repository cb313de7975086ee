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
}

type keyLink struct {
	user site.PersonKey
	time site.Time
}

func newArchive(imported []site.Page, checkpoints Checkpoints) *archive {
	return &archive{checkpoints: checkpoints, census: newCensus(imported)}
}

// admit adds a period, unless nothing was reported in it.
func (a *archive) admit(p *period) {
	if p.Sources == (Sources{}) {
		return
	}
	p.numbers = make([]site.PageID, len(p.Pages))
	for i, page := range p.Pages {
		p.numbers[i] = a.census.number(page)
	}
	a.periods, p.Pages = append(a.periods, p), nil
}

func (a *archive) link(links site.Links) {
	a.links = make(map[site.PersonKey]keyLink, len(links))
	for visitor, link := range links {
		a.links[site.Person{Visitor: visitor}.Key()] = keyLink{site.Person{User: link.User}.Key(), link.Time}
	}
}

// read returns one part of each of some periods.
func (a *archive) read(ctx context.Context, part int, periods []*period) ([][]byte, error) {
	data := make([][]byte, len(periods))
	var ids []int64
	for i, p := range periods {
		if p.parts != nil {
			data[i] = p.parts[part]
		} else if p.Has[part] {
			ids = append(ids, p.id)
		}
	}
	if len(ids) == 0 {
		return data, nil
	}
	stored, err := a.checkpoints.Get(ctx, part, ids)
	if err != nil {
		return nil, err
	}
	for i, p := range periods {
		if !p.Has[part] {
			continue
		}
		if data[i], stored = stored[0], stored[1:]; data[i] == nil {
			return nil, cmp.Or(a.checkpoints.KeepOnly(ctx, nil), site.Errorf(site.ErrBusy, "a checkpoint went missing during the training; the next one makes it again"))
		}
	}
	return data, nil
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
	var credited [parts][]piece // visitors' events that wait for their users' buckets
	var pieces []piece
	var people joiner
	merge := func(part int, periods []*period) error {
		clear(pieces) // which would hold on to the last part
		data, err := a.read(ctx, part, periods)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if pieces = appendPieces(pieces[:0], data, periods); len(credited[part]) > 0 {
			pieces, credited[part] = append(credited[part], pieces...), nil
			slices.SortStableFunc(pieces, byKey)
		}
		for key, events := range people.join(pieces) {
			if link, ok := a.links[key]; ok && events[0].time <= link.time {
				n := 1
				for n < len(events) && events[n].time <= link.time {
					n++
				}
				to := &credited[firstBucket+bucketOf(link.user)]
				*to, events = append(*to, piece{key: link.user, data: appendEvents(nil, events[:n])}), events[n:]
			}
			if len(events) > 0 {
				each(key, events)
			}
		}
		return nil
	}
	for part := firstBucket; part < parts; part++ {
		if err := merge(part, a.periods); err != nil {
			return err
		}
	}
	for i := range a.periods {
		if err := merge(loosePart, a.periods[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}
