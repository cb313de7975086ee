package segments

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/usher/internal/mining/tastes"
	"example.com/usher/internal/mining/terms"
	"example.com/usher/internal/model/segments/attribute"
)

const (
	mostTraits = 4 // from attributes, and as many from requests

	// A difference is stated only if it is large and beyond chance: the segment's
	// share is largeLift times the others', and clearErrors standard errors above it.
	largeLift, clearErrors = 1.5, 4
	// It must also be wideGap above theirs. A share of requests may be only narrowGap above, if it is doubled.
	narrowGap, wideGap = 0.03, 0.1
	// Words whose requests are mostly for one page say no more than that page, and a
	// trait that is mostly about the same requests as a stronger one adds nothing.
	mostly = 0.6
)

// A trait is something that sets a segment apart.
type trait struct {
	label    string // for a name
	noun     string // follows a label that means nothing alone
	private  bool   // the label is an address
	entrance bool   // it is the page at which most of the group start
	text     string // for a description
	strength float64
	feature  int32
}

// A description is a segment but for its id and name, with what the name can be made of.
type description struct {
	Segment
	parts nameParts
}

// describe gives each class its traits, categories and pages.
func (t *training) describe(p *plan, all *sorting) []description {
	portraits := slices.Concat(all.classes, all.unplaced[:])
	everyone, sizes := newPortrait(t.sample.vocabulary), make([]int, len(portraits))
	for i, p := range portraits {
		everyone.sampled, everyone.breadth, sizes[i] = everyone.sampled+p.sampled, everyone.breadth.With(p.breadth), p.sampled
		for f, mean := range p.features {
			everyone.features[f] = everyone.features[f].With(mean)
		}
		for page, n := range p.viewers {
			everyone.viewers[page] += n
		}
	}
	requests := demand(portraits)
	censuses, registered := t.members.censuses(&t.schema, all.classesOf(t.members), p.classes)
	descriptions := make([]description, p.classes)
	for class, own := range all.classes {
		d := &descriptions[class]
		d.Categories, d.Pages = ownCategories(own, requests, sizes, class), own.typicalPages(everyone)
		d.Moves = own.moves()
		d.parts = nameParts{own.readingTraits(everyone), attributeTraits(&t.schema, censuses[class], registered), own.buys()}
		for _, trait := range slices.Concat(d.parts.who, d.parts.what) {
			d.Traits = append(d.Traits, trait.text)
		}
		if text := breadthTrait(own, everyone); text != "" && len(d.Traits) > 0 {
			d.Traits = append(d.Traits, text)
		}
	}
	return descriptions
}

// buys reports whether a group's requests are mostly purchases and the like, not views.
func (p *portrait) buys() bool { return 2*p.purchases > float64(p.sampled) && p.Buyers > 0 }

// clearlyAbove reports whether one mean is beyond chance above another.
func clearlyAbove(own, others tastes.Mean) bool {
	all := own.With(others)
	return own.Count > 0 && others.Count > 0 && own.Value()-others.Value() > clearErrors*all.Deviation()*math.Sqrt(1/own.Count+1/others.Count)
}

// ofPeople is the mean of a one for each of some people, and a zero for the rest of a group.
func ofPeople(some, group float64) tastes.Mean {
	return tastes.Mean{Count: group, Sum: some, Squares: some}
}

// readingTraits picks the categories, phrases and pages that do most to set a group apart, and that are about different pages.
func (p *portrait) readingTraits(everyone *portrait) (traits []trait) {
	features := p.vocabulary.features
	items := make([][]int32, len(features)) // that the group asked for, by feature
	for item := range p.items {
		for _, part := range p.vocabulary.items[item] {
			items[part.Feature] = append(items[part.Feature], item)
		}
	}
	// requests counts those for the items that have both features, and for the commonest of those items.
	requests := func(f, g int32) (all, most int) {
		for _, item := range items[f] {
			if p.vocabulary.has(item, g) {
				all, most = all+p.items[item], max(most, p.items[item])
			}
		}
		return all, most
	}
	var candidates []trait
	for f := range int32(len(features)) {
		if c, ok := p.traitOf(f, everyone); ok {
			candidates = append(candidates, c)
		}
	}
	slices.SortStableFunc(candidates, stronger)
	for _, c := range candidates {
		all, most := requests(c.feature, c.feature)
		repeats := func(earlier trait) bool {
			if features[c.feature].facet == byWords && strings.EqualFold(c.label, earlier.label) {
				return true
			}
			both, _ := requests(c.feature, earlier.feature)
			theirs, _ := requests(earlier.feature, earlier.feature)
			return share(both, all) >= mostly && share(both, theirs) >= mostly || share(both, theirs) > 0.9
		}
		if f := features[c.feature]; f.facet == byWords && !f.section && share(most, all) >= mostly || slices.ContainsFunc(traits, repeats) {
			continue
		}
		if traits = append(traits, c); len(traits) == mostTraits {
			break
		}
	}
	for i := range traits {
		p.complete(&traits[i], everyone)
	}
	return traits
}

// traitOf describes a feature, if a group asks for it far more than other people do.
func (p *portrait) traitOf(n int32, everyone *portrait) (c trait, ok bool) {
	f, theirs, others := &p.vocabulary.features[n], p.features[n], everyone.features[n].Without(p.features[n])
	readers, otherReaders := ofPeople(theirs.Count, float64(p.sampled)), ofPeople(others.Count, float64(everyone.sampled-p.sampled))
	theirs.Count, others.Count = readers.Count, otherReaders.Count
	if readers.Sum < attribute.Few || theirs.Value() < largeLift*others.Value() || !clearlyAbove(theirs, others) {
		return c, false
	}
	const slight = 1e-3
	c = trait{label: terms.Capitalized(f.label), feature: n}
	c.strength = appeal(f) * theirs.Value() * math.Log(min((theirs.Value()+slight)/(others.Value()+slight), 10))
	verb, noun := "viewed", "pages"
	if p.buys() {
		verb, noun = "bought", "products"
	}
	if f.facet != byPage {
		where := map[facet]string{byCategory: "are in %s", byWords: "are about %q"}[f.facet]
		c.text = fmt.Sprintf("%.0f%% of their %s "+where+", against %s for others", 100*theirs.Value(), noun, f.label, percent(others.Value()))
		gap := theirs.Value() - others.Value()
		return c, printable(f.label) && gap >= min(max(narrowGap, others.Value()), wideGap)
	}
	page := f.text
	switch c.label = shortened(c.label); {
	case f.text == "/":
		c.label, page = "Home page", "the home page"
	case !printable(c.label):
		c.label, c.private = f.text, true
	case f.titled:
		page = strconv.Quote(f.label)
	case isOneWord(c.label):
		c.noun = " page"
	}
	if starts := share(p.starts[p.vocabulary.History.Pages.ID(f.text)], p.sampled); starts >= mostly {
		c.entrance, page = true, fmt.Sprintf("%s (%.0f%% started there)", page, 100*starts)
	}
	c.text = fmt.Sprintf("%.0f%% %s %s, against %s of others", 100*readers.Value(), verb, page, percent(otherReaders.Value()))
	return c, readers.Value() >= max(largeLift*otherReaders.Value(), otherReaders.Value()+wideGap) && clearlyAbove(readers, otherReaders)
}

// appeal prefers the site's own names for its parts to words from titles, and a phrase to a lone word, which may be "new" or "red".
func appeal(f *feature) float64 {
	switch {
	case f.facet == byCategory || f.section:
		return 1
	case f.facet == byPage && f.label != "":
		return 0.8
	case f.facet == byWords && !isOneWord(f.text):
		return 1.2
	}
	return 0.4
}

func percent(share float64) string {
	if share < 0.005 {
		return "under 1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// breadthTrait says whether a group asks for many more or fewer different pages than other people do.
func breadthTrait(own, everyone *portrait) string {
	theirs, others := own.breadth, everyone.breadth.Without(own.breadth)
	if math.Abs(theirs.Value()-others.Value()) < math.Log(largeLift) || !clearlyAbove(theirs, others) && !clearlyAbove(others, theirs) {
		return ""
	}
	what := "view %.0f different pages"
	if own.buys() {
		what = "buy %.0f different products"
	}
	return fmt.Sprintf("they typically "+what+", against %.0f for others", math.Exp(theirs.Value()), math.Exp(others.Value()))
}

func stronger(a, b trait) int { return cmp.Compare(b.strength, a.strength) }
