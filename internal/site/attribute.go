package site

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	json "github.com/go-json-experiment/json/v1"
)

// An Attribute is a named fact about a page, such as its price.
type Attribute struct {
	Name string
	Value
}

// PageAttributes are in order of their names, each of which occurs once. They
// are replaced, never changed. In JSON they are an object.
type PageAttributes []Attribute

// The attributes that have a plain meaning. Browsers may see these.
const (
	Price     = "price"
	Currency  = "currency"
	Brand     = "brand"
	Available = "available"
	Expires   = "expires"
	Paywalled = "paywalled"
)

// Variants lists the ids of a page's sizes or colours. Events may name the page by any of them.
const Variants = "variants"

// AttributeTypes gives each attribute of a site the one type that it has on all pages.
type AttributeTypes map[string]ValueType

var plainTypes = AttributeTypes{Price: NumberType, Currency: TextType, Brand: TextType, Available: BoolType, Expires: TimeType, Paywalled: BoolType}

// PlainTypes returns the types of a site whose pages have no attributes yet.
func PlainTypes() AttributeTypes { return maps.Clone(plainTypes) }

// IsPlain reports whether an attribute has a plain meaning.
func IsPlain(name string) bool { return plainTypes[name] != NoValue }

// Admit refuses an attribute that is past a limit or of another type than
// before. It remembers the type of a new one.
func (types AttributeTypes) Admit(a Attribute) error {
	if a.Name == "" {
		return Errorf(ErrInvalid, "an attribute needs a name")
	}
	if err := CheckText("an attribute's name", a.Name, MaxAttributeNameBytes); err != nil {
		return err
	}
	if a.Name == Price && a.Type == NumberType && a.Number < 0 {
		return Errorf(ErrInvalid, "the attribute %q must not be negative", Price)
	}
	known := types[a.Name]
	if a.Type == NoValue || a.Type == known && a.Value.check("") == nil {
		return nil
	}
	what := "the attribute " + strconv.Quote(a.Name)
	switch err := a.Value.check(what); {
	case err != nil:
		return err
	case known != NoValue:
		return Errorf(ErrInvalid, "%s must be %s, and here it is %s", what, known, a.Type)
	case len(types) >= MaxAttributes+len(plainTypes):
		return Errorf(ErrInvalid, "%s is one more than the limit of %d names on a site", what, MaxAttributes)
	}
	types[strings.Clone(a.Name)] = a.Type
	return nil
}

// Get returns the zero Value for an attribute that the page lacks.
func (list PageAttributes) Get(name string) Value {
	for i := range list {
		if list[i].Name == name {
			return list[i].Value
		}
	}
	return Value{}
}

// Sorted makes PageAttributes of a list in any order, which it changes. Of two with one name, the first stays.
func Sorted(list []Attribute) PageAttributes {
	slices.SortStableFunc(list, func(a, b Attribute) int { return cmp.Compare(a.Name, b.Name) })
	return slices.CompactFunc(list, func(a, b Attribute) bool { return a.Name == b.Name })
}

// Over adds those of other attributes that the list does not name, and leaves out the ones without a value.
func (list PageAttributes) Over(others PageAttributes) PageAttributes {
	return Sorted(slices.Concat(list, others)).Only(func(a Attribute) bool { return a.Type != NoValue })
}

// Only returns the attributes that pass a test, which is applied once to each.
func (list PageAttributes) Only(keep func(Attribute) bool) PageAttributes {
	for i, a := range list {
		if !keep(a) {
			return slices.Concat(list[:i], list[i+1:].Only(keep))
		}
	}
	return list
}

// BetterOffer orders a product's variants: those that are available first, and then the cheapest.
func BetterOffer(a, b PageAttributes) int {
	soldOut := func(list PageAttributes) float64 { return BoolValue(list.Get(Available) == BoolValue(false)).Number }
	p, q := a.Get(Price), b.Get(Price)
	return cmp.Or(cmp.Compare(soldOut(a), soldOut(b)), cmp.Compare(q.Type, p.Type), cmp.Compare(p.Number, q.Number))
}

func (list PageAttributes) MarshalJSON() ([]byte, error) {
	out := append(make([]byte, 0, 32*len(list)+2), '{')
	for i, a := range list {
		if i > 0 {
			out = append(out, ',')
		}
		out = a.appendJSON(append(appendQuoted(out, a.Name), ':'))
	}
	return append(out, '}'), nil
}

func (list *PageAttributes) UnmarshalJSON(data []byte) error {
	var values map[string]json.RawMessage
	if json.Unmarshal(data, &values) != nil {
		return Errorf(ErrInvalid, "the attributes must be an object")
	}
	var read []Attribute
	for name, value := range values {
		a := Attribute{Name: name}
		if err := a.readJSON(value); err != nil {
			return Errorf(ErrInvalid, "the attribute %.64q: %v", name, err)
		}
		read = append(read, a)
	}
	*list = Sorted(read)
	return nil
}
