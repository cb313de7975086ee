// Package model trains everything that Usher learns about a site, and keeps it
// as one snapshot. Its subpackages train one part each.
package model

import (
	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/site"
)

// A Model is all that was trained for a site at one time. Only Live changes
// afterwards. It holds no visitor id, user id or form value.
type Model struct {
	Version int64 // given by the store; 0 for the model of a site that has none
	Facts
	Parts
	Live *Live
}

// Parts are what never changes after training.
type Parts struct {
	Navigation *navigation.Model
	Basket     *basket.Model
	Segments   *segments.Model
	Forms      *forms.Model
	Traffic    *traffic.Model
	Traits     Traits
	Methods    Methods
	Accuracy   Accuracy
	Orders     Orders
	Arrivals   Arrivals
}

// Facts say what a model was trained from.
type Facts struct {
	Trained site.Time
	Fitted  site.Time // when the last full training began
	Took    site.Time
	Basis   Basis
	Recipe  string // see Recipe

	End                site.Time // of the events
	People             int
	Sessions, Steps    int
	Robots, RobotViews int
	Users              int
}

// IsUpdate reports whether the latest training kept what an earlier one had fitted.
func (f *Facts) IsUpdate() bool { return f.Fitted < f.Trained }

// A Basis is the state of the store that a model has taken in: its position
// among the events, and the revision of each other kind of data.
type Basis struct {
	Position                               site.Position
	Pages, Users, Forms, Imports, Erasures int64
}

// A Lineage is what one training hands to the next, so that segments keep their
// ids, categories their names and pages their age. Unlike a model, it outlasts an upgrade.
type Lineage struct {
	Segments   json.RawMessage    `json:"segments,omitempty"`
	Categories []content.Category `json:"categories,omitempty"`
	Undated    undatedPages       `json:"undated,omitzero"`
}

// Lineage returns what the next training should be given.
func (m *Model) Lineage() Lineage {
	m.Live.RLock()
	undated := undatedPagesOf(m.Live.Catalogue, m.Arrivals)
	m.Live.RUnlock()
	return Lineage{m.Segments.Lineage, m.Live.Categories(), undated}
}
