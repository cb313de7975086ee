package engine

import (
	"github.com/maypok86/otter/v2"

	"example.com/usher/internal/cache"
	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/experiment"
	"example.com/usher/internal/model"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/site"
)

// An Engine is a model with the site's current settings. It is immutable, apart
// from the model's live part, and safe for concurrent use.
type Engine struct {
	Model    *model.Model
	Settings *site.Settings
	Rules    *site.AddressRules

	// These are the model's, and need its read lock.
	pages      *catalogue.Catalogue
	texts      *content.Texts
	categories *content.Categories

	overrides  overrides
	holdout    experiment.Design
	topics     segments.Topics
	newest     []site.PageID // as of the training, latest first
	selections cache.Cache[selectionKey, *selection]
}

// Access says who will see an answer.
type Access = catalogue.Access

const Browser, Owner = catalogue.Browser, catalogue.Owner

const cachedSelections = 256

// New returns an engine that answers from m.
func New(m *model.Model, s *site.Settings) *Engine {
	live := m.Live
	live.RLock()
	defer live.RUnlock()
	e := &Engine{
		Model: m, pages: live.Catalogue, texts: live.Content.Texts, categories: live.Content.Categories,
		topics: model.Topics(live.Content.Categories),
	}
	e.newest = e.findNewest()
	return e.WithSettings(s)
}

// WithSettings returns an engine like e that follows s.
func (e *Engine) WithSettings(s *site.Settings) *Engine {
	next := *e
	next.Settings, next.Rules = s, s.AddressRules()
	next.selections = otter.Must(&otter.Options[selectionKey, *selection]{MaximumSize: cachedSelections})
	next.overrides = newOverrides(&s.Content, next.Rules)
	next.holdout = experiment.NewDesign(s.Holdout.Experiment())
	return &next
}

// HeldOut reports whether a person gets the plain site. Nobody in particular never does.
func (e *Engine) HeldOut(p site.Person) bool {
	return !p.Nobody() && e.Settings.Holdout.Share > 0 && e.holdout.Groups[e.holdout.Assign(p.Key(), nil)] == experiment.Plain
}

// rounded keeps six decimals, which is more than any estimate deserves, and never rounds up.
func rounded(x float32) float64 { return float64(int64(float64(x)*1e6)) / 1e6 }
