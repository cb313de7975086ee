package traffic

import (
	"maps"
	"math"
	"slices"

	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// A Slot is a place where a list is shown, with what followed the clicks there.
type Slot struct {
	Name                string
	Impressions, Clicks int

	Purchases int     // lines of orders
	Revenue   float64 // their money, less that of their returns
	Goals     int
	GoalValue float64
}

// ClickRate is the share of the suggestions shown that were followed.
func (s Slot) ClickRate() float64 { return share(s.Clicks, max(s.Impressions, s.Clicks)) }

// A purchase is credited to its buyer's last click on that page, and a goal to
// their last click on any, if the click was no longer ago than this.
const purchaseWindow, goalWindow = 7 * site.Day, site.SessionGap

// slots are by name.
type slots map[string]*Slot

func (s slots) of(name string) *Slot {
	if s[name] == nil {
		s[name] = &Slot{Name: name}
	}
	return s[name]
}

func (s slots) add(who person, p *session.Person) {
	for _, action := range p.Actions {
		switch action.Type {
		case site.Impression:
			s.of(action.Name).Impressions += who.sign
		case site.Click:
			s.of(action.Name).Clicks += who.sign
		}
	}
	if who.number != nobody {
		s.creditGoals(p.Actions, who.sign)
		s.creditPurchases(p, who.sign)
	}
}

func (s slots) report(m *Model) {
	maps.DeleteFunc(s, func(_ string, slot *Slot) bool { return slot.Impressions+slot.Clicks == 0 })
	var list []Slot
	for _, name := range slices.Sorted(maps.Keys(s)) {
		list = append(list, *s[name])
	}
	m.Slots = largest(list, listLength, func(s Slot) int { return s.Impressions + s.Clicks })
}

func (s slots) creditGoals(actions []session.Action, sign int) {
	var click *session.Action
	for i, action := range actions {
		if action.Type == site.Click {
			click = &actions[i]
		} else if action.Type == site.Goal && click != nil && action.Time-click.Time <= goalWindow {
			slot := s.of(click.Name)
			slot.Goals, slot.GoalValue = slot.Goals+sign, slot.GoalValue+float64(sign)*float64(action.Value)
		}
	}
}

func (s slots) creditPurchases(p *session.Person, sign int) {
	if len(p.Actions) == 0 || len(p.Feedback) == 0 {
		return
	}
	clicks, credited := map[site.PageID]session.Action{}, map[site.PageID]*Slot{}
	actions := p.Actions
	for _, line := range p.Feedback {
		for ; len(actions) > 0 && actions[0].Time <= line.Time; actions = actions[1:] {
			if actions[0].Type == site.Click && actions[0].Page != site.NoPage {
				clicks[actions[0].Page] = actions[0]
			}
		}
		if line.Type != site.Purchase {
			continue
		}
		if line.Quantity > 0 {
			delete(credited, line.Page)
			if click, ok := clicks[line.Page]; ok && line.Time-click.Time <= purchaseWindow {
				credited[line.Page] = s.of(click.Name)
				credited[line.Page].Purchases += sign
			}
		}
		if slot := credited[line.Page]; slot != nil { // a return goes with the last purchase
			slot.Revenue += float64(sign) * math.Copysign(float64(line.Value), float64(line.Quantity))
		}
	}
}
