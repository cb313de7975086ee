package client

import (
	"context"
	"encoding/json"
	"net/http"
	"time"
)

// A Page is an entry of the catalogue. Only URL is required, or ID for an item that has no address.
type Page struct {
	URL        string     `json:"url,omitzero"`
	ID         string     `json:"id,omitzero"` // by which an event's Item names it
	Title      string     `json:"title,omitzero"`
	Text       string     `json:"text,omitzero"`
	Summary    string     `json:"summary,omitzero"`
	Image      string     `json:"image,omitzero"`
	Language   string     `json:"language,omitzero"`
	Published  time.Time  `json:"published,omitzero"`
	Type       string     `json:"type,omitzero"` // "article" or "directory"
	Categories []string   `json:"categories,omitempty"`
	Links      []string   `json:"links,omitempty"`
	Attributes Attributes `json:"attributes,omitempty"`
	NoIndex    bool       `json:"noindex,omitzero"` // never suggested
	Gone       bool       `json:"gone,omitzero"`    // taken out of the catalogue
}

// Attributes are facts about a page, such as Attributes{"price": Value(12.5), "available": Value(true)}.
type Attributes map[string]Attribute

// An Attribute is a value in JSON. The zero Attribute stands for none, and in PatchPages removes one.
type Attribute struct{ json.RawMessage }

// Value makes an attribute. It is the zero Attribute for a number that is not finite.
func Value[T int | int64 | float64 | string | bool | time.Time | []string](value T) Attribute {
	encoded, _ := json.Marshal(value)
	return Attribute{encoded}
}

// These give the zero value for an attribute that is missing, or of another type.

func (a Attribute) Number() float64 { return as[float64](a) }
func (a Attribute) Text() string    { return as[string](a) }
func (a Attribute) Bool() bool      { return as[bool](a) }
func (a Attribute) Time() time.Time { return as[time.Time](a) }
func (a Attribute) List() []string  { return as[[]string](a) }

func as[T any](a Attribute) (value T) {
	_ = json.Unmarshal(a.RawMessage, &value)
	return value
}

// PutPages adds or replaces pages of the catalogue.
func (c *Client) PutPages(ctx context.Context, pages ...Page) error {
	return c.sendPages(ctx, http.MethodPut, pages)
}

// PatchPages changes the attributes, and the other fields that are not zero, of pages that the catalogue has. The rest stays.
func (c *Client) PatchPages(ctx context.Context, pages ...Page) error {
	return c.sendPages(ctx, http.MethodPatch, pages)
}

func (c *Client) sendPages(ctx context.Context, method string, pages []Page) error {
	if len(pages) == 0 {
		return nil
	}
	return c.do(ctx, method, "/v1/pages", map[string][]Page{"pages": pages})
}
