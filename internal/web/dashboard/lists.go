package dashboard

import (
	"cmp"
	"maps"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/site"
)

type listsPage struct {
	*call
	Shown, Unused []listRow
	Total         traffic.Slot
}

// A listRow is a slot that events name, or a list that none does.
type listRow struct {
	traffic.Slot
	Holds string
	Own   site.ListSettings // if the owner defined it
}

var listContents = map[string]string{
	"for_you": "What this person is likeliest to want next", "similar": "Pages about the same thing as this page", "together": "What is bought or read with this page",
	"trending": "Pages with more views or sales than they usually have", "popular": "Pages with the most views or sales lately", "new": "The newest pages",
	"recent": "The pages that this person viewed last", "again": "What this person is due to buy again",
	"recommendations": "Pages that this person has not seen, and may want", "next": "Where people go from here", "shortcuts": "Pages a few clicks ahead", "home": "The personal home page",
}

func showLists(c *call) error {
	v, own, slots := listsPage{call: c}, c.Engine.Settings.Lists, c.Engine.Model.Traffic.Slots
	row := func(s traffic.Slot) listRow {
		return listRow{s, listContents[cmp.Or(own[s.Name].List, s.Name)], own[s.Name]}
	}
	for _, s := range slots {
		v.Shown = append(v.Shown, row(s))
		v.Total.Impressions, v.Total.Clicks = v.Total.Impressions+s.Impressions, v.Total.Clicks+s.Clicks
		v.Total.Purchases, v.Total.Revenue = v.Total.Purchases+s.Purchases, v.Total.Revenue+s.Revenue
		v.Total.Goals, v.Total.GoalValue = v.Total.Goals+s.Goals, v.Total.GoalValue+s.GoalValue
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(own)), engine.ListNames()) {
		if !slices.ContainsFunc(slots, func(s traffic.Slot) bool { return s.Name == name }) {
			v.Unused = append(v.Unused, row(traffic.Slot{Name: name}))
		}
	}
	return c.render("lists", v)
}
