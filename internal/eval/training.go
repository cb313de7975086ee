package eval

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"
	"sync"

	"example.com/usher/internal/model"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// train makes a model as a site's trainer would, of the pages, the users, and the given events and form entries.
func (d *Dataset) train(ctx context.Context, events []site.Event, entries formHistories) (*model.Model, error) {
	checkpoints := &memoryCheckpoints{parts: map[int64][][]byte{}}
	input := func(events []site.Event) session.Input {
		return session.Input{Events: timeline(events), Checkpoints: checkpoints, Pages: d.Pages, Links: linksOf(events), Bound: cmp.Or(d.Bound, math.MaxInt32)}
	}
	fitted := len(events)
	if d.Updated {
		fitted = sort.Search(len(events), func(n int) bool { return !session.IsLargeChange(len(events)-n, n) })
	}
	h, err := session.Read(ctx, input(events[:fitted]))
	if err != nil {
		return nil, err
	}
	var manifest *session.Manifest
	var totals *model.Totals
	m, _, err := Train(ctx, model.Input{
		Settings: d.Settings, Pages: d.Pages, Users: d.Users, History: h, ScanForms: entries.scan, Lineage: d.lineage,
		Keep: func(_ context.Context, m *session.Manifest, t *model.Totals) error {
			manifest, totals = m, t
			return nil
		},
	})
	if err != nil || fitted == len(events) {
		return m, err
	}
	if manifest == nil {
		return nil, site.Errorf(site.ErrInvalid, "a site of this size is always trained in full; set USHER_TRAINING_EVENTS below its %d events to score an update", fitted)
	}
	later := input(events)
	later.Pages = nil
	return update(ctx, m, totals, model.Changes{History: func(ctx context.Context, count func(*session.Person, int)) (*session.History, error) {
		return session.Update(ctx, later, manifest, count)
	}})
}

func update(ctx context.Context, m *model.Model, totals *model.Totals, changes model.Changes) (*model.Model, error) {
	data, err := m.Encode()
	if err != nil {
		return nil, err
	}
	u, err := model.BeginUpdate(func() ([]byte, error) { return data, nil })
	if err != nil {
		return nil, err
	}
	if err := u.Apply(ctx, totals, changes); err != nil {
		return nil, err
	}
	rest, err := u.Encode()
	if err != nil {
		return nil, err
	}
	return model.Decode(0, append(data[:u.Kept], rest...))
}

func linksOf(events []site.Event) site.Links {
	links := site.Links{}
	for _, e := range slices.Backward(events) { // so that a visitor's first link stands
		if e.Links() {
			links[e.Visitor] = site.Link{User: e.User, Time: e.Time}
		}
	}
	return links
}

// A timeline is events in order of time, to which only later ones are added.
type timeline []site.Event

func (t timeline) within(from, to site.Time) []site.Event {
	t = t[sort.Search(len(t), func(i int) bool { return t[i].Time >= from }):]
	return t[:sort.Search(len(t), func(i int) bool { return t[i].Time > to })]
}

func (t timeline) Survey(from, to site.Time) (least, most int, digest uint64) {
	n := len(t.within(from, to))
	return n, n, uint64(n)
}

func (t timeline) Read(_ context.Context, from, to site.Time, each func([]site.Event) error) error {
	return each(t.within(from, to))
}

type memoryCheckpoints struct {
	mu    sync.Mutex
	parts map[int64][][]byte
}

func (c *memoryCheckpoints) Get(_ context.Context, part int, ids []int64) ([][]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	found := make([][]byte, len(ids))
	for i, id := range ids {
		if parts, ok := c.parts[id]; ok {
			found[i] = parts[part]
		}
	}
	return found, nil
}

func (c *memoryCheckpoints) Put(_ context.Context, id int64, parts [][]byte) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parts[id] = parts
	return nil
}

// KeepOnly has nothing to protect, since the checkpoints last for one evaluation.
func (*memoryCheckpoints) KeepOnly(context.Context, []int64) error { return nil }
