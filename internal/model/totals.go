package model

import (
	"context"
	"math"
	"slices"

	"example.com/usher/internal/features"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Totals are the counts of everyone from which a model's reports are made. They can
// be stored by gob, so that an update need count only the people who have changed.
type Totals struct {
	People, Steps int
	Orders        Orders
	Purchases     map[site.PageID]int
	Traffic       *traffic.Summary
	Segments      *segments.Population // which counts by itself
}

// A Keeper stores what the next update goes on from. It may be nil.
type Keeper func(context.Context, *session.Manifest, *Totals) error

// progress keeps that of a large site once everyone is counted, and frees the memory that counting took.
func (keep Keeper) progress(ctx context.Context, h *session.History, totals *Totals) error {
	if h.Manifest == nil {
		return nil
	}
	defer h.Close()
	if keep == nil {
		return nil
	}
	return keep(ctx, h.Manifest, totals)
}

func newTotals(h *session.History) *Totals {
	return &Totals{Purchases: map[site.PageID]int{}, Traffic: traffic.NewSummary(h.End)}
}

// add counts someone, given the sign 1, or takes them out again, given -1.
func (t *Totals) add(person *session.Person, sign int) {
	if t.Traffic.Add(person, sign); person.Nobody { // no order joins these lines, so each stands alone
		for line := range slices.Chunk(person.Feedback, 1) {
			t.addCustomer(line, sign)
		}
		return
	}
	t.People, t.Steps = t.People+sign, t.Steps+sign*len(person.Trail)
	t.addCustomer(person.Feedback, sign)
}

func (t *Totals) addCustomer(lines []site.Interaction, sign int) {
	o, before := &t.Orders, t.Orders.Orders
	var last site.Interaction
	for _, line := range lines {
		if line.Type != site.Purchase {
			o.Other += sign
			continue
		}
		if line.Quantity < 0 {
			o.Money -= float64(sign) * math.Abs(float64(line.Value))
			continue
		}
		if o.Orders == before || !features.SameBasket(last, line) {
			o.Orders += sign
		}
		last, o.Money = line, o.Money+float64(sign)*float64(line.Value)
		if t.Purchases[line.Page] += sign; t.Purchases[line.Page] == 0 {
			delete(t.Purchases, line.Page)
		}
	}
	if o.Orders != before {
		o.Customers += sign
	}
}

// report gives the model its figures.
func (m *Model) report(t *Totals, h *session.History, finds func(query string) bool) {
	pages := m.Live.Catalogue
	in := traffic.Input{History: h, Links: func(id site.PageID) []site.PageID { return pages.Page(id).Links }}
	if pages.Size() > 0 {
		in.Finds = finds
	}
	m.Traffic = t.Traffic.Model(in)
	m.People, m.Sessions, m.Steps = t.People, m.Traffic.Totals.Sessions, t.Steps
	m.End, m.Robots, m.RobotViews = h.End, h.Robots, h.RobotViews
	o := &m.Orders // whose accuracy may be written meanwhile
	o.Orders, o.Customers, o.Products, o.Money, o.Other = t.Orders.Orders, t.Orders.Customers, len(t.Purchases), t.Orders.Money, t.Orders.Other
}
