package api

import (
	"io"
	"time"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
)

// A ListRequest names a list, and narrows it.
type ListRequest struct {
	List       string   `json:"list" doc:"for_you, similar, together, trending, popular, new, recent, again, or one from the settings."`
	Pages      []string `json:"pages,omitzero" maxItems:"2000" doc:"What the list is about: a page, or the contents of a cart."`
	Candidates []string `json:"candidates,omitzero" maxItems:"2000" doc:"Order just these pages."`
	Exclude    []string `json:"exclude,omitzero" maxItems:"2000"`
	Filter     string   `json:"filter,omitzero" doc:"A condition on pages, as in price < 50."`
	Category   string   `json:"category,omitzero"`
	Prefix     string   `json:"prefix,omitzero"`
	Limit      int      `json:"limit,omitzero" minimum:"0" maximum:"100" doc:"10 by default, or all the candidates."`
	Offset     int      `json:"offset,omitzero" minimum:"0" maximum:"400"`
}

func (l *ListRequest) request() engine.Request {
	return engine.Request{
		List: l.List, Pages: l.Pages, Candidates: l.Candidates, Exclude: l.Exclude,
		Filter: l.Filter, Category: l.Category, Prefix: l.Prefix, Limit: l.Limit, Offset: l.Offset,
	}
}

// A RecommendRequest asks for one list, for one person or for anyone.
type RecommendRequest struct {
	Credentials
	ListRequest
	Visitor  string     `json:"visitor,omitzero" maxLength:"256"`
	User     string     `json:"user,omitzero" maxLength:"256"`
	Time     *time.Time `json:"time,omitzero" doc:"Only the secret key may set it."`
	Explain  bool       `json:"explain,omitzero"`
	Channel  string     `json:"channel,omitzero" enum:"json,html,text,voicexml,wml" doc:"By default, the Accept header decides."`
	Document bool       `json:"document,omitzero" doc:"HTML as a whole page, not a fragment."`
}

func recommend(c *call, q *RecommendRequest) (*engine.Items, error) {
	channel, err := c.channel(q.Channel)
	if err != nil {
		return nil, err
	}
	r := q.request()
	r.Person, r.Time, r.Explain = site.Person{Visitor: q.Visitor, User: q.User}, timeOf(q.Time), q.Explain
	items, err := c.Recommend(c.ctx, r)
	if err != nil || channel == render.JSON {
		return &items, err
	}
	return nil, c.render(channel, func(w io.Writer) error { return c.Site.Renderer().List(w, q.List, items.Items, channel, q.Document) })
}
