package site

import (
	"cmp"
	"slices"
	"strings"
)

// EventType says what was done. The numbers are stored, in four bits, so they never change.
type EventType uint8

const (
	View       EventType = iota
	Query                // Name was searched for
	Form                 // the form Name was submitted with Values
	Goal                 // the goal Name was reached, and was worth Value
	Impression           // the slot Name suggested Page
	Click                // the suggestion of Page in the slot Name was followed
	Mark                 // a log's client did what only robots do
	Identify             // the visitor is the user, and did nothing else
	Cart                 // Page was put in the cart
	Purchase             // Page was bought, or returned if Quantity is negative
	Like                 // Page was liked
	Dislike              // Page was disliked
	Rating               // Page was given the rating Value
)

// A Field is a set of the parts of an event that depend on its type.
type Field uint8

const (
	FieldPage Field = 1 << iota
	FieldName
	FieldUser
	FieldValue
	FieldQuantity
	FieldOrder
)

const lineFields = FieldValue | FieldQuantity | FieldOrder

// eventTypes describes each type.
var eventTypes = [...]struct {
	name      string
	nameField string // what the API and tables call the event's Name
	needs     Field
	takes     Field   // the parts of Feedback that it may have
	weight    float32 // how much it speaks for Page, if it is feedback
}{
	View:       {name: "view", needs: FieldPage},
	Query:      {name: "query", nameField: "query", needs: FieldName},
	Form:       {name: "form", nameField: "form", needs: FieldName | FieldUser},
	Goal:       {name: "goal", nameField: "goal", takes: FieldValue | FieldOrder},
	Impression: {name: "impression", nameField: "slot", needs: FieldPage},
	Click:      {name: "click", nameField: "slot", needs: FieldPage},
	Mark:       {name: "mark"},
	Identify:   {name: "identify"},
	Cart:       {name: "cart", needs: FieldPage, takes: lineFields, weight: 0.5},
	Purchase:   {name: "purchase", needs: FieldPage, takes: lineFields, weight: 1},
	Like:       {name: "like", needs: FieldPage, weight: 1},
	Dislike:    {name: "dislike", needs: FieldPage, weight: -1},
	Rating:     {name: "rating", needs: FieldPage | FieldValue, takes: FieldValue, weight: 1},
}

func (t EventType) String() string { return eventTypes[t].name }

// Known reports whether t is one of the types above.
func (t EventType) Known() bool { return int(t) < len(eventTypes) }

// IsFeedback reports whether events of this type say what somebody thinks of their page.
func (t EventType) IsFeedback() bool { return t.Weight() != 0 }

// Weight is how much such an event speaks for its page, from -1 to 1.
func (t EventType) Weight() float32 { return eventTypes[t].weight }

// NameField is what the API and tables call the Name of such an event, or "" if it has none.
func (t EventType) NameField() string { return eventTypes[t].nameField }

// Takes reports whether events of this type may have the given parts of Feedback.
func (t EventType) Takes(f Field) bool { return eventTypes[t].takes&f == f }

// EventTypeNames lists the types that can be posted.
func EventTypeNames() []string {
	var names []string
	for _, t := range eventTypes {
		names = append(names, t.name)
	}
	return slices.Delete(names, int(Mark), int(Mark)+1)
}

// ParseEventType reads the name of a type. No name means a view.
func ParseEventType(name string) (EventType, error) {
	name = cmp.Or(name, "view")
	for t := range eventTypes {
		if eventTypes[t].name == name {
			return EventType(t), nil
		}
	}
	return 0, Errorf(ErrInvalid, "event type %q is none of %s", name, strings.Join(EventTypeNames(), ", "))
}

// checkFields refuses an event that lacks what its type needs, or has feedback that its type does not take.
func (e *Event) checkFields() error {
	t, feedback := &eventTypes[e.Type], e.Feedback.fields()
	switch {
	case e.Variant != "" && t.nameField != "slot":
		return Errorf(ErrInvalid, "an event of type %s takes no campaign; impressions and clicks do", e.Type)
	case t.needs&FieldPage != 0 && e.Page == "" && e.Variant == "":
		return Errorf(ErrInvalid, "an event of type %s needs a page or an item", e.Type)
	case t.needs&FieldName != 0 && e.Name == "":
		return Errorf(ErrInvalid, "an event of type %s needs a value for %q", e.Type, t.nameField)
	case t.needs&FieldUser != 0 && e.User == "":
		return Errorf(ErrInvalid, "an event of type %s needs a user", e.Type)
	case t.needs&lineFields&^feedback != 0:
		return Errorf(ErrInvalid, "an event of type %s needs a %s", e.Type, firstOf(t.needs&^feedback))
	case feedback&^t.takes != 0:
		return Errorf(ErrInvalid, "an event of type %s takes no %s", e.Type, firstOf(feedback&^t.takes))
	}
	return nil
}

// firstOf names the first part of Feedback in f.
func firstOf(f Field) string {
	switch {
	case f&FieldValue != 0:
		return "value"
	case f&FieldQuantity != 0:
		return "quantity"
	}
	return "order"
}
