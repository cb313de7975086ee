package demo

import (
	"strconv"
	"time"

	"example.com/usher/internal/demo/simulation"
	"example.com/usher/internal/site"
)

// configureCampaigns tests two wordings of an offer, for those who get no other.
func configureCampaigns(s *site.Settings, now time.Time) {
	since := site.Moment(simulation.Launch(now).UTC().Format(time.RFC3339))
	s.Audiences = map[string]string{"Mortgage readers": `viewed("/mortgages/*", 30) >= 3 && reached("apply: Mortgages") == 0`}
	s.Campaigns = map[string]site.Campaign{simulation.TestedCampaign: {
		Slot: simulation.OfferSlot, Goal: simulation.TestedGoal, Priority: -1, Since: since,
		Variants: map[string]site.Variant{
			"rate":  {Title: "Earn more on your savings", Text: "A fair rate, paid monthly, with no notice to give.", Link: simulation.TestedPage},
			"habit": {Title: "Start with one pound", Text: "Put a little aside each week, and take it out whenever you like.", Link: simulation.TestedPage},
		},
	}}
}

// TargetSegments gives the segments the names that SegmentNames found, and each an offer.
func TargetSegments(s *site.Settings, names map[string]string) {
	s.Segments.Names = names
	offers := map[string]struct {
		campaign string
		site.Variant
	}{
		"Students":          {"house-kitty", site.Variant{Title: "Sharing a house?", Text: "Put the rent and the bills in one pot, and stop chasing your housemates.", Link: "/students/house-kitty"}},
		"Home buyers":       {"first-home", site.Variant{Title: "Nearly there?", Text: "A 5% deposit is enough. See what you could borrow, in ten minutes.", Link: "/mortgages/first-home"}},
		"Small businesses":  {"business-loan", site.Variant{Title: "Room to grow?", Text: "Borrow on your trading record, with a decision in two working days.", Link: "/business/loan"}},
		"Retired investors": {"retirement", site.Variant{Title: "Time for a review?", Text: "An hour with an adviser shows how long your pension should last.", Link: "/investing/retirement-income"}},
	}
	for id, name := range names {
		s.Audiences[name] = "segment == " + strconv.Quote(id)
		s.Campaigns[offers[name].campaign] = site.Campaign{Slot: simulation.OfferSlot, Audience: name, Variants: map[string]site.Variant{"a": offers[name].Variant}}
	}
}
