package api

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/table"
)

// A commerceEvent is what a name of Segment's e-commerce specification says of its products.
type commerceEvent struct {
	kind     site.EventType
	returned bool
}

// commerceEvents has the names of both versions of the specification, as table.Key writes them.
var commerceEvents = map[string]commerceEvent{
	"ordercompleted":         {kind: site.Purchase},
	"completedorder":         {kind: site.Purchase},
	"orderrefunded":          {kind: site.Purchase, returned: true},
	"refundedorder":          {kind: site.Purchase, returned: true},
	"ordercancelled":         {kind: site.Purchase, returned: true},
	"productadded":           {kind: site.Cart},
	"addedproduct":           {kind: site.Cart},
	"productaddedtowishlist": {kind: site.Like},
	"productreviewed":        {kind: site.Rating},
}

// track adds a query or a goal, and feedback on each product of an e-commerce event.
func (t *tracker) track(m *SegmentMessage, e site.Event) {
	p := &m.Properties
	e.Type, e.Name, e.Page = site.Goal, string(m.Event), m.Context.Page.address()
	if p.Query != "" && strings.Contains(strings.ToLower(e.Name), "search") {
		e.Type, e.Name = site.Query, string(p.Query)
		t.add(e)
		return
	}
	commerce, isCommerce := commerceEvents[table.Key(e.Name)]
	products := p.Products
	if len(products) == 0 && p.item() != "" {
		products = []SegmentProduct{p.SegmentProduct}
	}
	e.Order = string(cmp.Or(p.OrderID, p.OrderID1))
	// Money counts once: on the lines, or else on the goal.
	priced := false
	for i := 0; isCommerce && i < len(products); i++ {
		line, err := products[i].line(commerce, e, i+1)
		if err = cmp.Or(err, t.Site.Ingest.Refuses(t.Grant, line)); err != nil {
			t.skip(fmt.Errorf("product %d: %w", i+1, err))
			continue
		}
		t.events, priced = append(t.events, line), priced || line.HasValue
	}
	// A "value" is as often a colour or a plan, which is no fault.
	if money, err := number("value", cmp.Or(p.Revenue, p.Total, p.Value)); err == nil && !priced {
		if e.SetValue(money); commerce.returned && money > 0 {
			e.Value = -money
		}
	}
	t.add(e)
}

func (p *SegmentProduct) item() string { return string(cmp.Or(p.ProductID, p.ProductID1, p.ID, p.SKU)) }

// line makes the feedback on the nth product of a goal.
func (p *SegmentProduct) line(commerce commerceEvent, goal site.Event, n int) (e site.Event, err error) {
	e = site.Event{Time: goal.Time, Type: commerce.kind, Person: goal.Person, Page: string(p.URL)}
	if goal.ID != "" {
		e.ID = goal.ID + "#" + strconv.Itoa(n)
	}
	if e.Page == "" && p.item() != "" {
		if e.Page, err = site.ItemPage(p.item()); err != nil {
			return e, err
		}
	}
	if e.Type == site.Rating && p.Rating != "" {
		rating, err := number("rating", p.Rating)
		e.SetValue(rating)
		return e, err
	}
	if !e.Type.Takes(site.FieldQuantity) {
		return e, nil
	}
	e.Order = goal.Order
	if p.Quantity != "" {
		quantity, err := number("quantity", p.Quantity)
		if e.Quantity = float32(quantity); err != nil {
			return e, err
		}
	}
	if p.Price != "" {
		price, err := number("price", p.Price)
		if e.SetValue(e.Total(price)); err != nil {
			return e, err
		}
	}
	if commerce.returned {
		e.Reverse()
	}
	return e, nil
}

// number also reads one that was sent as a string.
func number(name string, text Trait) (float64, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if err != nil || !(math.Abs(n) <= site.MaxValue) {
		return 0, site.Errorf(site.ErrInvalid, "the %s is not a number", name)
	}
	return n, nil
}
