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
	"example.com/usher/internal/source/pages/extract"
)

const (
	// A crawl may try this many addresses for each page allowed, since some are copies, redirects or errors.
	triesPerPage = 5
	waveSize     = 64
	maxDownRun   = 10 // failures of the server in a row, after which it is left in peace
)

// A crawler reads one origin in waves whose results it takes in
// order. So the same site gives the same pages, also where a limit cuts it short.
type crawler struct {
	*collector
	*client
	scope       scope
	followLinks bool    // as well as what a sitemap lists
	usual       effects // of the first page

	frontier   frontier
	tries      int
	overflowed bool // the frontier had no room for an address
	wordings   map[uint64]bool
	actions    map[string]bool // addresses of links that were labelled as such
	downRun    int
	cutShort   bool
	unsure     bool // a sitemap or a page failed, and not by being gone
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
	return &crawler{
		collector: c, client: client, scope: scope{rules: c.Rules.ForPages(client.origin.String()), home: client.origin},
		frontier: newFrontier(triesPerPage*c.MaxPages + waveSize), wordings: map[uint64]bool{}, actions: map[string]bool{},
	}, nil
}

// meet learns from the first page what is usual on the site, and under which name it is published.
func (c *crawler) meet(res response, body []byte) {
	c.usual = effectsOf(res.Response)
	if d, err := extract.HTML(body, res.Header.Get("Content-Type"), ""); err == nil {
		c.scope.published = publishedHost(res.Request.URL, d.Canonical)
	}
}

// noteOrigin reports the origin, once the first page has been met.
func (c *crawler) noteOrigin() {
	host, _ := site.SplitHost(c.scope.prefix() + "/")
	c.report.Origin, c.report.Separate = c.origin.String(), site.BareHost(host) == site.BareHost(c.origin.Host)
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
	check := c.checkRedirect
	disallowed := c.robots.check(u.RequestURI())
	if listAddress.MatchString(u.RequestURI()) {
		check = nil
	} else if disallowed != nil {
		return sourceError(ctx, from, disallowed)
	}
	res, err := c.get(ctx, u.RequestURI(), version{}, check)
	if err != nil {
		return sourceError(ctx, from, err)
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return sourceError(ctx, from, statusError(res.StatusCode))
	}
	list, err := readList(res.Body)
	switch {
	case err != nil:
		return sourceError(ctx, from, err)
	case isFeed(list):
		return readFeed(list, res.Request.URL, pages)
	case isMerchantTable(list):
		return readProducts(list, res.Request.URL, pages)
	case !isHTML(res.Header) || isSitemap(list) || path.Ext(u.Path) == ".xml": // the last may be an error page
		return c.readListed(ctx, list)
	case disallowed != nil:
		return sourceError(ctx, from, disallowed)
	}
	c.meet(res, list)
	res.Body = io.NopCloser(bytes.NewReader(list))
	return c.readSite(ctx, c.interpret(c.scope.target(u), res))
}

// readSite goes from the first page through links and sitemaps. A known page
// that nothing leads to is asked for too: only its own answer can retire it.
func (c *crawler) readSite(ctx context.Context, first visit) error {
	c.noteOrigin()
	c.followLinks, c.frontier.queued[first.address] = true, true
	if err := c.record(first); err != nil {
		return err
	}
	c.enqueueListed(c.readSitemaps(ctx, c.robots.sitemaps, false))
	if len(c.robots.sitemaps) == 0 && c.robots.check("/sitemap.xml") == nil {
		c.enqueueListed(c.readSitemaps(ctx, []string{"/sitemap.xml"}, true))
	}
	if err := c.crawl(ctx); err != nil || c.cutShort {
		return err
	}
	for _, address := range slices.Sorted(maps.Keys(c.Known)) {
		if !c.scope.serves(address) {
			c.gone[address] = true
		}
		c.enqueue(target{address, site.PathOf(address)}, listed)
	}
	err := c.crawl(ctx)
	for _, address := range slices.Sorted(maps.Keys(c.actions)) {
		if !c.frontier.queued[address] {
			c.avoid(address, errAction)
		}
	}
	return err
}

func (c *crawler) enqueue(t target, how lead) {
	if !c.alive[t.address] && c.scope.serves(t.address) && !c.frontier.add(t, how) {
		c.overflowed = true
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
	for ctx.Err() == nil {
		size := min(waveSize, c.MaxPages-len(c.alive))
		if c.downRun > 0 {
			size = min(size, connections)
		}
		wave := c.frontier.take(max(size, 1))
		switch {
		case len(wave) == 0 && !c.overflowed:
			return nil
		case len(wave) == 0 || c.tries >= c.frontier.limit:
			c.stop("the crawl left out some addresses, for there were many more than the limit of %d pages (content.crawl_pages)", c.MaxPages)
			return nil
		case size <= 0:
			c.stop("the crawl stopped at the limit of %d pages (content.crawl_pages)", c.MaxPages)
			return nil
		case c.downRun >= maxDownRun:
			c.stop("the crawl stopped, since the server failed %d times in a row", c.downRun)
			clear(c.gone) // what a failing server said is not to be trusted
			return nil
		}
		wave = slices.DeleteFunc(wave, func(t target) bool { return c.alive[t.address] })
		c.tries += len(wave)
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
		c.enqueue(v.standsFor, listed)
	}
	if c.followLinks {
		how := linked
		if v.wording != 0 && c.wordings[v.wording] {
			how = repetitive
		}
		c.wordings[v.wording] = true
		for _, link := range v.links {
			c.enqueue(link, how)
		}
		for _, link := range v.actions {
			c.actions[link.address] = true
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
