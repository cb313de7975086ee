package site

import "cmp"

// An Event is one thing that somebody did on a site.
type Event struct {
	Position Position // set by the store
	ID       string   // a posted event's identity; optional
	Time     Time
	Type     EventType
	Source   Source
	// Frequency is how much a browser's event may weigh.
	Frequency Frequency
	Person
	Page     string    // a canonical address
	Referrer string    // a canonical address of the same site, or empty
	Name     string    // a query's words, the name of a goal, form or slot, or a view's campaign parameters
	Variant  VariantID // what a campaign showed in the slot
	Values   Values    // a form's
	Feedback
}

// MailSlot names the impressions that stand for the pages of a mail.
const MailSlot = "mail"

// A Position counts a site's events in the order in which they were committed.
type Position int64

// Values are a form's contents, by field name.
type Values map[string]string

// Source says who vouches for an event. The numbers are stored, so they never change.
type Source uint8

const (
	FromLog     Source = iota // an access log
	FromTable                 // an imported table
	FromBackEnd               // a request with the secret key
	FromBrowser               // a request with a public key or a user's token
)

func (s Source) String() string { return [...]string{"log", "table", "back end", "browser"}[s] }

// Frequency is what the frequency cap made of a browser's event on its arrival.
// It stands in for the sender's network, which is never stored. The numbers are
// stored, so they never change.
type Frequency uint8

const (
	Uncapped Frequency = iota // no cap was applied
	First                     // the network had not sent the like that day
	Repeated                  // it had: the event is in the reports, but is no further evidence for others
	OverCap                   // the network had sent its share: the event is only in its own person's history
)

// Check refuses an event that is incomplete, past a limit, or dated before 1990
// or more than a day after now.
func (e *Event) Check(now Time) error {
	switch {
	case e.Time < Dawn:
		return Errorf(ErrInvalid, "time %s is before 1990", e.Time)
	case e.Time > now+Day:
		return Errorf(ErrInvalid, "time %s is more than a day ahead", e.Time)
	case IsClientAddress(e.Visitor) || IsClientAddress(e.User):
		return ErrAddressID
	}
	return cmp.Or(
		e.checkFields(),
		CheckText("the event's id", e.ID, MaxIDBytes),
		e.Person.Check(),
		CheckText("the query or name", e.Name, MaxAddressBytes),
		e.Values.Check(),
		e.Feedback.check(),
	)
}

// Check refuses values that are past a limit.
func (v Values) Check() error {
	if len(v) > MaxFormFields {
		return Errorf(ErrInvalid, "the form has %d fields; the limit is %d", len(v), MaxFormFields)
	}
	for field, value := range v {
		if err := CheckText("a field's name", field, MaxIDBytes); err != nil {
			return err
		}
		if err := CheckText("the value of "+field, value, MaxValueBytes); err != nil {
			return err
		}
	}
	return nil
}

// BlankValues is a form with these fields, all empty.
func BlankValues(fields []string) Values {
	values := make(Values, len(fields))
	for _, field := range fields {
		values[field] = ""
	}
	return values
}
