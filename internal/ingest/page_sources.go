package ingest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"example.com/usher/internal/ingest/normalize"
	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/pages"
	"example.com/usher/internal/store"
)

const pageSourcesNote = "page sources"

// PageSources says when each folder, site, sitemap or feed was last read.
type PageSources map[string]time.Time

// PageSources lists the sources that a server reads again.
func (d *Door) PageSources(ctx context.Context) (PageSources, error) {
	return store.ReadNote[PageSources](ctx, d.store.Notes, pageSourcesNote)
}

// PageSource reads a folder, site, sitemap or feed, and has servers read it
// again from now on. A site becomes one of the allowed origins.
func (im *Import) PageSource(ctx context.Context, name string, progress func(done int)) (err error) {
	if name, err = sourceName(name); err != nil {
		return err
	}
	read, err := im.door.readPages(ctx, name, progress)
	if err != nil {
		return err
	}
	if read.Origin != "" {
		if err := im.door.config.AllowOrigin(ctx, read.Origin); err != nil {
			return err
		}
	}
	if read.Separate {
		if err := im.door.config.SeparateOrigins(ctx, []string{read.Origin}); err != nil {
			return err
		}
	}
	report := FileReport{Name: name, Kind: "pages", Duplicates: read.Unchanged}
	report.Report = source.Report{Format: "pages", Lines: read.Read + read.Unchanged, Events: read.Read}
	for _, failure := range read.Failures {
		report.SkipUnreadable(0, failure.URL, failure.Why)
	}
	report.Notices = read.Notices
	if read.Gone > 0 {
		report.Notices = append(report.Notices, fmt.Sprintf("%s: pages that are gone, and so retired: %d", name, read.Gone))
	}
	im.Reports = append(im.Reports, report)
	return im.door.notePageSource(ctx, name)
}

// sourceName makes a path absolute, since the server may run from another folder.
func sourceName(name string) (string, error) {
	if site.OriginOf(name) != "" {
		return name, nil
	}
	return filepath.Abs(name)
}

// DropPageSource stops reading a source, and retires the pages that came from it.
func (d *Door) DropPageSource(ctx context.Context, name string) (retired int, err error) {
	if name, err = sourceName(name); err != nil {
		return 0, err
	}
	sources, err := d.PageSources(ctx)
	if err != nil {
		return 0, err
	}
	if _, ok := sources[name]; !ok {
		return 0, site.Errorf(site.ErrNotFound, "%s is not among the site's page sources", name)
	}
	var gone []site.Page
	if _, err := d.store.Catalogue.Since(ctx, 0, func(p site.Page) error {
		if p.Source == name && !p.Gone {
			gone = append(gone, site.Page{URL: p.URL, Gone: true, Source: name})
		}
		return nil
	}); err != nil {
		return 0, err
	}
	if retired, err = d.store.Catalogue.Put(ctx, gone); err != nil {
		return 0, err
	}
	// Last, so that after an interruption the source can be dropped again.
	delete(sources, name)
	return retired, store.WriteNote(ctx, d.store.Notes, pageSourcesNote, sources)
}

func (d *Door) readPages(ctx context.Context, name string, progress func(done int)) (pages.Report, error) {
	settings, err := d.config.Read(ctx)
	if err != nil {
		return pages.Report{}, err
	}
	sources, err := d.PageSources(ctx)
	if err != nil {
		return pages.Report{}, err
	}
	// Where two sources have a page, as a site and its feed do, the fuller text stays.
	known, othersText := map[string]site.Page{}, map[string]int{}
	if _, err := d.store.Catalogue.Since(ctx, 0, func(p site.Page) error {
		if _, active := sources[p.Source]; p.Source == name {
			p.Text = ""
			known[p.URL] = p
		} else if active && p.InCatalogue() {
			othersText[p.URL] = len(p.Text)
		} else if active {
			othersText[p.URL] = math.MaxInt // a feed does not bring back what the site withdrew
		}
		return nil
	}); err != nil {
		return pages.Report{}, err
	}
	return pages.Read(ctx, name, pages.Options{
		Rules: settings.AddressRules().ForPages(), MaxPages: settings.Content.CrawlPages, PerSecond: settings.Content.CrawlPerSecond,
		Known: known, Progress: progress,
	}, func(changed []site.Page) error {
		for i := range changed {
			normalize.Content(&changed[i]) // a reader needs canonical addresses to find its way, so those are done
		}
		_, err := d.storePages(ctx, slices.DeleteFunc(changed, func(p site.Page) bool {
			held, ok := othersText[p.URL]
			return ok && held >= len(p.Text)
		}))
		return err
	})
}

func (d *Door) notePageSource(ctx context.Context, name string) error {
	sources, err := d.PageSources(ctx)
	if err != nil {
		return err
	}
	if sources == nil {
		sources = PageSources{}
	}
	sources[name] = time.Now().UTC()
	return store.WriteNote(ctx, d.store.Notes, pageSourcesNote, sources)
}

// RefreshPages reads again the sources that are due. One that fails waits its turn like the others.
func (d *Door) RefreshPages(ctx context.Context) error {
	every := time.Duration(d.replica.Engine().Settings.Content.RefreshMinutes) * time.Minute
	if every == 0 {
		return nil
	}
	return d.store.Locks.IfFree(ctx, "pages", func(ctx context.Context) error {
		sources, failures := d.PageSources(ctx)
		for name, last := range sources {
			if time.Since(last) < every {
				continue
			}
			read, err := d.readPages(ctx, name, nil)
			if len(read.Failures) > 0 {
				d.log.Warn("some pages could not be read", "site", d.store.Name(), "source", name, "pages", len(read.Failures))
			}
			failures = errors.Join(failures, err, d.notePageSource(ctx, name))
		}
		return failures
	})
}
