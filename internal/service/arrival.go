package service

import (
	"context"
	"slices"

	"example.com/usher/internal/site"
)

// arrivalWindow is how far back among the site's events LatestArrival looks.
const arrivalWindow = 2000

// LatestArrival returns the last event that was posted to any node, without
// its person. ok is false if there has been none lately.
func (s *Site) LatestArrival(ctx context.Context) (event site.Event, ok bool, err error) {
	events, _, err := s.store.Since(ctx, max(0, s.view.Load().state.Position-arrivalWindow), 2*arrivalWindow)
	for _, e := range slices.Backward(events) {
		if e.Source == site.FromBrowser || e.Source == site.FromBackEnd {
			return site.Event{Time: e.Time, Type: e.Type, Source: e.Source, Page: e.Page}, true, nil
		}
	}
	return site.Event{}, false, err
}
