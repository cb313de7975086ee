package eval

import (
	"cmp"
	"context"
	"slices"

	"example.com/usher/internal/site"
)

const (
	replayedEvents = 15_000
	newPagesWanted = 5
)

// scoreReplay trains on the earlier events. Each later one is observed, and then asked about.
func scoreReplay(ctx context.Context, d *Dataset, withBaselines bool) ([]Table, error) {
	split := lastFifth(len(d.Events), replayedEvents)
	c, err := d.compare(ctx, d.Events[:split], withBaselines)
	if err != nil {
		return nil, err
	}
	for i, s := range sequels(d.Events, split, c.pages) {
		e := &d.Events[split+i]
		if c.observe(e); len(s.next)+len(s.newPages) == 0 {
			continue
		}
		if err := cmp.Or(c.ask(e, s.next, s.newPages), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return []Table{
		c.table("next", "the session's next page", c.next, hitAt1, hitAt3, mrrAt10, calibrationError),
		c.table("recommendations", "the person's next five new pages", c.recommendations, ndcgAt10),
	}, nil
}

// A sequel is what a person did after a view.
type sequel struct {
	next     []site.PageID // the session's next page, if it has one
	newPages []site.PageID // the next that they saw for the first time, in any session
}

// sequels returns one for each event from split on. It is empty for a reload, and for what is no view.
func sequels(events []site.Event, split int, pages *site.PageIndex) []sequel {
	all := make([]sequel, len(events)-split)
	type person struct {
		visitor
		last    *sequel   // of their last step, if that is replayed
		waiting []*sequel // those that are short of new pages
	}
	people := map[site.PersonKey]*person{}
	for i := split; i < len(events); i++ {
		people[events[i].Key()] = new(person)
	}
	for i := range events {
		e := &events[i]
		p := people[e.Key()]
		if p == nil || !isView(e) {
			continue
		}
		page := pages.Add(e.Page)
		isNew := !p.seen[page]
		if !p.arrive(e.Time, page) || i < split {
			continue
		}
		if p.last != nil && len(p.session) > 1 {
			p.last.next = []site.PageID{page}
		}
		if isNew {
			p.waiting = slices.DeleteFunc(p.waiting, func(s *sequel) bool {
				s.newPages = append(s.newPages, page)
				return len(s.newPages) == newPagesWanted
			})
		}
		p.last = &all[i-split]
		p.waiting = append(p.waiting, p.last)
	}
	return all
}
