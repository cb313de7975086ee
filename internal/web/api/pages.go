package api

import (
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// Pages are changes to the catalogue.
type Pages struct {
	Pages []Page `json:"pages,omitzero"`
}

// A Page is one page of the catalogue. PATCH leaves the fields and attributes that are not sent.
type Page struct {
	URL        string              `json:"url,omitzero" doc:"Without it, the page is the one with the id, or else /item/ID."`
	ID         *Scalar             `json:"id,omitzero" doc:"The site's own, by which an event's item names the page."`
	Title      *string             `json:"title,omitzero"`
	Text       *string             `json:"text,omitzero"`
	Summary    *string             `json:"summary,omitzero"`
	Image      *string             `json:"image,omitzero" doc:"A path, or an http or https URL. Anything else is dropped."`
	Language   *string             `json:"language,omitzero"`
	Published  *time.Time          `json:"published,omitzero"`
	Type       *site.PageKind      `json:"type,omitzero" doc:"article or directory, or a usual word for one, such as product. Any other is left to training."`
	Categories *[]string           `json:"categories,omitzero"`
	Links      *[]string           `json:"links,omitzero"`
	Attributes site.PageAttributes `json:"attributes,omitzero" maxProperties:"200" doc:"Null removes one. A site may have 200 names."`
	NoIndex    *bool               `json:"noindex,omitzero" doc:"Never name it."`
	Gone       *bool               `json:"gone,omitzero" doc:"Retire it."`
}

// change keeps the parts that were not sent.
func (p *Page) change() site.Page {
	keeps := site.PartOtherAttributes
	if p.Published == nil {
		keeps |= site.PartPublished
	}
	page := site.Page{
		URL: p.URL, ID: string(sent(p.ID, site.PartID, &keeps)), Published: timeOf(p.Published), Attributes: p.Attributes,
		Title: sent(p.Title, site.PartTitle, &keeps), Text: sent(p.Text, site.PartText, &keeps),
		Summary: sent(p.Summary, site.PartSummary, &keeps), Image: sent(p.Image, site.PartImage, &keeps),
		Language: sent(p.Language, site.PartLanguage, &keeps), Kind: sent(p.Type, site.PartKind, &keeps),
		Categories: sent(p.Categories, site.PartCategories, &keeps), Links: sent(p.Links, site.PartLinks, &keeps),
		NoIndex: sent(p.NoIndex, site.PartNoIndex, &keeps), Gone: sent(p.Gone, site.PartGone, &keeps),
	}
	page.Keeps = keeps
	return page
}

func sent[T any](field *T, part site.PagePart, missing *site.PagePart) (value T) {
	if field == nil {
		*missing |= part
		return value
	}
	return *field
}

// Changed counts the pages that were new or different.
type Changed struct {
	Changed int `json:"changed"`
}

func putPages(c *call, in *Pages) (*Changed, error) { return changePages(c, in, 0) }

func patchPages(c *call, in *Pages) (*Changed, error) { return changePages(c, in, ^site.PagePart(0)) }

func changePages(c *call, in *Pages, mayKeep site.PagePart) (*Changed, error) {
	pages := make([]site.Page, len(in.Pages))
	for i := range pages {
		pages[i] = in.Pages[i].change()
		pages[i].Keeps &= mayKeep
	}
	changed, err := c.Site.Ingest.PutPages(c.ctx, pages)
	return &Changed{changed}, err
}

func search(c *call, _ *nothing) (*engine.Search, error) {
	limit, err := c.limit()
	if err != nil {
		return nil, err
	}
	query := c.r.URL.Query()
	if !query.Has("q") {
		return nil, site.Errorf(site.ErrInvalid, "the request needs q, the words to search for")
	}
	found, err := c.Search(c.ctx, query.Get("q"), engine.Request{Limit: limit, Prefix: query.Get("prefix"), Filter: query.Get("filter")})
	return &found, err
}

// Categories are the site's content categories.
type Categories struct {
	Categories []engine.Category `json:"categories"`
}

func categories(c *call, _ *nothing) (*Categories, error) {
	return &Categories{c.Site.Engine().Categories(c.Access)}, nil
}
