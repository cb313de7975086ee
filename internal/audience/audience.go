// Package audience tells who is in the owner's audiences. An audience is a rule in the
// language of filters, which is tested against a person's profile at each request.
package audience

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/filter"
	"example.com/usher/internal/site"
)

// A Rule is one audience, compiled. It is safe for concurrent use.
type Rule struct {
	// ByRegistration says that it goes by nothing else.
	ByRegistration bool

	filter       *filter.Filter
	readers      []reader          // one for each of the filter's inputs
	needsHistory bool              // so it never holds of a visitor without an id
	segments     map[string]string // what it calls those that it refers to, by id
}

type reader func(*Person) site.Value

func parse(text string) (*filter.Filter, error) {
	v := filter.Vocabulary{Noun: "rule", Names: filter.Names{}, Untyped: inRegistration, Counters: slices.Sorted(maps.Keys(counters))}
	for name, f := range facts {
		v.Names[name] = f.valueType
	}
	return v.Compile(text)
}

// AttributesIn lists the fields of a registration that a rule names. A rule with a mistake names none.
func AttributesIn(text string) (names []string) {
	f, err := parse(text)
	if err != nil {
		return nil
	}
	for _, in := range f.Inputs() {
		if name, ok := strings.CutPrefix(in.Name, inRegistration); ok {
			names = append(names, name)
		}
	}
	return names
}

func compile(text string, addresses *site.AddressRules, segmentNames map[string]string) (*Rule, error) {
	f, err := parse(text)
	if err != nil {
		return nil, err
	}
	r := &Rule{filter: f, ByRegistration: true}
	if r.segments, err = findSegments(f.ComparedWith(Segment), segmentNames); err != nil {
		return nil, err
	}
	for _, in := range f.Inputs() {
		source := r.factOf(in, addresses)
		r.readers = append(r.readers, source.read)
		r.needsHistory = r.needsHistory || source.needsHistory
		r.ByRegistration = r.ByRegistration && strings.HasPrefix(in.Name, inRegistration)
	}
	return r, nil
}

var segmentID = regexp.MustCompile(`^s[1-9]\d*$`)

// findSegments takes ids and the owner's names. It refuses a name that training made up, since the next may change that.
func findSegments(written []string, names map[string]string) (map[string]string, error) {
	found := map[string]string{}
	for _, text := range written {
		named := false
		for id, name := range names {
			if name == text {
				found[id], named = text, true
			}
		}
		switch {
		case named, text == "": // which stands for no segment
		case segmentID.MatchString(text):
			found[text] = text
		default:
			return nil, site.Errorf(site.ErrInvalid, "the rule refers to the segment %q, so a segment must have that name in segments.names; "+
				"or else give its id, such as s1, which `usher segments` shows", text)
		}
	}
	return found, nil
}

// Holds reports whether a person is in the audience. A nil Rule holds of nobody.
func (r *Rule) Holds(p *Person) bool {
	if r == nil || r.needsHistory && p.Request.Person.Nobody() {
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
		r, err := compile(s.Audiences[name], addresses, s.Segments.Names)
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

// Segments lists the ids of those that some rule refers to.
func (rules Rules) Segments() (ids []string) {
	for _, r := range rules {
		ids = slices.AppendSeq(ids, maps.Keys(r.segments))
	}
	return ids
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
