package config

import (
	"cmp"
	"context"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/idna"

	"example.com/usher/internal/model/content"
	"example.com/usher/internal/site"
)

// entries are the settings that can be well-formed and still do nothing, or break
// the tag. Only new ones are checked, so that an old slip blocks no other change.
type entries struct {
	origins, pins, patterns, categories []string
	usherURL                            string
}

func entriesOf(s *site.Settings) entries {
	c := &s.Content
	e := entries{
		origins: slices.Concat(s.Site.Origins, s.Site.Mirrors, s.Site.SeparateOrigins), usherURL: s.Site.UsherURL,
		pins: slices.Clone(c.Pin), patterns: slices.Concat(c.Exclude, slices.Sorted(maps.Keys(c.Boost))),
		categories: slices.Sorted(maps.Keys(c.Keywords)),
	}
	for _, a := range c.Audiences {
		e.pins, e.patterns = append(e.pins, a.Pin...), slices.AppendSeq(e.patterns, maps.Keys(a.Boost))
	}
	return e
}

func (ed *Editor) checkNew(ctx context.Context, s *site.Settings, old entries) (err error) {
	now := entriesOf(s)
	each := func(list, before []string, check func(string) error) {
		for _, entry := range list {
			if err == nil && !slices.Contains(before, entry) {
				err = check(entry)
			}
		}
	}
	each(now.origins, old.origins, checkOrigin)
	each([]string{now.usherURL}, []string{old.usherURL, ""}, func(string) error { return checkUsherURL(&s.Site) })
	each(now.pins, old.pins, func(pin string) error {
		if strings.HasSuffix(pin, "*") {
			return site.Errorf(site.ErrInvalid, "a pin is one page, so %q can't end in *; a boost may", pin)
		}
		return ed.checkPages(ctx, s, pin)
	})
	each(now.patterns, old.patterns, func(pattern string) error { return ed.checkPages(ctx, s, pattern) })
	each(now.categories, old.categories, func(name string) error {
		for _, other := range now.categories {
			if other != name && content.SameName(other, name) {
				return site.Errorf(site.ErrInvalid, "the categories %q and %q are the same, since case does not count", name, other)
			}
		}
		return nil
	})
	return err
}

var plainHost = regexp.MustCompile(`^([\w-]+(\.[\w-]+)*\.?|[0-9a-fA-F:.]+)$`)

// checkOrigin refuses the origin of a URL if no browser would send it so.
func checkOrigin(written string) error {
	u, err := url.Parse(written)
	if err != nil {
		return site.Errorf(site.ErrInvalid, "%q is no URL", written)
	}
	host := u.Hostname()
	_, badPort := strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16)
	switch ascii, err := idna.Lookup.ToASCII(host); {
	case strings.Contains(host, "*"):
		return site.Errorf(site.ErrInvalid, "%q has a wildcard, which matches nothing; name each host by itself", written)
	case !plainHost.MatchString(host) && err == nil && plainHost.MatchString(ascii):
		return site.Errorf(site.ErrInvalid, "browsers spell the host of %q as %s; write it so", written, ascii)
	case !plainHost.MatchString(host) || badPort != nil || strings.HasSuffix(u.Host, ":"):
		return site.Errorf(site.ErrInvalid, "%q has no host and port that a browser could use", written)
	}
	return nil
}

func checkUsherURL(s *site.SiteSettings) error {
	refuse := func(why string) error {
		return site.Errorf(site.ErrInvalid, "Usher's public URL (site.usher_url) can't be %q: %s", s.UsherURL, why)
	}
	isPlain := func(url string) bool { return strings.HasPrefix(site.OriginOf(url), "http:") }
	switch {
	case strings.ContainsAny(s.UsherURL, "?#@ "):
		return refuse("paths are added to it, so it takes no query, fragment, user name or space")
	case strings.HasSuffix(s.UsherURL, "/usher.js"):
		return refuse("leave out /usher.js")
	case isPlain(s.UsherURL) && !site.IsLoopback(site.HostOf(s.UsherURL)) && len(s.Origins) > 0 && !slices.ContainsFunc(s.Origins, isPlain):
		return refuse("the site is served over HTTPS, so browsers would not load the tag over HTTP")
	}
	return checkOrigin(s.UsherURL)
}

// checkPages refuses an address, with or without a final *, that can match no page of the site.
func (ed *Editor) checkPages(ctx context.Context, s *site.Settings, pattern string) error {
	address := strings.TrimSuffix(pattern, "*")
	if strings.Contains(address, "*") {
		return site.Errorf(site.ErrInvalid, "%q has a * inside it; only a final * matches any ending", pattern)
	}
	if site.HostOf(address) == "" || s.AddressRules().Local(address, "") != "" {
		return nil
	}
	imported := false // a feed may name another site's pages
	_, err := ed.store.Catalogue.Outline(ctx, func(p *site.Page) { imported = imported || strings.HasPrefix(p.URL, address) })
	if err == nil && !imported {
		err = site.Errorf(site.ErrInvalid, "%q is on a host that is not among the site's origins; give the page's path, or allow that origin", pattern)
	}
	return err
}
