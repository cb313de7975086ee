package store

import (
	"context"
	"database/sql"
	"encoding/json"

	"example.com/usher/internal/site"
)

// PutPages adds or replaces pages by URL, and counts those that changed. A page
// that equals the stored one changes nothing, not even the revision.
func (s *Site) PutPages(ctx context.Context, pages []site.Page) (changed int, err error) {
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
		written, err = c.insert(`INSERT INTO pages VALUES %s ON CONFLICT (site, url)
			DO UPDATE SET revision = excluded.revision, data = excluded.data WHERE pages.data <> excluded.data`, 4, args)
		row.Pages += min(written, 1)
		return err
	})
	if err != nil {
		return 0, err
	}
	return int(written), nil
}

// Pages passes to each, by URL, the pages that changed after a revision, gone
// ones too. It returns the revision to ask from next time.
func (s *Site) Pages(ctx context.Context, afterRevision int64, each func(site.Page) error) (revision int64, err error) {
	err = s.snapshot(ctx, func(c conn, row siteRow) error {
		revision = row.Pages
		return eachJSON(changedAfter(c, "pages", "url", s.id, afterRevision), each)
	})
	return revision, err
}

// changedAfter selects the data of a table's changed rows, in order of their key.
func changedAfter(c conn, table, key string, siteID, revision int64) query {
	if revision == 0 { // all rows, which the key's index has in order
		return c.query(`SELECT data FROM `+table+` WHERE site = $1 ORDER BY `+key, siteID)
	}
	return c.query(`SELECT data FROM `+table+` WHERE site = $1 AND revision > $2 ORDER BY `+key+` || ''`, siteID, revision)
}

func eachJSON[T any](q query, each func(T) error) error {
	var data sql.RawBytes
	return q.each(func() error {
		var value T
		if err := json.Unmarshal(data, &value); err != nil {
			return err
		}
		return each(value)
	}, &data)
}

// lastOfEach copies the values, less those that a later one with the same key replaces.
func lastOfEach[T any](values []T, key func(*T) string) (kept []T) {
	places := make(map[string]int, len(values))
	for i := range values {
		if place, ok := places[key(&values[i])]; ok {
			kept[place] = values[i]
		} else {
			places[key(&values[i])] = len(kept)
			kept = append(kept, values[i])
		}
	}
	return kept
}
