package ingest

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

const (
	watchedAddresses = 200_000
	patternAddresses = 20  // the fewest that make a pattern
	patternPrivacy   = 0.9 // the least share of them that one person alone viewed
	patternsProposed = 5
	mostExceptions   = 20 // with more, the family is one of public pages
)

// A Pattern is a proposal for the setting addresses.patterns.
type Pattern struct {
	Pattern    string   `json:"pattern"`
	Addresses  int      `json:"addresses"`            // that it would pool
	Exceptions []string `json:"exceptions,omitempty"` // public pages, to list before it
}

// Proposals are the changes to the address settings that an import's files call for.
type Proposals struct {
	Patterns   []Pattern            `json:"patterns,omitempty"`
	Parameters []source.Parameter   `json:"parameters,omitempty"` // for addresses.page_parameters
	Addresses  site.AddressSettings `json:"-"`                    // the site's, with all of them made
}

// Patterns finds the families of addresses that look like each person's own pages. Proposals adds their exceptions.
func (im *Import) Patterns() []Pattern { return im.patterns.propose() }

// Proposals looks for what seem to be each person's own pages, and for dropped parameters that name pages.
func (im *Import) Proposals(ctx context.Context) (Proposals, error) {
	settings, err := im.door.config.Read(ctx)
	if err != nil {
		return Proposals{}, err
	}
	p := Proposals{Patterns: im.Patterns(), Addresses: settings.Addresses}
	for _, report := range im.Reports {
		for _, parameter := range report.Parameters {
			if !slices.Contains(p.Addresses.PageParameters, parameter.Name) {
				p.Parameters, p.Addresses.PageParameters = append(p.Parameters, parameter), append(p.Addresses.PageParameters, parameter.Name)
			}
		}
	}
	if len(p.Patterns) == 0 {
		return p, nil
	}
	public := im.patterns.widelyViewed()
	_, err = im.door.store.Catalogue.Since(ctx, 0, func(page site.Page) error {
		if page.InCatalogue() {
			public = append(public, page.URL)
		}
		return nil
	})
	for i := range p.Patterns {
		p.Patterns[i].Exceptions = exceptions(p.Patterns[i].Pattern, public)
	}
	p.Patterns = slices.DeleteFunc(p.Patterns, func(pattern Pattern) bool { return len(pattern.Exceptions) > mostExceptions })
	p.Addresses.Patterns = withPatterns(p.Addresses.Patterns, p.Patterns)
	return p, err
}

// exceptions cuts the addresses that a pattern would pool after the part that it takes for an id.
func exceptions(pattern string, addresses []string) (paths []string) {
	folder := strings.TrimSuffix(pattern, "{id}")
	for _, address := range addresses {
		rest, ok := strings.CutPrefix(address, folder)
		if part := rest[:strings.IndexAny(rest+"/", "/?")]; ok && part != "" && !strings.ContainsAny(part, "{*:") {
			paths = append(paths, folder+part)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// withPatterns adds proposals to a list in which the first match wins, and so a pattern goes before any that is shorter.
func withPatterns(list []string, proposals []Pattern) []string {
	for _, p := range proposals {
		at := slices.IndexFunc(list, func(other string) bool {
			return strings.Contains(other, "/{") && strings.Count(other, "/") < strings.Count(p.Pattern, "/")
		})
		if at < 0 {
			at = len(list)
		}
		added := slices.DeleteFunc(append(slices.Clone(p.Exceptions), p.Pattern), func(path string) bool { return slices.Contains(list, path) })
		list = slices.Insert(list, at, added...)
	}
	return list
}

// A patternFinder looks for families of addresses that differ in an id, and
// that nearly always have a single viewer each, as accounts and orders do.
type patternFinder struct {
	viewers map[string]*site.Viewers // by address
}

func (f *patternFinder) observe(events []site.Event) {
	if f.viewers == nil {
		f.viewers = map[string]*site.Viewers{}
	}
	for i := range events {
		e := &events[i]
		v := f.viewers[e.Page]
		if v == nil && e.Type == site.View && len(f.viewers) < watchedAddresses {
			v = new(site.Viewers)
			f.viewers[e.Page] = v
		}
		if v != nil && !v.Wide {
			v.Add(site.FromTable, e.Key()) // three are enough, from a log too
		}
	}
}

// widelyViewed leaves out addresses with an id: a joint account has several viewers too.
func (f *patternFinder) widelyViewed() (addresses []string) {
	for address, v := range f.viewers {
		if v.Wide && idPattern(address) == "" {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

func (f *patternFinder) propose() []Pattern {
	type family struct{ addresses, private int }
	families := map[string]family{}
	for address, viewer := range f.viewers {
		if pattern := idPattern(address); pattern != "" && !strings.ContainsAny(pattern, "*:") { // which no pattern may hold
			members := families[pattern]
			if members.addresses++; viewer.Named == 1 {
				members.private++
			}
			families[pattern] = members
		}
	}
	var patterns []Pattern
	for pattern, members := range families {
		if members.addresses >= patternAddresses && float64(members.private) >= patternPrivacy*float64(members.addresses) {
			patterns = append(patterns, Pattern{Pattern: pattern, Addresses: members.addresses})
		}
	}
	slices.SortFunc(patterns, func(a, b Pattern) int { return cmp.Or(b.Addresses-a.Addresses, cmp.Compare(a.Pattern, b.Pattern)) })
	return patterns[:min(len(patterns), patternsProposed)]
}

// idPattern cuts an address after its first part that looks like an id, or returns "".
func idPattern(address string) string {
	address, _, _ = strings.Cut(address, "?")
	parts := strings.Split(address, "/")
	for i := 2; i < len(parts); i++ {
		digits := len(parts[i]) - len(strings.Map(func(r rune) rune {
			if '0' <= r && r <= '9' {
				return -1
			}
			return r
		}, parts[i]))
		isYear := len(parts[i]) == 4 && (strings.HasPrefix(parts[i], "19") || strings.HasPrefix(parts[i], "20"))
		if digits >= 3 && 2*digits >= len(parts[i]) && !isYear || site.HasToken(parts[i]) {
			return strings.Join(parts[:i], "/") + "/{id}"
		}
	}
	return ""
}
