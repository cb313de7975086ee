package api

import (
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// Pages are added to the catalogue, or replace those of the same address.
type Pages struct {
	Pages []Page `json:"pages,omitzero"`
}

// A Page is one page of the catalogue.
type Page struct {
	URL        string        `json:"url"`
	Title      string        `json:"title,omitzero"`
	Text       string        `json:"text,omitzero"`
	Summary    string        `json:"summary,omitzero"`
	Image      string        `json:"image,omitzero" doc:"A path, or an http or https URL. Anything else is dropped."`
	Language   string        `json:"language,omitzero"`
	Published  *time.Time    `json:"published,omitzero"`
	Type       site.PageKind `json:"type,omitzero" doc:"article or directory, or a usual word for one, such as product. Any other is left to training."`
	Categories []string      `json:"categories,omitzero"`
	Links      []string      `json:"links,omitzero"`
	NoIndex    bool          `json:"noindex,omitzero" doc:"Never name it."`
	Gone       bool          `json:"gone,omitzero" doc:"Retire it."`
}

// Changed counts the pages that were new or different.
type Changed struct {
	Changed int `json:"changed"`
}

func putPages(c *call, in *Pages) (*Changed, error) {
	pages := make([]site.Page, len(in.Pages))
	for i, p := range in.Pages {
		pages[i] = site.Page{
			URL: p.URL, Title: p.Title, Text: p.Text, Summary: p.Summary, Image: p.Image, Language: p.Language,
			Published: timeOf(p.Published), Kind: p.Type, Categories: p.Categories, Links: p.Links, NoIndex: p.NoIndex, Gone: p.Gone,
		}
	}
	changed, err := c.Site.Ingest.PutPages(c.ctx, pages)
	return &Changed{changed}, err
}

func search(c *call, _ *nothing) (*engine.Search, error) {
	limit, err := c.limit()
	if err != nil {
		return nil, err
	}
	if !c.r.URL.Query().Has("q") {
		return nil, site.Errorf(site.ErrInvalid, "the request needs q, the words to search for")
	}
	found, err := c.Site.Engine().Search(c.r.URL.Query().Get("q"), limit)
	return &found, err
}

// Categories are the site's content categories.
type Categories struct {
	Categories []engine.Category `json:"categories"`
}

func categories(c *call, _ *nothing) (*Categories, error) {
	return &Categories{c.Site.Engine().Categories(c.Access)}, nil
}
