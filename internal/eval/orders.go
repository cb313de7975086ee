package eval

import (
	"cmp"
	"context"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// An order is one person's purchases with the same order id, or else at the same time.
type order struct {
	first    int // its first line's place among the events
	products []string
}

func ordersOf(events []site.Event) (orders []order) {
	type key struct {
		person site.PersonKey
		order  string
		time   site.Time
	}
	places := map[key]int{}
	for i := range events {
		e := &events[i]
		if e.Type != site.Purchase || e.Quantity < 0 || e.Nobody() {
			continue
		}
		k := key{person: e.Key(), order: e.Order}
		if e.Order == "" {
			k.time = e.Time
		}
		if _, ok := places[k]; !ok {
			places[k], orders = len(orders), append(orders, order{first: i})
		}
		if o := &orders[places[k]]; !slices.Contains(o.products, e.Page) {
			o.products = append(o.products, e.Page)
		}
	}
	return orders
}

// scoreOrders asks each list before each of the latest orders: once with nothing in the cart, and once with its first products.
func scoreOrders(ctx context.Context, d *Dataset, withOthers bool) ([]Table, error) {
	const most, maxCart = 3000, 3
	orders := ordersOf(d.Events)
	if orders = orders[lastFifth(len(orders), most):]; len(orders) == 0 {
		return nil, nil
	}
	done := orders[0].first
	c, err := d.compare(ctx, d.Events[:done], false)
	if err != nil {
		return nil, err
	}
	alone := listResults{lists: []string{"for_you", "again", "recent", "popular", "trending", "new"}}
	withCart := listResults{lists: []string{"together", "similar", "popular"}}
	if !withOthers {
		alone.lists, withCart.lists = alone.lists[:1], withCart.lists[:1]
	}
	for _, o := range orders {
		for ; done < o.first; done++ {
			c.observe(&d.Events[done])
		}
		err := alone.ask(c, &d.Events[o.first], nil, o.products)
		if n := min(maxCart, len(o.products)/2); n > 0 && err == nil {
			err = withCart.ask(c, &d.Events[o.first], o.products[:n], o.products[n:])
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return []Table{alone.table(c, "an order's products"), withCart.table(c, "the rest of an order, given its first products")}, nil
}

// listResults are those of several named lists on the same queries.
type listResults struct {
	lists   []string
	results [][]result
}

func (l *listResults) ask(c *comparison, line *site.Event, cart, wanted []string) error {
	l.results = site.Pad(l.results, len(l.lists))
	var wantedPages []site.PageID
	for _, page := range wanted {
		wantedPages = append(wantedPages, c.pages.Add(page))
	}
	profile := c.usher.profiles[c.usher.links.Owner(line)]
	for i, list := range l.lists {
		answer, err := c.usher.Recommend(&engine.Request{Access: engine.Owner, Person: line.Person, List: list, Pages: cart, Time: line.Time, Limit: listLength}, &profile)
		if err != nil {
			return err
		}
		var pages []site.ScoredPage
		for _, item := range answer.Items {
			pages = append(pages, site.ScoredPage{Page: c.pages.Add(item.Page)})
		}
		l.results[i] = append(l.results[i], judgeList(pages, wantedPages))
	}
	return nil
}

func (l *listResults) table(c *comparison, task string) Table {
	return tabulate(l.lists[0], task, l.lists, site.Pad(l.results, len(l.lists)), c.withExposure(ndcgAt10)...)
}
