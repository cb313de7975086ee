package pages

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"

	"example.com/usher/internal/site"
)

const (
	// A crawl may try this many addresses for each page allowed, since some are copies, redirects or errors.
	triesPerPage = 5
	waveSize     = 64
	maxDownRun   = 10 // failures of the server in a row, after which it is left in peace
)

// A crawler reads one origin breadth first, in waves whose results it takes in
// order. So the same site gives the same pages, also where a limit cuts it short.
type crawler struct {
	*collector
	*client
	place  place
	follow bool // links, as well as what a sitemap lists

	queue    []target
	queued   map[string]bool
	downRun  int
	cutShort bool
	unsure   bool // a sitemap or a page failed, and not by being gone
}

func newCrawler(ctx context.Context, u *url.URL, c *collector) (*crawler, error) {
	if u.User != nil {
		return nil, site.Errorf(site.ErrInvalid, "%s has a user name in it; only pages that anyone may see are read", u.Redacted())
	}
	client := newClient(u, c.PerSecond)
	if err := client.readRobots(ctx); err != nil {
		client.http.CloseIdleConnections()
		return nil, sourceError(ctx, client.origin.String()+"/robots.txt", err)
	}
	return &crawler{collector: c, client: client, place: place{c.Rules, client.origin}, queued: map[string]bool{}}, nil
}

func sourceError(ctx context.Context, address string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if redirect, ok := errors.AsType[*redirectError](err); ok && redirect.why == errOtherOrigin {
		return site.Errorf(site.ErrInvalid, "%s: %v; if %s is the site, name that instead", address, err, originOf(redirect.to))
	}
	return site.Errorf(site.ErrInvalid, "%s: %v", address, err)
}

// Sites often keep search engines from their feeds, which are there for programs to read.
var listAddress = regexp.MustCompile(`(?i)\.xml|sitemap|feed|rss|atom`)

// readURL tells a site from a sitemap or a feed by what the address answers.
func readURL(ctx context.Context, from string, pages *collector) error {
	u, err := url.Parse(from)
	if err != nil {
		return site.Errorf(site.ErrInvalid, "%q is not a URL", from)
	}
	c, err := newCrawler(ctx, u, pages)
	if err != nil {
		return err
	}
	defer c.http.CloseIdleConnections()
	start, check := c.place.target(u), c.checkRedirect
	disallowed := checkRobots(c.robots, u.RequestURI())
	if listAddress.MatchString(u.RequestURI()) {
		check = nil
	} else if disallowed != nil {
		return sourceError(ctx, from, disallowed)
	}
	res, err := c.getPage(ctx, target{start.address, u.RequestURI()}, check)
	if err != nil {
		return sourceError(ctx, from, err)
	}
	defer res.Body.Close()
	switch {
	case res.StatusCode != http.StatusOK && res.StatusCode != http.StatusNotModified:
		return sourceError(ctx, from, statusError(res.StatusCode))
	case res.StatusCode == http.StatusNotModified:
		return c.readSite(ctx, c.interpret(start, res))
	}
	list, err := readList(res.Body)
	switch {
	case err != nil:
		return sourceError(ctx, from, err)
	case isFeed(list):
		return readFeed(list, res.Request.URL, pages)
	case !isHTML(res.Header) || isSitemap(list) || path.Ext(u.Path) == ".xml": // the last may be an error page
		return c.readListed(ctx, list)
	case disallowed != nil:
		return sourceError(ctx, from, disallowed)
	}
	res.Body = io.NopCloser(bytes.NewReader(list))
	return c.readSite(ctx, c.interpret(start, res))
}

// readSite goes from the first page through links and sitemaps. A known page
// that nothing leads to is asked for too: only its own answer can retire it.
func (c *crawler) readSite(ctx context.Context, first visit) error {
	c.follow, c.report.Origin, c.queued[first.address] = true, c.origin.String(), true
	if err := c.record(first); err != nil {
		return err
	}
	c.readSitemaps(ctx, c.robots.Sitemaps, false)
	if len(c.robots.Sitemaps) == 0 && checkRobots(c.robots, "/sitemap.xml") == nil {
		c.readSitemaps(ctx, []string{"/sitemap.xml"}, true)
	}
	if err := c.crawl(ctx); err != nil || c.cutShort {
		return err
	}
	for _, address := range slices.Sorted(maps.Keys(c.Known)) {
		c.enqueue(target{address, address})
	}
	return c.crawl(ctx)
}

func (c *crawler) enqueue(t target) {
	switch {
	case c.queued[t.address] || c.alive[t.address]:
	case len(c.queued) >= triesPerPage*c.MaxPages+waveSize:
		c.stop("the crawl left out some addresses, for there were many more than the limit of %d pages (content.crawl_pages)", c.MaxPages)
	default:
		c.queued[t.address] = true
		c.queue = append(c.queue, t)
	}
}

// stop notes, once, that the crawl has not seen the whole site.
func (c *crawler) stop(format string, args ...any) {
	if !c.cutShort {
		c.notice(format, args...)
	}
	c.cutShort = true
}

func (c *crawler) crawl(ctx context.Context) error {
	for len(c.queue) > 0 {
		size := min(len(c.queue), waveSize, c.MaxPages-len(c.alive))
		if c.downRun > 0 {
			size = min(size, connections)
		}
		switch {
		case size <= 0:
			c.stop("the crawl stopped at the limit of %d pages (content.crawl_pages)", c.MaxPages)
			return nil
		case c.downRun >= maxDownRun:
			c.stop("the crawl stopped, since the server failed %d times in a row", c.downRun)
			clear(c.gone) // what a failing server said is not to be trusted
			return nil
		}
		wave := slices.DeleteFunc(slices.Clone(c.queue[:size]), func(t target) bool { return c.alive[t.address] })
		c.queue = c.queue[size:]
		visits, err := inParallel(ctx, connections, wave, func(t target) visit { return c.visit(ctx, t) })
		if err != nil {
			return err
		}
		for _, v := range visits {
			if err := c.record(v); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

func (c *crawler) record(v visit) error {
	if v.siteDown() {
		c.downRun++
	} else if v.avoided == nil {
		c.downRun = 0
	}
	if v.gone {
		c.gone[v.address] = true
	}
	if v.standsFor.address != "" {
		c.enqueue(v.standsFor)
	}
	if c.follow {
		for _, link := range v.links {
			c.enqueue(link)
		}
	}
	switch {
	case v.failed != nil:
		c.fail(v.address, v.failed)
		c.unsure = c.unsure || !v.gone
	case v.avoided != nil:
		c.avoid(v.address, v.avoided)
	case v.unchanged:
		c.keep(v.address)
	case v.page != nil:
		return c.add(v.page)
	}
	return nil
}
