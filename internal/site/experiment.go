package site

import (
	"cmp"
	"maps"
	"slices"
)

// An ExperimentKind says how people come to take part.
type ExperimentKind string

const (
	OfHoldout  ExperimentKind = "hold-out" // by viewing any page
	OfCampaign ExperimentKind = "campaign" // by being shown a variant
	OfMailing  ExperimentKind = "mailing"  // by following a link of the mail; there is nobody to compare them with
)

// An Experiment is what was decided before its results came in. It never changes: a change begins another.
type Experiment struct {
	Kind     ExperimentKind     `json:"kind"`
	Name     string             `json:"name"`
	Since    Moment             `json:"since"`
	Goal     string             `json:"goal,omitempty"`
	Share    float64            `json:"share,omitempty"` // that is held out
	Adaptive bool               `json:"adaptive,omitempty"`
	Variants map[string]Variant `json:"variants,omitempty"`
}

// Same reports whether two experiments are one.
func (x *Experiment) Same(y *Experiment) bool {
	return x.Kind == y.Kind && x.Name == y.Name && x.Since == y.Since && x.Goal == y.Goal && x.Share == y.Share && x.Adaptive == y.Adaptive && maps.Equal(x.Variants, y.Variants)
}

// Experiment is that of a campaign with this name.
func (c *Campaign) Experiment(name string) Experiment {
	return Experiment{Kind: OfCampaign, Name: name, Since: c.Since, Goal: c.Goal, Adaptive: c.Split == Adaptive, Variants: c.Variants}
}

// Experiment is the hold-out's.
func (h *HoldoutSettings) Experiment() Experiment {
	return Experiment{Kind: OfHoldout, Name: string(OfHoldout), Since: Moment(h.Since), Goal: h.Goal, Share: h.Share}
}

// Experiments lists those that the settings have running, by name.
func (s *Settings) Experiments(now Time) (running []Experiment) {
	if s.Holdout.Share > 0 {
		running = append(running, s.Holdout.Experiment())
	}
	for name, c := range s.Campaigns {
		if !c.Over(now) {
			running = append(running, c.Experiment(name))
		}
	}
	slices.SortStableFunc(running, func(x, y Experiment) int { return cmp.Compare(x.Name, y.Name) })
	return running
}
