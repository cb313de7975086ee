package report

import (
	"fmt"
	"math"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// A SegmentCard describes a segment.
type SegmentCard struct {
	engine.Segment
	segments.Group
	Gain       segments.Gain `json:"gain"`
	Traits     []string      `json:"traits"`
	Categories []string      `json:"categories"`
	Pages      []PageName    `json:"pages"`
}

// SegmentCards describes every segment.
func (r Report) SegmentCards() []SegmentCard {
	cards, categories := []SegmentCard{}, r.engine.Model.Live.Categories()
	for i, s := range r.engine.Model.Segments.Segments {
		card := SegmentCard{*r.engine.Segment(i, engine.Owner), s.Group, s.Gain, s.Traits, []string{}, r.Names(s.Pages)}
		for _, category := range s.Categories {
			card.Categories = append(card.Categories, categories[category].Name)
		}
		cards = append(cards, card)
	}
	return cards
}

// Predicts says how well the segment predicts its members' held-out requests, or nothing if too few were tested.
func (c SegmentCard) Predicts() string {
	if !c.Gain.Tested() {
		return ""
	}
	return fmt.Sprintf("predicts its members' later choices %s", c.Gain)
}

// Results words a group's purchases, and each of its goals.
func Results(g segments.Group) (lines []string) {
	p := message.NewPrinter(language.English)
	part := func(people int) string { return p.Sprintf("%d (%.1f%%)", people, 100*float64(people)/float64(g.Size)) }
	money := func(sum float64) string {
		if sum == 0 {
			return ""
		}
		return p.Sprintf(", worth %.0f, or %.2f for each person in the group", math.Round(sum), sum/float64(g.Size))
	}
	if g.Buyers > 0 {
		lines = append(lines, part(g.Buyers)+" made purchases"+money(g.Revenue))
	}
	for _, goal := range g.Goals {
		lines = append(lines, part(goal.People)+" reached "+strings.TrimSpace("the goal "+goal.Name)+money(goal.Value))
	}
	return lines
}

// A Trial is one way of sorting people, with its gain on held-out requests.
type Trial struct {
	Name   string
	Gain   float64
	Chosen bool
}

// Trials lists all the ways that training compared.
func Trials(r *segments.Report) (trials []Trial) {
	registered := r.Basis == segments.OnRegistration
	if r.InitialGain.Tested() {
		trials = append(trials, Trial{"initial classes, unmoved", r.InitialGain.Nats, registered && len(r.Trials) == 0})
	}
	for _, t := range r.Trials {
		name := fmt.Sprintf("initial classes, published rule, initial weight %g", t.InitialWeight)
		if t.Rule == site.Bayesian {
			name = fmt.Sprintf("initial classes, Bayesian rule, evidence weight %g", t.Evidence)
		}
		if t.Gain.Tested() {
			trials = append(trials, Trial{name, t.Gain.Nats, registered && t.Chosen})
		}
	}
	for _, t := range r.Tastes {
		if t.Classes > 1 {
			trials = append(trials, Trial{fmt.Sprintf("%d classes found in reading, evidence weight %g", t.Classes, t.Evidence), t.Gain, !registered && t.Chosen})
		}
	}
	return trials
}
