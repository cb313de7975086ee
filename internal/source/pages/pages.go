// Package pages reads a site's pages from a folder, a sitemap, a feed or the site itself.
package pages

import (
	"cmp"
	"context"
	"io"
	"os"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

// Options limit a crawl, and say what the last one found.
type Options struct {
	Rules     *site.AddressRules
	MaxPages  int     // of a crawl; 0 is the default setting
	PerSecond float64 // requests, except to this machine; 0 is the default setting
	// Known holds this source's stored pages by URL. Their Text is not needed.
	Known    map[string]site.Page
	Types    site.AttributeTypes // of the site's attributes; those of a product feed are added
	Progress func(done int)      // optional
}

// A Report says what became of a source's pages.
type Report struct {
	Read      int       `json:"read"` // new or changed
	Unchanged int       `json:"unchanged"`
	Gone      int       `json:"gone"`
	Failures  []Failure `json:"failures,omitempty"`
	Avoided   []Failure `json:"avoided,omitempty"` // the first addresses that were left alone on purpose
	Notices   []string  `json:"notices,omitempty"`
	Origin    string    `json:"origin,omitempty"`   // that was crawled; none for a folder or a feed
	Separate  bool      `json:"separate,omitempty"` // that origin's pages are its own, and not the main origin's
}

// A Failure is an address that gave no page.
type Failure struct {
	URL string `json:"url"`
	Why string `json:"why"`
}

// Read emits the pages of a source that are new or changed since Options.Known,
// and last those that are gone. emit is called from one goroutine, and may keep them.
// A source that gives no page at all is an error, and retires nothing.
func Read(ctx context.Context, from string, o Options, emit func([]site.Page) error) (Report, error) {
	defaults := site.DefaultSettings()
	o.MaxPages = cmp.Or(max(o.MaxPages, 0), defaults.Content.CrawlPages)
	o.PerSecond = cmp.Or(max(o.PerSecond, 0), defaults.Content.CrawlPerSecond)
	c := newCollector(from, o, emit)
	var err error
	if isURL(from) {
		err = readURL(ctx, from, c)
	} else {
		err = readPath(ctx, from, c)
	}
	if err == nil {
		err = c.finish()
	}
	return c.report, err
}

func readPath(ctx context.Context, path string, c *collector) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return readFolder(ctx, os.DirFS(path), c)
	}
	list, err := readList(file)
	if err != nil {
		return site.Errorf(site.ErrInvalid, "%s: %v", path, err)
	}
	if isFeed(list) {
		return readFeed(list, nil, c)
	}
	return readSitemapFile(ctx, list, c)
}

// IsSource reports whether Read takes this: a URL, a folder, or a file that is a
// sitemap or a feed. Any other file may be a table of pages.
func IsSource(from string) bool {
	if isURL(from) {
		return true
	}
	info, err := os.Stat(from)
	if err != nil || !info.Mode().IsRegular() { // a pipe could not be read again
		return err == nil && info.IsDir()
	}
	file, err := os.Open(from)
	if err != nil {
		return false
	}
	defer file.Close()
	unpacked, err := source.Decompress(file)
	if err != nil {
		return false
	}
	defer unpacked.Close()
	head, _ := io.ReadAll(io.LimitReader(unpacked, site.MaxAddressBytes)) // whoever reads the file reports its faults
	line := firstLine(head)
	return strings.HasPrefix(line, "<") || isURL(line) && !strings.ContainsAny(line, ",;\t ")
}

func isURL(text string) bool {
	host, _ := site.SplitHost(text)
	return host != ""
}

func firstLine(text []byte) string {
	line, _, _ := strings.Cut(strings.TrimLeft(string(text[:min(len(text), site.MaxAddressBytes)]), "\uFEFF \t\r\n"), "\n")
	return strings.TrimSpace(line)
}
