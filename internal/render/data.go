package render

import (
	"cmp"
	"html/template"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// content is what an answer, a home page and a digest have in common.
type content struct {
	kind, title, unsubscribe string
	segment                  *engine.Segment
	lists                    []list
	slots                    map[string]engine.Content
	language                 string
	tracking                 url.Values // added to the links that lead to the site
}

type list struct {
	name, heading string
	pages         []engine.Recommendation
}

// A templateData is what a template is given. Its text is already safe for the
// template's format, so an owner's template has no escaping to forget.
type templateData struct {
	Kind           string // answer, list, home or digest
	Site, Title    string
	Segment        engine.Segment
	Offers         []offer
	Sections       []section // none is empty
	Language       string
	Words          mailWords
	UnsubscribeURL string
	Style          template.CSS
}

// An offer is a campaign's words in a slot. Its list, if it has one, is among the sections.
type offer struct {
	Number                                           int // 0 without a URL
	Slot, Campaign, Variant, Title, Text, Image, URL string
}

type section struct {
	Name, Heading string
	Items         []item
}

type item struct {
	Number                             int // from 1, through all sections
	URL, Title, Summary, Image, Reason string
	Price                              string // with its currency
	Attributes                         map[string]string
}

func (r *Renderer) templateData(c content, origin string, escape func(string) string) templateData {
	text := func(s string) string { return escape(oneLine(s)) }
	v := templateData{
		Kind: c.kind, Site: text(r.site), Title: text(c.title),
		UnsubscribeURL: text(link(c.unsubscribe, origin)), Style: template.CSS(r.style),
		Language: text(cmp.Or(c.language, defaultLanguage)), Words: wordsIn(c.language),
	}
	if c.segment != nil {
		v.Segment = engine.Segment{ID: text(c.segment.ID), Name: text(c.segment.Name)}
	}
	number := 0
	var offered []list
	for _, slot := range slices.Sorted(maps.Keys(c.slots)) {
		shown := c.slots[slot]
		offered = append(offered, list{"campaign", r.heading(shown.List), shown.Items})
		if shown.Title+shown.Text+shown.Image == "" {
			continue
		}
		if shown.Title == "" { // a link needs words
			shown.Title, shown.Text = shown.Text, ""
		}
		o := offer{0, slot, shown.Campaign, shown.Variant, text(shown.Title), text(shown.Text), text(link(shown.Image, origin)), text(r.tracked(link(shown.Link, origin), c.tracking))}
		if o.URL != "" {
			number++
			o.Number = number
		}
		v.Offers = append(v.Offers, o)
	}
	for _, l := range append(offered, c.lists...) {
		s := section{Name: l.name, Heading: text(l.heading)}
		for _, p := range l.pages {
			address := r.tracked(link(p.Page, origin), c.tracking)
			if address == "" {
				continue
			}
			number++
			attributes := make(map[string]string, len(p.Attributes))
			for _, a := range p.Attributes {
				attributes[text(a.Name)] = text(a.String())
			}
			s.Items = append(s.Items, item{
				Number: number, URL: text(address), Title: text(cmp.Or(p.Title, p.Page)),
				Summary: text(p.Summary), Image: text(link(p.Image, origin)), Reason: text(p.Reason),
				Price: text(Price(p.Attributes)), Attributes: attributes,
			})
		}
		if len(s.Items) > 0 {
			v.Sections = append(v.Sections, s)
		}
	}
	return v
}

// Price writes a page's price as in "12.50 EUR", or "" if it has none.
func Price(attributes site.PageAttributes) string {
	price, code := attributes.Get(site.Price), attributes.Get(site.Currency).Text
	if price.Type != site.NumberType {
		return ""
	}
	decimals := 2
	if unit, err := currency.ParseISO(code); err == nil {
		decimals, _ = currency.Standard.Rounding(unit)
	}
	return strings.TrimSpace(strconv.FormatFloat(price.Number, 'f', decimals, 64) + " " + code)
}

// link is where an address leads, or "" if it is neither a path of the site nor
// a web URL. A pattern such as /accounts/{id} leads nowhere.
func link(address, origin string) string {
	u, err := url.Parse(address)
	switch {
	case err != nil || strings.ContainsAny(address, `{\`):
		return ""
	case (u.Scheme == "http" || u.Scheme == "https") && u.Host != "":
		return address
	case strings.HasPrefix(address, "/") && !strings.HasPrefix(address, "//"):
		return origin + address
	}
	return ""
}

// tracked adds parameters to a URL of the site, unless it has campaign parameters of its own.
func (r *Renderer) tracked(address string, parameters url.Values) string {
	if len(parameters) == 0 || r.addresses.Local(address, "") == "" || strings.Contains(address, "utm_") {
		return address
	}
	u, _ := url.Parse(address) // link has parsed it
	u.RawQuery = strings.TrimPrefix(u.RawQuery+"&"+parameters.Encode(), "&")
	return u.String()
}

// oneLine turns into single spaces whatever could start a mail header, drive a
// terminal or be refused by an XML parser.
func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(s, "\uFFFD"), func(r rune) bool {
		return r == ' ' || unicode.IsControl(r) || r == '\u2028' || r == '\u2029' || r == 0xFFFE || r == 0xFFFF
	}), " ")
}

func asIs(s string) string { return s }

// escapeWML also doubles the dollar sign, which would start a variable.
func escapeWML(s string) string {
	return strings.ReplaceAll(template.HTMLEscapeString(s), "$", "$$")
}
