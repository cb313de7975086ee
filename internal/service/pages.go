package service

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"example.com/usher/internal/site"
)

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
	if strings.Contains(p.URL, "/{") {
		return site.Errorf(site.ErrInvalid, "an address pattern pools its url as %s; list the url before that pattern to keep it", p.URL)
	}
	return cmp.Or(err, site.CheckText("the url", p.URL, site.MaxAddressBytes), site.CheckText("the image", p.Image, site.MaxAddressBytes))
}
