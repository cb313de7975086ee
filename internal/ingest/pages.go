package ingest

import (
	"context"
	"fmt"
	"slices"

	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
)

// PutPages adds, changes or retires pages, which count for the very next answer. It changes list.
func (d *Door) PutPages(ctx context.Context, list []site.Page) (changed int, err error) {
	n := normalize.NewPages(d.replica.Engine().Rules)
	for i := range list {
		if err := n.Normalize(&list[i]); err != nil {
			return 0, fmt.Errorf("page %d: %w", i+1, err)
		}
	}
	if changed, err = d.storePages(ctx, list); err != nil {
		return 0, err
	}
	return changed, d.replica.Refresh(ctx)
}

// storePages also notes the origins that these pages show to have pages of their own.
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
	return d.store.Catalogue.Put(ctx, list)
}
