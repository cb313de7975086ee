package normalize

import (
	"cmp"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

// Pages normalizes the pages of one request or one table. One on a host that is not the
// site's keeps its absolute URL; a site without origins is taken to be on the first host.
type Pages struct {
	// Resolve, if set, finds the page that an item's address stands for.
	Resolve func(address string) string

	rules           *site.AddressRules
	hosts           []string
	foreign, pooled int
}

// NewPages begins a request or a table.
func NewPages(rules *site.AddressRules) *Pages {
	return &Pages{rules: rules.ForPages(), hosts: rules.Hosts()}
}

// Normalize gives a page and its links their canonical addresses, and does what Content does.
// A page with only an id is the one that has this id, or else the item of that name.
func (n *Pages) Normalize(p *site.Page) (err error) {
	if p.ID = plain(p.ID); p.URL == "" && p.ID != "" {
		if p.URL, err = site.ItemPage(p.ID); err == nil && n.Resolve != nil {
			if page := n.Resolve(p.URL); page != p.URL {
				p.URL, p.Keeps = page, p.Keeps|site.PartID // the id may be that of a variant
			}
		}
	} else {
		p.URL, err = n.address(strings.TrimSpace(p.URL))
	}
	if err = cmp.Or(err, site.CheckText("the page's id", p.ID, site.MaxIDBytes)); err != nil {
		return err
	}
	from, links := p.URL, p.Links
	if len(n.hosts) > 0 && len(n.rules.Hosts()) == 0 {
		from = "https://" + n.hosts[0]
	}
	p.Links = nil
	for _, raw := range links {
		if link := n.rules.Local(raw, from); link != "" && n.rules.Owns(p.URL) {
			p.Links = append(p.Links, link)
		}
	}
	Content(p)
	return nil
}

func (n *Pages) address(raw string) (string, error) {
	switch host := site.HostOf(raw); {
	case host == "":
		// A label such as "Total: 12 pages", or another scheme.
		if first, _, _ := strings.Cut(raw, "/"); strings.ContainsAny(first, ": ") || strings.EqualFold(raw, "total") {
			return "", site.Errorf(site.ErrInvalid, "the url is neither a path nor an http or https URL")
		}
	case len(n.hosts) == 0:
		n.hosts = []string{host}
	case !slices.Contains(n.hosts, host):
		if raw = source.WebURL(raw); raw == "" {
			return "", site.Errorf(site.ErrInvalid, "the url is malformed, or past the limit of %d bytes", site.MaxAddressBytes)
		}
		n.foreign++
		return raw, nil
	}
	page, _, err := n.rules.Canonical(raw)
	if strings.Contains(page, "/{") { // its title and text would be shown to everyone who shares the pattern
		n.pooled++
		return "", site.Errorf(source.SkipReason("pooled by a pattern"), "its url matches the address pattern %s; list the url before that pattern to keep it", page)
	}
	return page, err
}

// Report adds what the table's addresses showed.
func (n *Pages) Report(r *source.Report) {
	if n.foreign > 0 {
		r.Notice("%d pages are not on %s, and were kept as other sites' pages", n.foreign, strings.Join(n.hosts, " or "))
	}
	if n.pooled > 0 {
		r.Notice("Pages that match addresses.patterns were left out: %d. To keep one, list its address before the pattern.", n.pooled)
	}
}

// Content normalizes all of a page but its addresses. An image that is neither
// a path nor an http or https URL within the limit is dropped.
func Content(p *site.Page) {
	p.Title, p.Text, p.Summary = plain(p.Title), plain(p.Text), plain(p.Summary)
	p.Language, p.Kind = source.Language(p.Language), kindOf(string(p.Kind))
	if p.Image = plain(p.Image); !strings.HasPrefix(p.Image, "/") || len(p.Image) > site.MaxAddressBytes {
		p.Image = source.WebURL(p.Image)
	}
	categories := p.Categories
	p.Categories = nil
	for _, name := range categories {
		if name = plain(name); name != "" {
			p.Categories = append(p.Categories, name)
		}
	}
}

func plain(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\x00", "")) }

// kindOf leaves a type that it does not know for training to infer.
func kindOf(name string) site.PageKind {
	switch table.Key(name) {
	case "article", "post", "product", "story":
		return site.Article
	case "directory", "list", "listing", "index", "category", "section", "archive":
		return site.Directory
	}
	return ""
}
