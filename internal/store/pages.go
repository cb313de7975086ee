package store

import (
	"context"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/catalogue"
	"example.com/usher/internal/site"
)

const pagesByAddress = `SELECT * FROM pages WHERE site + 0 = $1 AND url IN %s`

// Merge stores what merge makes of each stored page, which is empty if there is none, and the news of
// it. It returns the addresses of those that changed: a page that comes out as it was changes nothing, not even the
// revision. merge runs while the site is locked, and must not use the store.
func (s *Catalogue) Merge(ctx context.Context, news []site.Page, merge func(stored *site.Page, news site.Page) site.Page) (changed []string, err error) {
	addresses := make([]string, len(news))
	for i := range news {
		if addresses[i] = news[i].URL; addresses[i] == "" {
			return nil, site.Errorf(site.ErrInvalid, "a page needs an address")
		}
		if err := site.CheckText("the page's address", addresses[i], site.MaxAddressBytes); err != nil {
			return nil, err
		}
	}
	addresses = slices.Compact(slices.Sorted(slices.Values(addresses)))
	err = s.update(ctx, func(c conn, row *siteRow) (err error) {
		pages := make(map[string]site.Page, len(addresses))
		for q := range among(c, pagesByAddress, s.id, addresses) {
			if err := eachJSON(q, "pages", func(p site.Page) error { pages[p.URL] = p; return nil }); err != nil {
				return err
			}
		}
		for _, p := range news {
			stored := pages[p.URL]
			pages[p.URL] = merge(&stored, p)
		}
		var args []any
		for _, address := range addresses {
			encoded, err := json.Marshal(pages[address])
			if err != nil {
				return err
			}
			args = append(args, s.id, address, row.Pages+1, encoded)
		}
		written, err := upsert(c, "pages", "url", args, &row.Pages)
		if changed = addresses[:written]; err == nil && written > 0 && len(changed) < len(addresses) {
			changed, err = list[string](c.query(`SELECT url FROM pages WHERE site = $1 AND revision = $2`, s.id, row.Pages))
		}
		return err
	})
	return changed, err
}

// Since passes to each, by URL, the pages that changed after a revision, gone
// ones too. It returns the revision to ask from next time.
func (s *Catalogue) Since(ctx context.Context, afterRevision int64, each func(site.Page) error) (revision int64, err error) {
	err = s.snapshot(ctx, func(c conn, row siteRow) error {
		revision = row.Pages
		return eachJSON(changedAfter(c, "pages", "url", s.id, afterRevision), "pages", each)
	})
	return revision, err
}

// List is Since for a caller who wants all those pages at once, without their layers.
func (s *Catalogue) List(ctx context.Context, afterRevision int64) (pages []site.Page, revision int64, err error) {
	revision, err = s.Since(ctx, afterRevision, func(p site.Page) error {
		p.Layers = nil
		pages = append(pages, p)
		return nil
	})
	return pages, revision, err
}

// Outline makes a catalogue of just the pages' ids and attributes, for a caller with no model loaded. each, if not nil, sees every page.
func (s *Catalogue) Outline(ctx context.Context, each func(*site.Page)) (*catalogue.Catalogue, error) {
	c := catalogue.New(site.NewPageIndex(), nil, nil)
	_, err := s.Since(ctx, 0, func(p site.Page) error {
		if c.Put(&site.Page{URL: p.URL, ID: p.ID, Attributes: p.Attributes, NoIndex: p.NoIndex, Gone: p.Gone}); each != nil {
			each(&p)
		}
		return nil
	})
	return c, err
}
