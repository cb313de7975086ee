package records

import (
	"cmp"
	"errors"
	"io"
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

// Pages reads a table of pages.
func Pages(name string, r io.Reader, o table.Options, n source.Normalizer[site.Page], emit func([]site.Page) error) (source.Report, error) {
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
	err = f.readDated(pagePublished, o, site.Now(), func(row *table.Row, published site.Time, p *site.Page) error {
		cell := func(column int) string { return filled(row, column) }
		noIndex, noIndexErr := readFlag(cell(pageNoIndex))
		gone, goneErr := readFlag(cell(pageGone))
		*p = site.Page{
			URL: withScheme(cell(pageURL)), Title: cell(pageTitle), Text: cell(pageText), Summary: cell(pageSummary), Image: cell(pageImage),
			Language: cell(pageLanguage), Published: published, Kind: site.PageKind(cell(pageKind)),
			Categories: table.List(cell(pageCategories)), Links: readLinks(cell(pageLinks)), NoIndex: noIndex, Gone: gone,
		}
		return cmp.Or(n.Normalize(p), noIndexErr, goneErr)
	})
	n.Report(&f.report)
	return f.finish(err)
}

// readLinks splits at a comma only where an address follows, since addresses hold commas too.
func readLinks(cell string) []string {
	if !strings.HasPrefix(cell, "[") && !strings.HasPrefix(cell, "{") {
		cell = linkBreaks.Replace(cell) + "|"
	}
	return table.List(cell)
}

var linkBreaks = strings.NewReplacer(", ", "|", ",/", "|/", " /", "|/", ",http", "|http", " http", "|http")

func readFlag(cell string) (bool, error) {
	switch strings.ToLower(cell) {
	case "", "false", "f", "no", "n", "0":
		return false, nil
	case "true", "t", "yes", "y", "1", "x":
		return true, nil
	}
	return false, errors.New("noindex and gone must be true or false")
}
