package dashboard

import (
	"slices"
	"strconv"

	"example.com/usher/internal/experiment"
	"example.com/usher/internal/site"
)

type resultsPage struct {
	*call
	Results []experiment.Result
	Older   int // that are not shown
}

func showResults(c *call) error {
	const shown = 30
	results, err := c.Site.Experiments.Glance(c.ctx)
	if err != nil {
		return err
	}
	slices.SortStableFunc(results, func(a, b experiment.Result) int { return standing(a) - standing(b) })
	v := resultsPage{call: c, Results: results}
	if id := c.Asked("id"); id != "" {
		v.Results = slices.DeleteFunc(results, func(r experiment.Result) bool { return strconv.FormatInt(r.ID, 10) != id })
	} else if c.Asked("all") == "" && len(results) > shown {
		v.Results, v.Older = results[:shown], len(results)-shown
	}
	return c.render("results", v)
}

// standing puts running comparisons first, and mailings, which come daily, last.
func standing(r experiment.Result) int {
	switch {
	case r.Kind == site.OfMailing:
		return 3
	case len(r.Groups) == 1:
		return 2
	case !r.Ended.IsZero():
		return 1
	}
	return 0
}

// KnownGoals are those that an experiment's primary one is chosen from.
func (c *call) KnownGoals() []string {
	var goals []string
	for _, goal := range c.Engine.Model.Traffic.Goals {
		goals = append(goals, goal.Name)
	}
	return append(goals, experiment.Purchase, experiment.Money)
}

// keepWinner ends a campaign's experiment by giving everyone one variant.
func keepWinner(c *call) (string, error) {
	name, winner := c.Posted("name"), c.Posted("variant")
	return "campaigns?done=saved", c.Site.Settings.Update(c.ctx, func(s *site.Settings) error {
		campaign := s.Campaigns[name]
		variant, ok := campaign.Variants[winner]
		if !ok {
			return site.Errorf(site.ErrNotFound, "the campaign %q has no variant %q", name, winner)
		}
		campaign.Variants, campaign.Split = map[string]site.Variant{winner: variant}, ""
		s.Campaigns[name] = campaign
		return nil
	})
}
