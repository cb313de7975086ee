// Package demo is a sample bank with simulated customers. It is an ordinary
// site: it reaches Usher only through the public API, the client and the tag.
package demo

import (
	"context"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/usher/client"
	"example.com/usher/internal/demo/bank"
	"example.com/usher/internal/demo/content"
	"example.com/usher/internal/demo/simulation"
	"example.com/usher/internal/site"
)

const concurrentRegistrations = 4

// A Demo is the bank, with its past told to Usher.
type Demo struct {
	http.Handler
	Customers, Events int

	usher    *client.Client
	featured []simulation.Customer
}

// Configure makes the settings that the bank's owner would.
func Configure(s *site.Settings, now time.Time) {
	s.Site.Title = bank.Name + " (simulated)"
	s.Mail.From = bank.Name + " <news@larkmoor.example>"
	s.Holdout = site.HoldoutSettings{Share: 0.1, Since: simulation.Launch(now).UTC().Format(time.RFC3339)}
	configureCampaigns(s, now)
	s.Navigation.Clusters = 6
	s.Forms.Support = 0.1 // so that the rent is offered beside the weekly payment
	// Only the bank knows which payments went through.
	s.Forms.Rules = map[string]site.FormRule{simulation.TransferForm: {BackEndOnly: true}, simulation.BillForm: {BackEndOnly: true}}
}

// New simulates the months up to now, and sends them to a configured Usher, which should then train.
func New(ctx context.Context, usher bank.Usher, now time.Time) (*Demo, error) {
	library, err := content.Load(now)
	if err != nil {
		return nil, err
	}
	history, err := simulation.Run(library, now, func(visitor, user string) (bool, string, error) {
		answer, err := usher.Client.Personalize(ctx, client.Request{Page: content.Home, Visitor: visitor, User: user, Limit: 1, Slots: []string{simulation.OfferSlot}})
		return answer.HeldOut, answer.Slots[simulation.OfferSlot].Variant, err
	})
	if err != nil {
		return nil, err
	}
	if err := upload(ctx, usher.Client, library, history); err != nil {
		return nil, err
	}
	handler, err := bank.New(usher, library, history.Featured)
	return &Demo{handler, len(history.Users), len(history.Events), usher.Client, history.Featured}, err
}

func upload(ctx context.Context, usher *client.Client, library *content.Library, history *simulation.History) error {
	work, ctx := errgroup.WithContext(ctx)
	work.SetLimit(1 + concurrentRegistrations)
	work.Go(func() error {
		for batch := range slices.Chunk(history.Events, site.MaxBatchEvents) {
			if _, err := usher.Record(ctx, batch...); err != nil {
				return err
			}
		}
		return usher.PutPages(ctx, library.Catalogue()...)
	})
	for _, user := range history.Users {
		work.Go(func() error { return usher.PutUser(ctx, user) })
	}
	return work.Wait()
}

// SegmentNames names the segments that training found, by id, as the bank's
// owner would after a look at the dashboard.
func (d *Demo) SegmentNames(ctx context.Context) (map[string]string, error) {
	names := map[string]string{}
	for _, customer := range d.featured {
		user, err := d.usher.User(ctx, customer.ID)
		if err != nil {
			return nil, err
		}
		if user.Segment != nil {
			names[user.Segment.ID] = customer.Segment
		}
	}
	return names, nil
}
