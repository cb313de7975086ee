package api

import (
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A SegmentBatch holds messages of any type.
type SegmentBatch struct {
	Batch   []SegmentMessage `json:"batch"`
	Context SegmentContext   `json:"context,omitzero"`
}

// A SegmentMessage lists the fields that Usher reads. The client's address is not among them.
type SegmentMessage struct {
	Type        Trait             `json:"type,omitzero"`
	MessageID   Scalar            `json:"messageId,omitzero"`
	AnonymousID Scalar            `json:"anonymousId,omitzero"`
	UserID      Scalar            `json:"userId,omitzero"`
	PreviousID  Scalar            `json:"previousId,omitzero"`
	Timestamp   Trait             `json:"timestamp,omitzero"`
	Original    Trait             `json:"originalTimestamp,omitzero"`
	Event       Trait             `json:"event,omitzero"`
	Properties  SegmentProperties `json:"properties,omitzero"`
	Traits      map[string]*Trait `json:"traits,omitzero"`
	Context     SegmentContext    `json:"context,omitzero"`

	problem error // with one of the ids
}

// UnmarshalJSONFrom keeps a message's fault from failing its batch.
func (m *SegmentMessage) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	type fields SegmentMessage // which has no methods
	text, err := d.ReadValue()
	if err == nil {
		m.problem = decode(text, (*fields)(m), segmentOptions)
	}
	return err
}

// SegmentContext is what a library adds to a message.
type SegmentContext struct {
	Page   SegmentPage       `json:"page,omitzero"`
	Traits map[string]*Trait `json:"traits,omitzero"`
}

// SegmentPage says where a message comes from.
type SegmentPage struct {
	URL      Trait `json:"url,omitzero"`
	Path     Trait `json:"path,omitzero"`
	Search   Trait `json:"search,omitzero"`
	Referrer Trait `json:"referrer,omitzero"`
}

func (p SegmentPage) address() string {
	if p.URL != "" || p.Path == "" {
		return string(p.URL)
	}
	return string(p.Path + p.Search)
}

// SegmentProperties describe a page, a search, a product or an order.
type SegmentProperties struct {
	SegmentProduct
	Query    Trait            `json:"query,omitzero"`
	OrderID  Trait            `json:"order_id,omitzero"`
	OrderID1 Trait            `json:"orderId,omitzero"`
	Revenue  Trait            `json:"revenue,omitzero"`
	Total    Trait            `json:"total,omitzero"`
	Value    Trait            `json:"value,omitzero"`
	Products []SegmentProduct `json:"products,omitzero"`
}

// A SegmentProduct is one line of an order. Its id has the names of both versions of the e-commerce specification.
type SegmentProduct struct {
	SegmentPage
	ProductID  Trait `json:"product_id,omitzero"`
	ProductID1 Trait `json:"productId,omitzero"`
	ID         Trait `json:"id,omitzero"`
	SKU        Trait `json:"sku,omitzero"`
	Price      Trait `json:"price,omitzero"`
	Quantity   Trait `json:"quantity,omitzero"`
	Rating     Trait `json:"rating,omitzero"`
}

// A Trait is a Scalar that reads an object or an array, such as a postal address, as empty.
type Trait string

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Trait) UnmarshalJSONFrom(d *jsontext.Decoder) error {
	if kind := d.PeekKind(); kind == '{' || kind == '[' {
		return d.SkipValue()
	}
	return json.UnmarshalDecode(d, (*Scalar)(t))
}

// segmentOptions take all that Segment's own server does: callers fill most fields
// freely, text gets cut inside an emoji, and PHP writes an empty object as [].
var segmentOptions = json.JoinOptions(
	jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
	json.WithUnmarshalers(json.JoinUnmarshalers(
		skipMisshapen[SegmentContext](), skipMisshapen[SegmentPage](), skipMisshapen[SegmentProperties](),
		skipMisshapen[SegmentProduct](), skipMisshapen[[]SegmentProduct](), skipMisshapen[map[string]*Trait](),
	)),
)

// skipMisshapen leaves a T empty where the JSON is not the object or the array that it should be.
func skipMisshapen[T any]() *json.Unmarshalers {
	shape := jsontext.Kind('{')
	if reflect.TypeFor[T]().Kind() == reflect.Slice {
		shape = '['
	}
	return json.UnmarshalFromFunc(func(d *jsontext.Decoder, _ *T) error {
		if d.PeekKind() == shape {
			return errors.ErrUnsupported // so it is read as usual
		}
		return d.SkipValue()
	})
}
