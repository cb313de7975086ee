package service

import (
	"cmp"
	"context"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/site"
)

// Record stores a batch of events through the site's door.
func (c Caller) Record(ctx context.Context, events []site.Event) (ingest.Receipt, error) {
	receipt, err := c.Site.Ingest.Record(ctx, c.Grant, events)
	c.Site.service.metrics.events.Add(float64(receipt.Stored))
	return receipt, err
}

// Personalize answers a request for the person whom it names.
func (c Caller) Personalize(ctx context.Context, r engine.Request) (engine.Answer, error) {
	profile, err := c.admit(ctx, &r)
	if err != nil {
		return engine.Answer{}, err
	}
	now := c.Site.Current()
	person := audience.Person{Engine: now.Engine, Request: &r, Profile: &profile}
	now.Campaigns.Place(&person)
	answer, err := now.Engine.Personalize(&r, &profile)
	if err == nil {
		answer.Slots = now.Campaigns.Fill(&person, c.Site.Experiments.Splits())
	}
	return answer, err
}

// Recommend makes a list for the person whom a request names.
func (c Caller) Recommend(ctx context.Context, r engine.Request) (engine.Items, error) {
	profile, err := c.admit(ctx, &r)
	if err != nil {
		return engine.Items{}, err
	}
	now := c.Site.Current()
	now.Campaigns.Place(&audience.Person{Engine: now.Engine, Request: &r, Profile: &profile})
	return now.Engine.Recommend(&r, &profile)
}

// Search finds the pages that match some words, and pass a request's prefix and filter.
func (c Caller) Search(ctx context.Context, words string, r engine.Request) (engine.Search, error) {
	if _, err := c.admit(ctx, &r); err != nil {
		return engine.Search{}, err
	}
	return c.Site.Engine().Search(words, &r)
}

// admit holds a request to what the caller may ask, and finds its person's profile.
func (c Caller) admit(ctx context.Context, r *engine.Request) (_ engine.Profile, err error) {
	if err := r.Check(); err != nil {
		return engine.Profile{}, err
	}
	if r.Person, err = c.Person(r.Person); err != nil {
		return engine.Profile{}, err
	}
	now := site.Now()
	if r.Time, err = c.Time(r.Time, now); err != nil {
		return engine.Profile{}, err
	}
	r.Access, r.Time, r.Charge = c.Access, min(r.Time, now+site.Day), c.Charge
	return c.Site.profile(ctx, r.Person), nil
}

// profile does without what the store can't give: a less personal answer beats none.
func (s *Site) profile(ctx context.Context, person site.Person) engine.Profile {
	profile, err := s.Profile(ctx, person, s.service.away.Load())
	if err != nil && ctx.Err() == nil {
		s.service.metrics.missedProfiles.Inc()
	}
	return profile
}

// Home makes a user's personal home page.
func (c Caller) Home(ctx context.Context, user string, limit int) (engine.Home, error) {
	user, err := c.UserID(user)
	if err != nil {
		return engine.Home{}, err
	}
	profile := c.Site.profile(ctx, site.Person{User: user})
	return c.Site.Engine().Home(&profile, c.Access, limit)
}

// Prefill proposes values for a form that a user has typed some of.
func (c Caller) Prefill(ctx context.Context, user, form string, draft forms.Draft, at site.Time) (_ engine.Prefill, err error) {
	if user, err = c.UserID(user); err != nil {
		return engine.Prefill{}, err
	}
	if at, err = c.Time(at, site.Now()); err != nil {
		return engine.Prefill{}, err
	}
	if form == "" {
		return engine.Prefill{}, site.Errorf(site.ErrInvalid, "the request needs a form")
	}
	if err := cmp.Or(site.CheckText("the form's name", form, site.MaxAddressBytes), draft.Check()); err != nil {
		return engine.Prefill{}, err
	}
	e := c.Site.Engine()
	history, err := c.Site.service.formHistories.get(ctx, c.Site.store, user, form, e.Settings.Forms)
	if err != nil {
		return engine.Prefill{}, err
	}
	return e.Prefill(user, history, draft, at), nil
}

// Forget deletes a user's remembered form values. An empty form, field or value matches any.
func (c Caller) Forget(ctx context.Context, user, form, field, value string) error {
	user, err := c.UserID(user)
	if err != nil {
		return err
	}
	return c.Site.store.Forms.Forget(ctx, user, form, field, value)
}
