package site

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Feedback is the money and the amounts of an event. Which parts an event may have depends on its type.
type Feedback struct {
	Order    string  // the id that the lines of one order share
	Value    float64 // the money of a whole line or of a goal, or a rating
	Quantity float32 // negative for a return; 0 where none was given, which stands for one
	HasValue bool    // since 0 is a price and a rating too
}

// SetValue gives f a value.
func (f *Feedback) SetValue(value float64) { f.Value, f.HasValue = value, true }

// OptionalValue is nil where f has no value.
func (f Feedback) OptionalValue() *float64 {
	if !f.HasValue {
		return nil
	}
	return &f.Value
}

// Reverse turns a line into its return, whichever signs it was written with.
func (f *Feedback) Reverse() {
	if f.Value > 0 {
		f.Value = -f.Value
	}
	if f.Quantity == 0 {
		f.Quantity = 1
	}
	f.Quantity = min(f.Quantity, -f.Quantity)
}

// Total is the money of a line with the given price for each unit. It is
// rounded to millionths, so that three at 0.1 cost 0.3.
func (f *Feedback) Total(price float64) float64 {
	if f.Quantity == 0 {
		return price
	}
	const millionths = 1e6
	return math.Round(price*(math.Round(float64(f.Quantity)*millionths))) / millionths
}

func (f *Feedback) fields() (has Field) {
	if f.HasValue {
		has |= FieldValue
	}
	if f.Quantity != 0 {
		has |= FieldQuantity
	}
	if f.Order != "" {
		has |= FieldOrder
	}
	return has
}

// check compares so that NaN fails too.
func (f *Feedback) check() error {
	switch {
	case !(math.Abs(f.Value) <= MaxValue):
		return Errorf(ErrInvalid, "the value is not a number within the limit of ±10^15")
	case !(math.Abs(float64(f.Quantity)) <= MaxQuantity):
		return Errorf(ErrInvalid, "the quantity is not a number within the limit of ±10,000,000")
	}
	return CheckText("the order's id", f.Order, MaxIDBytes)
}

// ItemPage is the address of the page that an item's id stands for.
func ItemPage(id string) (string, error) {
	if err := CheckText("the item's id", id, MaxIDBytes); err != nil {
		return "", err
	}
	page := normalizeEscapes("/item/" + url.PathEscape(id))
	if id == "" || cleanPath(page) != page {
		return "", Errorf(ErrInvalid, "the item's id %q cannot be part of an address; name its page instead", id)
	}
	return page, nil
}

// An Interaction is a feedback event as a model reads it.
type Interaction struct {
	Time     Time
	Order    OrderKey
	Page     PageID
	Value    float32 // the line's money, or the rating
	Quantity float32 // negative for a return; never 0
	Type     EventType
	Muted    bool // as for a Step
}

// An OrderKey stands for an order's id inside a model. It is 0 where there is none.
type OrderKey uint64

// OrderKey hashes the order's id.
func (f *Feedback) OrderKey() OrderKey {
	if f.Order == "" {
		return 0
	}
	return OrderKey(xxhash.Sum64String(f.Order))
}

// Interaction reads a feedback event, given its page's number.
func (e *Event) Interaction(page PageID) Interaction {
	return Interaction{e.Time, e.OrderKey(), page, float32(e.Value), cmp.Or(e.Quantity, 1), e.Type, e.Frequency == Repeated}
}

// Buyer is the key of whom a feedback event is by. The lines of an order that names nobody are still one person's.
func (e *Event) Buyer() PersonKey {
	if e.Nobody() {
		return PersonKey(e.OrderKey()) &^ 1
	}
	return e.Key()
}

// ItemIDs lists a page's own id, and those of its variants.
func ItemIDs(id string, attributes PageAttributes) []string {
	if id == "" {
		return nil
	}
	return slices.AppendSeq([]string{id}, attributes.Get(Variants).Texts())
}

// ItemOf is the inverse of ItemPage. It gives "" for any other address.
func ItemOf(address string) string {
	escaped, ok := strings.CutPrefix(address, "/item/")
	if !ok {
		return ""
	}
	id, _ := url.PathUnescape(escaped)
	return id
}
