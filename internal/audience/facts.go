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
		"segment":         {site.TextType, true, nil}, // see readerOf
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

// readerOf is given all the texts that are written in the input's rule.
func readerOf(in filter.Input, texts []string, addresses *site.AddressRules) (_ reader, needsHistory bool) {
	if attribute, ok := strings.CutPrefix(in.Name, inRegistration); ok {
		return func(p *Person) site.Value { return text(p.Profile.User.Attributes[attribute]) }, false
	}
	if count, ok := counters[in.Name]; ok {
		about := newSubject(in.Subject, addresses)
		return func(p *Person) site.Value {
			var since site.Time
			if in.Days > 0 {
				since = p.Request.Time - site.Time(min(in.Days, 36500))*site.Day
			}
			return site.NumberValue(count(p, &about, since))
		}, true
	}
	if in.Name == "segment" { // which a rule may call by its id or by its name
		return func(p *Person) site.Value {
			if segment := p.Segment(); slices.Contains(texts, segment.Name) {
				return text(segment.Name)
			}
			return text(p.Segment().ID)
		}, true
	}
	return facts[in.Name].read, facts[in.Name].needsHistory
}

type known struct {
	segment    *engine.Segment
	interests  site.Value
	page       string
	arrival    url.Values
	visitEnd   site.Time // where that is not the request's time
	categories map[string][]string
}

// Segment is the person's, or the zero Segment.
func (p *Person) Segment() engine.Segment {
	if p.known.segment == nil {
		p.known.segment = cmp.Or(p.Engine.SegmentOf(p.Profile), &engine.Segment{})
	}
	return *p.known.segment
}

// interests are the categories that a person has stated an interest in, and those of a good share of their latest views.
func (p *Person) interests() site.Value {
	const latest, leastViews, leastShare = 30, 2, 0.2
	if p.known.interests.Type != site.NoValue {
		return p.known.interests
	}
	views, counts := p.Profile.Views[max(0, len(p.Profile.Views)-latest):], map[string]float64{}
	for _, view := range views {
		for _, name := range p.categoriesOf(view.Page) {
			counts[name]++
		}
	}
	var names []string
	for name, n := range counts {
		if _, stated := p.Profile.User.Interests[name]; !stated && n >= max(leastViews, leastShare*float64(len(views))) {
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
