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
	pageID
	pageAttributes
)

// pageParts gives the part of a page that each column is.
var pageParts = map[int]site.PagePart{
	pageID: site.PartID, pageTitle: site.PartTitle, pageText: site.PartText, pageSummary: site.PartSummary, pageImage: site.PartImage,
	pageLanguage: site.PartLanguage, pagePublished: site.PartPublished, pageKind: site.PartKind, pageCategories: site.PartCategories,
	pageLinks: site.PartLinks, pageNoIndex: site.PartNoIndex, pageGone: site.PartGone,
}

// Pages reads a table of pages, whose unknown columns are attributes. It adds their types to those that the site has.
func Pages(name string, r io.Reader, o table.Options, types site.AttributeTypes, n source.Normalizer[site.Page], emit func([]site.Page) error) (source.Report, error) {
	var rows []pageRow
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
			"categories category section sections producttype topics topic tags",
			"links outlinks",
			"noindex",
			"gone deleted",
			"id "+itemNames,
			"attributes",
		),
		Needs:   [][]int{{pageURL, pageID}},
		Objects: []string{"attributes"},
	}, o, func(batch []pageRow) error { rows = append(rows, batch...); return nil })
	if err != nil {
		return source.Report{}, err
	}
	defer f.Close()
	now, names := site.Now(), attributeNames{}
	err = f.readDated(pagePublished, o, now, func(row *table.Row, published site.Time, p *pageRow) error {
		cell := func(column int) string { return filled(row, column) }
		noIndex, noIndexErr := readFlag(cell(pageNoIndex))
		gone, goneErr := readFlag(cell(pageGone))
		p.cells, p.Page = names.cells(row), site.Page{
			URL: withScheme(cell(pageURL)), ID: cell(pageID), Title: cell(pageTitle), Text: cell(pageText), Summary: cell(pageSummary), Image: cell(pageImage),
			Language: cell(pageLanguage), Published: published, Kind: site.PageKind(cell(pageKind)),
			Categories: table.List(cell(pageCategories)), Links: readLinks(cell(pageLinks)), NoIndex: noIndex, Gone: gone, Keeps: keptParts(row),
		}
		if p.URL == "" && row.Has(pageURL) { // a row that lacks its address is broken, and no item
			p.ID = ""
		}
		return cmp.Or(n.Normalize(&p.Page), noIndexErr, goneErr)
	})
	n.Report(&f.report)
	if _, err := f.finish(err); err != nil {
		return f.report, err
	}
	typeAttributes(f, rows, o, types)
	for i := range rows {
		applySale(&rows[i].Page, now)
	}
	pages := mergeVariants(rows)
	for range len(rows) - len(pages) {
		f.report.Lines, f.report.Events = f.report.Lines-1, f.report.Events-1
		f.report.Skip("another variant of its page")
	}
	for batch := range slices.Chunk(pages, batchSize) {
		if err := emit(batch); err != nil {
			return f.report, err
		}
	}
	return f.report, nil
}

// keptParts are those that a row says nothing of. One with a title or a text describes
// its page anew, but for the id, the attributes that it does not name, and having been retired.
func keptParts(row *table.Row) (kept site.PagePart) {
	for column, part := range pageParts {
		if !row.Has(column) {
			kept |= part
		}
	}
	if row.Has(pageTitle) || row.Has(pageText) {
		kept &= site.PartID | site.PartGone
	}
	return kept | site.PartOtherAttributes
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
