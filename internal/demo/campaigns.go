package demo

import (
	"strconv"
	"time"

	"example.com/usher/internal/demo/simulation"
	"example.com/usher/internal/site"
)

// configureCampaigns gives each segment its offer, and tests two wordings of one for everyone else.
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
	for _, offer := range []struct{ name, segment, title, text, link string }{
		{"house-kitty", "Students", "Sharing a house?", "Put the rent and the bills in one pot, and stop chasing your housemates.", "/students/house-kitty"},
		{"first-home", "Home buyers", "Nearly there?", "A 5% deposit is enough. See what you could borrow, in ten minutes.", "/mortgages/first-home"},
		{"business-loan", "Small businesses", "Room to grow?", "Borrow on your trading record, with a decision in two working days.", "/business/loan"},
		{"retirement", "Retired investors", "Time for a review?", "An hour with an adviser shows how long your pension should last.", "/investing/retirement-income"},
	} {
		s.Audiences[offer.segment] = "segment == " + strconv.Quote(offer.segment)
		s.Campaigns[offer.name] = site.Campaign{
			Slot: simulation.OfferSlot, Audience: offer.segment,
			Variants: map[string]site.Variant{"a": {Title: offer.title, Text: offer.text, Link: offer.link}},
		}
	}
}
