package records

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/table"
)

const (
	pageURL = iota
	pageTitle
	pageText
	pageSummary
	pageImage
	pageLanguage
	pagePublished
	pageKind
	pageCategories
	pageLinks
	pageNoIndex
	pageGone
)

// Pages reads a table of pages. One on a host that is not the site's keeps its
// absolute URL; a site without origins is taken to be on the table's first host.
func Pages(name string, r io.Reader, o table.Options, rules *site.AddressRules, emit func([]site.Page) error) (source.Report, error) {
	f, err := open(name, r, &table.Schema{
		Name: "pages",
		Columns: columns(
			"url page "+pageNames+" loc",
			"title pagetitle headline posttitle name",
			"text content body postcontent",
			"summary description excerpt metadescription abstract",
			"image imageurl imagelink thumbnail featuredimage",
			"language lang locale",
			"published publishedat publishdate publisheddate datepublished pubdate postdate date createdat created",
			"type kind pagetype",
			"categories category section sections topics topic tags",
			"links outlinks",
			"noindex",
			"gone deleted",
		),
		Needs: [][]int{{pageURL}},
	}, o, emit)
	if err != nil {
		return source.Report{}, err
	}
	defer f.Close()
	c := pageConverter{rules: rules, hosts: rules.Hosts()}
	err = f.readDated(pagePublished, o, site.Now(), c.convert)
	if c.foreign > 0 {
		f.notice("%d pages are not on %s, and were kept as other sites' pages", c.foreign, strings.Join(c.hosts, " or "))
	}
	if c.pooled > 0 {
		f.notice("Pages that addresses.patterns pools were left out: %d. To keep one, list its address before the pattern.", c.pooled)
	}
	return f.finish(err)
}

type pageConverter struct {
	rules   *site.AddressRules
	hosts   []string
	foreign int
	pooled  int
}

func (c *pageConverter) convert(row *table.Row, published site.Time, p *site.Page) (err error) {
	cell := func(column int) string {
		if text := row.Cell(column); !isNull(text) {
			return strings.ReplaceAll(text, "\x00", "")
		}
		return ""
	}
	*p = site.Page{
		Title: cell(pageTitle), Text: cell(pageText), Summary: cell(pageSummary), Language: source.Language(cell(pageLanguage)),
		Published: published, Kind: kindOf(cell(pageKind)), Categories: table.List(cell(pageCategories)),
	}
	if p.Image = cell(pageImage); !strings.HasPrefix(p.Image, "/") {
		p.Image = source.WebURL(p.Image)
	}
	var noIndexErr, goneErr error
	p.NoIndex, noIndexErr = readFlag(cell(pageNoIndex))
	p.Gone, goneErr = readFlag(cell(pageGone))
	if p.URL, err = c.address(withScheme(cell(pageURL))); err != nil {
		return err
	}
	if c.rules.Owns(p.URL) {
		p.Links = c.links(cell(pageLinks), p.URL)
	}
	return cmp.Or(noIndexErr, goneErr)
}

func (c *pageConverter) address(raw string) (string, error) {
	host, _ := site.SplitHost(raw)
	if host == "" {
		// A label such as "Total: 12 pages", or another scheme.
		if first, _, _ := strings.Cut(raw, "/"); strings.ContainsAny(first, ": ") || strings.EqualFold(raw, "total") {
			return "", errors.New("the url is neither a path nor an http or https URL")
		}
	} else if host = site.BareHost(host); len(c.hosts) == 0 {
		c.hosts = []string{host}
	} else if absolute := source.WebURL(raw); absolute != "" && !slices.Contains(c.hosts, host) {
		c.foreign++
		return absolute, nil
	} else if !slices.Contains(c.hosts, host) {
		return "", errors.New("the url is malformed or too long")
	}
	page, _, err := c.rules.Canonical(raw)
	if strings.Contains(page, "/{") { // its title and text would be shown to everyone who shares the pattern
		c.pooled++
		return "", skipped("pooled by a pattern")
	}
	return page, err
}

// links splits at a comma only where an address follows, since addresses hold commas too.
func (c *pageConverter) links(cell, from string) (links []string) {
	if !strings.HasPrefix(cell, "[") && !strings.HasPrefix(cell, "{") {
		cell = linkBreaks.Replace(cell) + "|"
	}
	if len(c.hosts) > 0 && len(c.rules.Hosts()) == 0 {
		from = "https://" + c.hosts[0]
	}
	for _, raw := range table.List(cell) {
		if link := c.rules.Local(raw, from); link != "" {
			links = append(links, link)
		}
	}
	return links
}

var linkBreaks = strings.NewReplacer(", ", "|", ",/", "|/", " /", "|/", ",http", "|http", " http", "|http")

// kindOf leaves a type that it does not know for training to infer.
func kindOf(name string) site.PageKind {
	switch table.Key(name) {
	case "article", "post", "product", "story":
		return site.Article
	case "directory", "list", "listing", "index", "category", "section", "archive":
		return site.Directory
	}
	return ""
}

func readFlag(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "", "false", "f", "no", "n", "0":
		return false, nil
	case "true", "t", "yes", "y", "1", "x":
		return true, nil
	}
	return false, errors.New("noindex and gone must be true or false")
}
