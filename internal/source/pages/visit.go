package pages

import (
	"cmp"
	"context"
	"errors"
	"mime"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/pages/extract"
)

// A visit is what came of asking for one address.
type visit struct {
	target
	page      *draft // perhaps at another address
	unchanged bool
	links     []target
	actions   []target // links that say that they act
	wording   uint64
	standsFor target // the page that this one says to read instead
	gone      bool   // the address is certainly no page now, unless it is that of page
	failed    error
	avoided   error
}

// siteDown reports whether the failure was the whole server's rather than the page's.
func (v *visit) siteDown() bool {
	status, answered := errors.AsType[statusError](v.failed)
	_, unreachable := errors.AsType[*unreachableError](v.failed)
	return unreachable || answered && inTrouble(int(status)) && status != http.StatusInternalServerError
}

// A plain page of this name lists downloads, and starts none.
var downloadsPage = regexp.MustCompile(`(?i)^([^?]*/)downloads?\.html?$`)

func isAction(address string) bool {
	return site.IsAction(downloadsPage.ReplaceAllString(address, "$1"))
}

func (c *crawler) check(t target) error {
	if isAction(t.request) || isAction(t.address) {
		return errAction
	}
	return cmp.Or(checkPublic(t), c.robots.check(t.request))
}

// checkRedirect looks at the whole query, since a redirect is followed as it is written.
func (c *crawler) checkRedirect(u *url.URL) error {
	return c.check(target{c.scope.target(u).address, u.RequestURI()})
}

func (c *crawler) visit(ctx context.Context, t target) visit {
	t.request = cmp.Or(c.version(t.address).Request, t.request)
	if why := c.check(t); why != nil {
		return visit{target: t, avoided: why, gone: true}
	}
	res, err := c.getPage(ctx, t, c.checkRedirect)
	if redirect, ok := errors.AsType[*redirectError](err); ok {
		return visit{target: t, avoided: err, gone: redirect.permanent}
	} else if err != nil {
		return visit{target: t, failed: err}
	}
	defer res.Body.Close()
	return c.interpret(t, res)
}

// getPage asks conditionally. A server can add noindex to a file that has not changed; then it asks again.
func (c *crawler) getPage(ctx context.Context, t target, check func(*url.URL) error) (response, error) {
	res, err := c.get(ctx, t.request, c.version(t.address), check)
	if err == nil && res.StatusCode == http.StatusNotModified && !c.Known[t.address].NoIndex {
		if noIndex, _ := extract.Robots(res.Header.Values("X-Robots-Tag")); noIndex {
			res.Body.Close()
			return c.get(ctx, t.request, version{}, check)
		}
	}
	return res, err
}

func (c *crawler) interpret(t target, res response) visit {
	v := visit{target: t}
	known, isKnown := c.Known[t.address]
	switch status := res.StatusCode; {
	case status == http.StatusNotModified && isKnown:
		v.unchanged, v.wording = true, c.version(t.address).Wording
		for _, links := range [][]string{known.Links, known.MenuLinks} {
			for _, link := range links {
				v.links = append(v.links, target{link, site.PathOf(link)})
			}
		}
	case status == http.StatusNotFound || status == http.StatusGone:
		if v.gone = !res.temporary; !isKnown || !v.gone {
			v.failed = statusError(status)
		}
	case status != http.StatusOK:
		v.failed = statusError(status)
	case !isHTML(res.Header):
		v.gone = !res.temporary
	default:
		v.failed = c.readPage(&v, res)
	}
	return v
}

func isHTML(header http.Header) bool {
	kind, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return kind == "text/html" || kind == "application/xhtml+xml"
}

var canonicalHeader = regexp.MustCompile(`(?i)<([^>]+)>\s*;\s*rel="?canonical`)

func (c *crawler) readPage(v *visit, res response) error {
	body, err := readAtMost(res.Body, site.MaxPageBytes)
	if err != nil {
		return err
	}
	at := res.Request.URL
	_, name := path.Split(at.Path)
	d, err := extract.HTML(body, res.Header.Get("Content-Type"), name)
	if err != nil {
		return err
	}
	noIndex, noFollow := extract.Robots(res.Header.Values("X-Robots-Tag"))
	if d.NoIndex = d.NoIndex || noIndex; noFollow {
		d.Links, d.MenuLinks = nil, nil
	}
	d.Language = cmp.Or(d.Language, source.Language(res.Header.Get("Content-Language")))
	if declared := canonicalHeader.FindStringSubmatch(strings.Join(res.Header.Values("Link"), ",")); declared != nil {
		d.Canonical = cmp.Or(d.Canonical, declared[1])
	}

	found := c.scope.target(at)
	address := found.address
	v.gone = !res.temporary // unless the page turns out to be at this address
	canonical, err := at.Parse(d.Canonical)
	if err != nil || !isURL(canonical.String()) || c.scope.isPublishedAs(at, canonical) {
		canonical = at
	}
	named := c.scope.targets(at, []string{cmp.Or(d.Refresh, canonical.String())}, map[string]bool{address: true})
	if len(named) > 0 && named[0].address == v.address && d.Refresh == "" {
		address = v.address // /a redirects to /a/, which calls itself /a
	} else if len(named) > 0 {
		v.standsFor = named[0]
	}
	page, links := c.scope.draft(address, at, d)
	v.links, v.actions, v.wording = links, c.scope.targets(at, d.ActionLinks, map[string]bool{}), page.version.Wording
	if d.Refresh != "" && v.standsFor.address != "" || isURL(d.Refresh) {
		return nil
	}
	if !c.scope.has(canonical) && site.BareHost(canonical.Host) != site.BareHost(at.Host) {
		v.avoided = errCopy
		return nil
	}
	page.judge(effectsOf(res.Response), c.usual)
	page.version.Canonical = v.standsFor.address
	page.version.ETag, page.version.Modified, page.steady = validators(res.Header)
	if noIndex { // only a full answer can show that the header has been taken away
		page.version.ETag, page.version.Modified = "", ""
	}
	if found.request != site.PathOf(address) && found.address == address {
		page.version.Request = found.request
	}
	v.page = page
	return nil
}

// validators are steady unless they look made anew for each request: a
// Last-Modified of just now, or a weak ETag alone.
func validators(header http.Header) (etag, modified string, steady bool) {
	etag, modified = header.Get("ETag"), header.Get("Last-Modified")
	at, err := http.ParseTime(modified)
	if err != nil {
		return etag, modified, strings.HasPrefix(etag, `"`)
	}
	return etag, modified, time.Since(at) > time.Minute
}
