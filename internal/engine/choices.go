package engine

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// choices are the owner's pins, exclusions and boosts, by canonical address.
type choices struct {
	pins     []string
	excluded []pagePattern
	boosts   []boost
}

type boost struct {
	pages  pagePattern
	factor float32
}

// A pagePattern is one address, or all that start with it.
type pagePattern struct {
	address string
	prefix  bool
}

func (p pagePattern) matches(address string) bool {
	return address == p.address || p.prefix && strings.HasPrefix(address, p.address)
}

func newChoices(s *site.ContentSettings, rules *site.AddressRules) choices {
	pattern := func(written string) pagePattern {
		address, prefix := strings.CutSuffix(written, "*")
		if host, _ := site.SplitHost(address); host == "" || rules.Local(address, "") != "" {
			address, _, _ = rules.Canonical(address)
		}
		return pagePattern{address, prefix}
	}
	var c choices
	for _, pin := range s.Pin {
		c.pins = append(c.pins, pattern(pin).address)
	}
	for _, excluded := range s.Exclude {
		c.excluded = append(c.excluded, pattern(excluded))
	}
	for _, boosted := range slices.Sorted(maps.Keys(s.Boost)) {
		c.boosts = append(c.boosts, boost{pattern(boosted), float32(s.Boost[boosted])})
	}
	return c
}

func (c *choices) excludes(address string) bool {
	return slices.ContainsFunc(c.excluded, func(p pagePattern) bool { return p.matches(address) })
}

func (c *choices) factor(address string) float32 {
	factor := float32(1)
	for _, b := range c.boosts {
		if b.pages.matches(address) {
			factor *= b.factor
		}
	}
	return factor
}
