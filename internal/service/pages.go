package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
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
	if site.OriginOf(name) == "" {
		if name, err = filepath.Abs(name); err != nil {
			return err
		}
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

func (s *Site) readPages(ctx context.Context, name string, progress func(done int)) (pages.Report, error) {
	settings, err := s.Settings(ctx)
	if err != nil {
		return pages.Report{}, err
	}
	known := map[string]site.Page{}
	if _, err := s.store.Pages(ctx, 0, func(p site.Page) error {
		if p.Text = ""; p.Source == name {
			known[p.URL] = p
		}
		return nil
	}); err != nil {
		return pages.Report{}, err
	}
	return pages.Read(ctx, name, pages.Options{
		Rules: settings.AddressRules(), MaxPages: settings.Content.CrawlPages, PerSecond: settings.Content.CrawlPerSecond,
		Known: known, Progress: progress,
	}, func(changed []site.Page) error {
		_, err := s.store.PutPages(ctx, changed)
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

// PutPages adds, changes or retires pages, which count for the very next answer. It changes list.
func (s *Site) PutPages(ctx context.Context, list []site.Page) (changed int, err error) {
	rules := s.Engine().Rules
	for i := range list {
		if err := preparePage(&list[i], rules); err != nil {
			return 0, fmt.Errorf("page %d: %w", i+1, err)
		}
	}
	if changed, err = s.store.PutPages(ctx, list); err != nil {
		return 0, err
	}
	return changed, s.refresh(ctx)
}

func preparePage(p *site.Page, rules *site.AddressRules) (err error) {
	if p.Kind != "" && p.Kind != site.Article && p.Kind != site.Directory {
		return site.Errorf(site.ErrInvalid, "type is %q; it must be article or directory", p.Kind)
	}
	links := p.Links[:0]
	for _, link := range p.Links {
		if link = rules.Local(link, p.URL); link != "" {
			links = append(links, link)
		}
	}
	p.Links = links
	elsewhere := site.OriginOf(p.URL) != "" && len(rules.Hosts()) > 0 && rules.Local(p.URL, "") == ""
	if !elsewhere {
		p.URL, _, err = rules.Canonical(p.URL)
	}
	return cmp.Or(err, site.CheckText("the url", p.URL, site.MaxAddressBytes), site.CheckText("the image", p.Image, site.MaxAddressBytes))
}
