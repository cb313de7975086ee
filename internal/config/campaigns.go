package config

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/site"
)

// dateExperiments begins a new experiment wherever people would change groups, or the question has changed.
func dateExperiments(s *site.Settings, holdout site.HoldoutSettings, campaigns map[string]site.Campaign, now site.Time) {
	changed := s.Holdout.Share != holdout.Share || s.Holdout.Goal != holdout.Goal
	if changed && (s.Holdout.Since == holdout.Since || s.Holdout.Since == "") || s.Holdout.Share > 0 && s.Holdout.Since == "" {
		s.Holdout.Since = now.UTC().Format(time.RFC3339)
	}
	for name, c := range s.Campaigns {
		old, existed := campaigns[name]
		if existed {
			c.Since = old.Since
		}
		x, before := c.Experiment(name), old.Experiment(name)
		if c.Since == "" || existed && (!x.Same(&before) || old.Over(now) && !c.Over(now)) {
			c.Since = site.Moment(max(now, old.Since.Time()+1).String())
		}
		s.Campaigns[name] = c
	}
}

// cloneCampaigns keeps what a change may alter in place.
func cloneCampaigns(campaigns map[string]site.Campaign) map[string]site.Campaign {
	campaigns = maps.Clone(campaigns)
	for name, c := range campaigns {
		c.Variants = maps.Clone(c.Variants)
		campaigns[name] = c
	}
	return campaigns
}

// checkVariants refuses a list that the site does not have, or no longer would.
func checkVariants(s *site.Settings) error {
	for _, name := range slices.Sorted(maps.Keys(s.Campaigns)) {
		for variant, v := range s.Campaigns[name].Variants {
			if _, own := s.Lists[v.List]; v.List != "" && !own && !slices.Contains(engine.ListNames(), v.List) {
				return site.Errorf(site.ErrInvalid, "the list %q is used by variant %s of the campaign %s, so it must be built in or among the lists", v.List, variant, name)
			}
		}
	}
	return nil
}

// CheckAudiences holds new and changed rules against the stored registrations. One that is as it was may name an attribute that has since gone.
func (ed *Editor) CheckAudiences(ctx context.Context, audiences map[string]string) error {
	old, err := ed.Read(ctx)
	if err != nil {
		return err
	}
	var known map[string][]string
	for _, name := range slices.Sorted(maps.Keys(audiences)) {
		if audiences[name] == old.Audiences[name] {
			continue
		}
		for _, attribute := range audience.AttributesIn(audiences[name]) {
			if known == nil {
				if known, err = ed.Attributes(ctx); err != nil {
					return err
				}
			}
			if _, ok := known[attribute]; !ok {
				advice := fmt.Sprintf("they have %q", slices.Sorted(maps.Keys(known)))
				if len(known) == 0 {
					advice = "import the registrations first, with `usher import --users FILE`"
				}
				return site.Errorf(site.ErrInvalid, "the audience %q names the attribute %q, which no registered user has; %s", name, attribute, advice)
			}
		}
	}
	return nil
}

// Attributes lists the fields of the site's registrations, each with a few of its values.
func (ed *Editor) Attributes(ctx context.Context) (map[string][]string, error) {
	const mostNames, mostValues = 10_000, 8
	found := map[string][]string{}
	_, err := ed.store.People.Users(ctx, 0, func(u site.User) error {
		for name, value := range u.Attributes {
			if values, known := found[name]; (known || len(found) < mostNames) && len(values) < mostValues && !slices.Contains(values, value) {
				found[name] = append(values, value)
			}
		}
		return nil
	})
	return found, err
}
