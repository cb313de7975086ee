package engine

import (
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/site"
)

// overrides are the owner's pins, exclusions and boosts, by canonical address.
type overrides struct {
	pins     []string
	excluded []pagePattern
	boosts   []boost

	ofAudience map[string]overrides
}

type boost struct {
	pages    pagePattern
	factor   float32
	matching *pageList // under a prefix
}

// A pagePattern is one address, or all that start with it.
type pagePattern struct {
	address string
	prefix  bool
}

func (p pagePattern) matches(address string) bool {
	return address == p.address || p.prefix && strings.HasPrefix(address, p.address)
}

func newPattern(written string, rules *site.AddressRules) pagePattern {
	address, prefix := strings.CutSuffix(written, "*")
	if host, _ := site.SplitHost(address); host == "" || rules.Local(address, "") != "" {
		address, _, _ = rules.Canonical(address)
	}
	return pagePattern{address, prefix}
}

func newOverrides(s *site.ContentSettings, rules *site.AddressRules) overrides {
	pattern := func(written string) pagePattern { return newPattern(written, rules) }
	var o overrides
	for _, pin := range s.Pin {
		o.pins = append(o.pins, pattern(pin).address)
	}
	for _, excluded := range s.Exclude {
		o.excluded = append(o.excluded, pattern(excluded))
	}
	for _, boosted := range slices.Sorted(maps.Keys(s.Boost)) {
		o.boosts = append(o.boosts, boost{pattern(boosted), float32(s.Boost[boosted]), new(pageList)})
	}
	o.ofAudience = map[string]overrides{}
	for name, own := range s.Audiences {
		o.ofAudience[name] = newOverrides(&site.ContentSettings{Pin: own.Pin, Boost: own.Boost}, rules)
	}
	return o
}

// forAudiences adds those of a person's audiences, whose pins come first.
func (o *overrides) forAudiences(names []string) *overrides {
	for _, name := range slices.Backward(names) {
		own := o.ofAudience[name]
		o = &overrides{slices.Concat(own.pins, o.pins), o.excluded, slices.Concat(o.boosts, own.boosts), o.ofAudience}
	}
	return o
}

func (o *overrides) excludes(address string) bool {
	return slices.ContainsFunc(o.excluded, func(p pagePattern) bool { return p.matches(address) })
}

func (o *overrides) factor(address string) float32 {
	factor := float32(1)
	for _, b := range o.boosts {
		if b.pages.matches(address) {
			factor *= b.factor
		}
	}
	return factor
}
