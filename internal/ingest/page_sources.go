package ingest

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
	im.items = itemIndex{}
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
		report.Notices = append(report.Notices, fmt.Sprintf("%s: pages that are gone, and were removed from the catalogue: %d", name, read.Gone))
	}
	im.Reports = append(im.Reports, report)
	return errors.Join(im.door.notePageSource(ctx, name), im.door.noteState(ctx, name, PageSource, read.Read+read.Unchanged > 0, troubleOf(read, nil)))
}

func troubleOf(read pages.Report, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case len(read.Failures) > 0:
		return fmt.Sprintf("pages that could not be read: %d, such as %s (%s)", len(read.Failures), read.Failures[0].URL, read.Failures[0].Why)
	}
	return ""
}

// sourceName makes a path absolute, since the server may run from another folder.
func sourceName(name string) (string, error) {
	if site.OriginOf(name) != "" {
		return name, nil
	}
	return filepath.Abs(name)
}

// DropPageSource stops reading a source, and retires the pages that came from it alone.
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
	var theirs []site.Page
	if _, err := d.store.Catalogue.Since(ctx, 0, func(p site.Page) error {
		if _, has := p.From(name); has {
			if theirs = append(theirs, site.Page{URL: p.URL}); !p.Gone && p.Without(name).Gone {
				retired++
			}
		}
		return nil
	}); err != nil {
		return 0, err
	}
	if _, err := d.withdrawPages(ctx, name, theirs); err != nil {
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
	known := map[string]site.Page{}
	stored, err := d.store.Catalogue.Outline(ctx, func(p *site.Page) {
		if own, has := p.From(name); has {
			own.Text = ""
			known[p.URL] = own
		}
	})
	if err != nil {
		return pages.Report{}, err
	}
	attributes := normalize.PageAttributes{Types: stored.Types()}
	report, err := pages.Read(ctx, name, pages.Options{
		Rules: settings.AddressRules().ForPages(), MaxPages: settings.Content.CrawlPages, PerSecond: settings.Content.CrawlPerSecond,
		Known: known, Types: attributes.Types, Progress: progress,
	}, func(changed []site.Page) error {
		var news, moved []site.Page
		for _, p := range changed {
			if p.Source != name {
				moved = append(moved, p)
				continue
			}
			normalize.Content(&p) // a reader needs canonical addresses to find its way, so those are done
			attributes.Skip(&p)
			news = append(news, p)
		}
		if _, err := d.storePages(ctx, news); err != nil || moved == nil {
			return err
		}
		_, err := d.withdrawPages(ctx, name, moved)
		return err
	})
	report.Notices = append(report.Notices, attributes.Notices()...)
	return report, err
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

// RefreshPages reads again the sources that are due, and says when the next one
// can be, or the zero time for never. One that fails waits its turn like the others.
func (d *Door) RefreshPages(ctx context.Context) (again time.Time, err error) {
	settings, err := d.config.Read(ctx)
	every := time.Duration(settings.Content.RefreshMinutes) * time.Minute
	if err != nil || every == 0 {
		return again, err
	}
	sources, err := d.PageSources(ctx)
	if err != nil {
		return again, err
	}
	oldest := slices.MinFunc(append(slices.Collect(maps.Values(sources)), time.Now()), time.Time.Compare)
	if again = oldest.Add(every); time.Now().Before(again) {
		return again, nil
	}
	return again, d.store.Locks.IfFree(ctx, "pages", func(ctx context.Context) error {
		sources, failures := d.PageSources(ctx) // another node may have just read them
		for name, last := range sources {
			if time.Since(last) < every {
				continue
			}
			read, err := d.readPages(ctx, name, nil)
			if len(read.Failures) > 0 {
				d.log.Warn("some pages could not be read", "site", d.store.Name(), "source", name, "pages", len(read.Failures))
			}
			failures = errors.Join(failures, err, d.notePageSource(ctx, name), d.noteState(ctx, name, PageSource, err == nil && read.Read+read.Unchanged > 0, troubleOf(read, err)))
		}
		return failures
	})
}
