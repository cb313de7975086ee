package api

import (
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"sync"

	json "github.com/go-json-experiment/json/v1"

	"github.com/danielgtaylor/huma/v2"

	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
)

func openAPIHandler() http.HandlerFunc {
	document := sync.OnceValues(func() ([]byte, error) { return json.MarshalIndent(OpenAPI(), "", "  ") })
	return func(w http.ResponseWriter, _ *http.Request) {
		text, err := document()
		if err != nil {
			writeProblem(w, http.StatusInternalServerError, err.Error())
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Write(text)
	}
}

// OpenAPI derives the document from the routes, and its test holds the server to it.
func OpenAPI() *huma.OpenAPI {
	schemas := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	schemas.RegisterTypeAlias(reflect.TypeFor[site.PageAttributes](), reflect.TypeFor[map[string]attributeValue]())
	bearer := func(about string) *huma.SecurityScheme {
		return &huma.SecurityScheme{Type: "http", Scheme: "bearer", Description: about}
	}
	document := &huma.OpenAPI{
		OpenAPI: "3.1.0",
		Info:    &huma.Info{Title: "Usher", Version: "1", Description: "Next pages, recommendations, segments and form values for a site's visitors."},
		Components: &huma.Components{Schemas: schemas, SecuritySchemes: map[string]*huma.SecurityScheme{
			"secretKey": bearer("The site's secret key."),
			"userToken": bearer("An HS256 JWT with sub and exp, signed with the site's identity key."),
			"publicKey": bearer("The site's public key, from one of its origins."),
		}},
	}
	content := func(contentType string, t reflect.Type) map[string]*huma.MediaType {
		if t == nil {
			return nil
		}
		return map[string]*huma.MediaType{contentType: {Schema: schemas.Schema(t, true, "")}}
	}
	for _, r := range routes() {
		success := &huma.Response{Description: http.StatusText(r.status()), Content: content("application/json", r.out)}
		op := &huma.Operation{
			Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, Parameters: parameters(r),
			Security: []map[string][]string{{"secretKey": {}}, {"userToken": {}}, {"publicKey": {}}}[:r.access+1],
			Responses: map[string]*huma.Response{
				strconv.Itoa(r.status()): success,
				"default":                {Description: "A problem", Content: content(problemType, reflect.TypeFor[Problem]())},
			},
		}
		if r.in != nil {
			op.RequestBody = &huma.RequestBody{Required: true, Content: content("application/json", r.in)}
		}
		for _, channel := range render.Channels() {
			if contentType, _, _ := strings.Cut(channel.ContentType(), ";"); r.rendered && channel != render.JSON {
				success.Content[contentType] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString}}
			}
		}
		document.AddOperation(op)
	}
	for name, schema := range schemas.Map() {
		if strings.HasPrefix(name, "Segment") && name != "Segment" {
			schema.AdditionalProperties = true
		}
	}
	return document
}

func parameters(r route) (list []*huma.Param) {
	if strings.Contains(r.path, "{id}") {
		list = append(list, &huma.Param{Name: "id", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}})
	}
	for _, name := range r.query {
		schema := &huma.Schema{Type: huma.TypeString}
		switch name {
		case "limit":
			schema.Type, schema.Minimum, schema.Maximum = huma.TypeInteger, new(0.0), new(float64(site.MaxListLength))
		case "document":
			schema.Type = huma.TypeBoolean
		}
		list = append(list, &huma.Param{Name: name, In: "query", Required: name == "q", Schema: schema})
	}
	return list
}

// Schema implements huma.SchemaProvider.
func (Scalar) Schema(huma.Registry) *huma.Schema {
	return &huma.Schema{AnyOf: []*huma.Schema{{Type: huma.TypeString}, {Type: huma.TypeNumber}, {Type: huma.TypeBoolean}}}
}

// attributeValue stands in the document for the value of a page's attribute.
type attributeValue string

// Schema implements huma.SchemaProvider.
func (attributeValue) Schema(r huma.Registry) *huma.Schema {
	s := Scalar("").Schema(r)
	s.AnyOf = append(s.AnyOf, &huma.Schema{Type: huma.TypeArray, Items: &huma.Schema{Type: huma.TypeString}, Nullable: true})
	return s
}
