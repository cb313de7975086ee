package store

import (
	"context"

	json "github.com/go-json-experiment/json/v1"

	"example.com/usher/internal/site"
)

// Put adds or replaces pages by URL, and counts those that changed. A page
// that equals the stored one changes nothing, not even the revision.
func (s *Catalogue) Put(ctx context.Context, pages []site.Page) (changed int, err error) {
	pages = lastOfEach(pages, func(p *site.Page) string { return p.URL })
	encoded := make([][]byte, len(pages))
	for i := range pages {
		if pages[i].URL == "" {
			return 0, site.Errorf(site.ErrInvalid, "a page needs an address")
		}
		if err := site.CheckText("the page's address", pages[i].URL, site.MaxAddressBytes); err != nil {
			return 0, err
		}
		if encoded[i], err = json.Marshal(&pages[i]); err != nil {
			return 0, err
		}
	}
	var written int64
	err = s.update(ctx, func(c conn, row *siteRow) (err error) {
		var args []any
		for i := range pages {
			args = append(args, s.id, pages[i].URL, row.Pages+1, encoded[i])
		}
		written, err = upsert(c, "pages", "url", args, &row.Pages)
		return err
	})
	if err != nil {
		return 0, err
	}
	return int(written), nil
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

// List is Since for a caller who wants all those pages at once.
func (s *Catalogue) List(ctx context.Context, afterRevision int64) (pages []site.Page, revision int64, err error) {
	revision, err = s.Since(ctx, afterRevision, func(p site.Page) error {
		pages = append(pages, p)
		return nil
	})
	return pages, revision, err
}
