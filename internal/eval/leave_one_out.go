package eval

import (
	"cmp"
	"context"

	"example.com/usher/internal/site"
)

// scoreLeaveOneOut follows the sequential-recommendation papers (Kang and McAuley, 2018). It trains on
// all but each person's last two views, and asks at the last but one for the last. Nothing is learned
// after training, and people with fewer than three views are only trained on.
func scoreLeaveOneOut(ctx context.Context, d *Dataset, withBaselines bool) ([]Table, error) {
	views := map[site.PersonKey][]*site.Event{}
	for i := range d.Events {
		if e := &d.Events[i]; isView(e) {
			views[e.Key()] = append(views[e.Key()], e)
		}
	}
	var past []site.Event
	var heldOut [][]*site.Event
	ended := map[site.PersonKey]bool{} // whatever these people do later could give the answer away
	for i := range d.Events {
		e := &d.Events[i]
		if own := views[e.Key()]; len(own) >= 3 && e == own[len(own)-2] {
			heldOut, ended[e.Key()] = append(heldOut, own[len(own)-2:]), true
		} else if !ended[e.Key()] {
			past = append(past, *e)
		}
	}
	c, err := d.compare(ctx, past, withBaselines)
	if err != nil {
		return nil, err
	}
	for _, two := range heldOut {
		last := []site.PageID{c.pages.Add(two[1].Page)}
		if err := cmp.Or(c.ask(two[0], last, last), ctx.Err()); err != nil {
			return nil, err
		}
	}
	return []Table{
		c.table("next", "each person's last page", c.next, hitAt10, ndcgAt10),
		c.table("recommendations", "each person's last page, among those new to them", c.recommendations, hitAt10, ndcgAt10),
	}, nil
}
