package pages

import (
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed"
	"golang.org/x/net/html/charset"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

const (
	maxListBytes = 50 << 20 // of a sitemap or feed, unpacked, as the sitemap protocol has it
	maxSitemaps  = 1000
)

// readList reads a sitemap or a feed, which may be compressed.
func readList(r io.Reader) ([]byte, error) {
	unpacked, err := source.Decompress(r)
	if err != nil {
		return nil, err
	}
	defer unpacked.Close()
	return readAtMost(unpacked, maxListBytes)
}

func newXMLDecoder(text []byte) *xml.Decoder {
	d := xml.NewDecoder(bytes.NewReader(text))
	d.CharsetReader, d.Strict = charset.NewReaderLabel, false // a bare & is common in hand-made addresses
	return d
}

// rootName is that of an XML document's outermost element.
func rootName(text []byte) string {
	for d := newXMLDecoder(text); ; {
		token, err := d.Token()
		if err != nil {
			return ""
		}
		if start, ok := token.(xml.StartElement); ok {
			return strings.ToLower(start.Name.Local)
		}
	}
}

func isSitemap(text []byte) bool {
	return slices.Contains([]string{"urlset", "sitemapindex"}, rootName(text)) || isURL(firstLine(text))
}

// A sitemap lists pages or, if it is an index, other sitemaps.
type sitemap struct {
	Pages    []string `xml:"url>loc"`
	Sitemaps []string `xml:"sitemap>loc"`
}

// parseSitemap takes XML, a feed, or text with a URL on each line.
func parseSitemap(text []byte) (s sitemap, err error) {
	switch {
	case isURL(firstLine(text)):
		s.Pages = strings.Fields(strings.TrimPrefix(string(text), "\uFEFF"))
	case isFeed(text):
		feed, err := gofeed.NewParser().Parse(bytes.NewReader(text))
		if err != nil {
			return s, fmt.Errorf("the feed cannot be read: %w", err)
		}
		for _, item := range feed.Items {
			s.Pages = append(s.Pages, entryLink(item))
		}
	case !isSitemap(text):
		err = errors.New("it is not a sitemap, or an RSS or Atom feed; name a site by its URL, and HTML files by their folder")
	default:
		if err = newXMLDecoder(text).Decode(&s); err != nil {
			err = fmt.Errorf("the sitemap cannot be read: %w", err)
		}
	}
	return s, err
}

// readSitemapFile crawls the origin of the sitemap's first entry.
func readSitemapFile(ctx context.Context, text []byte, pages *collector) error {
	s, err := parseSitemap(text)
	if err != nil {
		return sourceError(ctx, pages.source, err)
	}
	for _, entry := range slices.Concat(s.Pages, s.Sitemaps) {
		if u, err := url.Parse(source.WebURL(entry)); err == nil && u.Host != "" {
			c, err := newCrawler(ctx, u, pages)
			if err != nil {
				return err
			}
			defer c.http.CloseIdleConnections()
			return c.readListed(ctx, text)
		}
	}
	return site.Errorf(site.ErrInvalid, "%s lists no http or https URL", pages.source)
}

// readListed reads the pages that a sitemap lists and no others. One that it no longer lists is gone.
func (c *crawler) readListed(ctx context.Context, text []byte) error {
	s, err := parseSitemap(text)
	if err != nil {
		return sourceError(ctx, c.source, err)
	}
	locations := slices.Concat(s.Pages, c.readSitemaps(ctx, s.Sitemaps, false))
	c.meetFirst(ctx, locations)
	c.noteOrigin()
	c.enqueueListed(locations)
	if err := c.crawl(ctx); err != nil {
		return err
	}
	// A sitemap that failed may list a known page, and a page that failed may redirect to one.
	if !c.cutShort && !c.unsure {
		c.retireAllBut(c.frontier.queued)
	}
	return nil
}

// meetFirst asks in full for the first listed page that may be fetched. If it fails, it will again in its turn.
func (c *crawler) meetFirst(ctx context.Context, locations []string) {
	for _, location := range locations {
		if t := c.listedTarget(location); c.scope.serves(t.address) && c.check(t) == nil {
			if res, err := c.get(ctx, t.request, version{}, c.checkRedirect); err == nil {
				body, _ := readAtMost(res.Body, site.MaxPageBytes)
				res.Body.Close()
				c.meet(res, body)
			}
			return
		}
	}
}

// readSitemaps lists the pages of sitemaps, and of those that they list in turn.
func (c *crawler) readSitemaps(ctx context.Context, locations []string, optional bool) (pages []string) {
	locations = slices.Clone(locations)
	read := map[string]bool{}
	for i := 0; i < len(locations) && len(pages) <= c.frontier.limit && ctx.Err() == nil; i++ {
		location := strings.TrimSpace(locations[i])
		if read[location] {
			continue
		}
		if read[location] = true; len(read) > maxSitemaps {
			c.stop("only the first %d sitemaps were read", maxSitemaps)
			break
		}
		s, err := c.fetchSitemap(ctx, location)
		if err != nil && (i > 0 || !optional) {
			c.fail(location, err)
			c.unsure = true
		}
		pages, locations = append(pages, s.Pages...), append(locations, s.Sitemaps...)
	}
	c.overflowed = c.overflowed || len(pages) > c.frontier.limit
	return pages
}

func (c *crawler) fetchSitemap(ctx context.Context, location string) (sitemap, error) {
	u, err := c.origin.Parse(location)
	if err != nil {
		return sitemap{}, errElsewhere
	}
	if c.scope.has(u) && c.scope.serves(c.scope.target(u).address) { // under another of the site's names
		u.Scheme, u.Host = c.origin.Scheme, c.origin.Host
	}
	res, err := c.getAnywhere(ctx, u)
	if err != nil {
		return sitemap{}, err
	}
	defer res.Body.Close()
	if res.StatusCode != http.StatusOK {
		return sitemap{}, statusError(res.StatusCode)
	}
	text, err := readList(res.Body)
	if err != nil {
		return sitemap{}, err
	}
	return parseSitemap(text)
}

// listedTarget has no address for a location that is not on the site.
func (c *crawler) listedTarget(location string) target {
	if u, err := c.origin.Parse(strings.TrimSpace(location)); err == nil && c.scope.has(u) {
		return c.scope.target(u)
	}
	return target{}
}

func (c *crawler) enqueueListed(locations []string) {
	for _, location := range locations {
		if t := c.listedTarget(location); c.scope.serves(t.address) {
			c.enqueue(t, listed)
		} else {
			c.avoid(source.Excerpt(strings.TrimSpace(location)), errElsewhere)
		}
	}
}
