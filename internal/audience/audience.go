// Package audience tells who is in the owner's audiences. An audience is a rule in the
// language of filters, which is tested against a person's profile at each request.
package audience

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/filter"
	"example.com/usher/internal/site"
)

// A Rule is one audience, compiled. It is safe for concurrent use.
type Rule struct {
	filter  *filter.Filter
	readers []reader // one for each of the filter's inputs
	// NeedsHistory says that it goes by what a person did, so it never holds of a visitor without an id.
	NeedsHistory bool
	// ByRegistration says that it goes by nothing else.
	ByRegistration bool
}

type reader func(*Person) site.Value

func vocabulary() filter.Vocabulary {
	v := filter.Vocabulary{Noun: "rule", Names: filter.Names{}, Untyped: inRegistration, Counters: slices.Sorted(maps.Keys(counters))}
	for name, f := range facts {
		v.Names[name] = f.valueType
	}
	return v
}

// Compile reads a rule, whose addresses are written as in any other setting.
func Compile(text string, addresses *site.AddressRules) (*Rule, error) {
	f, err := vocabulary().Compile(text)
	if err != nil {
		return nil, err
	}
	r := &Rule{filter: f}
	for _, in := range f.Inputs() {
		read, needsHistory := readerOf(in, f.Texts(), addresses)
		r.readers, r.NeedsHistory = append(r.readers, read), r.NeedsHistory || needsHistory
	}
	r.ByRegistration = len(r.Attributes()) == len(r.readers)
	return r, nil
}

// Holds reports whether a person is in the audience. A nil Rule holds of nobody.
func (r *Rule) Holds(p *Person) bool {
	if r == nil || r.NeedsHistory && p.Request.Person.Nobody() {
		return false
	}
	return r.filter.MatchInputs(func(i int) site.Value { return r.readers[i](p) })
}

// Rules are a site's audiences, by name.
type Rules map[string]*Rule

// New compiles the audiences of some settings.
func New(s *site.Settings) (Rules, error) {
	rules, addresses := Rules{}, s.AddressRules()
	for _, name := range slices.Sorted(maps.Keys(s.Audiences)) {
		r, err := Compile(s.Audiences[name], addresses)
		if err != nil {
			return nil, fmt.Errorf("the audience %q: %w", name, err)
		}
		rules[name] = r
	}
	return rules, nil
}

// Find refuses a name that no audience has.
func (rules Rules) Find(name string) (*Rule, error) {
	if r := rules[name]; r != nil {
		return r, nil
	}
	return nil, site.Errorf(site.ErrNotFound, "the site has no audience %.64q; it has %q", name, slices.Sorted(maps.Keys(rules)))
}

// Attributes lists those of a registration that the rule names.
func (r *Rule) Attributes() (names []string) {
	for _, in := range r.filter.Inputs() {
		if name, ok := strings.CutPrefix(in.Name, inRegistration); ok {
			names = append(names, name)
		}
	}
	return names
}

// Parameters lists the campaign parameters that some rule names.
func (rules Rules) Parameters() (names []string) {
	for _, name := range parameters {
		for _, r := range rules {
			if r.filter.Uses(inVisit+name) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// A Person is somebody at one moment, as rules see them. What takes work to find out is found once.
type Person struct {
	Engine  *engine.Engine
	Request *engine.Request
	Profile *engine.Profile

	known known
}

// AtLastView is a person on the page that they last viewed, for when there is no request.
func AtLastView(e *engine.Engine, person site.Person, profile *engine.Profile, now site.Time) *Person {
	p := &Person{Engine: e, Request: &engine.Request{Person: person, Time: now}, Profile: profile}
	if n := len(profile.Views); n > 0 {
		p.Request.Page, p.known.visitEnd = profile.Views[n-1].Page, profile.Views[n-1].Time
	}
	return p
}
