package normalize

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"example.com/usher/internal/site"
)

// PageAttributes holds pages to the types that a site's attributes have, and to the limits.
type PageAttributes struct {
	Types   site.AttributeTypes
	skipped map[string]*skippedValues // by the attribute's name
}

type skippedValues struct {
	count int
	page  string // the first
	why   error
}

// Check refuses a page with an attribute that does not fit. It takes a date such as 2025-03-05 for a time.
func (n *PageAttributes) Check(p *site.Page) (err error) {
	for i, a := range p.Attributes {
		if known := n.Types[a.Name]; a.Type == site.TextType && (known == site.NoValue || known == site.TimeType) {
			if day, notDate := time.Parse(time.DateOnly, a.Text); notDate == nil {
				p.Attributes[i].Value = site.TimeValue(site.TimeOf(day))
			}
		}
		err = cmp.Or(err, n.admit(p.Attributes[i]))
	}
	return err
}

func (n *PageAttributes) admit(a site.Attribute) error {
	if site.HoldsClientAddress(a.Name, strings.Join(slices.Collect(a.Texts()), " ")) {
		return site.Errorf(site.ErrInvalid, "the attribute %.64q holds an IP address, which is never stored", a.Name)
	}
	return n.Types.Admit(a)
}

// Skip takes from a page of a file the attributes that do not fit, and counts them.
func (n *PageAttributes) Skip(p *site.Page) {
	p.Attributes = p.Attributes.Only(func(a site.Attribute) bool {
		err := n.admit(a)
		if err == nil {
			return true
		}
		if n.skipped == nil {
			n.skipped = map[string]*skippedValues{}
		}
		if n.skipped[a.Name] == nil {
			n.skipped[a.Name] = &skippedValues{page: p.URL, why: err}
		}
		n.skipped[a.Name].count++
		return false
	})
}

// Notices name the attributes that Skip took values from.
func (n *PageAttributes) Notices() (notices []string) {
	const shown = 20
	for i, name := range slices.Sorted(maps.Keys(n.skipped)) {
		if i == shown {
			return append(notices, fmt.Sprintf("Values of %d more attributes were skipped.", len(n.skipped)-shown))
		}
		s := n.skipped[name]
		notices = append(notices, fmt.Sprintf("On %s, %v. Skipped values of that attribute: %d. The rest of each page was kept.", s.page, s.why, s.count))
	}
	return notices
}
