package extract

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
	"go.yaml.in/yaml/v3"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

// Markdown is a static site generator's source for one page.
type Markdown struct {
	Draft      bool // or not yet due, expired, or not to be rendered
	Headless   bool // it and the files beside it are only parts for other pages
	URL, Slug  string
	Categories []string

	matter metadata
	body   []byte
}

var (
	frontMatter = regexp.MustCompile(`(?s)^(---|\+\+\+)[ \t]*\r?\n(|.*?\n)(?:---|\+\+\+|\.\.\.)[ \t]*(?:\r?\n|$)`)
	// Shortcodes and template tags, of Hugo, Jekyll and their kin.
	templateTag = regexp.MustCompile(`\{\{[^{}]*\}\}|\{%[^{}]*%\}`)
)

// ReadMarkdown reads the front matter, in YAML or TOML. section, which may be nil,
// is the nearest _index.md above the file, whose cascade gives it defaults.
func ReadMarkdown(text []byte, section *Markdown, now site.Time) (*Markdown, error) {
	if !utf8.Valid(text) {
		return nil, errors.New("it is not UTF-8 text")
	}
	m := &Markdown{matter: metadata{map[string][]string{}}, body: bytes.TrimPrefix(text, []byte("\uFEFF"))}
	if parts := frontMatter.FindSubmatch(m.body); parts != nil {
		unmarshal := yaml.Unmarshal
		if parts[1][0] == '+' {
			unmarshal = toml.Unmarshal
		}
		var fields map[string]any // each generator has its own, of any type
		if err := unmarshal(parts[2], &fields); err != nil {
			return nil, fmt.Errorf("its front matter cannot be read: %w", err)
		}
		for name, value := range fields {
			m.matter.addField(table.Key(name), value)
		}
		m.body = m.body[len(parts[0]):]
	}
	if section != nil {
		m.inherit(section, "") // for the sections below
	}
	m.inherit(m, "cascade.")
	is := func(name string, values ...string) bool {
		return hasWord(strings.Join(values, " "), m.matter.first(name))
	}
	expires := Date(m.matter.first("expirydate", "unpublishdate"))
	m.Headless = is("headless", "true")
	m.Draft = m.Headless || is("draft", "true", "yes") || is("published", "false", "no") || is("status", "draft") ||
		is("build.render", "never", "link", "false") || m.published() > now || expires != 0 && expires <= now
	m.URL, m.Slug = m.matter.first("url", "permalink"), m.matter.first("slug")
	m.Categories = categories(m.matter.all("categories", "category", "taxonomies.categories"))
	return m, nil
}

// inherit takes the fields of a cascade that m does not set itself, with a prefix taken off their
// names. A cascade that is aimed at some pages only is passed over.
func (m *Markdown) inherit(from *Markdown, prefix string) {
	names := slices.Collect(maps.Keys(from.matter.values))
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "cascade.target.") }) {
		return
	}
	for _, name := range names {
		if own := strings.TrimPrefix(name, prefix); strings.HasPrefix(name, "cascade.") && m.matter.values[own] == nil {
			m.matter.values[own] = from.matter.values[name]
		}
	}
}

func (m metadata) addField(name string, value any) {
	switch value := value.(type) {
	case nil:
	case []any:
		for _, item := range value {
			m.addField(name, item)
		}
	case map[string]any:
		for inner, item := range value {
			m.addField(name+"."+table.Key(inner), item)
		}
	case time.Time:
		m.add(name, value.Format(time.RFC3339))
	default:
		m.add(name, fmt.Sprint(value))
	}
}

func (m *Markdown) published() site.Time {
	return Date(m.matter.first("publishdate", "pubdate", "date", "published"))
}

// Document renders the page. Its front matter goes before what its text shows.
func (m *Markdown) Document() (*Document, error) {
	var page bytes.Buffer
	// HTML in the text is kept only to be read for its words and links.
	renderer := goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(html.WithUnsafe()))
	if err := renderer.Convert(templateTag.ReplaceAll(m.body, nil), &page); err != nil {
		return nil, err
	}
	d, err := Fragment(page.String())
	if err != nil {
		return nil, err
	}
	d.Title = shorten(m.matter.first("title"), maxTitle)
	d.Description = shorten(m.matter.first("description", "summary", "excerpt"), maxSummary)
	d.Image = cmp.Or(m.matter.first("image", "images", "cover", "cover.image", "featuredimage", "thumbnail"), d.Image)
	d.Language, d.Published = source.Language(m.matter.first("lang", "language")), m.published()
	if d.Categories = m.Categories; d.Categories == nil {
		d.Categories = categories(m.matter.all("tags", "taxonomies.tags"))
	}
	d.NoIndex, _ = Robots(m.matter.all("robots"))
	d.NoIndex = d.NoIndex || hasWord("true yes", m.matter.first("noindex")) || hasWord("true yes", m.matter.first("unlisted"))
	return d, nil
}

// Fragment reads HTML that is all content, with no page around it.
func Fragment(content string) (*Document, error) {
	return HTML([]byte("<main>"+content), "text/html; charset=utf-8", "")
}

// Entry describes a feed's entry, whose summary and content are HTML.
func Entry(title, summary, content string, names []string) (*Document, error) {
	d, err := Fragment(cmp.Or(content, summary))
	if err != nil {
		return nil, err
	}
	short, err := Fragment(summary)
	if err != nil {
		return nil, err
	}
	d.Title, d.Description, d.Categories = shorten(title, maxTitle), shorten(short.Text, maxSummary), categories(names)
	d.Kind, d.NoIndex = site.Article, false
	return d, nil
}
