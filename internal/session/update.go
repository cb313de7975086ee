package session

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/site"
)

// ErrOutdated says that only Read can make the history.
var ErrOutdated = errors.New("the last history is no basis for an update")

// IsLargeChange reports whether so much of something has changed that what was fitted to it is out of date.
func IsLargeChange(changed, all int) bool { return changed > all/20 }

// Update makes the history that Read would, but goes through only the people who have changed
// since an earlier one. It passes each of them to count as they were, with the sign -1, and then as
// they are, with 1. That takes the place of Everyone, which the new history does not offer.
//
// in.Pages need only be those that have changed. Pages keep their numbers, and those that were
// public or shared stay so. Update uses up the manifest, and removes no checkpoints.
func Update(ctx context.Context, in Input, manifest *Manifest, count func(p *Person, sign int)) (*History, error) {
	last := &manifest.header
	if last.Format != formatOf(in.Bound) || last.Census.list(in.Pages) {
		return nil, ErrOutdated
	}
	before := &side{archive: &archive{periods: manifest.periods, checkpoints: in.Checkpoints, links: last.Links}, pages: last.Numbering, sign: -1}
	a, err := readPeriods(ctx, in, last.Census, before.periods)
	if err != nil {
		return nil, err
	}
	h, s := a.newHistory(last.Addresses), a.newSample(in.Bound)
	if len(s.earlier) == 0 || IsLargeChange(before.events()-a.events(), before.events()) {
		return nil, ErrOutdated
	}
	now := &side{archive: a, sign: 1}
	moves, err := a.draw(ctx, s, func(ctx context.Context) error {
		if err := a.census.recount(ctx, before.archive, a); err != nil {
			return err
		}
		now.pages = a.census.numberPages(h)
		return update(ctx, before, now, s, count)
	})
	if err != nil {
		return nil, err
	}
	s.fill(h, now.pages, moves)
	h.Close()
	h.Manifest = a.manifest(in.Bound, h.Pages, now.pages)
	return h, nil
}

// without returns the periods that are not among some others.
func without(periods, others []*period) []*period {
	return slices.DeleteFunc(slices.Clone(periods), func(p *period) bool { return slices.Contains(others, p) })
}

// A side is the events as they were at the last history, or as they are now.
type side struct {
	*archive
	pages  *renumbering
	sign   int
	differ []*period // those that the other side lacks, or in which it numbers a page differently
}

// own leaves out the chunks of the other side's periods.
func (s *side) own(chunks []chunk) []chunk {
	return slices.DeleteFunc(slices.Clone(chunks), func(c chunk) bool {
		i, found := slices.BinarySearchFunc(s.periods, c.period, byTime)
		return !found || s.periods[i] != c.period
	})
}

func (s *side) merger(count func(*Person, int)) *merger {
	var p Person
	return &merger{links: s.links, each: func(key site.PersonKey, events []event) {
		if p.set(key, events, s.pages) {
			count(&p, s.sign)
		}
	}}
}

// update reads every checkpoint once, and merges only the people who have changed or whom the sample could take.
func update(ctx context.Context, before, now *side, s *sample, count func(*Person, int)) error {
	changed, err := changedPeople(ctx, before, now)
	if err != nil {
		return err
	}
	var wanted selection
	for part, keys := range changed {
		wanted[part] = slices.Clone(keys)
	}
	if err := now.selectCandidates(ctx, &wanted, s); err != nil {
		return err
	}
	wanted.complete(now.links)

	periods := append(without(before.periods, now.periods), now.periods...)
	slices.SortStableFunc(periods, byTime)
	sampler, subtract, add := &merger{links: now.links, each: s.add}, before.merger(count), now.merger(count)
	ahead := make(chan []chunk, 4)
	reading, readingCtx := parallel.NewGroup(ctx, 1)
	reading.Go(func() error {
		defer close(ahead)
		for part := firstBucket; part < parts; part++ {
			chunks, err := now.read(readingCtx, part, periods)
			if err != nil {
				return err
			}
			ahead <- wanted.sift(part, chunks)
		}
		return nil
	})
	part := firstBucket
	for chunks := range ahead {
		sampler.merge(part, now.own(chunks))
		chunks = changed.sift(part, chunks)
		subtract.merge(part, before.own(chunks))
		add.merge(part, now.own(chunks))
		part++
	}
	if err := reading.Wait(); err != nil {
		return err
	}
	return cmp.Or(now.mergeLoose(ctx, now.periods[len(s.earlier):], sampler), before.mergeLoose(ctx, before.differ, subtract), now.mergeLoose(ctx, now.differ, add))
}

// changedPeople finds the periods in which two sides differ, and selects the people whose events or links do.
func changedPeople(ctx context.Context, before, now *side) (*selection, error) {
	renumbered := make([]bool, len(now.pages.Numbers))
	for i, number := range before.pages.Numbers {
		page := site.PageID(i)
		renumbered[page] = number != now.pages.Numbers[page] || before.pages.Shared[page] != now.pages.Shared[page]
	}
	same := slices.DeleteFunc(slices.Clone(now.periods), func(p *period) bool {
		return !slices.Contains(before.periods, p) || slices.ContainsFunc(p.numbers, func(page site.PageID) bool { return renumbered[page] })
	})
	changed, sides := new(selection), []*side{before, now}
	for _, s := range sides {
		s.differ = without(s.periods, same)
		for visitor, link := range s.links {
			if before.links[visitor] != now.links[visitor] {
				changed.add(visitor)
				changed.add(link.User)
			}
		}
	}
	digests := map[site.PersonKey]uint64{}
	for part := firstBucket; part < parts; part++ {
		clear(digests)
		for _, s := range sides {
			if err := s.digest(ctx, part, digests); err != nil {
				return nil, err
			}
		}
		for key, difference := range digests {
			if difference != 0 {
				changed.add(key)
			}
		}
	}
	changed.complete(now.links) // the links that only the other side has are in it already
	return changed, nil
}

// digest adds each event's hash to its person's, with the side's sign, so that what both sides have cancels out.
func (s *side) digest(ctx context.Context, part int, digests map[site.PersonKey]uint64) error {
	chunks, err := s.read(ctx, part, s.differ)
	var events []event
	var encoded []byte
	for _, c := range chunks {
		for p := range c.pieces {
			var sum uint64
			events = decodeEvents(events[:0], p.data)
			for i := range events {
				e := &events[i]
				e.page, e.referrer = s.pages.of(c.period.number(e.page), e.time), s.pages.of(c.period.number(e.referrer), e.time)
				encoded = appendEvents(encoded[:0], events[i:i+1])
				sum += xxhash.Sum64(encoded)
			}
			digests[p.key] += uint64(s.sign) * sum
		}
	}
	return err
}
