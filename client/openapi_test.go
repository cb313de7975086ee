package client_test

import (
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/client"
	"example.com/usher/internal/web/webtest"
)

type schema struct {
	Ref                  string `json:"$ref"`
	Type                 any    // a name, or a list of names with "null"
	Properties           map[string]*schema
	Items                *schema
	AdditionalProperties json.RawMessage
	Enum                 []string
}

// The client declares its own types, and must not drift from the server's description.
func TestTypesMatchOpenAPI(t *testing.T) {
	schemas := webtest.Decode[struct {
		Components struct{ Schemas map[string]*schema }
	}](t, webtest.Start(t).OK("", "GET /openapi.json", "")).Components.Schemas
	kinds := map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Int: "integer", reflect.Int64: "integer", reflect.Float64: "number",
		reflect.Slice: "array", reflect.Map: "object", reflect.Struct: "object",
	}
	notFields := []string{"key", "token", "channel", "document"} // the client's methods set these

	var compare func(at string, ours reflect.Type, theirs *schema)
	compare = func(at string, ours reflect.Type, theirs *schema) {
		if theirs.Ref != "" {
			theirs = schemas[path.Base(theirs.Ref)]
		}
		if ours.Kind() == reflect.Pointer {
			ours = ours.Elem()
		}
		if ours == reflect.TypeFor[client.Attribute]() { // any value
			return
		}
		if ours == reflect.TypeFor[time.Time]() {
			ours = reflect.TypeFor[string]()
		}
		if theirs.Type != nil && !strings.Contains(fmt.Sprint(theirs.Type), kinds[ours.Kind()]) {
			t.Errorf("%s is a %s, and the server's is %v", at, ours, theirs.Type)
			return
		}
		switch ours.Kind() {
		case reflect.Slice:
			compare(at, ours.Elem(), theirs.Items)
		case reflect.Map:
			compare(at, ours.Elem(), webtest.Decode[*schema](t, string(theirs.AdditionalProperties)))
		case reflect.Struct:
			rest := maps.Clone(theirs.Properties)
			for field := range ours.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if rest[name] != nil {
					compare(at+"."+name, field.Type, rest[name])
				} else if name != "-" {
					t.Errorf("the server has no %s.%s", at, name)
				}
				delete(rest, name)
			}
			for name := range rest {
				if !slices.Contains(notFields, name) {
					t.Errorf("the client lacks %s.%s", at, name)
				}
			}
		}
	}
	for name, value := range map[string]any{
		"Event": client.Event{}, "Receipt": client.Receipt{}, "PersonalizeRequest": client.Request{}, "Answer": client.Answer{},
		"Draft": client.PrefillRequest{}, "Prefill": client.Prefill{}, "Registration": client.User{}, "Member": client.User{},
		"RecommendRequest": client.ListRequest{}, "Items": client.List{},
		"Home": client.Home{}, "Search": client.Search{}, "Category": client.Category{}, "Page": client.Page{}, "Problem": client.Problem{},
	} {
		compare(name, reflect.TypeOf(value), schemas[name])
	}

	types := []client.EventType{client.View, client.Query, client.Form, client.Goal, client.Impression, client.Click, client.Identify,
		client.Cart, client.Purchase, client.Like, client.Dislike, client.Rating}
	if want := schemas["Event"].Properties["type"].Enum; fmt.Sprint(types) != fmt.Sprint(want) {
		t.Errorf("the types of event are %v, and the server's %v", types, want)
	}
	channels := []client.Channel{"json", client.HTML, client.Text, client.VoiceXML, client.WML}
	if want := schemas["PersonalizeRequest"].Properties["channel"].Enum; fmt.Sprint(channels) != fmt.Sprint(want) {
		t.Errorf("the channels are %v, and the server's %v", channels, want)
	}
}
