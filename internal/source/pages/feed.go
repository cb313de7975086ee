package pages

import (
	"bytes"
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/pages/extract"
)

func isFeed(text []byte) bool {
	return slices.Contains([]string{"rss", "feed", "rdf"}, rootName(text))
}

// readFeed takes each entry as the feed describes it, and fetches none. A feed
// shows only the latest, so an entry that has dropped out is not gone. from is
// where the feed was fetched, or nil.
func readFeed(text []byte, from *url.URL, c *collector) error {
	feed, err := gofeed.NewParser().Parse(bytes.NewReader(text))
	if err != nil {
		return site.Errorf(site.ErrInvalid, "%s: the feed cannot be read: %v", c.source, err)
	}
	if from == nil {
		from, _ = url.Parse(source.WebURL(feed.Link)) // a URL, or empty
	}
	here := scope{rules: c.Rules, home: &url.URL{}}
	if products := merchantTable(feed); products != nil {
		return readProducts(products, from, c)
	}
	if len(c.Rules.Hosts()) == 0 && from.Host != "" {
		here.home = from
		c.noteOwnHost(from.Host)
	}
	for _, item := range feed.Items {
		link := entryLink(item)
		page, err := here.entry(from, link, item)
		if err != nil {
			c.fail(source.Excerpt(cmp.Or(link, item.Title)), err)
			continue
		}
		page.Language = source.Language(feed.Language)
		if err := c.add(page); err != nil {
			return err
		}
	}
	return nil
}

func entryLink(item *gofeed.Item) string {
	if link := strings.TrimSpace(item.Link); link != "" || !isURL(item.GUID) {
		return link
	}
	return item.GUID
}

func (c *collector) noteOwnHost(host string) {
	c.notice("entries on %s were taken as this site's own pages, since site.origins names no host", host)
}

// entryAddress resolves a feed's link. Another site's page keeps its URL.
func (p scope) entryAddress(from *url.URL, link string) (string, *url.URL, error) {
	u, err := from.Parse(link)
	if err != nil || link == "" || !p.has(u) && source.WebURL(u.String()) == "" {
		return "", nil, errors.New("the entry has no http or https link")
	}
	if !p.has(u) {
		return source.WebURL(u.String()), u, nil
	}
	t := p.target(u)
	return t.address, u, checkPublic(t)
}

func (p scope) entry(from *url.URL, link string, item *gofeed.Item) (*draft, error) {
	address, u, err := p.entryAddress(from, link)
	if err != nil {
		return nil, err
	}
	d, err := extract.Entry(item.Title, item.Description, item.Content, item.Categories)
	if err != nil {
		return nil, err
	}
	d.Image = cmp.Or(entryImage(item), d.Image)
	if date := cmp.Or(item.PublishedParsed, item.UpdatedParsed); date != nil {
		d.Published = site.TimeOf(*date)
	}
	page, _ := p.draft(address, u, d)
	return page, nil
}

func entryImage(item *gofeed.Item) string {
	if item.Image != nil {
		return item.Image.URL
	}
	for _, thumbnail := range item.Extensions["media"]["thumbnail"] {
		return thumbnail.Attrs["url"]
	}
	for _, enclosure := range item.Enclosures {
		if strings.HasPrefix(enclosure.Type, "image/") {
			return enclosure.URL
		}
	}
	return ""
}
