package service

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// PutPages adds, changes or retires pages, which count for the very next answer. It changes list.
func (s *Site) PutPages(ctx context.Context, list []site.Page) (changed int, err error) {
	rules := s.Engine().Rules.ForPages()
	for i := range list {
		if err := preparePage(&list[i], rules); err != nil {
			return 0, fmt.Errorf("page %d: %w", i+1, err)
		}
	}
	if changed, err = s.storePages(ctx, list); err != nil {
		return 0, err
	}
	return changed, s.refresh(ctx)
}

// storePages also notes the origins that these pages show to have pages of their own.
func (s *Site) storePages(ctx context.Context, list []site.Page) (changed int, err error) {
	var origins []string
	for i := range list {
		if origin := site.OriginOf(list[i].URL); origin != "" && !list[i].Gone && !slices.Contains(origins, origin) {
			origins = append(origins, origin)
		}
	}
	if err := s.separateOrigins(ctx, origins); err != nil {
		return 0, err
	}
	return s.store.PutPages(ctx, list)
}

// separateOrigins gives those of the origins that are the site's an address space of their own.
func (s *Site) separateOrigins(ctx context.Context, origins []string) error {
	if len(origins) == 0 {
		return nil
	}
	settings, err := s.Settings(ctx)
	origins = slices.DeleteFunc(origins, func(origin string) bool {
		return !slices.Contains(settings.Site.Origins, origin) || slices.Contains(settings.Site.SeparateOrigins, origin)
	})
	if err != nil || len(origins) == 0 {
		return err
	}
	return s.UpdateSettings(ctx, func(settings *site.Settings) error {
		settings.Site.SeparateOrigins = append(settings.Site.SeparateOrigins, origins...)
		return nil
	})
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
	if strings.Contains(p.URL, "/{") {
		return site.Errorf(site.ErrInvalid, "an address pattern pools its url as %s; list the url before that pattern to keep it", p.URL)
	}
	return cmp.Or(err, site.CheckText("the url", p.URL, site.MaxAddressBytes), site.CheckText("the image", p.Image, site.MaxAddressBytes))
}
