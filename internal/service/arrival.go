package service

import (
	"context"
	"slices"

	"example.com/usher/internal/site"
)

// arrivalWindow is how far back among the site's events LatestArrival looks.
const arrivalWindow = 2000

// LatestArrival returns, without its person, the last event that a browser
// posted to any node, or else a back end. It is nil if there has been none lately.
func (s *Site) LatestArrival(ctx context.Context) (*site.Event, error) {
	events, _, err := s.store.Since(ctx, max(0, s.view.Load().state.Position-arrivalWindow), 2*arrivalWindow)
	for _, source := range []site.Source{site.FromBrowser, site.FromBackEnd} {
		for _, e := range slices.Backward(events) {
			if e.Source == source {
				return &site.Event{Time: e.Time, Type: e.Type, Source: e.Source, Page: e.Page}, nil
			}
		}
	}
	return nil, err
}
