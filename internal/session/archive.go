package session

import (
	"cmp"
	"context"
	"math/bits"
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

// A piece is what one person did in one period.
type piece struct {
	key    site.PersonKey
	data   []byte
	period *period // nil where the pages have the census's numbers already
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

// each passes on the events of one person after another, oldest first, until visit
// returns false. Last come those of nobody, a few at a time, with the key 0.
func (a *archive) each(ctx context.Context, visit func(site.PersonKey, []event) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	ahead := make(chan []piece)
	loading, ctx := parallel.NewGroup(ctx, 1)
	loading.Go(func() error {
		defer close(ahead)
		return a.load(ctx, ahead)
	})
	var events []event
	var credited [buckets][]piece // visitors' events that wait for their users' buckets
	bucket := 0
	for pieces := range ahead {
		together := func(p, q *piece) bool { return p.key == q.key && p.key != 0 }
		if bucket < buckets && len(credited[bucket]) > 0 {
			pieces, credited[bucket] = append(credited[bucket], pieces...), nil
			slices.SortStableFunc(pieces, byKey)
		}
		for own := range runs(pieces, together) {
			key := own[0].key
			events = join(events[:0], own)
			rest := events
			if link, ok := a.links[key]; ok && events[0].time <= link.time {
				n := 1
				for n < len(events) && events[n].time <= link.time {
					n++
				}
				to := &credited[bucketOf(link.user)]
				*to, rest = append(*to, piece{key: link.user, data: appendEvents(nil, events[:n])}), events[n:]
			}
			if len(rest) > 0 && !visit(key, rest) {
				cancel()
				loading.Wait()
				return nil
			}
		}
		bucket++
	}
	return loading.Wait()
}

// load sends the pieces of each bucket in order of key, and then each period's pieces of nobody.
func (a *archive) load(ctx context.Context, ahead chan<- []piece) error {
	send := func(part int, periods []*period) error {
		data, err := a.read(ctx, part, periods)
		if err != nil {
			return err
		}
		select {
		case ahead <- piecesOf(data, periods):
		case <-ctx.Done():
		}
		return ctx.Err()
	}
	for part := firstBucket; part < parts; part++ {
		if err := send(part, a.periods); err != nil {
			return err
		}
	}
	for i := range a.periods {
		if err := send(loosePart, a.periods[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

func byKey(a, b piece) int { return cmp.Compare(a.key, b.key) }

// piecesOf merges one part of each period. Keys are hashes, so dealing the
// pieces out by the bits after the bucket's leaves very little to sort.
func piecesOf(data [][]byte, periods []*period) []piece {
	size := 0
	for _, part := range data {
		size += len(part)
	}
	const pieceBytes = 64 // roughly
	binBits := bits.Len(uint(size / pieceBytes))
	binOf := func(key site.PersonKey) int { return int(key << bucketBits >> (64 - binBits)) }
	ends := make([]int32, 1<<binBits+1)
	for _, part := range data {
		for r := (cursor{data: part}); r.more(); {
			key, _ := r.piece()
			ends[binOf(key)+1]++
		}
	}
	for bin := range 1 << binBits {
		ends[bin+1] += ends[bin]
	}
	pieces := make([]piece, ends[1<<binBits])
	for i, part := range data {
		for r := (cursor{data: part}); r.more(); {
			key, events := r.piece()
			end := &ends[binOf(key)]
			pieces[*end] = piece{key, events, periods[i]}
			*end++
		}
	}
	var start int32
	for _, end := range ends {
		slices.SortStableFunc(pieces[start:end], byKey)
		start = end
	}
	return pieces
}

// join decodes one person's pieces, and keeps their latest events.
func join(events []event, pieces []piece) []event {
	for _, p := range pieces {
		n := len(events)
		events = decodeEvents(events, p.data)
		if p.period != nil {
			for i := range events[n:] {
				e := &events[n+i]
				e.page, e.referrer = p.period.number(e.page), p.period.number(e.referrer)
			}
		}
		if n > 0 && events[n].time < events[n-1].time { // they used two devices
			slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.time, b.time) })
		}
		if over := len(events) - site.MaxPersonEvents; over > 0 {
			events = slices.Delete(events, 0, over)
		}
	}
	return events
}

func (p *period) number(page site.PageID) site.PageID {
	if page == site.NoPage {
		return site.NoPage
	}
	return p.numbers[page]
}
