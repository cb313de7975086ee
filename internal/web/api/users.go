package api

import (
	"example.com/usher/internal/engine"
	"example.com/usher/internal/export"
	"example.com/usher/internal/service"
	"example.com/usher/internal/site"
)

// A Registration is what the site knows of a user.
type Registration struct {
	User       string            `json:"user,omitzero" doc:"If given, the id in the path."`
	Email      string            `json:"email,omitzero"`
	Attributes map[string]Scalar `json:"attributes,omitzero" maxProperties:"200" doc:"Write dates as 2025-03-05."`
	Interests  site.Interests    `json:"interests,omitzero" maxProperties:"200" doc:"From 0 to 1, by content category."`
	Lists      []string          `json:"lists,omitzero" maxItems:"200" doc:"The mailing lists opted into. Ignored for a user who has unsubscribed."`
	Segment    *engine.Segment   `json:"segment,omitzero" doc:"Ignored, so that what was read can be sent back."`
}

func putUser(c *call, in *Registration) (*service.Member, error) {
	id := c.r.PathValue("id")
	if in.User != "" && in.User != id {
		return nil, site.Errorf(site.ErrInvalid, "the body names another user than the path")
	}
	user := site.User{ID: id, Email: in.Email, Attributes: texts(in.Attributes), Interests: in.Interests, Lists: in.Lists}
	if err := c.Site.Ingest.PutUser(c.ctx, &user); err != nil {
		return nil, err
	}
	member, err := c.MemberOf(c.ctx, user)
	return &member, err
}

func getUser(c *call, _ *nothing) (*service.Member, error) {
	member, err := c.Member(c.ctx, c.r.PathValue("id"))
	return &member, err
}

// A Questionnaire holds a user's interests.
type Questionnaire struct {
	Credentials
	Interests site.Interests `json:"interests,omitzero" maxProperties:"200" doc:"From 0 to 1, by content category."`
}

func putInterests(c *call, in *Questionnaire) (*service.Member, error) {
	if err := c.UpdateUser(c.ctx, c.r.PathValue("id"), func(u *site.User) { u.Interests = in.Interests }); err != nil {
		return nil, err
	}
	return getUser(c, nil)
}

// InterestChanges are some answers to the questionnaire.
type InterestChanges struct {
	Credentials
	Interests map[string]*float64 `json:"interests,omitzero" maxProperties:"200" doc:"From 0 to 1, by content category. Null takes an answer back."`
}

func patchInterests(c *call, in *InterestChanges) (*service.Member, error) {
	if err := c.ChangeInterests(c.ctx, c.r.PathValue("id"), in.Interests); err != nil {
		return nil, err
	}
	return getUser(c, nil)
}

// Subscriptions hold the mailing lists that a user opts into.
type Subscriptions struct {
	Credentials
	Lists []string `json:"lists,omitzero" maxItems:"200" doc:"Category names, segment ids, or all."`
}

func putLists(c *call, in *Subscriptions) (*service.Member, error) {
	if err := c.ChooseLists(c.ctx, c.r.PathValue("id"), in.Lists); err != nil {
		return nil, err
	}
	return getUser(c, nil)
}

func eraseUser(c *call, _ *nothing) (*nothing, error) {
	_, err := c.Site.Erase(c.ctx, site.Person{User: c.r.PathValue("id")})
	return nil, err
}

func personalData(c *call, _ *nothing) (*export.PersonalData, error) {
	held, err := c.PersonalData(c.ctx, site.Person{User: c.r.PathValue("id")})
	return &held, err
}

func forget(c *call, _ *nothing) (*nothing, error) {
	query := c.r.URL.Query()
	for name := range query {
		if name != "form" && name != "field" && name != "value" {
			// A misspelt filter would otherwise forget everything.
			return nil, site.Errorf(site.ErrInvalid, "unknown parameter %q", name)
		}
	}
	return nil, c.Forget(c.ctx, c.r.PathValue("id"), query.Get("form"), query.Get("field"), query.Get("value"))
}
