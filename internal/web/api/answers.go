package api

import (
	"io"
	"strconv"
	"time"

	"example.com/usher/internal/campaign"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/render"
	"example.com/usher/internal/site"
)

// A PersonalizeRequest asks what to offer someone on a page.
type PersonalizeRequest struct {
	Credentials
	Page      string        `json:"page" doc:"A path or a URL."`
	Visitor   string        `json:"visitor,omitzero" maxLength:"256"`
	User      string        `json:"user,omitzero" maxLength:"256"`
	Links     []string      `json:"links,omitzero" maxItems:"2000" doc:"Links on the page, to rate."`
	History   []string      `json:"history,omitzero" maxItems:"1000" doc:"Earlier pages, oldest first, for a caller with no id."`
	Limit     int           `json:"limit,omitzero" minimum:"0" maximum:"100" default:"10"`
	Time      *time.Time    `json:"time,omitzero" doc:"Only the secret key may set it."`
	Category  string        `json:"category,omitzero" doc:"Recommend only from this category."`
	Prefix    string        `json:"prefix,omitzero" doc:"Recommend only addresses that start so."`
	Filter    string        `json:"filter,omitzero" doc:"Recommend only pages that pass it, as in price < 50."`
	Lists     []ListRequest `json:"lists,omitzero" maxItems:"30" doc:"More lists for this person on this page."`
	Slots     []string      `json:"slots,omitzero" maxItems:"30" doc:"Slots on the page, for campaigns to fill."`
	Language  string        `json:"language,omitzero" doc:"Of this visit, for audiences. By default, that of the page."`
	Shortcuts bool          `json:"shortcuts,omitzero"`
	Explain   bool          `json:"explain,omitzero"`
	Channel   string        `json:"channel,omitzero" enum:"json,html,text,voicexml,wml" doc:"By default, the Accept header decides."`
	Document  bool          `json:"document,omitzero" doc:"HTML as a whole page, not a fragment."`
}

func personalize(c *call, q *PersonalizeRequest) (*engine.Answer, error) {
	channel, err := c.channel(q.Channel)
	if err != nil {
		return nil, err
	}
	var lists []engine.Request
	for _, list := range q.Lists {
		lists = append(lists, list.request())
	}
	answer, err := c.Personalize(c.ctx, engine.Request{
		Person: site.Person{Visitor: q.Visitor, User: q.User}, Page: q.Page, Links: q.Links, History: q.History,
		Time: timeOf(q.Time), Limit: q.Limit, Category: q.Category, Prefix: q.Prefix, Shortcuts: q.Shortcuts, Explain: q.Explain,
		Filter: q.Filter, Lists: lists, Slots: q.Slots, Language: q.Language,
	})
	if err != nil || channel == render.JSON {
		return &answer, err
	}
	if len(answer.Slots) > 0 {
		// A rendered answer is passed on as it is, so nobody else could report it. It is still given if this fails.
		_, _ = c.Record(c.ctx, campaign.Impressions(site.Person{Visitor: q.Visitor, User: q.User}, answer.Slots, timeOf(q.Time)))
	}
	return nil, c.render(channel, func(w io.Writer) error { return c.Site.Renderer().Answer(w, answer, channel, q.Document) })
}

func home(c *call, _ *nothing) (*engine.Home, error) {
	query := c.r.URL.Query()
	channel, err := c.channel(query.Get("channel"))
	if err != nil {
		return nil, err
	}
	limit, err := c.limit()
	if err != nil {
		return nil, err
	}
	page, err := c.Home(c.ctx, c.r.PathValue("id"), limit)
	if err != nil || channel == render.JSON {
		return &page, err
	}
	document := query.Get("document") == "true"
	return nil, c.render(channel, func(w io.Writer) error { return c.Site.Renderer().Home(w, page, channel, document) })
}

func (c *call) channel(name string) (render.Channel, error) {
	if name == "" {
		return render.Negotiate(c.r.Header.Get("Accept")), nil
	}
	return render.ParseChannel(name)
}

func (c *call) render(channel render.Channel, to func(io.Writer) error) error {
	c.replyType = channel.ContentType()
	return to(c.reply)
}

func (c *call) limit() (int, error) {
	text := c.r.URL.Query().Get("limit")
	limit, err := strconv.Atoi(text)
	if err != nil && text != "" {
		return 0, site.Errorf(site.ErrInvalid, "limit must be a whole number")
	}
	return limit, nil
}

// A Draft is a form as far as a user has filled it in.
type Draft struct {
	Credentials
	User     string            `json:"user,omitzero" maxLength:"256" doc:"A token names its own."`
	Form     string            `json:"form"`
	Values   map[string]Scalar `json:"values,omitzero" maxProperties:"100" doc:"What is typed so far."`
	Defaults map[string]Scalar `json:"defaults,omitzero" maxProperties:"100" doc:"What the page came with, such as today's date."`
	Fields   []string          `json:"fields,omitzero" maxItems:"100" doc:"The names of the form's fields. With them, the answer has depends, recognized, suggestions and secret."`
	Time     *time.Time        `json:"time,omitzero" doc:"Only the secret key may set it."`
}

func prefill(c *call, d *Draft) (*engine.Prefill, error) {
	draft := forms.Draft{Values: texts(d.Values), Defaults: texts(d.Defaults), Fields: d.Fields}
	values, err := c.Prefill(c.ctx, d.User, d.Form, draft, timeOf(d.Time))
	return &values, err
}
