package extract

import (
	"cmp"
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
// of meta tags stand as they are, and JSON-LD's begin with "ld:". What its elements show is in angle brackets.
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
	termLists := map[string]*html.Node{} // the first of each kind is the page's own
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
			} else {
				m.add("<script>", "run")
			}
		case atom.Body:
			m.add("<body>", attribute(n, "class"))
		case atom.Time:
			if hasWord(attribute(n, "class"), "published") {
				m.add("<published>", attribute(n, "datetime"))
			}
		case atom.Form:
			if asksOnlyForPassword(n) {
				m.add("<password>", "asked for")
			}
		case atom.A:
			if kind := termKind(n); kind != "" && (termLists[kind] == nil || termLists[kind] == listOf(n)) {
				termLists[kind] = listOf(n)
				m.add(kind, headingText(n))
			}
		}
	}
	return m
}

// asksOnlyForPassword tells the form that guards a page from one for signing in, which has a name too.
func asksOnlyForPassword(form *html.Node) bool {
	var fields []string
	for n := range form.Descendants() {
		if kind := strings.ToLower(attribute(n, "type")); n.DataAtom == atom.Input && kind != "hidden" && kind != "submit" {
			fields = append(fields, kind)
		}
	}
	return slices.Equal(fields, []string{"password"})
}

// termKind says whether a link names a category or a tag of the page, as WordPress's do.
func termKind(a *html.Node) string {
	rel := attribute(a, "rel")
	if !hasWord(rel, "category") && !hasWord(rel, "tag") {
		return ""
	}
	for n := range a.Ancestors() {
		if n.DataAtom == atom.Aside || n.DataAtom == atom.Nav {
			return ""
		}
	}
	if hasWord(rel, "category") || hasWord(attribute(a.Parent, "class"), "taxonomy-category") {
		return "<category>"
	}
	return "<tag>"
}

func listOf(a *html.Node) *html.Node {
	if a.Parent.DataAtom == atom.Li {
		return a.Parent.Parent
	}
	return a.Parent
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
	d.Base, d.Canonical = m.first("<base>"), m.first("<canonical>")
	d.NoIndex, _ = Robots(m.values["robots"])
	if target := refresh.FindStringSubmatch(m.first("refresh")); target != nil {
		d.Refresh = target[1]
	}
}

// categories leaves out the links of a directory, which are those of the pages that it lists.
func (m metadata) categories(kind site.PageKind) []string {
	if kind == site.Directory {
		delete(m.values, "<category>")
		delete(m.values, "<tag>")
	}
	return categories(m.all("article:section", "ld:section", "category", "product:category", "<category>", "article:tag", "<tag>", "ld:breadcrumb"))
}

func (m metadata) kind() site.PageKind {
	is := func(class string) bool { return hasWord(m.first("<body>"), class) } // as WordPress marks its pages
	isArchive := (is("archive") || is("paged") || is("blog") && is("home")) && !is("single") && !is("page")
	if isArchive || slices.Contains(m.values["ld:type"], "CollectionPage") || slices.Contains(m.values["ld:type"], "SearchResultsPage") {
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
