package api

import (
	"cmp"
	"fmt"
	"time"

	"example.com/usher/internal/ingest"
	"example.com/usher/internal/site"
)

// A Batch is stored whole or not at all.
type Batch struct {
	Credentials
	Events []Event `json:"events" maxItems:"5000"`
}

// An Event is one thing that somebody did.
type Event struct {
	ID       string            `json:"id,omitzero" maxLength:"256" doc:"An event sent again with the same id counts once."`
	Type     string            `json:"type,omitzero" enum:"view,query,form,goal,impression,click,identify,cart,purchase,like,dislike,rating" default:"view"`
	Time     *time.Time        `json:"time,omitzero" doc:"Now, by default. Only the secret key may set it."`
	Visitor  string            `json:"visitor,omitzero" maxLength:"256" doc:"A browser or device."`
	User     string            `json:"user,omitzero" maxLength:"256" doc:"Someone the site has signed in."`
	Page     string            `json:"page,omitzero" doc:"A path or a URL. For an impression or a click, the page suggested."`
	Item     Scalar            `json:"item,omitzero" doc:"An item's id, in place of a page."`
	Referrer string            `json:"referrer,omitzero"`
	Query    string            `json:"query,omitzero"`
	Goal     string            `json:"goal,omitzero"`
	Slot     string            `json:"slot,omitzero" doc:"Where a suggestion was shown."`
	Campaign string            `json:"campaign,omitzero" doc:"With variant: what the slot showed. Such an impression or click needs no page."`
	Variant  string            `json:"variant,omitzero"`
	Form     string            `json:"form,omitzero"`
	Values   map[string]Scalar `json:"values,omitzero" maxProperties:"100" doc:"A form's, by field."`
	Value    *float64          `json:"value,omitzero" minimum:"-1e15" maximum:"1e15" doc:"The money of a whole line or of a goal, or a rating."`
	Quantity float64           `json:"quantity,omitzero" minimum:"-1e7" maximum:"1e7" doc:"Negative for a return."`
	Order    Scalar            `json:"order,omitzero" doc:"The id that the lines of one order share."`
}

func record(c *call, batch *Batch) (*ingest.Receipt, error) {
	if batch.Events == nil {
		return nil, site.Errorf(site.ErrInvalid, `the body needs "events"`)
	}
	events := make([]site.Event, len(batch.Events))
	for i := range batch.Events {
		if err := batch.Events[i].convert(&events[i]); err != nil {
			return nil, fmt.Errorf("event %d: %w", i+1, err)
		}
	}
	receipt, err := c.Record(c.ctx, events)
	return &receipt, err
}

func (e *Event) convert(into *site.Event) error {
	kind, err := site.ParseEventType(e.Type)
	if err != nil {
		return err
	}
	*into = site.Event{
		ID: e.ID, Time: timeOf(e.Time), Type: kind, Person: site.Person{Visitor: e.Visitor, User: e.User},
		Page: e.Page, Referrer: e.Referrer, Values: texts(e.Values),
		Feedback: site.Feedback{Order: string(e.Order), Quantity: float32(e.Quantity)},
	}
	if into.Variant, err = site.NewVariantID(e.Campaign, e.Variant); err != nil {
		return err
	}
	if e.Value != nil {
		into.SetValue(*e.Value)
	}
	if e.Page == "" && e.Item != "" {
		if into.Page, err = site.ItemPage(string(e.Item)); err != nil {
			return err
		}
	}
	switch kind.NameField() {
	case "query":
		into.Name = e.Query
	case "goal":
		into.Name = e.Goal
	case "form":
		into.Name = e.Form
	case "slot":
		into.Name = e.Slot
	}
	// Dropping these in silence would hide a forgotten type.
	if into.Name == "" && cmp.Or(e.Query, e.Goal, e.Form) != "" || kind != site.Form && e.Values != nil {
		return site.Errorf(site.ErrInvalid, `it has a query, goal, form or values, but its type is %s`, kind)
	}
	return nil
}
