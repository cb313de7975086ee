package model

import (
	"context"
	"fmt"

	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/model/traffic"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Input is a site's data. Any kind of it may be missing.
type Input struct {
	Settings  site.Settings
	Pages     []site.Page
	Users     []site.User
	History   *session.History // built with the same Pages
	ScanForms FormScan

	Lineage  Lineage // of the last model
	RoundNow bool    // re-classify without waiting for the period's end
}

// A FormScan calls each with one user's entries of one form at a time.
type FormScan = func(each func([]site.Event) error) error

// Train fits every part of a model. The same input gives the same model.
func Train(ctx context.Context, in Input) (*Model, error) {
	h, s := in.History, &in.Settings
	m := &Model{Facts: Facts{
		Recipe: Recipe(s), Start: h.Start, End: h.End, People: len(h.People),
		Robots: h.Robots, RobotViews: h.RobotViews, Users: len(in.Users), BrowserViews: h.BrowserViews, OverCap: h.OverCap,
	}}
	m.Sessions, m.Steps = h.Size()

	var err error
	if m.Content, err = trainContent(ctx, in); err != nil {
		return nil, fmt.Errorf("training content: %w", err)
	}
	parts, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	parts.Go(func() error { return m.trainBehaviour(ctx, in) })
	parts.Go(func() (err error) {
		visits := traffic.Input{History: h, Links: m.Content.Links, Holdout: s.Holdout}
		if m.Content.CatalogueSize() > 0 {
			visits.Finds = func(query string) bool { return len(m.Content.Search(query, 1, nil)) > 0 }
		}
		m.Traffic, err = traffic.Train(ctx, visits)
		return err
	})
	parts.Go(func() (err error) {
		m.Forms, err = forms.Train(ctx, m.countingForms(in.ScanForms), s.Forms)
		return err
	})
	return m, parts.Wait()
}

func trainContent(ctx context.Context, in Input) (*content.Model, error) {
	return content.Train(ctx, content.Input{
		Pages: in.Pages, History: in.History, Users: in.Users, Settings: in.Settings.Content, Former: in.Lineage.Categories,
	})
}

// trainBehaviour fits navigation, and then the segments, which may start from its clusters.
func (m *Model) trainBehaviour(ctx context.Context, in Input) error {
	h := in.History
	nav, counts, err := navigation.Train(ctx, h, m.Content, in.Settings.Navigation)
	if err != nil {
		return fmt.Errorf("training navigation: %w", err)
	}
	m.Navigation, m.Live = nav, newLive(h.Pages, counts, h.Viewers, h.Clocks)

	m.Segments, err = segments.Train(ctx, segments.Input{
		Users: in.Users, History: h, Topics: Topics(m.Content),
		Navigation: segments.Navigation{Clusters: len(nav.Clusters), ClusterOf: nav.ClusterOf},
		Lineage:    in.Lineage.Segments, Settings: in.Settings.Segments, RoundNow: in.RoundNow,
	})
	if err != nil {
		return fmt.Errorf("training segments: %w", err)
	}
	return nil
}

// countingForms notes how many entries a scan passes on.
func (m *Model) countingForms(scan FormScan) FormScan {
	return func(each func([]site.Event) error) error {
		m.FormEntries = 0
		return scan(func(entries []site.Event) error {
			m.FormEntries += len(entries)
			return each(entries)
		})
	}
}

// Topics presents the content categories as segments read them.
func Topics(c *content.Model) segments.Topics {
	topics := segments.Topics{OfPage: c.CategoriesOf, Kind: c.KindOf, OfQuery: c.CategoriesOfQuery}
	for _, category := range c.Categories() {
		topics.Names = append(topics.Names, category.Name)
	}
	return topics
}

// Untrained returns the model that serves a site until its first training.
func Untrained(ctx context.Context) (*Model, error) {
	return Train(ctx, Input{
		Settings:  site.DefaultSettings(),
		History:   session.NewBuilder(nil, nil).Finish(),
		ScanForms: func(func([]site.Event) error) error { return nil },
	})
}

// Evaluate replays the latest traffic against a model trained on what came before, and measures the hold-out.
func Evaluate(ctx context.Context, in Input) (evaluation navigation.Evaluation, effect traffic.Effect, err error) {
	pages, err := trainContent(ctx, in)
	if err != nil {
		return evaluation, effect, err
	}
	visits, err := traffic.Train(ctx, traffic.Input{History: in.History, Holdout: in.Settings.Holdout})
	if err != nil {
		return evaluation, effect, err
	}
	evaluation, err = navigation.Evaluate(ctx, in.History, pages, in.Settings.Navigation)
	return evaluation, visits.Effect, err
}

// Recipe writes out the settings that training reads. While it stays the same,
// a change of settings needs no new model.
func Recipe(s *site.Settings) string {
	classes := s.Segments
	classes.Names = nil
	// fmt sorts map keys, and prints no map like an empty one.
	return fmt.Sprint(s.Navigation.Method, s.Navigation.Clusters, s.Content.Keywords, classes, s.Forms, s.Holdout)
}
