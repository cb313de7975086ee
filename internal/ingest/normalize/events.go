// Package normalize turns records as they were sent into what may be stored. It is
// the only place with those rules, so that every way in gives the same result.
package normalize

import (
	"cmp"
	"slices"
	"strings"

	"example.com/usher/internal/site"
	"example.com/usher/internal/source"
)

const (
	maxAddresses = 1 << 17 // remembered with their canonical forms
	maxHosts     = 10      // named in a notice
)

// Events normalizes the events of one request or one table.
type Events struct {
	// Resolve, if set, finds the page that an item's address stands for.
	Resolve func(address string) string
	// Parameters are the campaign parameters that a view keeps, as its Name.
	Parameters []string

	rules *site.AddressRules
	now   site.Time
	hosts []string // that were viewed, and so are the site's

	// Only for a table:
	addresses  map[string]address
	parameters source.ParameterWatch
}

type address struct{ raw, page, search, host string }

// PostedEvents is for a request, which may come from a page of some origin.
func PostedEvents(rules *site.AddressRules, now site.Time, origin string) *Events {
	return &Events{rules: rules, now: now, hosts: []string{site.HostOf(origin)}}
}

// FileEvents is for a table. Its addresses recur, so it remembers them.
func FileEvents(rules *site.AddressRules, now site.Time) *Events {
	return &Events{rules: rules, now: now, addresses: map[string]address{}}
}

// Normalize gives an event its canonical addresses, and checks it against the limits.
// A view of a search's results is a query. A suggestion of another site's page keeps its URL.
func (n *Events) Normalize(e *site.Event) error {
	raw := e.Page
	at, err := n.address(raw)
	if err != nil {
		return err
	}
	if e.Page = at.page; e.Referrer != "" {
		e.Referrer = n.rules.Local(e.Referrer, raw)
	}
	ownHost := at.host == "" || slices.Contains(n.hosts, at.host)
	switch e.Type {
	case site.View:
		if at.search != "" {
			e.Type, e.Name = site.Query, at.search
		} else if n.addresses == nil {
			e.Name = site.CampaignParameters(raw, n.Parameters)
		} else {
			n.parameters.Observe(at.raw, at.page, e.Owner())
		}
		if !ownHost && len(n.hosts) < maxHosts {
			n.hosts = append(n.hosts, at.host)
		}
	case site.Query:
		e.Name = cmp.Or(site.CleanQuery(e.Name), at.search)
	case site.Impression, site.Click:
		if !ownHost && !slices.Contains(n.rules.Hosts(), at.host) {
			e.Page = source.WebURL(raw)
		}
	}
	return e.Check(n.now)
}

func (n *Events) address(raw string) (address, error) {
	at, known := n.addresses[raw]
	if known || raw == "" {
		return at, nil
	}
	if n.addresses != nil {
		raw = strings.Clone(raw) // or it would hold on to the file's text
	}
	page := raw
	if n.Resolve != nil && site.ItemOf(raw) != "" {
		page = n.Resolve(raw)
	}
	page, search, err := n.rules.Canonical(page)
	at = address{raw[:min(len(raw), site.MaxAddressBytes)], page, search, site.HostOf(raw)}
	if n.addresses != nil && err == nil && len(raw) <= site.MaxAddressBytes {
		if len(n.addresses) == maxAddresses {
			clear(n.addresses)
		}
		n.addresses[raw] = at
	}
	return at, err
}

// Report adds what the table's addresses showed.
func (n *Events) Report(r *source.Report) {
	if r.Parameters = n.parameters.Dropped(); len(n.hosts) > 1 {
		r.Notice("the pages are on several hosts, which were taken as one site: %q", n.hosts)
	}
}
