// Package render writes the engine's answers for each channel: JSON, HTML,
// plain text, VoiceXML 2.1, WML 1.3 and mail.
package render

import (
	"bytes"
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// A Renderer holds one site's templates. It is safe for concurrent use.
type Renderer struct {
	site      string
	origin    string
	mail      site.MailSettings
	addresses *site.AddressRules
	style     string
	lists     map[string]site.ListSettings
	templates map[string]compiled
}

// New compiles the site's templates and tries each of them, so that a mistake
// shows when the settings are applied rather than when a visitor asks.
func New(s *site.Settings) (*Renderer, error) {
	r := &Renderer{site: s.Site.Title, mail: s.Mail, addresses: s.AddressRules(), style: s.Templates.Style, lists: s.Lists}
	r.origin = r.addresses.MainOrigin()
	if r.site == "" {
		r.site, _ = site.SplitHost(r.origin)
	}
	if r.style == "" {
		r.style = builtInStyle
	}
	if strings.Contains(strings.ToLower(r.style), "</style") {
		return nil, site.Errorf(site.ErrInvalid, "templates.style must be CSS alone, without a style element around it")
	}
	if err := r.compile(s.Templates.Channels); err != nil {
		return nil, err
	}
	return r, nil
}

// Answer writes what to offer on one page. With document, HTML is a whole page
// instead of a fragment.
func (r *Renderer) Answer(w io.Writer, a engine.Answer, c Channel, document bool) error {
	if c == JSON {
		return json.NewEncoder(w).Encode(a)
	}
	return r.write(w, c, document, content{kind: "answer", title: "Suggestions", segment: a.Segment, slots: a.Slots, lists: []list{
		{"next", "Where to next", Next(a)},
		{"shortcuts", "Shortcuts", a.Shortcuts},
		{"recommendations", "Recommended for you", a.Recommendations},
	}})
}

// Home writes a user's home page. With document, HTML is a whole page instead
// of a fragment.
func (r *Renderer) Home(w io.Writer, h engine.Home, c Channel, document bool) error {
	if c == JSON {
		return json.NewEncoder(w).Encode(h)
	}
	lists := []list{{"articles", "For you", h.Articles}, {"directories", "Sections", h.Directories}}
	for _, s := range h.Searches {
		lists = append(lists, list{"search", "Results for “" + s.Query + "”", s.Results})
	}
	return r.write(w, c, document, content{kind: "home", title: "Your home page", segment: h.Segment, lists: lists})
}

var headings = map[string]string{
	"for_you": "Recommended for you", "similar": "More like this", "together": "Goes with this", "trending": "Trending",
	"popular": "Popular", "new": "New", "recent": "Recently viewed", "again": "Buy again",
}

// List writes a named list for any channel but JSON. With document, HTML is a whole page instead of a fragment.
func (r *Renderer) List(w io.Writer, name string, items []engine.Recommendation, c Channel, document bool) error {
	return r.write(w, c, document, content{kind: "list", title: "Suggestions", lists: []list{{name, r.heading(name), items}}})
}

func (r *Renderer) heading(list string) string {
	own := r.lists[list]
	return cmp.Or(own.Title, headings[cmp.Or(own.List, list)])
}

// A Digest is the content of one person's mail.
type Digest struct {
	Heading        string // empty for the subject
	Items          []engine.Recommendation
	Slots          map[string]engine.Content
	UnsubscribeURL string
	Language       string     // the reader's, without a region
	Tracking       url.Values // campaign parameters for the links
}

// A Mail is a rendered digest. Its subject is one line.
type Mail struct{ Subject, Text, HTML string }

// Digest renders a mail, whose links start with the site's main origin.
func (r *Renderer) Digest(d Digest) (Mail, error) {
	if r.origin == "" && (len(d.Slots) > 0 || slices.ContainsFunc(d.Items, func(item engine.Recommendation) bool { return strings.HasPrefix(item.Page, "/") })) {
		return Mail{}, site.Errorf(site.ErrInvalid, "links in mail need the site's address: set site.origins")
	}
	subject := r.subjectIn(d.Language)
	if cmp.Or(d.Language, defaultLanguage) != defaultLanguage { // reasons are given only in English
		d.Items = slices.Clone(d.Items)
		for i := range d.Items {
			d.Items[i].Reason = ""
		}
	}
	c := content{
		kind: "digest", title: cmp.Or(d.Heading, subject), unsubscribe: d.UnsubscribeURL, slots: d.Slots, language: d.Language, tracking: d.Tracking,
		lists: []list{{"recommendations", "Recommended for you", d.Items}},
	}
	text, err := r.execute(mailText, c)
	if err != nil {
		return Mail{}, err
	}
	html, err := r.execute(mailHTML, c)
	if err != nil {
		return Mail{}, err
	}
	return Mail{Subject: oneLine(cmp.Or(subject, d.Heading)), Text: string(text), HTML: string(html)}, nil
}

// write renders all of the content before it writes any, so that the caller can
// still report an error.
func (r *Renderer) write(w io.Writer, channel Channel, document bool, c content) error {
	if _, err := ParseChannel(string(channel)); err != nil {
		return err
	}
	name := string(channel)
	if channel == HTML && document {
		name = htmlPage
	}
	out, err := r.execute(name, c)
	if err != nil {
		return err
	}
	_, err = w.Write(out)
	return err
}

func (r *Renderer) execute(name string, c content) ([]byte, error) {
	t, ok := r.templates[name]
	if !ok {
		return nil, site.Errorf(site.ErrInvalid, "there is no template %q", name)
	}
	origin := r.origin
	if name == string(HTML) {
		origin = "" // a fragment sits in one of the site's pages, on whichever origin
	}
	var out bytes.Buffer
	if err := t.ExecuteTemplate(&out, name, r.templateData(c, origin, t.escape)); err != nil {
		return nil, badTemplate(name, err)
	}
	return out.Bytes(), nil
}
