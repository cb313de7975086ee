package pages

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/pages/extract"
)

// A draft is a page before what the whole site repeats is taken out of its title, summary and text.
type draft struct {
	site.Page
	heading, lead, siteName string
	version                 version
	// steady says that the version's validators will hold for as long as the page does.
	steady bool
}

// A scope is the site that links are judged against.
type scope struct {
	rules *site.AddressRules
	home  *url.URL // without a host if it is not known
	// published is the bare host that the home page names as its own, where that is another: home is then a copy.
	published string
}

// prefix starts the addresses of home's pages. It is empty unless they are a separate origin's.
func (p scope) prefix() string {
	host := site.BareHost(p.home.Host)
	if slices.Contains(p.rules.Hosts(), p.published) {
		host = p.published
	}
	return strings.TrimSuffix(p.rules.OnHost(host, "/"), "/")
}

// serves reports whether home is where to ask for an address.
func (p scope) serves(address string) bool { return strings.HasPrefix(address, p.prefix()+"/") }

// has reports whether u is on the site, under any of its names.
func (p scope) has(u *url.URL) bool {
	if u.Scheme != "http" && u.Scheme != "https" && (u.Scheme != "" || u.Host != "") {
		return false
	}
	host := site.BareHost(u.Host)
	if host == site.BareHost(p.home.Host) {
		return u.Port() == p.home.Port() || u.Port() == ""
	}
	return host == p.published || slices.Contains(p.rules.Hosts(), host)
}

// A target is a page's address, and what to ask a server for to get it.
type target struct{ address, request string }

// target gives no address to a search, whose results are no page.
func (p scope) target(u *url.URL) target {
	address, search, err := p.rules.Canonical(u.RequestURI())
	if err != nil || search != "" {
		return target{}
	}
	t := target{address: p.prefix() + address, request: cmp.Or(u.EscapedPath(), "/")}
	if _, query, ok := strings.Cut(address, "?"); ok {
		t.request += "?" + query
	}
	if host := site.BareHost(u.Host); host != site.BareHost(p.home.Host) && slices.Contains(p.rules.Hosts(), host) {
		t.address = p.rules.OnHost(host, address)
	}
	return t
}

var notPages = regexp.MustCompile(`(?i)^\.(png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|css|js|mjs|map|json|xml|rss|atom|txt|rst|py|sh|woff2?|ttf|` +
	`pdf|epub|docx?|xlsx?|pptx?|csv|ics|zip|gz|tgz|bz2|xz|zst|7z|rar|tar|exe|msi|dmg|deb|rpm|apk|iso|mp[34]|m4a|mov|avi|webm|ogg|wav)$`)

// targets resolves links to the site's pages, each once. Those in seen are left out, and the rest added to it.
func (p scope) targets(base *url.URL, links []string, seen map[string]bool) (found []target) {
	written := make(map[string]bool, len(links))
	for _, link := range links {
		if written[link] {
			continue
		}
		written[link] = true
		u, err := base.Parse(link)
		// A name such as /wiki/Node.js is taken for a file too; a sitemap can still list it.
		if err != nil || !p.has(u) || notPages.MatchString(path.Ext(u.Path)) {
			continue
		}
		if t := p.target(u); t.address != "" && !seen[t.address] {
			seen[t.address] = true
			found = append(found, t)
		}
	}
	return found
}

// As in ch01.ja.html, the usual name of a translation.
var languageInName = regexp.MustCompile(`\.([a-z]{2}(?:[-_][a-zA-Z]{2})?)\.html?$`)

// draft makes the page at an address from the document found at u. It also returns all its links.
func (p scope) draft(address string, u *url.URL, d *extract.Document) (*draft, []target) {
	base := u
	if declared, err := u.Parse(d.Base); err == nil {
		base = declared
	}
	seen := map[string]bool{address: true}
	inText := p.targets(base, d.Links, seen)
	inMenus := p.targets(base, d.MenuLinks, seen)
	page := site.Page{
		URL: address, Title: d.Title, Text: d.Text, Summary: d.Description, Image: p.image(base, d.Image), Language: d.Language,
		Published: d.Published, Kind: d.Kind, Categories: d.Categories, Links: addresses(inText), MenuLinks: addresses(inMenus), NoIndex: d.NoIndex,
		ID: d.ID, Attributes: d.Attributes,
	}
	if named := languageInName.FindStringSubmatch(u.Path); named != nil && page.Language == "" {
		page.Language = source.Language(named[1])
	}
	// The last page of an archive may list a single article.
	if site.IsListing(address) && d.Teasers > 0 || site.PathOf(address) == "/" {
		page.Kind = site.Directory
	}
	v := version{Wording: xxhash.Sum64String(withoutDigits(d.Text)), Shell: d.Shell}
	return &draft{Page: page, heading: d.Heading, lead: d.Lead, siteName: d.SiteName, version: v}, append(inText, inMenus...)
}

func withoutDigits(text string) string {
	return strings.Map(func(r rune) rune {
		if '0' <= r && r <= '9' {
			return -1
		}
		return r
	}, text)
}

// image is a path if it is on the site's main host, and otherwise an http or https URL.
func (p scope) image(base *url.URL, src string) string {
	u, err := base.Parse(src)
	switch {
	case src == "" || err != nil || len(src) > site.MaxAddressBytes:
		return ""
	case u.Host == p.home.Host && p.has(u):
		return p.prefix() + "/" + strings.TrimLeft(strings.ToValidUTF8(u.RequestURI(), ""), "/")
	}
	u.Scheme = cmp.Or(u.Scheme, "https")
	return source.WebURL(u.String())
}

func addresses(targets []target) (list []string) {
	for _, t := range targets {
		if len(list) < site.MaxRequestLinks && !site.IsGate(t.address) {
			list = append(list, t.address)
		}
	}
	return list
}
