// Package campaign decides what the owner's campaigns put in a person's slots. It writes nothing.
package campaign

import (
	"cmp"
	"maps"
	"slices"

	"example.com/usher/internal/audience"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/experiment"
	"example.com/usher/internal/site"
)

const defaultLimit = 4

// A Set is a site's audiences and campaigns, compiled. It is immutable.
type Set struct {
	Audiences audience.Rules
	// Parameters are the campaign parameters that views keep. It is empty unless the owner has a use for some.
	Parameters []string

	bySlot     map[string][]*campaign // highest priority first
	overriding []string               // the audiences with pins or boosts of their own
	adapts     bool
}

type campaign struct {
	site.Campaign
	experiment.Design
	name              string
	since, start, end site.Time
	audience          *audience.Rule
	ids               []site.VariantID // by group
}

// New compiles sound settings.
func New(s *site.Settings) (*Set, error) {
	rules, err := audience.New(s)
	if err != nil {
		return nil, err
	}
	set := &Set{
		Audiences: rules, Parameters: rules.Parameters(),
		bySlot: map[string][]*campaign{}, overriding: slices.Sorted(maps.Keys(s.Content.Audiences)),
	}
	if s.Mail.CampaignParameters && !slices.Contains(set.Parameters, "utm_campaign") {
		set.Parameters = append(set.Parameters, "utm_campaign")
	}
	for name, settings := range s.Campaigns {
		c := &campaign{
			Campaign: settings, Design: experiment.NewDesign(settings.Experiment(name)), name: name,
			since: settings.Since.Time(), start: settings.Start.Time(), end: settings.Ends(), audience: rules[settings.Audience],
		}
		for _, variant := range c.Groups {
			id, _ := site.NewVariantID(name, variant)
			c.ids = append(c.ids, id)
		}
		set.bySlot[c.Slot] = append(set.bySlot[c.Slot], c)
		set.adapts = set.adapts || c.Split == site.Adaptive
	}
	for _, campaigns := range set.bySlot {
		slices.SortFunc(campaigns, func(a, b *campaign) int {
			return cmp.Or(cmp.Compare(b.Priority, a.Priority), cmp.Compare(a.name, b.name))
		})
	}
	return set, nil
}

// Adapts reports whether any campaign has an adaptive split.
func (s *Set) Adapts() bool { return s.adapts }

// Slots lists those that have a campaign.
func (s *Set) Slots() []string { return slices.Sorted(maps.Keys(s.bySlot)) }

// Place notes in a person's profile which of the audiences with pins or boosts they are in.
func (s *Set) Place(p *audience.Person) {
	for _, name := range s.overriding {
		if isIn(p, name, s.Audiences[name]) {
			p.Profile.Audiences = append(p.Profile.Audiences, name)
		}
	}
}

// isIn takes no name for everyone. A preview may name an audience that its person is to be in.
func isIn(p *audience.Person, name string, rule *audience.Rule) bool {
	return name == "" || name == p.Request.Audience || rule.Holds(p)
}

// Fill gives each of the request's slots to the first campaign that fits. People in the hold-out get none.
func (s *Set) Fill(p *audience.Person, splits []experiment.Split) (filled map[string]engine.Content) {
	if len(p.Request.Slots) == 0 || p.Engine.HeldOut(p.Request.Person) {
		return nil
	}
	for i, slot := range p.Request.Slots {
		if slices.Contains(p.Request.Slots[:i], slot) {
			continue
		}
		campaigns := s.bySlot[slot]
		if first := slices.IndexFunc(campaigns, func(c *campaign) bool { return c.fits(p) }); first >= 0 {
			if filled == nil {
				filled = map[string]engine.Content{}
			}
			filled[slot] = campaigns[first].content(campaigns[first].group(p, splits), p)
		}
	}
	return filled
}

func (c *campaign) fits(p *audience.Person) bool {
	now := p.Request.Time
	return now >= c.start && (c.end == 0 || now < c.end) && isIn(p, c.Audience, c.audience) && c.underCap(p)
}

// underCap is false of a visitor without an id, whose impressions can't be counted.
func (c *campaign) underCap(p *audience.Person) bool {
	if c.Cap == 0 {
		return true
	}
	if p.Request.Person.Nobody() {
		return p.Request.Audience != "" // which only a preview names
	}
	times := 0
	for _, shown := range p.Profile.Shown {
		name, _ := site.VariantID(shown.Name).Split()
		recent := c.CapDays == 0 || p.Request.Time-shown.Time < site.Time(c.CapDays)*site.Day
		if name == c.name && recent {
			times++
		}
	}
	return times < c.Cap
}

// group keeps a person with the variant that they first saw, although the shares move or they sign in.
// A visitor without an id gets the first variant that shows anything.
func (c *campaign) group(p *audience.Person, splits []experiment.Split) int {
	if p.Request.Person.Nobody() {
		return max(0, slices.IndexFunc(c.Groups, func(name string) bool { return c.Variants[name] != site.Variant{} }))
	}
	for _, shown := range p.Profile.Shown {
		if group := slices.Index(c.ids, site.VariantID(shown.Name)); group >= 0 && shown.Time >= c.since {
			return group
		}
	}
	var shares []float64
	if i := slices.IndexFunc(splits, func(s experiment.Split) bool { return s.Campaign == c.name && s.Since == c.Since }); i >= 0 {
		shares = splits[i].Of(p.SegmentID())
	}
	return c.Assign(p.Request.Person.Key(), shares)
}

func (c *campaign) content(group int, p *audience.Person) engine.Content {
	v, r := c.Variants[c.Groups[group]], p.Request
	content := engine.Content{Campaign: c.name, Variant: c.Groups[group], Title: v.Title, Text: v.Text, Image: v.Image, Link: v.Link, List: v.List}
	if v.List != "" {
		// A list that can't be made is empty, since its error may name what browsers must not know.
		list, _ := p.Engine.Recommend(&engine.Request{
			Access: r.Access, Person: r.Person, Page: r.Page, Time: r.Time, Charge: r.Charge, Explain: r.Explain,
			Filter: r.Filter, List: v.List, Limit: cmp.Or(v.Limit, defaultLimit),
		}, p.Profile)
		content.Items = list.Items
	}
	return content
}

// Impressions are the events that say that a person was shown these slots.
func Impressions(person site.Person, slots map[string]engine.Content, at site.Time) (events []site.Event) {
	for _, slot := range slices.Sorted(maps.Keys(slots)) {
		id, _ := site.NewVariantID(slots[slot].Campaign, slots[slot].Variant)
		events = append(events, site.Event{Time: at, Type: site.Impression, Source: site.FromBackEnd, Person: person, Name: slot, Variant: id})
	}
	return events
}
