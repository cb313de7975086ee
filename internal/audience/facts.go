package audience

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"example.com/usher/internal/engine"
	"example.com/usher/internal/filter"
	"example.com/usher/internal/site"
)

const inRegistration, inVisit = "user.", "visit."

// Segment is the name by which a rule refers to a person's segment.
const Segment = "segment"

var parameters = []string{"utm_source", "utm_medium", "utm_campaign", "utm_content", "utm_term"}

type fact struct {
	valueType    site.ValueType
	needsHistory bool
	read         reader
}

// facts are the names that rules have beside the registration's.
var facts = func() map[string]fact {
	all := map[string]fact{
		"signed_in":       {site.BoolType, false, func(p *Person) site.Value { return site.BoolValue(p.Request.Person.User != "") }},
		"now":             {site.TimeType, false, func(p *Person) site.Value { return site.TimeValue(p.Request.Time) }},
		Segment:           {site.TextType, true, nil}, // see factOf
		"interests":       {site.ListType, true, (*Person).interests},
		"visit.page":      {site.TextType, false, func(p *Person) site.Value { return text(p.page()) }},
		"visit.language":  {site.TextType, false, func(p *Person) site.Value { return text(p.language()) }},
		"visit.new":       {site.BoolType, true, func(p *Person) site.Value { return site.BoolValue(!p.returning()) }},
		"visit.returning": {site.BoolType, true, func(p *Person) site.Value { return site.BoolValue(p.returning()) }},
	}
	for _, name := range parameters {
		all[inVisit+name] = fact{site.TextType, false, func(p *Person) site.Value { return text(p.arrival().Get(name)) }}
	}
	return all
}()

func text(s string) site.Value {
	if s == "" {
		return site.Value{}
	}
	return site.TextValue(s)
}

// factOf says how to read one of the rule's inputs.
func (r *Rule) factOf(in filter.Input, addresses *site.AddressRules) fact {
	if attribute, ok := strings.CutPrefix(in.Name, inRegistration); ok {
		return fact{read: func(p *Person) site.Value { return text(p.Profile.User.Attributes[attribute]) }}
	}
	if count, ok := counters[in.Name]; ok {
		about := newSubject(in.Subject, addresses)
		return fact{needsHistory: true, read: func(p *Person) site.Value {
			var since site.Time
			if in.Days > 0 {
				since = p.Request.Time - site.Time(min(in.Days, 36500))*site.Day
			}
			return site.NumberValue(count(p, about.resolved(p), since))
		}}
	}
	f := facts[in.Name]
	if in.Name == Segment {
		f.read = func(p *Person) site.Value { return text(cmp.Or(r.segments[p.SegmentID()], p.SegmentID())) }
	}
	return f
}

type known struct {
	segment    *engine.Segment
	interests  site.Value
	page       string
	arrival    url.Values
	visitEnd   site.Time // where that is not the request's time
	categories map[string][]string
}

// SegmentID is "" for a person who has no segment.
func (p *Person) SegmentID() string {
	if p.known.segment == nil {
		p.known.segment = cmp.Or(p.Engine.SegmentOf(p.Profile), &engine.Segment{})
	}
	return p.known.segment.ID
}

// interests are the categories that a person has stated an interest in, and those of a good share of the pages that they lately wanted.
func (p *Person) interests() site.Value {
	const latest, leastPages, leastShare = 30, 2, 0.2
	if p.known.interests.Type != site.NoValue {
		return p.known.interests
	}
	pages, counts := p.latestWanted(latest), map[string]float64{}
	for _, page := range pages {
		for _, name := range p.categoriesOf(page) {
			counts[name]++
		}
	}
	var names []string
	for name, n := range counts {
		if _, stated := p.Profile.User.Interests[name]; !stated && n >= max(leastPages, leastShare*float64(len(pages))) {
			names = append(names, name)
		}
	}
	for name, interest := range p.Profile.User.Interests {
		if interest > 0 {
			names = append(names, name)
		}
	}
	p.known.interests = site.ListValue(names...)
	return p.known.interests
}

// latestWanted lists the last n pages that a person viewed, bought, liked or put in their cart.
func (p *Person) latestWanted(n int) (pages []string) {
	views, feedback := p.Profile.Views, p.Profile.Feedback
	for len(pages) < n && len(views)+len(feedback) > 0 {
		if v, f := len(views)-1, len(feedback)-1; f < 0 || v >= 0 && views[v].Time >= feedback[f].Time {
			pages, views = append(pages, views[v].Page), views[:v]
		} else {
			if feedback[f].Wanted() {
				pages = append(pages, feedback[f].Page)
			}
			feedback = feedback[:f]
		}
	}
	return pages
}

func (p *Person) categoriesOf(address string) []string {
	names, ok := p.known.categories[address]
	if !ok {
		if names = p.Engine.CategoriesOf(address); p.known.categories == nil {
			p.known.categories = map[string][]string{}
		}
		p.known.categories[address] = names
	}
	return names
}

func (p *Person) page() string {
	if p.known.page == "" {
		p.known.page, _, _ = p.Engine.Rules.Canonical(p.Request.Page)
	}
	return p.known.page
}

func (p *Person) language() string {
	return cmp.Or(site.BaseLanguage(p.Request.Language), p.Engine.LanguageOf(p.page()))
}

// visitStart is the time of this session's first view.
func (p *Person) visitStart() site.Time {
	start := cmp.Or(p.known.visitEnd, p.Request.Time)
	for _, view := range slices.Backward(p.Profile.Views) {
		if start-view.Time > site.SessionGap {
			break
		}
		start = min(start, view.Time)
	}
	return start
}

func (p *Person) returning() bool {
	return len(p.Profile.Views) > 0 && p.Profile.Views[0].Time < p.visitStart()
}

// arrival holds the latest campaign parameters of this visit.
func (p *Person) arrival() url.Values {
	if p.known.arrival == nil {
		query := site.CampaignParameters(p.Request.Page, parameters)
		for _, earlier := range slices.Backward(p.Request.History) {
			query = cmp.Or(query, site.CampaignParameters(earlier, parameters))
		}
		for _, action := range slices.Backward(after(p.Profile.Actions, p.visitStart(), timeOfAction)) {
			if action.Type == site.View {
				query = cmp.Or(query, action.Name)
			}
		}
		p.known.arrival, _ = url.ParseQuery(query)
	}
	return p.known.arrival
}
