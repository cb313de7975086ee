// Package content holds the sample bank's product pages and news. All of it is invented.
package content

import (
	"bytes"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"
	"github.com/yuin/goldmark"

	"example.com/usher/client"
)

//go:embed pages/*.toml
var files embed.FS

// The pages where customers do their banking.
const (
	Home       = "/"
	Accounts   = "/accounts"
	Statements = "/statements"
	Transfer   = "/transfer"
	Bills      = "/bills"
	News       = "/news"
	Interests  = "/interests"
	Search     = "/search"
	SignIn     = "/signin"
)

// A Category is a part of the site, with a page that lists what is in it.
type Category struct {
	Name, Path, Title, Summary string
	Colours                    [3]string // dark to light
	Searches                   []string  // that people who care for it make
	Products, News             []*Page
}

// A Page is a product or a piece of news.
type Page struct {
	Path, Title, Summary string
	Body                 string // Markdown
	Figure, Caption      string // a product's selling point
	Days                 int    // since the news came out

	Category  *Category
	Published time.Time // zero for a product
	HTML      template.HTML
	Links     []string
}

// Image is the address of the page's picture.
func (p *Page) Image() string { return "/art" + p.Path }

// A Library is all that the bank has published.
type Library struct {
	Categories []*Category
	News       []*Page // newest first
	Pages      map[string]*Page
}

var markdownLink = regexp.MustCompile(`\[([^]]*)\]\((/[^)]*)\)`)

// Load reads the pages, and dates the news back from now.
func Load(now time.Time) (*Library, error) {
	entries, err := files.ReadDir("pages")
	if err != nil {
		return nil, err
	}
	l := &Library{Pages: map[string]*Page{}}
	for _, entry := range entries {
		if err := l.read("pages/"+entry.Name(), now); err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name(), err)
		}
	}
	slices.SortStableFunc(l.News, func(a, b *Page) int { return a.Days - b.Days })
	return l, nil
}

func (l *Library) read(name string, now time.Time) error {
	text, err := fs.ReadFile(files, name)
	if err != nil {
		return err
	}
	c := new(Category)
	if err := toml.Unmarshal(text, c); err != nil {
		return err
	}
	for _, p := range c.News {
		p.Published = now.AddDate(0, 0, -p.Days)
	}
	for _, p := range slices.Concat(c.Products, c.News) {
		var html bytes.Buffer
		if err := goldmark.Convert([]byte(p.Body), &html); err != nil {
			return err
		}
		for _, link := range markdownLink.FindAllStringSubmatch(p.Body, -1) {
			p.Links = append(p.Links, link[2])
		}
		p.Category, p.HTML = c, template.HTML(html.String())
		l.Pages[p.Path] = p
	}
	l.Categories, l.News = append(l.Categories, c), append(l.News, c.News...)
	return nil
}

// Category finds a category by name, or returns nil.
func (l *Library) Category(name string) *Category {
	if i := slices.IndexFunc(l.Categories, func(c *Category) bool { return c.Name == name }); i >= 0 {
		return l.Categories[i]
	}
	return nil
}

// Catalogue is what the bank tells Usher of its pages. The banking pages have
// the same address for everyone, so they may be named to anyone.
func (l *Library) Catalogue() []client.Page {
	pages := []client.Page{
		{URL: Home, Title: "Home", Type: "directory"},
		{URL: News, Title: "News", Summary: "Rates, guides and warnings.", Type: "directory"},
		{URL: Accounts, Title: "Your accounts", Summary: "Balances and the latest transactions."},
		{URL: Statements, Title: "Statements", Summary: "Every transaction, month by month."},
		{URL: Transfer, Title: "Make a transfer", Summary: "Send money by sort code and account number."},
		{URL: Bills, Title: "Pay a bill", Summary: "Energy, water, phone and council tax."},
		{URL: Interests, Title: "Your interests", Summary: "Choose the subjects of your home page."},
	}
	for _, c := range l.Categories {
		listing := client.Page{URL: c.Path, Title: c.Name, Summary: c.Summary, Text: c.Title, Type: "directory", Categories: []string{c.Name}}
		for _, p := range slices.Concat(c.Products, c.News) {
			listing.Links = append(listing.Links, p.Path)
			pages = append(pages, client.Page{
				URL: p.Path, Title: p.Title, Summary: p.Summary, Text: p.Summary + "\n" + strings.Join(p.Paragraphs(), "\n"), Image: p.Image(),
				Published: p.Published, Type: "article", Categories: listing.Categories, Links: p.Links,
			})
		}
		pages = append(pages, listing)
	}
	for i := range pages {
		pages[i].Language = "en"
	}
	return pages
}

// Paragraphs is the body as plain text.
func (p *Page) Paragraphs() (paragraphs []string) {
	for line := range strings.Lines(markdownLink.ReplaceAllString(p.Body, "$1")) {
		if line = strings.TrimSpace(strings.TrimPrefix(line, "- ")); line != "" {
			paragraphs = append(paragraphs, line)
		}
	}
	return paragraphs
}
