package mapping

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source/table"
)

// A Field is something that a mapping can find in a row.
type Field int

// The fields before Skipped are the columns of a plain table of events.
const (
	Time Field = iota
	Visitor
	User
	Email
	Type
	Page
	Referrer
	Query
	Goal
	Slot
	Campaign
	Variant
	Agent
	Item
	Value
	Price
	Rating
	Quantity
	Order
	Skipped // why the row gives no event
	Other   // the name of an event that has no type

	rows
	lines
	id
	person
	signedIn
	itemPage
	revenue
	returned
	kept
	conversion
	cancelled
	key
	fieldCount
)

var fieldNames = [fieldCount]string{
	Time: "time", Visitor: "visitor", User: "user", Email: "email", Type: "event", Page: "page", Referrer: "referrer", Query: "query",
	Goal: "goal", Slot: "slot", Campaign: "campaign", Variant: "variant", Agent: "user_agent", Item: "item", Value: "value", Price: "price", Rating: "rating", Quantity: "quantity", Order: "order",
	rows: "rows", lines: "lines", id: "id", person: "person", signedIn: "signed_in", itemPage: "item_page", revenue: "revenue",
	returned: "returned", kept: "kept", conversion: "conversion", cancelled: "cancelled", key: "key",
}

func (f Field) String() string { return fieldNames[f] }

// An Event is a row of a plain table, by Field.
type Event [Other + 1]string

const (
	anyName = "*"
	// maxRemembered bounds the headers and the names of events that a Mapper keeps.
	maxRemembered = 1024
)

// A Mapper turns the rows of one table into events.
type Mapper struct {
	*Mapping
	tree
	bindings map[*table.Layout]*binding
	types    map[string][]string // by folded name
	spelled  map[string][]string // by the name as written
	events   []Event

	order        Event // the first row of the latest order
	wasCancelled bool
	recent       [1 << 16]uint64 // hashes of the rows that had an id
}

// NewMapper starts a table.
func (m *Mapping) NewMapper() *Mapper {
	return &Mapper{Mapping: m, tree: tree{selection: m.Selection()}, bindings: map[*table.Layout]*binding{}, types: m.typesByName(), spelled: map[string][]string{}}
}

// Map returns at least one event for a row. They are valid until the next call.
func (m *Mapper) Map(row *table.Row) []Event {
	b := m.bindings[row.Layout]
	if b == nil {
		if len(m.bindings) == maxRemembered {
			clear(m.bindings)
		}
		b = bind(m.Mapping, row.Names())
		m.bindings[row.Layout] = b
	}
	m.reset(b, row)
	m.events = m.events[:0]
	m.each(rows, func(bool) {
		if m.Fields[rows.String()] == nil || m.get(Time) != "" || m.get(Type) != "" { // numbered columns are mostly empty
			m.mapOne()
		}
	})
	if m.tooLarge {
		m.events = append(m.events[:0], Event{Skipped: "a list or an object past the limit of 2,000 items"})
	} else if len(m.events) == 0 {
		m.events = append(m.events, Event{Skipped: "no events"})
	}
	return m.events
}

func (m *Mapper) mapOne() {
	e := Event{Type: m.get(Type)}
	isCancelled := isTrue(m.get(cancelled))
	if m.Continued {
		m.fill(&e, Time, Visitor, User, Email, Order)
		if e[Order] == m.order[Order] || e[Order] == "" && e[Time] == "" {
			for f := range e {
				e[f] = cmp.Or(e[f], m.order[f])
			}
			isCancelled = m.wasCancelled
		}
		m.order, m.wasCancelled = e, isCancelled
	}
	name := e[Type]
	types := m.typesOf(name)
	switch {
	case isCancelled:
		m.events = append(m.events, Event{Skipped: "cancelled"})
		return
	case types == nil || types[0] == skip:
		m.events = append(m.events, Event{Other: cmp.Or(name, "without a name")})
		return
	case cmp.Or(m.get(key), m.OnlyKey) != m.OnlyKey:
		m.events = append(m.events, Event{Skipped: "another parameter"})
		return
	}
	m.fill(&e, Time, Visitor, User, Email, Page, Referrer, Agent)
	m.placePerson(&e)
	if e[User] == "0" && m.Fields[Email.String()] != nil { // a shop's guest
		e[User] = ""
	}
	if m.isRepeated(&e) {
		m.events = append(m.events, Event{Skipped: "repeated"})
		return
	}
	for _, e[Type] = range types {
		m.addEvents(e, name)
	}
}

// fill looks up those of the fields that e lacks.
func (m *Mapper) fill(e *Event, fields ...Field) {
	for _, f := range fields {
		if e[f] == "" {
			e[f] = m.get(f)
		}
	}
}

var (
	goalType  = []string{site.Goal.String()}
	plainType = []string{Plain}
)

func (m *Mapper) typesOf(name string) []string {
	types, known := m.spelled[name]
	if !known {
		if types = m.types[fold(name)]; types == nil || name != "" && fold(name) == "" {
			types = m.types[anyName]
		}
		if len(m.spelled) < maxRemembered && len(name) <= site.MaxIDBytes {
			m.spelled[strings.Clone(name)] = types
		}
	}
	switch {
	case types != nil:
		return types
	case isTrue(m.get(conversion)):
		return goalType
	case m.Name == Plain:
		return plainType
	}
	return nil
}

func isTrue(cell string) bool {
	return strings.Trim(cell, "0.") != "" && !strings.EqualFold(cell, "false")
}

// placePerson reads an id that is the visitor's until they sign in, and the user's from then on.
func (m *Mapper) placePerson(e *Event) {
	either := m.get(person)
	if either == "" || e[User] != "" {
		return
	}
	device := strings.TrimPrefix(either, m.DevicePrefix)
	// Where nothing says, a browser's event has a device's id, and a back end's has the user's.
	isUser := device == either && either != e[Visitor] && (e[Visitor] != "" || e[Page] == "")
	if told := m.get(signedIn); told != "" {
		isUser = isTrue(told)
	}
	if isUser {
		e[User] = either
	} else {
		e[Visitor] = cmp.Or(e[Visitor], device)
	}
}

var seed = maphash.MakeSeed()

// isRepeated knows an event that its sender sent again, if that is not far apart in the file.
func (m *Mapper) isRepeated(e *Event) bool {
	eventID := m.get(id)
	if eventID == "" {
		return false
	}
	hash := maphash.Comparable(seed, [...]string{eventID, e[Type], e[Time], e[Visitor], e[User], e[Page]})
	slot := &m.recent[hash%uint64(len(m.recent))]
	repeated := *slot == hash
	*slot = hash
	return repeated
}

// addEvents adds what an event of the given name is, as one of its types.
func (m *Mapper) addEvents(e Event, name string) {
	switch e[Type] {
	case Plain:
		e[Type] = name
		m.fill(&e, Query, Goal, Slot, Campaign, Variant, Item, Value, Price, Rating, Quantity, Order)
	case "view":
		if e[Page] == "" && m.Name == Plain {
			m.fill(&e, Item)
		}
	case "query":
		if m.fill(&e, Query); strings.HasPrefix(e[Query], `["`) {
			e[Query] = strings.Join(table.List(e[Query]), " ")
		}
	case "impression", "click":
		m.fill(&e, Slot, Campaign, Variant)
	case "goal":
		m.fill(&e, Goal, Order)
		e[Goal], e[Value] = cmp.Or(e[Goal], name), cmp.Or(m.get(revenue), m.get(Value))
	case "identify":
	default:
		m.addFeedback(e, name)
		return
	}
	m.events = append(m.events, e)
}

// addFeedback adds an event for each line. A purchase of no known item is a goal, where the mapping knows its revenue.
func (m *Mapper) addFeedback(e Event, name string) {
	m.fill(&e, Order)
	before := len(m.events)
	m.each(lines, func(listed bool) {
		line := e
		// An export's page is where it happened, such as the checkout.
		if line[Page], line[Referrer] = m.get(itemPage), ""; line[Page] == "" {
			if m.fill(&line, Item); m.Name == Plain {
				line[Page] = m.get(Page)
			}
		}
		if m.fill(&line, Value, Price, Rating, Quantity); !listed && line[Value]+line[Price] == "" {
			line[Value] = m.get(revenue)
		}
		if line[Page] != "" || line[Item] != "" || listed && (line[Value] != "" || line[Price] != "" || line[Quantity] != "") {
			m.events = append(m.events, line)
			if line[Type] == site.Purchase.String() && !slices.Contains(m.typesOf(name), Return) {
				m.addPartialReturn(line)
			}
		}
	})
	switch {
	case len(m.events) > before:
	case e[Type] == site.Purchase.String() && m.Fields[revenue.String()] != nil:
		e[Type] = site.Goal.String()
		m.addEvents(e, cmp.Or(name, site.Purchase.String()))
	default:
		m.events = append(m.events, Event{Skipped: e[Type] + " of no item"})
	}
}
