package main

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// A declaration is a named type: a record if it has fields, and otherwise another name for its schema.
type declaration struct {
	name   string
	schema *huma.Schema
	fields []field
	sent   bool // it is part of a request, so its times may be the language's own
}

type field struct {
	name     string
	schema   *huma.Schema
	required bool
}

// setByClient are the fields of requests that the packages fill in themselves.
var setByClient = []string{"key", "token", "channel", "document"}

// operations lists those that the packages cover. Segment's have libraries of their own.
func operations(document *huma.OpenAPI) (list []*huma.Operation) {
	for _, item := range sorted(document.Paths) {
		for _, op := range []*huma.Operation{item.Get, item.Post, item.Put, item.Patch, item.Delete} {
			if op != nil && !strings.HasPrefix(op.OperationID, "segment-") {
				list = append(list, op)
			}
		}
	}
	return list
}

// declarations has each type that an operation sends or gets, after those that it refers to.
func declarations(document *huma.OpenAPI) []*declaration {
	schemas := document.Components.Schemas.Map()
	list := []*declaration{{name: "Channel", schema: schemas["PersonalizeRequest"].Properties["channel"]}}
	seen := map[string]bool{}
	var visit func(s *huma.Schema, sent bool)
	visit = func(s *huma.Schema, sent bool) {
		if s == nil {
			return
		}
		visit(s.Items, sent)
		visit(valuesOf(s), sent)
		name := path.Base(s.Ref)
		if s.Ref == "" || seen[name] {
			return
		}
		seen[name] = true
		d := &declaration{name: name, schema: schemas[name], sent: sent}
		for _, key := range slices.Sorted(maps.Keys(d.schema.Properties)) {
			if !sent || !slices.Contains(setByClient, key) {
				visit(d.schema.Properties[key], sent)
				d.fields = append(d.fields, field{key, d.schema.Properties[key], slices.Contains(d.schema.Required, key)})
			}
		}
		list = append(list, d)
	}
	for _, op := range operations(document) {
		for _, response := range sorted(op.Responses) {
			if body := response.Content["application/json"]; body != nil {
				visit(body.Schema, false)
			}
		}
	}
	for _, op := range operations(document) {
		if op.RequestBody != nil {
			visit(op.RequestBody.Content["application/json"].Schema, true)
		}
	}
	return list
}

// valuesOf returns the schema of a map's values, or nil for anything but a map.
func valuesOf(s *huma.Schema) *huma.Schema {
	values, _ := s.AdditionalProperties.(*huma.Schema)
	return values
}

func sorted[V any](m map[string]V) (values []V) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}
