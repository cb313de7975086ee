package pages

import (
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// A common slip in a site's template makes every page name the home page, or its
// section's, as canonical. Such pages are held until it is clear whether they
// are copies, as they claim, or several different pages.
type claims struct {
	held     map[string][]*draft // by the address that they name; no two alike
	mistaken map[string]bool
}

// A later part of one article rightly names the first.
var laterPart = regexp.MustCompile(`^/?([?&]?page[/=-])?\d+/?$`)

// admit returns the pages that turn out to be no copies, now that d has named another as canonical.
func (c *claims) admit(d *draft) []*draft {
	named := d.version.Canonical
	if below, isBelow := strings.CutPrefix(d.URL, named); !isBelow || laterPart.MatchString(below) {
		return nil
	}
	if c.mistaken[named] {
		return []*draft{d}
	}
	if d.Kind != site.Article || slices.ContainsFunc(c.held[named], d.resembles) {
		return nil
	}
	enough := 3
	if site.PathOf(named) == "/" {
		enough = 2
	}
	held := append(c.held[named], d)
	if c.held[named] = held; len(held) < enough {
		return nil
	}
	c.mistaken[named] = true
	delete(c.held, named)
	return held
}

// resembles reports whether two texts share half of their words.
func (d *draft) resembles(other *draft) bool {
	words, others := wordSet(d.Text), wordSet(other.Text)
	all := maps.Clone(words)
	maps.Copy(all, others)
	return 2*(len(words)+len(others)-len(all)) >= len(all)
}

func wordSet(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}

// publishedHost is the bare host that a first page's canonical link names, unless it names another page.
// That is how a preview or a staging copy says where the site really is, perhaps in a folder.
func publishedHost(at *url.URL, canonical string) string {
	u, err := at.Parse(canonical)
	if err != nil || bare(at.Path) != "" && bare(u.Path) != bare(at.Path) {
		return ""
	}
	return site.BareHost(u.Host)
}

// isPublishedAs reports whether a canonical link only says where a copy's page is published.
func (p scope) isPublishedAs(at, canonical *url.URL) bool {
	host := site.BareHost(canonical.Host)
	return host == p.published && host != site.BareHost(at.Host) && strings.HasSuffix(bare(canonical.Path), bare(at.Path))
}

// bare is a path without what servers let one leave out.
func bare(path string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(path, "index.html"), ".html"), "/")
}
