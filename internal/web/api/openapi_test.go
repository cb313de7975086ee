package api_test

import (
	"fmt"
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/site"
	"example.com/usher/internal/web/webtest"
)

type schema struct {
	Ref                                string `json:"$ref"`
	Type                               any
	Properties                         map[string]*schema
	Items                              *schema
	AdditionalProperties               any
	Required, Enum                     []string
	MaxItems, MaxProperties, MaxLength int
	Minimum, Maximum                   *float64
}

type object = map[string]any

// examples are the least that each body needs, and eventNeeds what an event needs beside a field or a type.
var (
	examples = map[string]object{
		"Batch": {"events": []object{}}, "Event": {"page": "/", "user": "ann"}, "PersonalizeRequest": {"page": "/"},
		"Draft": {"user": "ann", "form": "move"}, "Page": {"url": "/a"}, "ListRequest": {"list": "new"}, "RecommendRequest": {"list": "new"},
	}
	eventNeeds = map[string]object{
		"values": {"type": "form", "form": "move"}, "value": {"type": "purchase"}, "quantity": {"type": "purchase"},
		"query": {"query": "tea"}, "form": {"form": "move"}, "rating": {"value": 4},
	}
	// neededBy lists what only some requests need, which a schema does not say.
	neededBy = map[string]bool{"Event.page": true, "Draft.user": true, "Page.url": true, "ListRequest.list": true}
)

// The server must take and refuse just what its OpenAPI document says.
func TestOpenAPIMatchesValidation(t *testing.T) {
	s := webtest.Start(t)
	s.OK(s.Secret, putPages, `{"pages":[{"url":"/a"}]}`)
	document := webtest.Decode[struct {
		Components struct{ Schemas map[string]*schema }
		Paths      map[string]map[string]struct {
			RequestBody struct {
				Content map[string]struct{ Schema schema }
			}
			Parameters []struct {
				Name   string
				Schema schema
			}
		}
	}](t, s.OK("", "GET /openapi.json", ""))

	var probe func(route, ref string, wrap func(object) object)
	probe = func(route, ref string, wrap func(object) object) {
		name := path.Base(ref)
		described := document.Components.Schemas[name]
		try := func(what string, taken bool, changes ...object) {
			body := object{}
			for _, change := range append([]object{examples[name]}, changes...) {
				maps.Copy(body, change)
			}
			maps.DeleteFunc(body, func(_ string, value any) bool { return value == nil })
			text, err := json.Marshal(wrap(body))
			webtest.Must(t, err)
			if reply := s.Call(s.Secret, route, string(text)); taken && reply.Status >= 300 || !taken && reply.Status != http.StatusBadRequest {
				t.Errorf("%s: %s with %s gave %d %.200s", route, name, what, reply.Status, reply.Body)
			}
		}
		try("an unknown field", described.AdditionalProperties == true, object{"surprise": 1})
		for field, p := range described.Properties {
			set := func(what string, taken bool, value any) {
				var needs object
				if name == "Event" {
					needs = eventNeeds[field]
					if kind, ok := value.(string); ok && field == "type" {
						needs = eventNeeds[kind]
					}
				}
				try(field+" "+what, taken, needs, object{field: value})
			}
			if !neededBy[name+"."+field] {
				try("no "+field, !slices.Contains(described.Required, field), object{field: nil})
			}
			for _, value := range p.Enum {
				set(value, true, value)
			}
			if p.Enum != nil {
				set("of another value", false, "surprise")
			}
			for sign, bound := range map[float64]*float64{-1: p.Minimum, 1: p.Maximum} {
				if bound != nil {
					set("at its bound", true, *bound)
					set("past its bound", false, *bound+sign)
				}
			}
			// A list or a map that states no limit must have none.
			if limit := p.MaxItems + p.MaxProperties + p.MaxLength; limit > 0 {
				set("at its limit", true, ofSize(p, limit))
				set("past its limit", false, ofSize(p, limit+1))
			} else if p.Items != nil || p.AdditionalProperties != nil {
				set("large", true, ofSize(p, site.MaxBatchEvents+1))
			}
			if p.Items != nil && p.Items.Ref != "" {
				probe(route, p.Items.Ref, func(item object) object {
					body := object{}
					maps.Copy(body, examples[name])
					body[field] = []object{item}
					return wrap(body)
				})
			}
		}
	}
	for address, methods := range document.Paths {
		for method, op := range methods {
			route := strings.ToUpper(method) + " " + strings.Replace(address, "{id}", "ann", 1)
			// Segment's calls skip what is bad, and have tests of their own.
			if ref := op.RequestBody.Content["application/json"].Schema.Ref; ref != "" && !strings.Contains(ref, "/Segment") {
				probe(route, ref, func(body object) object { return body })
			}
			for _, p := range op.Parameters {
				if most := p.Schema.Maximum; most != nil {
					s.OK(s.Secret, fmt.Sprintf("%s?q=tea&%s=%v", route, p.Name, *most), "")
					refused(t, s.Call(s.Secret, fmt.Sprintf("%s?q=tea&%s=%v", route, p.Name, *most+1), ""), http.StatusBadRequest, p.Name)
				}
			}
		}
	}
}

// ofSize makes a text, a list or a map.
func ofSize(p *schema, n int) any {
	if p.Type == "string" {
		return strings.Repeat("a", n)
	}
	list, entries := make([]any, n), object{}
	for i := range list {
		name := fmt.Sprint("/n", i)
		if list[i], entries[name] = name, 1; p.Items != nil && p.Items.Ref != "" {
			list[i] = examples[path.Base(p.Items.Ref)]
		}
	}
	if p.Items != nil {
		return list
	}
	return entries
}
