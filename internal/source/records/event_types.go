package records

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/mapping"
	"example.com/usher/internal/source/table"
)

// A kind is what a table's word for an event means.
type kind struct {
	site.EventType
	returned bool
}

// kinds holds each type's name and its synonyms, as table.Key writes them.
var kinds = func() map[string]kind {
	all := map[string]kind{site.Mark.String(): {EventType: site.Mark}}
	for _, name := range site.EventTypeNames() {
		t, _ := site.ParseEventType(name)
		all[name] = kind{EventType: t}
	}
	for k, synonyms := range map[kind]string{
		{EventType: site.View}:                     "pageview page pageviewed screen screenview visit",
		{EventType: site.Query}:                    "search sitesearch viewsearchresults",
		{EventType: site.Goal}:                     "conversion",
		{EventType: site.Cart}:                     "addtocart addedtocart productadded",
		{EventType: site.Purchase}:                 "buy order purchased transaction ordercompleted",
		{EventType: site.Purchase, returned: true}: mapping.Return + " refund orderrefunded",
		{EventType: site.Rating}:                   "rate rated",
	} {
		for name := range strings.FieldsSeq(synonyms) {
			all[name] = k
		}
	}
	return all
}()

func kindNamed(name string) (k kind, known bool) {
	if k, known = kinds[name]; !known {
		k, known = kinds[table.Key(name)]
	}
	return k, known
}

// rowKind goes by the cells that are filled where the row names no type.
func rowKind(row *table.Row) (k kind, known bool) {
	has := func(column int) bool { return filled(row, column) != "" }
	switch {
	case has(eventType):
		if k, known = kindNamed(row.Cell(eventType)); k.EventType == site.Click && !row.Has(eventSlot) && !row.Has(eventPage) {
			k.EventType = site.View // of an item: such a table knows nothing of suggestions
		}
		return k, known
	case has(eventGoal):
		k.EventType = site.Goal
	case has(eventQuery):
		k.EventType = site.Query
	case has(eventQuantity) && (has(eventOrder) || has(eventItem) || has(eventValue) || has(eventPrice)), has(eventOrder) && !has(eventPage):
		k.EventType = site.Purchase
	case has(eventRating), !has(eventPage) && row.Has(eventRating) && !row.Has(eventType):
		k.EventType = site.Rating
	}
	return k, true
}

// otherEvents counts, by name, the events that have no type here.
type otherEvents map[string]error

const maxOtherEvents = 50

func (o otherEvents) skip(name string) error {
	if o[name] == nil {
		if len(o) >= maxOtherEvents || len(name) > site.MaxIDBytes || site.IsClientAddress(name) {
			return source.SkipReason("other events")
		}
		o[strings.Clone(name)] = source.SkipReason(fmt.Sprintf("event %q", source.Excerpt(name)))
	}
	return o[name]
}

// readFeedback takes the amounts that an event of its kind may have.
func (c *eventConverter) readFeedback(row *table.Row, k kind, f *site.Feedback) error {
	if order := row.Cell(eventOrder); k.Takes(site.FieldOrder) && !isNull(order) {
		if order != c.lastOrder {
			c.lastOrder = strings.Clone(order)
		}
		f.Order = c.lastOrder
	}
	if cell := row.Cell(eventQuantity); k.Takes(site.FieldQuantity) && !isNull(cell) {
		quantity, err := c.amounts.read("quantity", cell)
		if f.Quantity = float32(quantity); f.Quantity == 0 {
			return cmp.Or(err, error(source.SkipReason("quantity 0")))
		}
	}
	column, name := eventValue, "value"
	if k.EventType == site.Rating && !isNull(row.Cell(eventRating)) {
		column, name = eventRating, "rating"
	} else if k.Takes(site.FieldQuantity) && isNull(row.Cell(eventValue)) {
		column, name = eventPrice, "price"
	}
	if cell := row.Cell(column); k.Takes(site.FieldValue) && !isNull(cell) {
		switch value, err := c.amounts.read(name, cell); {
		case err != nil && k.EventType == site.Goal: // whose value may as well be a label
			c.unvalued++
		case err != nil:
			return err
		case column == eventPrice:
			f.SetValue(f.Total(value))
		default:
			f.SetValue(value)
		}
	}
	if k.returned {
		f.Reverse()
	}
	return nil
}
