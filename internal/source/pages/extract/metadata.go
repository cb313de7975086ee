package extract

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

// metadata is what a page declares about itself, by lower-case name. The names
// of meta tags stand as they are, and JSON-LD's begin with "ld:".
type metadata struct{ values map[string][]string }

func (m metadata) add(name string, values ...string) {
	for _, value := range values {
		if value = strings.TrimSpace(value); name != "" && value != "" {
			m.values[name] = append(m.values[name], value)
		}
	}
}

// all gives the values of the first of the names that has any.
func (m metadata) all(names ...string) []string {
	for _, name := range names {
		if values := m.values[name]; len(values) > 0 {
			return values
		}
	}
	return nil
}

func (m metadata) first(names ...string) string { return cmp.Or(m.all(names...)...) }

func readMetadata(root *html.Node) metadata {
	m := metadata{map[string][]string{}}
	for n := range root.Descendants() {
		if n.Type != html.ElementNode || n.Namespace != "" {
			continue
		}
		switch n.DataAtom {
		case atom.Html:
			m.add("<lang>", attribute(n, "lang"), attribute(n, "xml:lang"))
		case atom.Title:
			m.add("<title>", ownText(n))
		case atom.Base:
			m.add("<base>", attribute(n, "href"))
		case atom.Link:
			if hasWord(attribute(n, "rel"), "canonical") {
				m.add("<canonical>", attribute(n, "href"))
			}
		case atom.Meta:
			name := strings.ToLower(cmp.Or(attribute(n, "property"), attribute(n, "name"), attribute(n, "http-equiv"), attribute(n, "itemprop")))
			if name == Robot {
				name = "robots"
			}
			m.add(name, attribute(n, "content"))
		case atom.Script:
			if strings.EqualFold(attribute(n, "type"), "application/ld+json") {
				m.addLinkedData([]byte(ownText(n)))
			}
		}
	}
	return m
}

func ownText(n *html.Node) string {
	if n.FirstChild == nil {
		return ""
	}
	return n.FirstChild.Data
}

var refresh = regexp.MustCompile(`(?i)^[01]\s*[;,]\s*url\s*=\s*['"]?([^'"]+)`)

func (m metadata) describe(d *Document) {
	d.SiteName = shorten(m.first("og:site_name", "application-name"), maxTitle)
	d.Title = shorten(m.first("og:title", "<title>"), maxTitle)
	if d.Title == d.SiteName { // some themes give every page the same og:title
		d.Title = shorten(m.first("<title>", "og:title"), maxTitle)
	}
	d.Description = shorten(m.first("description", "og:description", "twitter:description", "ld:description"), maxSummary)
	d.Image = m.first("og:image", "twitter:image", "ld:image")
	d.Language = source.Language(m.first("<lang>", "content-language", "og:locale", "dc.language"))
	d.Published = Date(m.first("article:published_time", "ld:published", "datepublished", "date", "dc.date", "dcterms.created", "pubdate"))
	d.Categories = categories(m.all("article:section", "ld:section", "category", "product:category", "article:tag", "ld:breadcrumb"))
	d.Base, d.Canonical = m.first("<base>"), m.first("<canonical>")
	d.NoIndex, _ = Robots(m.values["robots"])
	if target := refresh.FindStringSubmatch(m.first("refresh")); target != nil {
		d.Refresh = target[1]
	}
}

func (m metadata) kind() site.PageKind {
	if slices.Contains(m.values["ld:type"], "CollectionPage") || slices.Contains(m.values["ld:type"], "SearchResultsPage") {
		return site.Directory
	}
	return site.Article
}

// Date reads a date, and gives 0 for what is no date, or could be two.
func Date(text string) site.Time {
	dates, _ := table.NewDates(table.Options{}, site.Now()) // only an order can be wrong
	if t, err := dates.Time(text); err == nil {
		return t
	}
	return 0
}

// categories tidies names, and leaves out the one that means none.
func categories(names []string) (kept []string) {
	const most, longest = 20, 60
	for _, name := range names {
		name = shorten(html.UnescapeString(name), longest)
		if name != "" && len(kept) < most && !slices.Contains(kept, name) && !strings.EqualFold(name, "uncategorized") {
			kept = append(kept, name)
		}
	}
	return kept
}

// A thing is a schema.org item, as far as it bears on a page.
type thing struct {
	Type        several[string] `json:"@type"`
	Graph       several[thing]  `json:"@graph"`
	Name        string          `json:"name"`
	URL         string          `json:"url"`
	Description string          `json:"description"`
	Published   string          `json:"datePublished"`
	Section     several[thing]  `json:"articleSection"`
	Category    several[thing]  `json:"category"`
	Image       several[thing]  `json:"image"`
	Elements    several[thing]  `json:"itemListElement"`
	Item        several[thing]  `json:"item"`
}

// several is a JSON-LD property, which may have one value or an array of them.
// Values of another type are dropped, and a thing may be just its name or URL.
type several[T string | thing] []T

func (s *several[T]) UnmarshalJSON(data []byte) error {
	values := []json.RawMessage{data}
	if data[0] == '[' && json.Unmarshal(data, &values) != nil {
		return nil
	}
	for _, raw := range values {
		var value T
		if t, isThing := any(&value).(*thing); isThing && json.Unmarshal(raw, &t.Name) == nil {
			t.URL = t.Name
		} else {
			json.Unmarshal(raw, &value) // keeps the properties that do fit
		}
		*s = append(*s, value)
	}
	return nil
}

var pageType = regexp.MustCompile(`Article$|Posting$|Page$|^(Product|Recipe|Event|Course|HowTo|Review|VideoObject)$`)

func (m metadata) addLinkedData(script []byte) {
	// Each level of nesting is parsed anew, so both size and depth are bounded.
	const maxBytes, maxObjects = 256 << 10, 1000
	var things several[thing]
	if len(script) > maxBytes || strings.Count(string(script), "{") > maxObjects || json.Unmarshal(script, &things) != nil {
		return
	}
	for _, t := range slices.Clone(things) {
		things = append(things, t.Graph...)
	}
	for _, t := range things {
		if slices.Contains(t.Type, "BreadcrumbList") && len(t.Elements) > 2 { // home, section, and at last the page
			m.add("ld:breadcrumb", t.Elements[1].Name)
			for _, item := range t.Elements[1].Item {
				if item.Name != item.URL {
					m.add("ld:breadcrumb", item.Name)
				}
			}
		}
		if !slices.ContainsFunc(t.Type, pageType.MatchString) {
			continue
		}
		m.add("ld:type", t.Type...)
		m.add("ld:description", html.UnescapeString(t.Description))
		m.add("ld:published", t.Published)
		for _, section := range slices.Concat(t.Section, t.Category) {
			m.add("ld:section", section.Name)
		}
		for _, image := range t.Image {
			m.add("ld:image", image.URL)
		}
	}
}
