package render

import (
	"bytes"
	"embed"
	"encoding/xml"
	"errors"
	html "html/template"
	"io"
	"maps"
	"slices"
	"strings"
	text "text/template"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

//go:embed templates/*.tmpl
var builtInTemplates embed.FS

//go:embed templates/style.css
var builtInStyle string

// The templates that are not named after a channel.
const (
	htmlPage = "html_page"
	mailHTML = "mail_html"
	mailText = "mail_text"
)

// TemplateNames lists the templates that an owner can replace.
func TemplateNames() []string {
	return []string{string(HTML), htmlPage, string(Text), string(VoiceXML), string(WML), mailHTML, mailText}
}

// BuiltIn returns a built-in template, or the built-in CSS for the name "style".
func BuiltIn(name string) (string, error) {
	if name == "style" {
		return builtInStyle, nil
	}
	source, err := builtInTemplates.ReadFile("templates/" + name + ".tmpl")
	if err != nil {
		return "", unknownTemplate(name)
	}
	return string(source), nil
}

// A compiled template comes with the escaping that it does not do itself.
type compiled struct {
	executor
	escape func(string) string
}

type executor interface {
	ExecuteTemplate(w io.Writer, name string, data any) error
}

func (r *Renderer) compile(own map[string]string) error {
	for _, name := range slices.Sorted(maps.Keys(own)) {
		if !slices.Contains(TemplateNames(), name) {
			return unknownTemplate(name)
		}
	}
	r.templates = map[string]compiled{}
	pages := html.New("") // one set, so that a page can include the fragment
	for _, name := range TemplateNames() {
		source, err := BuiltIn(name)
		if err != nil {
			return err
		}
		if own[name] != "" {
			source = own[name]
		}
		t := compiled{escape: asIs}
		switch name {
		case string(HTML), htmlPage, mailHTML:
			t.executor, err = pages.New(name).Parse(source)
		default:
			t.executor, err = text.New(name).Option("missingkey=zero").Parse(source)
		}
		if err != nil {
			return badTemplate(name, err)
		}
		switch Channel(name) {
		case VoiceXML:
			t.escape = html.HTMLEscapeString
		case WML:
			t.escape = escapeWML
		}
		r.templates[name] = t
	}
	for _, name := range TemplateNames() {
		if err := r.try(name); err != nil {
			return err
		}
	}
	return nil
}

// try runs a template with something to show and with nothing.
func (r *Renderer) try(name string) error {
	page := engine.Recommendation{Page: "/page", Title: "Title", Summary: "Summary", Image: "/image.png", Reason: "Reason"}
	full := content{
		kind: "answer", title: "Title", unsubscribe: "/unsubscribe", segment: &engine.Segment{ID: "s1", Name: "Name"},
		slots: map[string]engine.Content{"slot": {Campaign: "campaign", Variant: "a", Title: "Title", Text: "Text", Link: "/page"}},
		lists: []list{{"recommendations", "Heading", []engine.Recommendation{page}}},
	}
	for _, c := range []content{full, {kind: "home"}} {
		out, err := r.execute(name, c)
		if err != nil {
			return err
		}
		if name == string(VoiceXML) || name == string(WML) {
			if err := checkXML(out); err != nil {
				return badTemplate(name, err)
			}
		}
	}
	return nil
}

func checkXML(document []byte) error {
	err := xml.NewDecoder(bytes.NewReader(document)).Decode(new(struct{}))
	if err == io.EOF {
		return errors.New("it writes no XML element")
	}
	return err
}

func badTemplate(name string, err error) error {
	return site.Errorf(site.ErrInvalid, "templates.channels.%s: %v", name, err)
}

func unknownTemplate(name string) error {
	return site.Errorf(site.ErrInvalid, "template %q is none of %s", name, strings.Join(TemplateNames(), ", "))
}
