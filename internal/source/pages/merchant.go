package pages

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/mmcdole/gofeed"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/pages/extract"
	"example.com/usher/internal/source/records"
	"example.com/usher/internal/source/table"
)

// merchantFields returns an entry's elements in Google Merchant's namespace, whatever prefix the feed gives it.
func merchantFields(item *gofeed.Item) map[string]string {
	for _, elements := range item.Extensions {
		if elements["id"] == nil || elements["price"] == nil && elements["availability"] == nil && elements["link"] == nil {
			continue
		}
		fields := map[string]string{"link": entryLink(item), "title": item.Title, "description": cmp.Or(item.Description, item.Content)}
		for name, repeats := range elements {
			var values []string
			for _, element := range repeats {
				if value := strings.TrimSpace(element.Value); value != "" && len(element.Children) == 0 {
					values = append(values, value)
				}
			}
			if len(values) > 0 {
				fields[name] = strings.Join(values, "|")
			}
		}
		return fields
	}
	return nil
}

// merchantTable writes a product feed as JSON lines, so that its XML and its TSV are read alike. It is nil for any other feed.
func merchantTable(feed *gofeed.Feed) []byte {
	var lines bytes.Buffer
	for _, item := range feed.Items {
		if fields := merchantFields(item); fields != nil {
			json.NewEncoder(&lines).Encode(fields) // texts cannot fail
		}
	}
	return lines.Bytes()
}

// isMerchantTable knows a product feed in TSV or CSV by its header.
func isMerchantTable(text []byte) bool {
	names := strings.FieldsFunc(strings.ToLower(firstLine(text)), func(r rune) bool { return strings.ContainsRune("\t,;|\"", r) })
	return slices.Contains(names, "id") && slices.Contains(names, "link")
}

// readProducts takes a product feed. It lists all that is on sale, so a product that has dropped out is gone.
func readProducts(rows []byte, from *url.URL, c *collector) error {
	listed, here := map[string]bool{}, scope{rules: c.Rules, home: &url.URL{}}
	report, err := records.Pages(c.source, bytes.NewReader(rows), table.Options{}, c.Types, &productLinks{here, from, c}, func(products []site.Page) error {
		for _, product := range products {
			d, err := extract.Entry(product.Title, product.Summary, product.Text, nil)
			if err != nil {
				return err
			}
			product.Text, product.Summary, product.Kind, product.Keeps = d.Text, d.Description, site.Article, 0
			product.Attributes, listed[product.URL] = product.Attributes.Over(nil), true
			if err := c.add(&draft{Page: product}); err != nil {
				return err
			}
		}
		return nil
	})
	c.report.Notices = append(c.report.Notices, report.Notices...)
	for _, line := range report.Unreadable {
		c.report.Failures = append(c.report.Failures, Failure{line.Text, line.Why})
	}
	if len(report.Unreadable) == 0 {
		c.retireAllBut(listed)
	}
	return err
}

// productLinks gives products their addresses.
type productLinks struct {
	scope
	from *url.URL
	*collector
}

func (l *productLinks) Normalize(p *site.Page) (err error) {
	// A feed is often served by another host than the shop's.
	if u, err := url.Parse(p.URL); err == nil && u.Host != "" && len(l.Rules.Hosts()) == 0 && l.home.Host == "" {
		l.home = u
		l.noteOwnHost(u.Host)
	}
	p.URL, _, err = l.entryAddress(l.from, p.URL)
	return err
}

func (*productLinks) Report(*source.Report) {}
