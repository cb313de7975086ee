package service

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"time"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
	"example.com/usher/internal/source/pages"
)

const pageSourcesNote = "page sources"

// PageSources says when each folder, site, sitemap or feed was last read.
type PageSources map[string]time.Time

// PageSources lists the sources that a server reads again.
func (s *Site) PageSources(ctx context.Context) (PageSources, error) {
	return note[PageSources](ctx, s, pageSourcesNote)
}

// IsPageSource tells a folder, site, sitemap or feed from a table of pages.
func IsPageSource(name string) bool { return pages.IsSource(name) }

// PageSource reads a folder, site, sitemap or feed, and has servers read it
// again from now on. A site becomes one of the allowed origins.
func (im *Import) PageSource(ctx context.Context, name string, progress func(done int)) (err error) {
	if name, err = sourceName(name); err != nil {
		return err
	}
	read, err := im.site.readPages(ctx, name, progress)
	if err != nil {
		return err
	}
	if read.Origin != "" {
		if err := im.site.AllowOrigin(ctx, read.Origin); err != nil {
			return err
		}
	}
	if read.Separate {
		if err := im.site.separateOrigins(ctx, []string{read.Origin}); err != nil {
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
	return im.site.notePageSource(ctx, name)
}

// sourceName makes a path absolute, since the server may run from another folder.
func sourceName(name string) (string, error) {
	if site.OriginOf(name) != "" {
		return name, nil
	}
	return filepath.Abs(name)
}

// DropPageSource stops reading a source, and retires the pages that came from it.
func (s *Site) DropPageSource(ctx context.Context, name string) (retired int, err error) {
	if name, err = sourceName(name); err != nil {
		return 0, err
	}
	sources, err := s.PageSources(ctx)
	if err != nil {
		return 0, err
	}
	if _, ok := sources[name]; !ok {
		return 0, site.Errorf(site.ErrNotFound, "%s is not among the site's page sources", name)
	}
	var gone []site.Page
	if _, err := s.store.Pages(ctx, 0, func(p site.Page) error {
		if p.Source == name && !p.Gone {
			gone = append(gone, site.Page{URL: p.URL, Gone: true, Source: name})
		}
		return nil
	}); err != nil {
		return 0, err
	}
	if retired, err = s.store.PutPages(ctx, gone); err != nil {
		return 0, err
	}
	// Last, so that after an interruption the source can be dropped again.
	delete(sources, name)
	return retired, putNote(ctx, s, pageSourcesNote, sources)
}

func (s *Site) readPages(ctx context.Context, name string, progress func(done int)) (pages.Report, error) {
	settings, err := s.Settings(ctx)
	if err != nil {
		return pages.Report{}, err
	}
	sources, err := s.PageSources(ctx)
	if err != nil {
		return pages.Report{}, err
	}
	// Where two sources have a page, as a site and its feed do, the fuller text stays.
	known, othersText := map[string]site.Page{}, map[string]int{}
	if _, err := s.store.Pages(ctx, 0, func(p site.Page) error {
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
		_, err := s.storePages(ctx, slices.DeleteFunc(changed, func(p site.Page) bool {
			held, ok := othersText[p.URL]
			return ok && held >= len(p.Text)
		}))
		return err
	})
}

func (s *Site) notePageSource(ctx context.Context, name string) error {
	sources, err := s.PageSources(ctx)
	if err != nil {
		return err
	}
	if sources == nil {
		sources = PageSources{}
	}
	sources[name] = time.Now().UTC()
	return putNote(ctx, s, pageSourcesNote, sources)
}

// refreshPages reads again the sources that are due. One that fails waits its turn like the others.
func (s *Site) refreshPages(ctx context.Context) error {
	every := time.Duration(s.Engine().Settings.Content.RefreshMinutes) * time.Minute
	if every == 0 {
		return nil
	}
	_, err := s.exclusively(ctx, "pages", func(ctx context.Context) error {
		sources, failures := s.PageSources(ctx)
		for name, last := range sources {
			if time.Since(last) < every {
				continue
			}
			read, err := s.readPages(ctx, name, nil)
			if len(read.Failures) > 0 {
				s.service.log.Warn("some pages could not be read", "site", s.Name(), "source", name, "pages", len(read.Failures))
			}
			failures = errors.Join(failures, err, s.notePageSource(ctx, name))
		}
		return failures
	})
	return err
}
