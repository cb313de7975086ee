package ingest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/usher/internal/batch"
	"example.com/usher/internal/engine"
	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
)

// PutPages adds, changes or retires pages, all or none, which count for the very next answer. It changes list.
// A page that keeps some of its parts must be there already, and may be named by its id alone.
func (d *Door) PutPages(ctx context.Context, list []site.Page) (changed int, err error) {
	put := &pagePut{list: list}
	if err := d.pagePuts.Do(ctx, put, len(list), d.putPages); err != nil {
		return 0, err
	}
	return put.changed, d.replica.Refresh(ctx)
}

// A pagePut is one call of PutPages.
type pagePut struct {
	list    []site.Page
	changed int
}

// needsCatalogue reports whether a page is admitted by what other pages hold: their ids, or their attributes' types.
func needsCatalogue(job *batch.Job[*pagePut]) bool {
	return slices.ContainsFunc(job.Value.list, func(p site.Page) bool { return p.ID != "" || p.Keeps != 0 || len(p.Attributes) > 0 })
}

// putPages commits a group, while the replica may still be reading the last one's texts.
func (d *Door) putPages(group []*batch.Job[*pagePut]) error {
	ctx, cancel := context.WithTimeout(context.Background(), groupWait)
	defer cancel()
	if slices.ContainsFunc(group, needsCatalogue) {
		if err := d.replica.Refresh(ctx); err != nil {
			return err
		}
	}
	e := d.replica.Engine()
	types := e.AttributeTypes()
	var admitted []site.Page
	for _, job := range group {
		own := maps.Clone(types)
		if job.Refusal = admitPages(job.Value.list, e, own); job.Refusal == nil {
			admitted, types = append(admitted, job.Value.list...), own
		}
	}
	addresses, err := d.storePages(ctx, admitted)
	if err != nil {
		return err
	}
	changed := make(map[string]bool, len(addresses))
	for _, address := range addresses {
		changed[address] = true
	}
	for _, job := range group {
		for _, p := range job.Value.list {
			if changed[p.URL] && job.Refusal == nil {
				job.Value.changed, changed[p.URL] = job.Value.changed+1, false
			}
		}
	}
	return nil
}

// admitPages normalizes pages, and adds their attributes to types.
func admitPages(list []site.Page, e *engine.Engine, types site.AttributeTypes) (err error) {
	n, attributes := normalize.NewPages(e.Rules), normalize.PageAttributes{Types: types}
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
			return fmt.Errorf("page %d: %w", i+1, err)
		}
	}
	return nil
}

// storePages puts what a source says of pages beside what others said. It also
// notes the origins that these pages show to have pages of their own.
func (d *Door) storePages(ctx context.Context, list []site.Page) (changed []string, err error) {
	var origins []string
	for i := range list {
		if origin := site.OriginOf(list[i].URL); origin != "" && !list[i].Gone && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	if err := d.config.SeparateOrigins(ctx, origins); err != nil {
		return nil, err
	}
	sources, err := d.PageSources(ctx)
	if err != nil {
		return nil, err
	}
	return d.store.Catalogue.Merge(ctx, list, func(stored *site.Page, news site.Page) site.Page {
		return stored.With(news, func(source string) bool { return !sources[source].IsZero() })
	})
}

// withdrawPages takes from pages what one source said of them.
func (d *Door) withdrawPages(ctx context.Context, source string, list []site.Page) (changed []string, err error) {
	return d.store.Catalogue.Merge(ctx, list, func(stored *site.Page, _ site.Page) site.Page { return stored.Without(source) })
}
