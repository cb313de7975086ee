package ingest

import (
	"context"
	"fmt"
	"slices"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
)

// PutPages adds, changes or retires pages, all or none, which count for the very next answer. It changes list.
// A page that keeps some of its parts must be there already, and may be named by its id alone.
func (d *Door) PutPages(ctx context.Context, list []site.Page) (changed int, err error) {
	if err := d.replica.Refresh(ctx); err != nil { // another node may have added an id or an attribute
		return 0, err
	}
	e := d.replica.Engine()
	n, attributes := normalize.NewPages(e.Rules), normalize.PageAttributes{Types: e.AttributeTypes()}
	n.Resolve = func(address string) string { return e.Resolve(address, engine.Owner) }
	for i := range list {
		p := &list[i]
		if err = n.Normalize(p); err == nil {
			err = attributes.Check(p)
		}
		if err == nil && p.Keeps != 0 && !e.Imported(p.URL) {
			err = site.Errorf(site.ErrNotFound, "the catalogue has no page %s to change; PUT adds one", p.URL)
		}
		if err != nil {
			return 0, fmt.Errorf("page %d: %w", i+1, err)
		}
	}
	if changed, err = d.storePages(ctx, list); err != nil {
		return 0, err
	}
	return changed, d.replica.Refresh(ctx)
}

// storePages puts what a source says of pages beside what others said. It also
// notes the origins that these pages show to have pages of their own.
func (d *Door) storePages(ctx context.Context, list []site.Page) (changed int, err error) {
	var origins []string
	for i := range list {
		if origin := site.OriginOf(list[i].URL); origin != "" && !list[i].Gone && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	if err := d.config.SeparateOrigins(ctx, origins); err != nil {
		return 0, err
	}
	sources, err := d.PageSources(ctx)
	if err != nil {
		return 0, err
	}
	return d.store.Catalogue.Merge(ctx, list, func(stored *site.Page, news site.Page) site.Page {
		return stored.With(news, func(source string) bool { return !sources[source].IsZero() })
	})
}

// withdrawPages takes from pages what one source said of them.
func (d *Door) withdrawPages(ctx context.Context, source string, list []site.Page) (changed int, err error) {
	return d.store.Catalogue.Merge(ctx, list, func(stored *site.Page, _ site.Page) site.Page { return stored.Without(source) })
}
