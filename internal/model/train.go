package model

import (
	"context"
	"fmt"
	"sync"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/features"
	"example.com/usher/internal/mining/parallel"
	"example.com/usher/internal/model/basket"
	"example.com/usher/internal/model/content"
	"example.com/usher/internal/model/forms"
	"example.com/usher/internal/model/navigation"
	"example.com/usher/internal/model/segments"
	"example.com/usher/internal/session"
	"example.com/usher/internal/site"
)

// Input is a site's data. Any kind of it may be missing.
type Input struct {
	Settings  site.Settings
	Pages     []site.Page
	Users     []site.User
	History   *session.History                          // built with the same Pages
	ScanForms func(each func([]site.Event) error) error // passes on one user's entries of one form at a time

	Lineage  Lineage         // of the last model
	Reading  content.Reading // of Pages, or empty
	Targeted []string        // the ids of the segments that audiences refer to
	RoundNow bool            // re-classify without waiting for the period's end
	Keep     Keeper

	// Choose is given a model that has not seen the latest clicks, and settles by those what ranks each list.
	// Without it, nothing learned does.
	Choose func(context.Context, *Model, *navigation.Validation) (Methods, Accuracy, error)
	// ChooseForBaskets does so for the lists that go by feedback.
	ChooseForBaskets func(context.Context, *Model, *basket.Validation) (forYou, together ListAccuracy, err error)
}

// Train fits every part of a model. The same input gives the same model.
func Train(ctx context.Context, in Input) (*Model, error) {
	h, s := in.History, &in.Settings
	m := &Model{Facts: Facts{Recipe: Recipe(s), Users: len(in.Users)}}

	content.FillLanguages(in.Pages, nil)
	pages := catalogue.New(h.Pages, h.Viewers, in.Pages)
	texts, err := content.Train(ctx, content.Input{
		Catalogue: pages, Pages: in.Pages, Reading: in.Reading, History: h, Users: in.Users, Settings: s.Content, Former: in.Lineage.Categories,
	})
	if err != nil {
		return nil, fmt.Errorf("training content: %w", err)
	}
	m.Live = newLive(pages, texts, h)

	m.Arrivals, in.Pages = in.Lineage.Undated.arrivals(pages, h.End), nil
	parts, ctx := parallel.NewGroup(ctx, parallel.Unlimited)
	totals := newTotals(h)
	countEveryone := sync.OnceValue(func() error {
		if err := m.trainSegments(ctx, in, totals); err != nil {
			return err
		}
		return in.Keep.progress(ctx, h, totals)
	})
	parts.Go(func() error {
		err := countEveryone()
		if err == nil {
			m.report(totals, h, texts.Texts.Finds)
		}
		return err
	})
	parts.Go(func() error {
		// The rankers wait for the segments only to count users' views by them, or
		// on a large site to have the memory that going through everyone takes.
		if len(in.Users) > 0 || h.Since != 0 {
			if err := countEveryone(); err != nil {
				return err
			}
		}
		if len(in.Users) == 0 {
			return m.trainRankers(ctx, in, nil)
		}
		return m.trainRankers(ctx, in, m.describeUsers(in.Users))
	})
	parts.Go(func() (err error) {
		m.Forms, err = forms.Train(ctx, in.ScanForms, s.Forms)
		return err
	})
	return m, parts.Wait()
}

// trainRankers fits navigation, and then what goes by feedback.
func (m *Model) trainRankers(ctx context.Context, in Input, personAt features.PersonAt) (err error) {
	m.Navigation, err = navigation.Train(ctx, navigation.Input{
		History: in.History, Data: m.Live.Data(), TagsOf: m.Live.Content.Tags, PersonAt: personAt, Settings: in.Settings.Navigation,
		Validate: func(ctx context.Context, v *navigation.Validation) (err error) {
			if in.Choose != nil {
				earlier := &Model{Parts: Parts{Navigation: v.Model}, Live: m.Live.with(v.Counts(), new(features.Baskets))}
				m.Methods, m.Accuracy, err = in.Choose(ctx, earlier, v)
			}
			return err
		},
	})
	if err != nil {
		return fmt.Errorf("training navigation: %w", err)
	}
	m.Basket, err = basket.Train(ctx, basket.Input{
		History: in.History, Data: m.Live.Data(), PersonAt: personAt,
		Validate: func(ctx context.Context, v *basket.Validation) (err error) {
			if in.ChooseForBaskets != nil {
				earlier := &Model{Parts: Parts{Basket: v.Model}, Live: m.Live.with(m.Live.Counts, v.Baskets())}
				m.Orders.ForYou, m.Orders.Together, err = in.ChooseForBaskets(ctx, earlier, v)
			}
			return err
		},
	})
	if err != nil {
		return fmt.Errorf("training on feedback: %w", err)
	}
	return nil
}

func (m *Model) trainSegments(ctx context.Context, in Input, totals *Totals) (err error) {
	m.Segments, err = segments.Train(ctx, segments.Input{
		Users: in.Users, History: in.History, Topics: Topics(m.Live.Content.Categories),
		Wording: m.wording, Lineage: in.Lineage.Segments, Settings: in.Settings.Segments, Targeted: in.Targeted, RoundNow: in.RoundNow,
		Each: func(p *session.Person) { totals.add(p, 1) }, Counted: func(all *segments.Population) { totals.Segments = all },
	})
	if err != nil {
		return fmt.Errorf("training segments: %w", err)
	}
	return nil
}

// wording says nothing of a page that may be someone's private one.
func (m *Model) wording(page site.PageID) content.Wording {
	if pages := m.Live.Catalogue; pages.MayName(page, catalogue.Owner) {
		return content.WordingOf(pages.Address(page), pages.Page(page))
	}
	return content.Wording{}
}

// Topics presents the content categories as segments read them.
func Topics(c *content.Categories) segments.Topics {
	topics := segments.Topics{OfPage: c.Of, Kind: c.KindOf, OfQuery: c.OfQuery}
	for _, category := range c.List() {
		topics.Names, topics.Origins = append(topics.Names, category.Name), append(topics.Origins, category.Origin)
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

// Recipe writes out the settings that training reads. While it stays the same,
// a change of settings needs no new model.
func Recipe(s *site.Settings) string {
	classes := s.Segments
	classes.Names = nil
	// fmt sorts map keys, and prints no map like an empty one.
	return fmt.Sprint(s.Navigation.Method, s.Navigation.Clusters, s.Content.Method, s.Content.Keywords, classes, s.Forms)
}
