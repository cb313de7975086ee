package dashboard

import (
	"strconv"

	"example.com/usher/internal/experiment"
	"example.com/usher/internal/site"
)

type holdoutCard struct {
	Share  float64            // 0 while it is off
	Result *experiment.Result // of the latest, even if it has ended
}

func (c *call) holdout() (holdoutCard, error) {
	results, err := c.Site.Experiments.Glance(c.ctx)
	return holdoutCard{c.Engine.Settings.Holdout.Share, experiment.LatestHoldout(results)}, err
}

func startHoldout(c *call) (string, error) {
	held, err := strconv.Atoi(c.Posted("percent"))
	if err != nil || held < 1 || held > 50 {
		return "", site.Errorf(site.ErrInvalid, "the hold-out must be from 1 to 50 percent")
	}
	return "overview?done=started#holdout", c.set(func(s *site.Settings) { s.Holdout.Share, s.Holdout.Goal = float64(held)/100, c.Posted("goal") })
}

func stopHoldout(c *call) (string, error) {
	return "overview?done=stopped#holdout", c.set(func(s *site.Settings) { s.Holdout.Share = 0 })
}
