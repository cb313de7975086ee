package session

import (
	"context"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/site"
)

// newHistory has what the periods' summaries tell. Its index begins with the given addresses.
func (a *archive) newHistory(addresses []string) *History {
	h := &History{Pages: site.NewPageIndex(addresses...)}
	for _, p := range a.periods {
		h.Robots, h.RobotViews, h.Clocks = h.Robots+p.Robots, h.RobotViews+p.RobotViews, p.Clocks
		h.Start, h.End = earliest(h.Start, p.First), max(h.End, p.Last)
		h.FirstView, h.LastView = earliest(h.FirstView, p.FirstView), max(h.LastView, p.LastView)
		for source := range h.Sources {
			h.Sources[source].merge(p.Sources[source])
		}
	}
	return h
}

// history goes through everyone once, to count the pages' views and to draw the sample.
func (a *archive) history(ctx context.Context, bound int) (*History, error) {
	h, s := a.newHistory(nil), a.newSample(bound)
	moves, err := a.draw(ctx, s, func(ctx context.Context) error {
		return a.each(ctx, func(key site.PersonKey, events []event) bool {
			a.census.count(key, events)
			s.add(key, events)
			return true
		})
	})
	if err != nil {
		return nil, err
	}
	pages := a.census.numberPages(h)
	nobody := s.fill(h, pages, moves)
	if h.Since == 0 {
		h.rest = func(each func(*Person) bool) error { each(nobody); return nil }
		return h, nil
	}
	h.Manifest = a.manifest(bound, h.Pages, pages)
	h.rest = func(each func(*Person) bool) error {
		var p Person
		return a.each(ctx, func(key site.PersonKey, events []event) bool {
			return key != 0 && !s.judge(key, events).partial || !p.set(key, events, pages) || each(&p)
		})
	}
	return h, nil
}

// draw runs a pass that adds people to a sample, and meanwhile sums up the moves of the periods before it.
func (a *archive) draw(ctx context.Context, s *sample, pass func(context.Context) error) (moves []Move, err error) {
	passes, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	passes.Go(func() (err error) {
		moves, err = a.moves(ctx, s.earlier)
		return err
	})
	passes.Go(func() error { return pass(ctx) })
	err = passes.Wait()
	return moves, err
}
