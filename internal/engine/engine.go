package engine

import (
	"strings"

	"example.com/usher/internal/model"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// An Engine is a model with the site's current pages and settings. It is
// immutable, apart from the model's live counts, and safe for concurrent use.
type Engine struct {
	Model    *model.Model
	Content  *content.Model // the model's, with the pages imported since
	Settings *site.Settings
	Rules    *site.AddressRules

	choices choices
	topics  segments.Topics
	fresh   []site.PageID // the latest pages
}

// New returns an engine that answers from m.
func New(m *model.Model, s *site.Settings) *Engine {
	return (&Engine{Model: m, Content: m.Content, topics: model.Topics(m.Content), fresh: newlyPublished(m)}).WithSettings(s)
}

// WithSettings returns an engine like e that follows s.
func (e *Engine) WithSettings(s *site.Settings) *Engine {
	next := *e
	next.Settings, next.Rules = s, s.AddressRules()
	next.choices = newChoices(&s.Content, next.Rules)
	return &next
}

// WithPages returns an engine like e that knows of these new, changed or gone pages.
func (e *Engine) WithPages(pages []site.Page) *Engine {
	live := e.Model.Live
	live.Number(pages)
	live.RLock()
	defer live.RUnlock()
	next := *e
	next.Content = e.Content.With(pages, live.Pages)
	next.fresh = nil
	for i := range pages {
		if id := live.Pages.ID(pages[i].URL); !e.Content.Listed(id) && pages[i].InCatalogue() {
			next.fresh = append(next.fresh, id)
		}
	}
	next.fresh = append(next.fresh, e.fresh...)
	next.fresh = next.fresh[:min(len(next.fresh), maxFreshPages)]
	return &next
}

// Access says who will see an answer, and so which pages it may name.
type Access uint8

const (
	Browser Access = iota // also the proxy and mail
	Owner                 // the secret key, the command line and the dashboard
)

// canName keeps one person's private address from another. The caller holds the read lock.
func (e *Engine) canName(page site.PageID, access Access) bool {
	if e.Content.Listed(page) {
		return true
	}
	if access != Owner || !e.Model.Live.Public(page) {
		return false
	}
	_, withdrawn := e.Content.Card(page)
	return !withdrawn
}

// canRecommend is canName, kept to the catalogue where there is one, to pages
// that can be linked to, and to those that the owner has not excluded.
func (e *Engine) canRecommend(page site.PageID, access Access) bool {
	if e.Content.CatalogueSize() > 0 {
		access = Browser
	}
	if !e.canName(page, access) {
		return false
	}
	address := e.Model.Live.Pages.Address(page)
	return !strings.Contains(address, "/{") && !e.choices.excludes(address)
}

// A PageName is a page as reports show it.
type PageName struct {
	Page  string `json:"page"`
	Title string `json:"title,omitzero"`
}

// Name names a page to the owner, unless it may be someone's private one.
func (e *Engine) Name(page site.PageID) (name PageName, ok bool) {
	e.Model.Live.RLock()
	defer e.Model.Live.RUnlock()
	if page == site.NoPage || !e.canName(page, Owner) {
		return PageName{}, false
	}
	return PageName{e.Model.Live.Pages.Address(page), e.card(page).Title}, true
}

// Names names those of the pages that Name does.
func (e *Engine) Names(pages []site.PageID) []PageName {
	names := []PageName{}
	for _, page := range pages {
		if name, ok := e.Name(page); ok {
			names = append(names, name)
		}
	}
	return names
}

// card is what the catalogue says of a page; nothing, for a page outside it.
func (e *Engine) card(page site.PageID) content.Card {
	if card, _ := e.Content.Card(page); card.Listed {
		return card
	}
	return content.Card{}
}

func (e *Engine) recommendation(page site.PageID, score float32, reason string) Recommendation {
	card := e.card(page)
	return Recommendation{
		Page: e.Rules.Link(e.Model.Live.Pages.Address(page)), Title: card.Title, Summary: card.Summary, Image: e.Rules.Link(card.Image),
		Score: rounded(score), Reason: reason,
	}
}

// rounded keeps six decimals, which is more than any estimate deserves, and never rounds up.
func rounded(x float32) float64 { return float64(int64(float64(x)*1e6)) / 1e6 }
